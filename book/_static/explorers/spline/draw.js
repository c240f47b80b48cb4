/** The spline explorer's plots: the paths, and the acceptance probability against the tolerance. */

import { formatPowerOfTen } from "explorers/shared/numbers.js";
import { Plot } from "explorers/shared/plot.js";
import { computeCredibleInterval } from "explorers/spline/band.js";
import { TIME_GRID } from "explorers/spline/paths.js";

/** @import {Canvas} from "explorers/shared/figure.js" */
/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Gates} from "explorers/spline/gates.js" */
/** @import {PriorPath} from "explorers/spline/prior.js" */

/** @typedef {"paths" | "band" | "mean" | "mode" | "prior"} Layer */

const GATE_CAP_HALF_WIDTH_PX = 7;

/** @type {(values: number[]) => Pair[]} */
const zipWithTimeGrid = (values) => TIME_GRID.map((time, index) => [time, values[index]]);

/**
 * @param {Canvas} canvas
 * @param {Gates} gates
 * @param {number[][]} posteriorPaths
 * @param {PriorPath[]} priorPaths
 * @param {(layer: Layer) => boolean} isVisible
 */
export function drawPaths({ svg, width, height }, gates, posteriorPaths, priorPaths, isVisible) {
  const box = { left: 48, top: 8, width: width - 62, height: height - 48 };
  // The y range contains a gate around the highest and the lowest allowed value.
  const plot = new Plot(svg, box, [0, 1.02], [-0.75 - gates.tolerance, 1.15 + gates.tolerance]);

  for (const { points, passedCount } of priorPaths) {
    const isAccepted = passedCount === gates.count;
    plot.drawPolyline(points, isAccepted ? "path accepted" : "prior-path");
    if (!isAccepted) plot.drawCircle(points[points.length - 1], 2, "rejection");
  }
  if (isVisible("band")) {
    const intervals = TIME_GRID.map((time) => computeCredibleInterval(gates, time));
    const [lower, upper] = [0, 1].map((side) =>
      zipWithTimeGrid(intervals.map((interval) => interval[side])),
    );
    plot.drawPolyline([...lower, ...upper.reverse()], "band");
  }
  if (isVisible("paths")) {
    for (const path of posteriorPaths) plot.drawPolyline(zipWithTimeGrid(path), "path");
  }
  drawGates(plot, gates);
  if (isVisible("mean")) {
    plot.drawPolyline(zipWithTimeGrid(TIME_GRID.map((time) => gates.mean(time))), "exact mean");
  }
  if (isVisible("mode")) {
    const mode = gates.mode();
    /** @type {Pair[]} */
    const knots = gates.times.map((time, gate) => [time, mode[gate]]);
    plot.drawPolyline([...knots, [1, mode[gates.count]]], "mode");
  }
  plot.drawXAxis([0, 0.25, 0.5, 0.75, 1], "time t");
  plot.drawYAxis([-0.5, 0, 0.5, 1], "height f(t)");
  return plot;
}

/**
 * @param {Plot} plot
 * @param {Gates} gates
 */
function drawGates(plot, gates) {
  const halfWidth = GATE_CAP_HALF_WIDTH_PX / plot.box.width;
  for (let gate = 1; gate <= gates.count; gate++) {
    const time = gates.times[gate];
    const bounds = gates.getBounds(gate);
    plot.drawSegment([time, bounds[0]], [time, bounds[1]], "gate");
    for (const bound of bounds) {
      plot.drawSegment([time - halfWidth, bound], [time + halfWidth, bound], "gate");
    }
  }
}

/**
 * @param {Canvas} canvas
 * @param {Pair[]} curve (tolerance, log10 of the probability), by increasing tolerance
 * @param {Pair} currentPoint
 */
export function drawProbabilityCurve({ svg, width, height }, curve, currentPoint) {
  const box = { left: 58, top: 8, width: width - 72, height: height - 48 };
  const tickStep = Math.ceil(-curve[0][1] / 3);
  const [maxTolerance] = curve[curve.length - 1];
  const plot = new Plot(svg, box, [0, maxTolerance], [-3 * tickStep, 0]);
  plot.drawPolyline(curve, "exact");
  plot.drawXAxis([0, 0.1, 0.2, 0.3, 0.4, 0.5], "tolerance ε");
  plot.drawYAxis([-3 * tickStep, -2 * tickStep, -tickStep, 0], "probability", (tick) =>
    tick ? formatPowerOfTen(tick) : "1",
  );
  // Zero is not on a logarithmic axis. The marker goes in the outer SVG, which does not clip it.
  if (Number.isFinite(currentPoint[1])) svg.append(plot.drawCircle(currentPoint, 5, "marker"));
}
