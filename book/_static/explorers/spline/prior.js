/** Rejection sampling of paths from the prior. */

import { TIME_GRID } from "explorers/spline/paths.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Gates} from "explorers/spline/gates.js" */

/** @typedef {{points: Pair[], passedCount: number}} PriorPath */

/**
 * Truncate `wienerPath` at the first gate that rejects it, and count the gates before that.
 * @param {Gates} gates
 * @param {number[]} wienerPath its values on TIME_GRID
 * @returns {PriorPath}
 */
export function truncateAtRejection(gates, wienerPath) {
  const gridIndices = gates.times.slice(1).map((time) => Math.round(time * (TIME_GRID.length - 1)));
  const rejectionIndex = gridIndices.findIndex((gridIndex, index) => {
    const [lower, upper] = gates.getBounds(index + 1);
    return !(lower < wienerPath[gridIndex] && wienerPath[gridIndex] < upper);
  });
  const isAccepted = rejectionIndex < 0;
  const times = isAccepted ? TIME_GRID : TIME_GRID.slice(0, gridIndices[rejectionIndex] + 1);
  return {
    points: times.map((time, index) => [time, wienerPath[index]]),
    passedCount: isAccepted ? gates.count : rejectionIndex,
  };
}
