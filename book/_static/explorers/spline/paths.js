/**
 * Posterior draws, as a deterministic function of fixed noise. With these common random numbers
 * a path changes continuously when a gate is dragged.
 */

import { interpolate } from "explorers/shared/numbers.js";

/** @import {Rng} from "explorers/shared/random.js" */
/** @import {Gates} from "explorers/spline/gates.js" */

/**
 * @typedef {object} Noise
 * @property {number[]} wienerPath its values on TIME_GRID
 * @property {number[]} uniforms one variate per gate
 */

/** Contains the time of every gate. */
export const TIME_GRID = Array.from({ length: 201 }, (_, index) => index / 200);

const BIN_COUNT = 400;
const BIN_EDGES = Array.from({ length: BIN_COUNT + 1 }, (_, index) => (2 * index) / BIN_COUNT - 1);

/** @param {Rng} rng */
export function sampleWienerPath(rng) {
  let value = 0;
  return TIME_GRID.map((time) => (time ? (value += Math.sqrt(TIME_GRID[1]) * rng.normal()) : 0));
}

/**
 * @param {Rng} rng
 * @param {number} gateCount
 * @returns {Noise}
 */
export function sampleNoise(rng, gateCount) {
  return {
    wienerPath: sampleWienerPath(rng),
    uniforms: Array.from({ length: gateCount }, rng.uniform),
  };
}

/**
 * @param {Gates} gates
 * @param {Noise[]} noises
 * @returns {number[][]} one path on TIME_GRID per element of `noises`
 */
export function computePosteriorPaths(gates, noises) {
  const { times } = gates;
  const binsByGate = times.slice(1).map((_, index) =>
    BIN_EDGES.slice(1).map((upperEdge) => {
      const value = gates.getValue(index + 1, upperEdge - 1 / BIN_COUNT);
      return { value, message: gates.computeBackwardMessage(index + 1, value) };
    }),
  );
  return noises.map(({ wienerPath, uniforms }) => {
    // Inverse transform sampling of each gate's value, conditional on the previous one.
    const values = [0];
    binsByGate.forEach((bins, previous) => {
      const gate = previous + 1;
      let total = 0;
      const cumulativeMass = bins.map(
        ({ value, message }) =>
          (total += message * gates.computeIncrementPdf(gate, value - values[previous])),
      );
      const offset = interpolate(uniforms[previous] * total, [0, ...cumulativeMass], BIN_EDGES);
      values.push(gates.getValue(gate, offset));
    });
    // Adding the interpolated residuals turns the Wiener path into bridges between those values.
    const residuals = times.map(
      (time, gate) => values[gate] - interpolate(time, TIME_GRID, wienerPath),
    );
    return TIME_GRID.map((time, index) => wienerPath[index] + interpolate(time, times, residuals));
  });
}
