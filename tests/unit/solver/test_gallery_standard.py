"""The gallery's standard accepts exact draws of degenerate elements, and rejects wrong draws."""

import numpy as np
import pytest
import xarray as xr

import hard_edges as he
from support.gallery.standard import assert_fit_meets_standard

SHAPE = 4, 2000
PROBABILITIES = np.array([1, 0.3, 1e-3, *np.geomspace(1e-7, 1e-2, 100)])
REFERENCE = {
    "indicator": (PROBABILITIES, np.sqrt(PROBABILITIES * (1 - PROBABILITIES))),
    "path": (np.array([2.0, 0.0]), np.array([1e-16, 1.0])),
}
rng = np.random.default_rng(0)
EXACT_DRAWS = {
    "indicator": rng.binomial(1, PROBABILITIES, (*SHAPE, PROBABILITIES.size)),
    "path": rng.normal([2, 0], [1e-13, 1], (*SHAPE, 2)),
}


def check_draws(draws, divergence_count=0):
    posterior = {name: (("chain", "draw", f"{name}_index"), draws[name]) for name in draws}
    sample_stats = {"diverging": ("sample", np.arange(np.prod(SHAPE)) < divergence_count)}
    groups = {"posterior": xr.Dataset(posterior), "sample_stats": xr.Dataset(sample_stats)}
    assert_fit_meets_standard(xr.DataTree.from_dict(groups), list(draws), REFERENCE)


def test_standard_accepts_exact_draws_with_at_most_two_divergences():
    check_draws(EXACT_DRAWS, divergence_count=2)
    with pytest.raises(AssertionError):
        check_draws(EXACT_DRAWS, divergence_count=3)


@pytest.mark.parametrize(
    ("name", "index", "values", "message"),
    [
        ("indicator", 0, np.arange(2000) > 0, "from its fixed value"),
        ("indicator", 1, 0, "ESS"),
        ("indicator", 1, rng.binomial(1, 0.35, SHAPE), "disagree"),
        ("indicator", 2, rng.binomial(1, 0.03, SHAPE), "a count of"),
        ("path", 0, 2 + 1e-6, "from its fixed value"),
        ("path", 1, rng.normal(size=(4, 100)).repeat(20, axis=1), "ESS"),
    ],
    ids=["certain", "stuck", "biased", "rare", "violated equality", "autocorrelated"],
)
def test_standard_rejects_wrong_element(name, index, values, message):
    draws = EXACT_DRAWS | {name: EXACT_DRAWS[name].copy()}
    draws[name][..., index] = values
    with pytest.raises((AssertionError, he.checks.CheckFailed), match=message):
        check_draws(draws)
