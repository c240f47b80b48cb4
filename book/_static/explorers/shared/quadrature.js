/** Quadrature rules. The integral of f is approximated by the sum of weight * f(node). */

import { clamp } from "explorers/shared/numbers.js";

/** @typedef {{node: number, weight: number}[]} QuadratureRule */

const NEWTON_ITERATIONS = 8;
const MAX_PANELS = 24;
const PANEL_RULE = createGaussLegendreRule(10);

/**
 * Compute the rule on (-1, 1) by Newton's method on the Legendre polynomial.
 * @param {number} nodeCount
 * @returns {QuadratureRule}
 */
export function createGaussLegendreRule(nodeCount) {
  return Array.from({ length: nodeCount }, (_, index) => {
    let node = -Math.cos((Math.PI * (index + 0.75)) / (nodeCount + 0.5));
    let derivative = 0;
    for (let iteration = 0; iteration < NEWTON_ITERATIONS; iteration++) {
      let [previous, current] = [1, node];
      for (let k = 2; k <= nodeCount; k++) {
        [previous, current] = [current, ((2 * k - 1) * node * current - (k - 1) * previous) / k];
      }
      derivative = (nodeCount * (node * current - previous)) / (node * node - 1);
      node -= current / derivative;
    }
    return { node, weight: 2 / ((1 - node * node) * derivative * derivative) };
  });
}

/**
 * Create a composite rule on (0, end) whose panels shrink threefold towards a peak at 0.
 * @param {number} end
 * @param {number} peakWidth 0 for a logarithmic singularity
 * @returns {QuadratureRule}
 */
export function createGradedRule(end, peakWidth) {
  const panelCount = clamp(Math.ceil(Math.log(end / peakWidth) / Math.log(3)) + 1, [1, MAX_PANELS]);
  return Array.from({ length: panelCount }, (_, panel) => {
    const upper = end / 3 ** panel;
    const halfWidth = panel === panelCount - 1 ? upper / 2 : upper / 3;
    return PANEL_RULE.map(({ node, weight }) => ({
      node: upper - halfWidth * (1 - node),
      weight: halfWidth * weight,
    }));
  }).flat();
}

/**
 * @param {QuadratureRule} rule
 * @param {(node: number, index: number) => number} integrand
 */
export function integrate(rule, integrand) {
  return rule.reduce((sum, { node, weight }, index) => sum + weight * integrand(node, index), 0);
}
