/** The sampler explorer's plots: densities, trajectories, energy errors and histograms. */

import { computeContours } from "explorers/sampler/contours.js";
import {
  computeRightEdgePdf,
  MAX_X,
  MIN_X,
  ORIGINAL,
  TRANSFORMED,
} from "explorers/sampler/spaces.js";
import { WALL } from "explorers/shared/dataset.js";
import { clamp, formatNumber } from "explorers/shared/numbers.js";
import { appendSvgElement, Plot } from "explorers/shared/plot.js";

/** @import {Trajectory} from "explorers/sampler/leapfrog.js" */
/** @import {Space} from "explorers/sampler/spaces.js" */
/** @import {Canvas} from "explorers/shared/figure.js" */
/** @import {Pair} from "explorers/shared/numbers.js" */

/** @typedef {{range: Pair, ticks: number[], title: string}} Axis */

/**
 * @typedef {object} Panel
 * @property {string} name
 * @property {Space} space
 * @property {Axis} x of the same length as `y`, so that both panels preserve angles
 * @property {Axis} y
 * @property {number} arrowScale the arrow's length for unit momentum: a tenth of the panel
 * @property {Pair[][]} contours
 */

const BIN_COUNT = 24;
const ENERGY_LINEAR_WIDTH = 0.001; // the energy axis has an asinh scale

/** @type {(start: number, title: string) => Axis} */
const createTwoMetreAxis = (start, title) => ({
  range: [start, start + 2],
  ticks: [0, 1, 2, 3].map((index) => (Math.ceil(2 * start) + index) / 2),
  title,
});

/** @type {Panel[]} */
export const PANELS = [
  {
    name: "original",
    space: ORIGINAL,
    x: createTwoMetreAxis(MIN_X - 1.47, "left edge ℓ (m)"),
    y: createTwoMetreAxis(MAX_X - 0.34, "right edge r (m)"),
    arrowScale: 0.2,
    contours: computeContours(ORIGINAL, [MIN_X - 1e-9, MAX_X + 1e-9]),
  },
  {
    name: "transformed",
    space: TRANSFORMED,
    x: { range: [-2, 8], ticks: [-2, 0, 2, 4, 6, 8], title: "ζ of the left edge" },
    y: { range: [-7, 3], ticks: [-6, -4, -2, 0, 2], title: "ζ of the right edge" },
    arrowScale: 1,
    contours: computeContours(TRANSFORMED, [2.7, -2.1]),
  },
];

/**
 * @param {Canvas} canvas a square
 * @param {Panel} panel
 */
export function drawDensity({ svg, width }, { space, x, y, contours }) {
  const box = { left: 42, top: 4, width: width - 48, height: width - 48 };
  const plot = new Plot(svg, box, x.range, y.range);
  plot.drawRectangle(x.range, y.range, "wall");
  for (const contour of contours) plot.drawPolyline(contour, "filled-contour");
  if (space === ORIGINAL) drawSupportBoundary(plot);
  plot.drawXAxis(x.ticks, x.title);
  plot.drawYAxis(y.ticks, y.title);
  return plot;
}

/** @param {Plot} plot */
function drawSupportBoundary(plot) {
  const [[xMin, xMax], [yMin, yMax]] = [plot.xRange, plot.yRange];
  const top = Math.min(WALL[1], yMax + 1);
  /** @type {Pair[]} */
  const boundary = [
    [xMin, MAX_X],
    [MIN_X, MAX_X],
    [MIN_X, top],
    [xMin, top],
  ];
  plot.drawPolyline(
    [...boundary, [xMin, yMax], [xMax, yMax], [xMax, yMin], [xMin, yMin]],
    "infeasible",
  );
  plot.drawPolyline(boundary, "cliff");
  plot.drawText([(xMin + xMax) / 2, yMin], "the indicator is zero here", "middle", [0, -10]);
}

/**
 * Clip the segment from `start` to `end` to the plot, less a margin, and return its end.
 * @param {Plot} plot
 * @param {Pair} start
 * @param {Pair} end
 * @returns {Pair}
 */
function clipSegmentEnd({ xRange, yRange }, start, end) {
  const insetRanges = [xRange, yRange].map(([low, high]) => {
    const margin = 0.03 * (high - low);
    return /** @type {Pair} */ ([low + margin, high - margin]);
  });
  const delta = [end[0] - start[0], end[1] - start[1]];
  const fractions = insetRanges.map((range, axis) =>
    delta[axis] === 0 ? 1 : (clamp(end[axis], range) - start[axis]) / delta[axis],
  );
  const fraction = clamp(Math.min(...fractions), [0, 1]);
  const [x, y] = insetRanges.map((range, axis) =>
    clamp(start[axis] + fraction * delta[axis], range),
  );
  return [x, y];
}

/**
 * @param {Plot} plot
 * @param {Trajectory} trajectory
 * @param {string} className
 */
export function drawTrajectory(plot, { positions, diverged }, className) {
  plot.drawPolyline(positions, `trajectory ${className}`);
  for (const position of positions) plot.drawCircle(position, 1.7, className);
  const end = positions[positions.length - 1];
  if (diverged) {
    const markerPosition = clipSegmentEnd(plot, positions[positions.length - 2], end);
    const d = `M${plot.toPixels(markerPosition)}m-6,-6l12,12m0,-12l-12,12`;
    appendSvgElement(plot.viewport, "path", { d, class: "divergence" });
  } else {
    plot.drawCircle(end, 5, `particle ${className}`);
  }
}

/**
 * @param {Plot} plot
 * @param {Pair} start
 * @param {Pair} end
 */
export function drawArrow(plot, start, end) {
  plot.drawSegment(start, end, "arrow");
  const angle = Math.atan2(start[1] - end[1], end[0] - start[0]);
  const transform = `translate(${plot.toPixels(end)}) rotate(${(180 * angle) / Math.PI})`;
  appendSvgElement(plot.viewport, "path", { d: "M6,0L-5,5V-5Z", transform, class: "arrowhead" });
}

/**
 * @param {Canvas} canvas
 * @param {Trajectory[]} trajectories one per panel
 * @param {number} maxSteps the upper limit of the x axis
 */
export function drawEnergyErrors({ svg, width, height }, trajectories, maxSteps) {
  const box = { left: 58, top: 8, width: width - 70, height: height - 48 };
  // The limits are fixed, so that errors can be compared between step sizes.
  const scaleError = (/** @type {number} */ error) => Math.asinh(error / ENERGY_LINEAR_WIDTH);
  const plot = new Plot(svg, box, [0, maxSteps], [scaleError(-10), scaleError(100)]);
  trajectories.forEach(({ energyErrors }, panelIndex) => {
    /** @type {Pair[]} */
    const points = energyErrors
      .filter(Number.isFinite)
      .map((error, step) => [step, scaleError(error)]);
    if (points.length < energyErrors.length) {
      /** @type {Pair} */
      const top = [points.length, plot.yRange[1]];
      plot.drawSegment(points[points.length - 1], top, "cliff");
      plot.drawText(top, "infinite", "start", [6, 10]);
    }
    plot.drawPolyline(points, `trajectory ${PANELS[panelIndex].name}`);
  });
  const xTicks = [0, 1, 2, 3, 4].map((index) => (index * maxSteps) / 4);
  plot.drawXAxis(xTicks, "leapfrog step");
  const tickErrors = [-1, -0.01, 0, 0.01, 1];
  const yTicks = tickErrors.map(scaleError);
  plot.drawYAxis(yTicks, "energy error", (tick) => formatNumber(tickErrors[yTicks.indexOf(tick)]));
}

/**
 * Draw the exact density, and a histogram that has unit area once there are `totalDraws` draws.
 * @param {Canvas} canvas
 * @param {number[]} rightEdges
 * @param {number} totalDraws
 * @param {string} className
 */
export function drawHistogram({ svg, width, height }, rightEdges, totalDraws, className) {
  const box = { left: 42, top: 4, width: width - 48, height: height - 44 };
  const { range, ticks, title } = PANELS[0].y;
  const plot = new Plot(svg, box, range, [0, 1.3 * computeRightEdgePdf(MAX_X)]);
  const binWidth = (WALL[1] - MAX_X) / BIN_COUNT;
  const counts = Array(BIN_COUNT).fill(0);
  for (const right of rightEdges) counts[Math.floor((right - MAX_X) / binWidth)]++;
  counts.forEach((count, index) => {
    const start = MAX_X + index * binWidth;
    const density = count / totalDraws / binWidth;
    plot.drawRectangle([start, start + binWidth], [0, density], `bar ${className}`);
  });
  /** @type {Pair[]} */
  const curve = Array.from({ length: 4 * BIN_COUNT + 1 }, (_, index) => {
    const right = MAX_X + (index * binWidth) / 4;
    return [right, computeRightEdgePdf(right)];
  });
  plot.drawPolyline([[MAX_X, 0], ...curve], "exact");
  plot.drawXAxis(ticks, title);
}
