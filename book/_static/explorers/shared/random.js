/** A seeded random number generator, so that the initial state is reproducible. */

/** @typedef {{uniform: () => number, normal: () => number}} Rng */

const MODULUS = 2 ** 31 - 1;
const MULTIPLIER = 48271;

/**
 * Create a Lehmer generator, whose products are exact in double precision. Normal variates are by
 * the Box-Muller transform.
 * @param {number} seed an integer from 1 to 2^31 - 2
 * @returns {Rng}
 */
export function createRng(seed) {
  let state = seed;
  const uniform = () => (state = (state * MULTIPLIER) % MODULUS) / MODULUS;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}
