import numpy as np
import pandas as pd
import pytest

import hard_edges as he
from hard_edges.checks import CheckFailed


def test_calibration_ranks_accepts_vectors_and_integer_seed():
    def run_trial(rng):
        return {"v": rng.normal(size=2)}, {"v": rng.normal([0, 1], 1, (4, 50, 2))}

    ranks = he.checks.calibration_ranks(run_trial, 200, rng=he.seed())
    assert list(ranks) == ["v[0]", "v[1]"]
    with pytest.raises(CheckFailed, match=r"uniform.\n- v\[1\]"):
        he.checks.calibrated(ranks)
    with pytest.raises(ValueError, match=r"shape \(2,\) for `v`"):
        he.checks.calibration_ranks(lambda _: ({"v": [0, 0]}, {"v": np.zeros((2, 100))}), 1)


@pytest.mark.parametrize(("bias", "sd"), [(0.5, 1), (0, 0.6), (0, 1.6)])
def test_calibrated_rejects_bias_and_wrong_dispersion(rng, bias, sd):
    def run_trial(rng):
        true_values = {"faulty": rng.normal(), "valid": rng.normal(), "tied": rng.integers(2)}
        faulty, valid = rng.normal(bias, sd, 99), rng.normal(size=400)
        return true_values, {"faulty": faulty, "valid": valid, "tied": rng.integers(2, size=99)}

    ranks = he.checks.calibration_ranks(run_trial, 1000, rng=rng)
    assert len(he.checks.calibrated(ranks[["valid", "tied"]], false_alarm=1e-4)) == 2
    with pytest.raises(CheckFailed, match="faulty"):
        he.checks.calibrated(ranks)


def test_calibration_rejects_too_few_draws_and_empty_ranks(rng):
    with pytest.raises(ValueError, match="at least 99 draws of `x`, got 2"):
        he.checks.calibration_ranks(lambda _: ({"x": 0}, {"x": [1, 2]}), 1, rng=rng)
    with pytest.raises(ValueError, match="`ranks` must not be empty"):
        he.checks.calibrated(pd.DataFrame())
