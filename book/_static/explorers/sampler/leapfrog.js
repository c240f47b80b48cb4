/** The leapfrog integrator of Hamiltonian Monte Carlo, with an identity mass matrix. */

/** @import {Space} from "explorers/sampler/spaces.js" */
/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Rng} from "explorers/shared/random.js" */

/**
 * @typedef {object} Trajectory
 * @property {Pair[]} positions the initial position, then one per step up to any divergence
 * @property {number[]} energyErrors the energy at each position, minus the initial energy
 * @property {boolean} diverged
 */

const MAX_ENERGY_ERROR = 1000; // as in PyMC

/** @type {(base: Pair, vector: Pair, scale: number) => Pair} */
export const addScaled = ([x, y], [dx, dy], scale) => [x + scale * dx, y + scale * dy];

/** @type {(rng: Rng) => Pair} */
export const sampleMomentum = (rng) => [rng.normal(), rng.normal()];

/**
 * @param {Space} space
 * @param {Pair} position
 * @param {Pair} momentum
 * @param {number} stepSize
 * @param {number} stepCount
 * @returns {Trajectory}
 */
export function integrateLeapfrog(space, position, momentum, stepSize, stepCount) {
  const computeEnergy = () =>
    space.computePotential(position) + (momentum[0] ** 2 + momentum[1] ** 2) / 2;
  const initialEnergy = computeEnergy();
  const [positions, energyErrors] = [[position], [0]];
  for (let step = 1; step <= stepCount; step++) {
    momentum = addScaled(momentum, space.computeGradient(position), -stepSize / 2);
    position = addScaled(position, momentum, stepSize);
    momentum = addScaled(momentum, space.computeGradient(position), -stepSize / 2);
    positions.push(position);
    energyErrors.push(computeEnergy() - initialEnergy);
    if (energyErrors[step] > MAX_ENERGY_ERROR) return { positions, energyErrors, diverged: true };
  }
  return { positions, energyErrors, diverged: false };
}
