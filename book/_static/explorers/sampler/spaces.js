/** The posterior of (left, right), in the original and in the unconstrained parameterisation. */

import { INITIAL_STARS, WALL } from "explorers/shared/dataset.js";

/** @import {Pair} from "explorers/shared/numbers.js" */

/**
 * @typedef {object} Space
 * @property {(position: Pair) => number} computePotential the negative unnormalised log density
 * @property {(position: Pair) => Pair} computeGradient the gradient of the potential
 * @property {(position: Pair) => Pair} toEdges
 * @property {(edges: Pair) => Pair} fromEdges
 */

const N = INITIAL_STARS.length;
export const MIN_X = Math.min(...INITIAL_STARS.map(([x]) => x));
export const MAX_X = Math.max(...INITIAL_STARS.map(([x]) => x));

/** @type {Pair[]} the supports of left and right */
const SUPPORTS = [
  [WALL[0], MIN_X],
  [MAX_X, WALL[1]],
];
/** @type {Pair} */
export const SUPPORT_CENTER = [(WALL[0] + MIN_X) / 2, (MAX_X + WALL[1]) / 2];
const SUPPORT_WIDTHS = SUPPORTS.map(([low, high]) => high - low);

/** @type {(callback: (axis: number) => number) => Pair} */
const mapAxes = (callback) => [callback(0), callback(1)];
/** @type {(z: number) => number} */
const expit = (z) => 1 / (1 + Math.exp(-z));

/** @type {Space} The gradient is smooth across the boundary of the support. */
export const ORIGINAL = {
  computePotential(edges) {
    const isInSupport = SUPPORTS.every(
      ([low, high], axis) => low < edges[axis] && edges[axis] < high,
    );
    return isInSupport ? N * Math.log(edges[1] - edges[0]) : Infinity;
  },
  computeGradient: ([left, right]) => [-N / (right - left), N / (right - left)],
  toEdges: (position) => position,
  fromEdges: (edges) => edges,
};

/** @type {Space} The interval (logit) transform of each edge, with its Jacobian adjustment. */
export const TRANSFORMED = {
  computePotential(position) {
    const [left, right] = TRANSFORMED.toEdges(position);
    // -log(expit(z) * expit(-z)), in a form that does not overflow.
    const [leftAdjustment, rightAdjustment] = position.map(
      (z) => Math.abs(z) + 2 * Math.log1p(Math.exp(-Math.abs(z))),
    );
    return N * Math.log(right - left) + leftAdjustment + rightAdjustment;
  },
  computeGradient(position) {
    const gradient = ORIGINAL.computeGradient(TRANSFORMED.toEdges(position));
    return mapAxes((axis) => {
      const fraction = expit(position[axis]);
      return gradient[axis] * SUPPORT_WIDTHS[axis] * fraction * (1 - fraction) + 2 * fraction - 1;
    });
  },
  toEdges: (position) =>
    mapAxes((axis) => SUPPORTS[axis][0] + SUPPORT_WIDTHS[axis] * expit(position[axis])),
  fromEdges: (edges) =>
    mapAxes((axis) =>
      Math.log((edges[axis] - SUPPORTS[axis][0]) / (SUPPORTS[axis][1] - edges[axis])),
    ),
};

/**
 * Compute the exact marginal density of the right edge.
 * @param {number} right
 */
export function computeRightEdgePdf(right) {
  const [low, high] = WALL;
  /** @type {(power: number, r: number) => number} */
  const subtractPowers = (power, r) => (r - MIN_X) ** power - (r - low) ** power;
  const normalizer = subtractPowers(2 - N, MAX_X) - subtractPowers(2 - N, high);
  return ((N - 2) * subtractPowers(1 - N, right)) / normalizer;
}
