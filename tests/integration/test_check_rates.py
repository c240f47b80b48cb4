"""Bound each check's error rates, on a fraction of the trials of `make rates`."""

import numpy as np
import pytest

import hard_edges as he
from benchmarks.check_rates import FAULTY_CASES, VALID_CASES, count_rejections

TRIAL_DIVISOR = 25


@pytest.mark.parametrize("name", VALID_CASES)
def test_false_positive_rate_is_low(name):
    trial_count, run_trial = VALID_CASES[name]
    rng = np.random.default_rng(he.seed())
    rejection_count = count_rejections(run_trial, trial_count // TRIAL_DIVISOR, rng)
    assert rejection_count <= (3 if "diagnose" in name else 1)


# A bias of 0.1 sd is below the detection limit of `agree`.
@pytest.mark.parametrize("name", [name for name in FAULTY_CASES if "0.1 sd" not in name])
def test_false_negative_rate_is_low(name):
    trial_count, run_trial = FAULTY_CASES[name]
    trial_count //= TRIAL_DIVISOR
    rng = np.random.default_rng(he.seed())
    assert count_rejections(run_trial, trial_count, rng) >= trial_count - 1
