"""Print the effective draws a second of a change point that pymc-extras has marginalised.

pymc-extras needs another version of PyMC, so `cases.py` runs this module in another environment.
"""

import argparse
from functools import partial

import numpy as np
import pymc as pm

from .measuring import compute_min_ess
from .nuts import run_seeded_nuts

# The marginalised model has no draws of the change point, and recovering them is not timed.
compute_rate_ess = partial(compute_min_ess, names=["early_rate", "late_rate"])


def build_change_point_model(candidate_count, rng):
    times = np.arange(candidate_count + 1)
    counts = rng.poisson(np.where(times < 0.4 * candidate_count, 3, 1))
    change_point = pm.DiscreteUniform("change_point", 1, candidate_count)
    early_rate, late_rate = pm.Exponential("early_rate", 1), pm.Exponential("late_rate", 1)
    rate = pm.math.switch(times < change_point, early_rate, late_rate)
    pm.Poisson("counts", rate, observed=counts)


def create_change_point_model(candidate_count):
    with pm.Model() as model:
        build_change_point_model(candidate_count, np.random.default_rng(0))
    return model


def main():
    from pymc_extras import marginalize

    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("candidate_count", "chain_count", "seed"):
        parser.add_argument(name, type=int)
    arguments = parser.parse_args()
    model = marginalize(create_change_point_model(arguments.candidate_count), ["change_point"])
    _, run = run_seeded_nuts(model, compute_rate_ess, arguments.seed, arguments.chain_count)
    print(run.sampling_rate)


if __name__ == "__main__":
    main()
