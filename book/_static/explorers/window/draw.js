/** The window explorer's plot: a heat map of coverage probability, with marginal densities. */

import { WALL } from "explorers/shared/dataset.js";
import { clamp } from "explorers/shared/numbers.js";
import { appendSvgElement, Plot } from "explorers/shared/plot.js";
import { computeContour } from "explorers/window/tables.js";

/** @import {Canvas} from "explorers/shared/figure.js" */
/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Box} from "explorers/shared/plot.js" */
/** @import {Extremes} from "explorers/window/edges.js" */
/** @import {AxisTable} from "explorers/window/tables.js" */

/**
 * @typedef {object} AxisPosterior
 * @property {Extremes} extremes
 * @property {AxisTable | null} selected under the selected prior; null if improper
 * @property {AxisTable | null} alternative under the other prior
 */

export const EDGE_NAMES = [
  ["left", "right"],
  ["bottom", "top"],
];
const TICKS = [-3, -2, -1, 0, 1, 2, 3];
const MARGIN_PX = 40;
const GAP_PX = 8;

/**
 * @param {Canvas} canvas a square
 * @param {AxisPosterior[]} posteriors for x, then y
 * @returns {Plot} the heat map
 */
export function drawWindow({ svg, width }, [x, y]) {
  const marginalSize = Math.round(0.17 * width);
  const size = width - MARGIN_PX - GAP_PX - marginalSize;
  const box = { left: MARGIN_PX, top: marginalSize + GAP_PX, width: size, height: size };
  const plot = new Plot(svg, box, WALL, WALL);
  plot.drawRectangle(WALL, WALL, "wall");
  if (x.selected && y.selected) drawCoverage(plot, x.selected, y.selected);
  for (const bound of [x.extremes.smallest, x.extremes.largest]) {
    plot.drawSegment([bound, WALL[0]], [bound, WALL[1]], "bound");
  }
  for (const bound of [y.extremes.smallest, y.extremes.largest]) {
    plot.drawSegment([WALL[0], bound], [WALL[1], bound], "bound");
  }
  plot.drawXAxis(TICKS, "x (m)");
  plot.drawYAxis(TICKS, "y (m)");
  drawMarginals(svg, { ...box, top: 0, height: marginalSize }, x, 0);
  drawMarginals(svg, { ...box, left: MARGIN_PX + size + GAP_PX, width: marginalSize }, y, 1);
  return plot;
}

/**
 * Masking a gradient for x with a gradient for y multiplies the two probabilities at each pixel.
 * @param {Plot} plot
 * @param {AxisTable} xTable
 * @param {AxisTable} yTable
 */
function drawCoverage(plot, xTable, yTable) {
  const gradientAttributes = [
    { id: "coverage-x", x1: 0, y1: 0, x2: 1, y2: 0 },
    { id: "coverage-y", x1: 0, y1: 1, x2: 0, y2: 0 },
  ];
  [xTable, yTable].forEach(({ lower, upper }, axis) => {
    const gradient = appendSvgElement(plot.svg, "linearGradient", gradientAttributes[axis]);
    const coverages = [...lower.coverages, ...upper.coverages.toReversed()];
    [...lower.positions, ...upper.positions.toReversed()].forEach((position, index) => {
      const offset = (position - WALL[0]) / (WALL[1] - WALL[0]);
      appendSvgElement(gradient, "stop", { offset, "stop-opacity": coverages[index] });
    });
  });
  const mask = appendSvgElement(plot.svg, "mask", { id: "coverage-mask" });
  mask.appendChild(plot.drawRectangle(WALL, WALL, "")).setAttribute("fill", "url(#coverage-y)");
  const heatMap = plot.drawRectangle(WALL, WALL, "coverage");
  heatMap.setAttribute("fill", "url(#coverage-x)");
  heatMap.setAttribute("mask", "url(#coverage-mask)");
  plot.drawPolyline(computeContour(xTable, yTable, 0.5), "contour");
  plot.drawPolyline(computeContour(xTable, yTable, 0.05), "contour dotted");
}

/**
 * @param {SVGSVGElement} svg
 * @param {Box} box
 * @param {AxisPosterior} posterior
 * @param {0 | 1} axis
 */
function drawMarginals(svg, box, { selected, alternative }, axis) {
  if (!selected || !alternative) return;
  // With one star the density is unbounded, so the scale is set half a pixel from the extreme.
  const peaks = [selected, alternative]
    .flatMap(({ lower, upper }) => [lower.edge, upper.edge])
    .map((edge) => edge.pdf(edge.extreme + 0.005 * Math.sign(edge.wall - edge.extreme)));
  const peak = Math.max(...peaks, 0.1);
  /** @type {Pair} */
  const range = [0, 1.2 * peak];
  const plot = axis === 0 ? new Plot(svg, box, WALL, range) : new Plot(svg, box, range, WALL);
  /** @type {(position: number, density: number) => Pair} */
  const toPoint = (position, density) => (axis === 0 ? [position, density] : [density, position]);

  /** @type {const} */ (["lower", "upper"]).forEach((side, sideIndex) => {
    const { edge } = selected[side];
    const [curve, alternativeCurve] = [selected[side], alternative[side]].map(
      ({ positions, densities }) =>
        positions.map((position, index) => toPoint(position, Math.min(densities[index], 2 * peak))),
    );
    plot.drawPolyline([toPoint(edge.wall, 0), ...curve, toPoint(edge.extreme, 0)], "density");
    plot.drawPolyline(alternativeCurve, "other-prior");
    plot.drawPolyline(curve, "exact");
    const labelPosition = clamp(edge.extreme + (sideIndex ? 1 : -1), [
      WALL[0] + 0.4,
      WALL[1] - 0.4,
    ]);
    const label = EDGE_NAMES[axis][sideIndex];
    plot.drawText(toPoint(labelPosition, 0.75 * peak), label, "middle", [0, 4]);
  });

  // One tick, at one significant figure. A tick at zero would overlap the heat map's last label.
  const magnitude = 10 ** Math.floor(Math.log10(peak));
  const ticks = [Number((Math.floor(peak / magnitude) * magnitude).toPrecision(1))];
  if (axis === 0) plot.drawYAxis(ticks, "density");
  else plot.drawXAxis(ticks, "density");
}
