"""Measure how often a mode is missed with no warning, for solved and for original models."""

import logging
import warnings
from collections import Counter

import arviz as az
import numpy as np
import pymc as pm

import hard_edges as he
from hard_edges.solver.calibration.modes.search import MIN_SHARE
from support.multimodal_models import FAMILIES, build_multimodal_model

MODELS_PER_FAMILY = 10
MAX_R_HAT = 1.01


def classify_sampling(model, case):
    """Sample with default settings. A miss is a mode with no draws, under a passing R-hat."""
    try:
        idata = pm.sample(model=model, cores=1, compute_convergence_checks=False, **he.sampling())
    except RuntimeError:  # no chain could start
        return "warned"
    r_hat = az.rhat(idata, var_names=[rv.name for rv in case.model.free_RVs]).to_dataset()
    if not all((values <= MAX_R_HAT).all() for values in r_hat.values()):
        return "warned"
    draw_counts = np.histogram(idata.posterior["x"], case.bin_edges)[0]
    return "missed" if ((case.masses >= MIN_SHARE) & (draw_counts == 0)).any() else "correct"


def classify_solved_sampling(case):
    try:
        solved = he.solve(case.model)
    except ValueError:
        return "refused"
    return classify_sampling(solved, case)


def main():
    logging.getLogger("pymc").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")  # the original models' logp reaches -inf
    outcome_counts = Counter()
    for family in FAMILIES:
        for index in range(MODELS_PER_FAMILY):
            case = build_multimodal_model(family, 1000 * he.seed() + index)
            minor_mass = 1 - case.masses.max()
            is_multimodal = np.sum(case.masses >= MIN_SHARE) > 1
            category = "several modes" if is_multimodal else "one dominant mode"
            outcomes = {
                "solve": classify_solved_sampling(case),
                "plain": classify_sampling(case.model, case),
            }
            print(f"<!-- {family} {index}: minor mass {minor_mass:.2g}, {outcomes} -->", flush=True)
            outcome_counts.update((category, *item) for item in outcomes.items())
    for key, count in sorted(outcome_counts.items()):
        print(f"| {' | '.join(key)} | {count} |")


if __name__ == "__main__":
    main()
