/** The posterior of one axis tabulated for plotting, and the coverage contours of two axes. */

import { interpolate } from "explorers/shared/numbers.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Edge, Edges} from "explorers/window/edges.js" */

/**
 * @typedef {object} EdgeTable one edge, tabulated from the wall inwards to its extreme star
 * @property {Edge} edge
 * @property {number[]} positions
 * @property {number[]} densities
 * @property {number[]} coverages the probability that the window covers each position
 */

/** @typedef {{lower: EdgeTable, upper: EdgeTable}} AxisTable */

const POINT_COUNT = 70;

/**
 * @param {Edges} edges
 * @returns {AxisTable}
 */
export function tabulateAxis({ lower, upper }) {
  return { lower: tabulateEdge(lower), upper: tabulateEdge(upper) };
}

/**
 * @param {Edge} edge
 * @returns {EdgeTable}
 */
function tabulateEdge(edge) {
  // The grid excludes both endpoints, and is finest near the star, where the density is steep.
  const positions = Array.from({ length: POINT_COUNT }, (_, index) => {
    const fraction = (1 - index / POINT_COUNT) ** 3 * (1 - 1e-9);
    return edge.extreme + fraction * (edge.wall - edge.extreme);
  });
  const [densities, coverages] = [positions.map(edge.pdf), positions.map(edge.computeCoverage)];
  return { edge, positions, densities, coverages };
}

/**
 * Compute the closed curve on which the coverage probability is `level`. That probability is a
 * product over the axes, so each corner is parameterised by level^t * level^(1 - t).
 * @param {AxisTable} xTable
 * @param {AxisTable} yTable
 * @param {number} level
 * @returns {Pair[]}
 */
export function computeContour(xTable, yTable, level) {
  const exponents = Array.from({ length: 25 }, (_, index) => index / 24);
  /** @type {(x: EdgeTable, y: EdgeTable) => Pair[]} */
  const traceCorner = (x, y) =>
    exponents.map((exponent) => [
      interpolate(level ** exponent, x.coverages, x.positions),
      interpolate(level ** (1 - exponent), y.coverages, y.positions),
    ]);
  const curve = [
    ...traceCorner(xTable.upper, yTable.upper),
    ...traceCorner(xTable.upper, yTable.lower).reverse(),
    ...traceCorner(xTable.lower, yTable.lower),
    ...traceCorner(xTable.lower, yTable.upper).reverse(),
  ];
  return [...curve, curve[0]];
}
