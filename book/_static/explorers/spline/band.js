/** The pointwise 90% credible interval of the path, to sub-pixel accuracy. */

import { interpolate } from "explorers/shared/numbers.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Gates} from "explorers/spline/gates.js" */

const TAIL_PROBABILITY = 0.05;
const BIN_COUNT = 64;
const BISECTION_STEPS = 12;

/**
 * @param {Gates} gates
 * @param {number} time
 * @returns {Pair} the 5% and 95% quantiles
 */
export function computeCredibleInterval(gates, time) {
  const gate = gates.times.indexOf(time);
  if (gate === 0) return [0, 0];
  const ppf = gate > 0 ? createPpfAtGate(gates, gate) : createPpfBetweenGates(gates, time);
  return [ppf(TAIL_PROBABILITY), ppf(1 - TAIL_PROBABILITY)];
}

/**
 * @param {Gates} gates
 * @param {number} gate
 * @returns {(level: number) => number}
 */
function createPpfAtGate(gates, gate) {
  const { offsets, probabilities } = gates.getMarginal(gate);
  let sum = 0;
  const levels = probabilities.map((probability) => (sum += probability) - probability / 2);
  return (level) => gates.getValue(gate, interpolate(level, levels, offsets));
}

/**
 * The path is a weighted mean of its values at two gates, plus Brownian bridge noise.
 * @param {Gates} gates
 * @param {number} time
 * @returns {(level: number) => number}
 */
function createPpfBetweenGates(gates, time) {
  const { gate, weight, noiseStd } = gates.getBridge(time);
  // Linear binning of the weighted mean, which preserves its expectation.
  const bins = new Float64Array(BIN_COUNT + 1);
  const previousWeight = gate === 1 ? 0 : 1 - weight; // gate 0 has no tolerance
  for (const { from, to, probability } of gates.getTransitions(gate)) {
    const position = (BIN_COUNT * (previousWeight * from + weight * to + 1)) / 2;
    const lowerBin = Math.floor(position);
    bins[lowerBin] += probability * (lowerBin + 1 - position);
    bins[lowerBin + 1] += probability * (position - lowerBin);
  }
  const center = interpolate(time, gates.times, gates.values);
  /** @type {(value: number) => number} */
  const cdf = (value) =>
    bins.reduce((sum, probability, bin) => {
      const binCenter = center + gates.tolerance * ((2 * bin) / BIN_COUNT - 1);
      return sum + probability * approximateNormalCdf((value - binCenter) / noiseStd);
    }, 0);

  const [mean, std] = [gates.mean(time), gates.std(time)];
  return (level) => {
    let value = mean;
    for (let step = 0; step < BISECTION_STEPS; step++) {
      value += (Math.sign(level - cdf(value)) * 2 * std) / 2 ** step;
    }
    return value;
  };
}

/**
 * The absolute error is below 2e-4.
 * @param {number} z
 */
function approximateNormalCdf(z) {
  return 1 / (1 + Math.exp(-z * (1.5976 + 0.070566 * z * z)));
}
