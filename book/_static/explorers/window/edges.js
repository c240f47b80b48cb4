/**
 * The posterior of a window's two edges along one axis: the counterpart of he.Edges.
 *
 * The slack of an edge is its distance from the extreme star. With lower slack a and upper slack b,
 * the likelihood is (range + a + b)^-n. Its integral over b has a closed form, and the integral
 * over a, which includes the prior, is by quadrature.
 */

import { createGradedRule, integrate } from "explorers/shared/quadrature.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {QuadratureRule} from "explorers/shared/quadrature.js" */

/** @typedef {"flat" | "sequential"} Prior */
/** @typedef {{n: number, smallest: number, largest: number}} Extremes */

/**
 * @typedef {object} Edge
 * @property {number} extreme the order statistic that bounds this edge
 * @property {number} wall the bound of the prior on this side
 * @property {number} mean
 * @property {number} std
 * @property {(x: number) => number} pdf
 * @property {(x: number) => number} computeCoverage the probability that the edge is outside x
 */

/** @typedef {{lower: Edge, upper: Edge, computeCoverage: (x: number) => number}} Edges */

/**
 * Compute the sufficient statistics of `positions`.
 * @param {number[]} positions
 * @returns {Extremes}
 */
export function computeExtremes(positions) {
  return { n: positions.length, smallest: Math.min(...positions), largest: Math.max(...positions) };
}

/**
 * @param {Extremes} extremes strictly inside `wall`
 * @param {Pair} wall
 * @param {Prior} prior
 * @returns {Edges | null} null if n > 1 and the range is zero, which makes the posterior improper
 */
export function computeEdges({ n, smallest, largest }, wall, prior) {
  const range = largest - smallest;
  if (n > 1 && range === 0) return null;
  const [maxLowerSlack, maxUpperSlack] = [smallest - wall[0], wall[1] - largest];

  /** @type {(a: number) => number} */
  const computePrior = (a) => (prior === "flat" ? 1 : 1 / (a + range + maxUpperSlack));
  // Scaled by range^n, so that the power cannot overflow.
  /** @type {(width: number) => number} */
  const computeLikelihood = (width) => ((range || 1) / width) ** n;
  /** @type {(a: number, b: number) => number} over upper slacks from 0 to b */
  const integrateLikelihood = (a, b) => {
    const width = range + a;
    const logRatio = Math.log1p(b / width);
    const factor = n === 1 ? logRatio : Math.expm1((1 - n) * logRatio) / (1 - n);
    return width * computeLikelihood(width) * factor;
  };

  /** @type {(a: number) => number} */
  const computeLowerDensity = (a) => computePrior(a) * integrateLikelihood(a, maxUpperSlack);
  /** @type {(end: number) => QuadratureRule} */
  const createRule = (end) => createGradedRule(end, range / n);
  const lowerRule = createRule(maxLowerSlack);
  const lower = createEdge(smallest, wall[0], createRule, computeLowerDensity, (a) =>
    integrate(createRule(a), computeLowerDensity),
  );
  const upper = createEdge(
    largest,
    wall[1],
    createRule,
    (b) => integrate(lowerRule, (a) => computePrior(a) * computeLikelihood(range + a + b)),
    (b) => integrate(lowerRule, (a) => computePrior(a) * integrateLikelihood(a, b)),
  );
  return {
    lower,
    upper,
    computeCoverage: (x) => (x < smallest ? lower : upper).computeCoverage(x),
  };
}

/**
 * Create an edge from the unnormalised distribution of its slack.
 * @param {number} extreme
 * @param {number} wall
 * @param {(end: number) => QuadratureRule} createRule for an integral from 0 to `end`
 * @param {(slack: number) => number} computeDensity
 * @param {(slack: number) => number} computeMass the integral of the density from 0 to `slack`
 * @returns {Edge}
 */
function createEdge(extreme, wall, createRule, computeDensity, computeMass) {
  const direction = Math.sign(wall - extreme);
  const maxSlack = Math.abs(wall - extreme);
  const normalizer = computeMass(maxSlack);
  const posteriorRule = createRule(maxSlack).map(({ node, weight }) => ({
    node,
    weight: (weight * computeDensity(node)) / normalizer,
  }));
  const meanSlack = integrate(posteriorRule, (slack) => slack);
  return {
    extreme,
    wall,
    mean: extreme + direction * meanSlack,
    std: Math.sqrt(integrate(posteriorRule, (slack) => (slack - meanSlack) ** 2)),
    pdf(x) {
      const slack = direction * (x - extreme);
      return slack > 0 && slack <= maxSlack ? computeDensity(slack) / normalizer : 0;
    },
    computeCoverage(x) {
      const slack = direction * (x - extreme);
      return slack > 0 ? 1 - computeMass(Math.min(slack, maxSlack)) / normalizer : 1;
    },
  };
}
