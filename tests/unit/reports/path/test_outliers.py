"""The row numbers of outliers and jumps, as the result of *Your path* reports them."""

import numpy as np
import pytest

from support.report_builders import build_path_message, build_series

WALK = 412 + 0.05 * np.random.default_rng(0).normal(size=30).cumsum()


@pytest.mark.parametrize("options", [{}, {"error": 0.02}, {"scale": 0.05, "tolerance": 0.01}])
@pytest.mark.parametrize(
    ("indices", "outlier", "expected_rows"),
    [
        ([12], 4120, "row 14."),
        ([0], 414, "row 2."),
        ([3, 17, 18, 19, 29], -99.99, "rows 5, 19 to 21, 31."),
        (range(1, 30, 3), -99.99, "rows 3, 6, 9, 12, 15, 18, 21, 24, 27, 30."),
        (range(10, 30), -99.99, "rows 12 to 31."),
    ],
)
def test_message_lists_outlier_rows(indices, outlier, expected_rows, options):
    values = WALK.copy()
    values[list(indices)] = outlier
    message = build_path_message(build_series(np.arange(30), values, **options))
    assert f"Warning: outliers, far from the values around them: {expected_rows}" in message


def test_message_locates_jump_and_lists_no_outliers():
    message = build_path_message(build_series(np.arange(30), WALK + 3 * (np.arange(30) >= 20)))
    assert "jumps between rows 21 and 22." in message
    assert "Warning: outliers" not in message


def test_message_blames_the_model_for_many_distinct_outliers():
    values = np.random.default_rng(0).normal(size=400).cumsum()
    values[5::20] += np.arange(50, 70)
    message = build_path_message(build_series(np.arange(400), values))
    assert "20 of the 400 values" in message and "the model does not fit" in message
    assert "typing errors" not in message
