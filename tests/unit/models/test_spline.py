"""Argument validation in `models.spline`."""

import pytest

import hard_edges as he


@pytest.mark.parametrize(
    ("times", "tolerance", "grid", "message"),
    [
        ([1, 2], 0, [1], "`tolerance` must be positive"),
        ([1, 2], 1, [-1, 1], "`grid` has a time before the start"),
        ([1, 2], 1, [], "non-empty"),
        ([0, 0], 1, [1], "no height to sample"),
    ],
)
def test_spline_rejects_invalid_arguments(times, tolerance, grid, message):
    with pytest.raises(ValueError, match=message):
        he.models.spline(times, [0, 0], tolerance, grid=grid)
