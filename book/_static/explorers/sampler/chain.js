/** A Hamiltonian Monte Carlo chain with a random integration time. */

import { integrateLeapfrog, sampleMomentum } from "explorers/sampler/leapfrog.js";

/** @import {Space} from "explorers/sampler/spaces.js" */
/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Rng} from "explorers/shared/random.js" */

const MAX_INTEGRATION_TIME = 3;

export class Chain {
  /** @type {Pair[]} */ draws = [];
  divergenceCount = 0;

  /**
   * @param {Space} space
   * @param {Pair} initialEdges
   */
  constructor(space, initialEdges) {
    this.space = space;
    this.position = space.fromEdges(initialEdges);
  }

  /**
   * Make one transition. A divergent proposal is rejected, which preserves the target distribution.
   * @param {Rng} rng
   * @param {number} stepSize
   */
  sampleDraw(rng, stepSize) {
    const stepCount = Math.ceil((MAX_INTEGRATION_TIME * rng.uniform()) / stepSize);
    const momentum = sampleMomentum(rng);
    const proposal = integrateLeapfrog(this.space, this.position, momentum, stepSize, stepCount);
    if (proposal.diverged) {
      this.divergenceCount++;
    } else if (Math.log(rng.uniform()) < -proposal.energyErrors[stepCount]) {
      this.position = proposal.positions[stepCount];
    }
    this.draws.push(this.position);
  }
}
