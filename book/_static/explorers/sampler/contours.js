/** Contours of a unimodal density. */

import { addScaled } from "explorers/sampler/leapfrog.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Space} from "explorers/sampler/spaces.js" */

const LOG_DENSITY_DROPS = [1, 2, 3, 4, 5, 6];
const RAY_COUNT = 120;
const MAX_RADIUS = 20;
const RADIUS_TOLERANCE = 1e-3;

/**
 * Find a closed curve for each of LOG_DENSITY_DROPS, by bisection along rays from `mode`.
 * @param {Space} space
 * @param {Pair} mode
 * @returns {Pair[][]}
 */
export function computeContours({ computePotential }, mode) {
  const minPotential = computePotential(mode);
  return LOG_DENSITY_DROPS.map((drop) =>
    Array.from({ length: RAY_COUNT + 1 }, (_, ray) => {
      const angle = (2 * Math.PI * ray) / RAY_COUNT;
      /** @type {Pair} */
      const direction = [Math.cos(angle), Math.sin(angle)];
      let [low, high] = [0, MAX_RADIUS];
      while (high - low > RADIUS_TOLERANCE) {
        const radius = (low + high) / 2;
        const potential = computePotential(addScaled(mode, direction, radius));
        if (potential < minPotential + drop) low = radius;
        else high = radius;
      }
      return addScaled(mode, direction, low);
    }),
  );
}
