"""`brownian_motion`, against the Brownian covariance."""

import numpy as np
import pytest

import hard_edges as he


def test_brownian_motion_matches_brownian_covariance():
    t = np.array([5.0, 1.0, 2.5, 5.0, 1.1])
    paths = he.brownian_motion(t, 50_000, scale=3, start=(1, 7), rng=0) - 7
    covariance = 9 * (np.minimum.outer(t, t) - 1)
    standard_error = np.sqrt((np.outer(9 * (t - 1), 9 * (t - 1)) + covariance**2) / 50_000)
    assert (np.abs(paths.T @ paths / 50_000 - covariance) <= 5 * standard_error).all()


@pytest.mark.parametrize(
    ("t", "options", "message"),
    [([1], {"start": None}, "cannot be simulated"), ([-1], {}, "before the start")],
)
def test_brownian_motion_rejects_invalid_arguments(t, options, message):
    with pytest.raises(ValueError, match=message):
        he.brownian_motion(t, 2, **options)
