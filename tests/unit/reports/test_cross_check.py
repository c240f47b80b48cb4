"""The comparison of a PyMC fit with the exact posterior."""

import numpy as np
import pytest
import xarray as xr

from hard_edges.reports.cross_check import cross_check


@pytest.mark.parametrize(
    ("mean", "diverging", "expected"),
    [(0, False, "agrees"), (0.2, False, "disagrees"), (0, True, "inconclusive")],
)
def test_cross_check_classifies_outcome(mean, diverging, expected):
    draws = xr.DataArray(np.random.default_rng(0).normal(size=(4, 1000)), dims=("chain", "draw"))
    sample_stats = xr.full_like(draws, diverging, dtype=bool).to_dataset(name="diverging")
    fit = xr.DataTree.from_dict(
        {"posterior": draws.to_dataset(name="a"), "sample_stats": sample_stats}
    )
    assert cross_check(fit, {"a": draws}, {"a": (mean, 1)}).outcome == expected
