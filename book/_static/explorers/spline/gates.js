/**
 * A standard Wiener process conditioned to pass a sequence of gates: the counterpart of he.Gates.
 *
 * The values at the gates form a Markov chain, so the forward-backward algorithm over quadrature
 * nodes gives every moment. Between gates the path is a Brownian bridge. An offset is a position
 * within a gate, scaled to [-1, 1], so that the tolerance may be exactly zero.
 */

import { clamp, interpolate } from "explorers/shared/numbers.js";
import { createGaussLegendreRule, integrate } from "explorers/shared/quadrature.js";

/** @import {Pair} from "explorers/shared/numbers.js" */

/**
 * @typedef {object} Transition a pair of offsets in consecutive gates
 * @property {number} from
 * @property {number} to
 * @property {number} probability their joint posterior probability
 */

/**
 * @typedef {object} GatePosterior
 * @property {Transition[]} transitions from the previous gate
 * @property {number[]} probabilities one per quadrature node
 * @property {number} mean
 * @property {number} variance
 * @property {number} covariance with the value at the previous gate
 */

// Sufficient for the controls' worst case: gates of height 1, 2 apart in value and 0.05 in time.
const RULE = createGaussLegendreRule(48);
const OFFSETS = RULE.map(({ node }) => node);
const MODE_TOLERANCE = 1e-13;

export class Gates {
  /** @type {number[][]} indexed by gate, then node */ #backwardMessages = [];
  /** @type {GatePosterior[]} */ #posteriors = [];

  /**
   * Gate 0 is the origin, and gates 1 to `count` are the observations.
   * @param {number[]} times positive and increasing
   * @param {number[]} values
   * @param {number} tolerance
   */
  constructor(times, values, tolerance) {
    this.times = [0, ...times];
    this.values = [0, ...values];
    this.tolerance = tolerance;
    this.count = times.length;
    for (let gate = this.count; gate > 0; gate--) {
      this.#backwardMessages[gate] = OFFSETS.map((offset) =>
        this.computeBackwardMessage(gate, this.getValue(gate, offset)),
      );
    }
    /** The log probability that a prior path passes every gate. */
    this.logProbability =
      Math.log(this.computeBackwardMessage(0, 0)) + this.count * Math.log(tolerance);
  }

  /**
   * @param {number} gate
   * @param {number} offset from -1 to 1
   */
  getValue(gate, offset) {
    return gate === 0 ? 0 : this.values[gate] + this.tolerance * offset;
  }

  /**
   * @param {number} gate
   * @returns {Pair}
   */
  getBounds(gate) {
    return [this.getValue(gate, -1), this.getValue(gate, 1)];
  }

  /**
   * Compute the prior density of the increment from `gate - 1` to `gate`.
   * @param {number} gate
   * @param {number} increment
   */
  computeIncrementPdf(gate, increment) {
    const variance = this.times[gate] - this.times[gate - 1];
    return Math.exp((-0.5 * increment * increment) / variance) / Math.sqrt(2 * Math.PI * variance);
  }

  /**
   * Compute the unnormalised probability that a path with `value` at `gate` passes all later gates.
   * @param {number} gate
   * @param {number} value
   */
  computeBackwardMessage(gate, value) {
    if (gate === this.count) return 1;
    const next = gate + 1;
    return integrate(
      RULE,
      (offset, index) =>
        this.computeIncrementPdf(next, this.getValue(next, offset) - value) *
        this.#backwardMessages[next][index],
    );
  }

  /**
   * The forward pass is lazy, because `logProbability` does not need it.
   * @param {number} gate
   * @returns {GatePosterior}
   */
  #getPosterior(gate) {
    if (gate > 0) return (this.#posteriors[gate] ??= this.#computePosterior(gate));
    // Every offset in gate 0 has value 0, so these probabilities are arbitrary.
    const probabilities = RULE.map(({ weight }) => weight / 2);
    return { transitions: [], probabilities, mean: 0, variance: 0, covariance: 0 };
  }

  /**
   * @param {number} gate
   * @returns {GatePosterior}
   */
  #computePosterior(gate) {
    const previous = this.#getPosterior(gate - 1);
    /** @type {Transition[]} */ const transitions = [];
    const probabilities = OFFSETS.map(() => 0);
    OFFSETS.forEach((from, fromIndex) => {
      const value = this.getValue(gate - 1, from);
      const forwardMessage =
        previous.probabilities[fromIndex] / this.computeBackwardMessage(gate - 1, value);
      RULE.forEach(({ node: to, weight }, toIndex) => {
        const density = this.computeIncrementPdf(gate, this.getValue(gate, to) - value);
        const probability =
          forwardMessage * weight * density * this.#backwardMessages[gate][toIndex];
        probabilities[toIndex] += probability;
        transitions.push({ from, to, probability });
      });
    });
    /** @type {(f: (previousValue: number, value: number) => number) => number} */
    const computeExpectation = (f) =>
      transitions.reduce(
        (sum, { from, to, probability }) =>
          sum + probability * f(this.getValue(gate - 1, from), this.getValue(gate, to)),
        0,
      );
    const mean = computeExpectation((_, value) => value);
    const variance = computeExpectation((_, value) => (value - mean) ** 2);
    const covariance = computeExpectation(
      (previousValue, value) => (previousValue - previous.mean) * (value - mean),
    );
    return { transitions, probabilities, mean, variance, covariance };
  }

  /** @param {number} gate */
  getTransitions(gate) {
    return this.#getPosterior(gate).transitions;
  }

  /** @param {number} gate */
  getMarginal(gate) {
    return { offsets: OFFSETS, probabilities: this.#getPosterior(gate).probabilities };
  }

  /**
   * The path at `time` is `weight` times its value at `gate`, plus `1 - weight` times its value at
   * the previous gate, plus Gaussian noise with standard deviation `noiseStd`.
   * @param {number} time
   */
  getBridge(time) {
    const { times, count } = this;
    const gate = times.findIndex((gateTime) => gateTime > time);
    if (gate === -1) return { gate: count, weight: 1, noiseStd: Math.sqrt(time - times[count]) };
    const weight = (time - times[gate - 1]) / (times[gate] - times[gate - 1]);
    return { gate, weight, noiseStd: Math.sqrt(weight * (times[gate] - time)) };
  }

  /** @param {number} time */
  mean(time) {
    const { gate, weight } = this.getBridge(time);
    return (
      (1 - weight) * this.#getPosterior(gate - 1).mean + weight * this.#getPosterior(gate).mean
    );
  }

  /** @param {number} time */
  std(time) {
    const { gate, weight, noiseStd } = this.getBridge(time);
    const { variance, covariance } = this.#getPosterior(gate);
    return Math.sqrt(
      (1 - weight) ** 2 * this.#getPosterior(gate - 1).variance +
        2 * weight * (1 - weight) * covariance +
        weight ** 2 * variance +
        noiseStd ** 2,
    );
  }

  /**
   * Return the mode (the taut string) at each gate, by projected Gauss-Seidel iteration. The last
   * gate has a free boundary condition.
   */
  mode() {
    const { times, count } = this;
    const values = [...this.values];
    let maxChange;
    do {
      maxChange = 0;
      for (let gate = 1; gate <= count; gate++) {
        const neighbors = gate < count ? [gate - 1, gate + 1] : [gate - 1];
        const unconstrained = interpolate(
          times[gate],
          neighbors.map((neighbor) => times[neighbor]),
          neighbors.map((neighbor) => values[neighbor]),
        );
        const value = clamp(unconstrained, this.getBounds(gate));
        maxChange = Math.max(maxChange, Math.abs(value - values[gate]));
        values[gate] = value;
      }
    } while (maxChange > MODE_TOLERANCE);
    return values;
  }
}
