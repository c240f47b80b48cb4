"""Print hopsy's best proposal and its effective draws a second. Runs in hopsy's environment.

Rounding, burn-in and the tuning of each step size are not timed.
"""

import sys
from functools import partial

import arviz as az
import hopsy
import numpy as np

from .measuring import measure_seconds, run_timed
from .polytopes import DEGREES_OF_FREEDOM, simulate_problem

# Each proposal, and the acceptance rate that its step size is tuned to, if it has one.
PROPOSALS = {
    "UniformCoordinateHitAndRunProposal": None,
    "UniformHitAndRunProposal": None,
    "GaussianCoordinateHitAndRunProposal": 0.44,
    "GaussianHitAndRunProposal": 0.44,
    "GaussianProposal": 0.23,
    "BallWalkProposal": 0.23,
    "DikinWalkProposal": 0.23,
    "AdaptiveMetropolisProposal": 0.23,
    "BilliardAdaptiveMetropolisProposal": 0.23,
    "BilliardWalkProposal": 0.23,
}
GRADIENT_PROPOSALS = {"CSmMALAProposal": 0.57, "BilliardMALAProposal": 0.57}
PILOT_SECONDS, FINAL_SECONDS, FINALIST_COUNT = 2, 15, 3
TUNING_ROUND_COUNT, TUNING_STEP_COUNT, MAX_DRAW_COUNT = 12, 60, 4000


class StudentRegression:
    def __init__(self, design, y):
        self.design, self.y = design, y
        self.information = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + 3) * design.T @ design

    def log_density(self, x):
        residuals = self.y - self.design @ x
        return -(DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(residuals**2 / DEGREES_OF_FREEDOM).sum()

    def log_gradient(self, x):
        residuals = self.y - self.design @ x
        scores = (DEGREES_OF_FREEDOM + 1) * residuals / (DEGREES_OF_FREEDOM + residuals**2)
        return scores @ self.design

    def log_curvature(self, x):
        return self.information


def create_tuned_chain(problem, name, target_rate, rng):
    chain = hopsy.MarkovChain(problem, getattr(hopsy, name))
    for _ in range(TUNING_ROUND_COUNT if target_rate else 0):
        (rate,), _ = hopsy.sample(chain, rng, TUNING_STEP_COUNT)
        # With no likelihood, some proposals accept a step of any size.
        chain.proposal.stepsize = min(chain.proposal.stepsize * 10 ** (rate - target_rate), 10)
    return chain


def measure_rate(chain, rng, duration):
    """Sample for about `duration` seconds, after a tenth of that as burn-in."""
    sample = partial(hopsy.sample, chain, rng)
    step_count = 25
    while (seconds := measure_seconds(partial(sample, 1, step_count))) < duration / 20:
        step_count *= 2
    step_count = int(step_count * duration / seconds)
    thinning = 1 + step_count // MAX_DRAW_COUNT
    (_, draws), seconds = run_timed(partial(sample, step_count // thinning, thinning))
    ess = az.ess(az.from_dict({"posterior": {"x": draws}}))["x"].values
    return np.where(np.ptp(draws, axis=(0, 1)) > 0, ess, 0).min() / seconds


def find_best_proposal(dimension, has_data):
    matrix, limits, design, y = simulate_problem(dimension)
    model = StudentRegression(design, y) if has_data else None
    original = hopsy.Problem(matrix, limits, model, starting_point=np.zeros(dimension))
    rounded = hopsy.round(original, simplify=False)
    rng = hopsy.RandomNumberGenerator(seed=0)
    chains = {
        name: create_tuned_chain(rounded, name, rate, rng) for name, rate in PROPOSALS.items()
    }
    # These take their metric from the model, in its own coordinates.
    for name, rate in GRADIENT_PROPOSALS.items() if has_data else ():
        chains[name] = create_tuned_chain(original, name, rate, rng)
    pilot_rates = {name: measure_rate(chain, rng, PILOT_SECONDS) for name, chain in chains.items()}
    finalists = sorted(chains, key=pilot_rates.get)[-FINALIST_COUNT:]
    rates = {name: measure_rate(chains[name], rng, FINAL_SECONDS) for name in finalists}
    print(pilot_rates, rates, file=sys.stderr)
    return max(rates.items(), key=lambda item: item[1])


if __name__ == "__main__":
    print(*find_best_proposal(*map(int, sys.argv[1:])))
