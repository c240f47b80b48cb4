"""The grid, the subseries and the merged points of a `Series`."""

import re

import numpy as np
import pandas as pd
import pytest

from support.report_builders import build_path_message, build_series


def test_date_only_series_has_no_time_of_day_in_grid_or_message(load_rows):
    series = load_rows("2024-03-01,1\n2024-03-02,3\n2024-03-09,2\n")
    assert series.clock(series.grid(401)).equals(pd.date_range("2024-03-01", "2024-03-09"))
    assert ":00" not in build_path_message(series)


@pytest.mark.parametrize("n", [401, 801, 2001])
def test_grid_moves_to_midpoints_when_it_coincides_with_exact_values(n):
    series = build_series(np.arange(n), np.random.default_rng(0).normal(size=n).cumsum(), scale=1.0)
    grid = series.grid(401)
    assert grid.size == 401
    np.testing.assert_allclose(series.build_posterior(1).std(grid[1:-1]), 0.5)
    lower, upper = re.search(r"between (\S+) and (\S+) with", build_path_message(series)).groups()
    assert float(upper) - float(lower) == pytest.approx(1.96, abs=0.011)


@pytest.mark.parametrize(("noise", "widths"), [("tolerance", [1.5, 2]), ("error", [2**0.5, 2])])
def test_merged_combines_simultaneous_points(load_rows, noise, widths):
    series = load_rows("0,1\n0,2\n1,5\n", **{noise: 2})
    np.testing.assert_allclose(series.merged(), [[0, 1], [1.5, 5], widths])


def test_stretch_includes_change_of_value():
    subseries = build_series(np.arange(500), np.arange(500) > 490).stretch(50)
    assert subseries.times.tolist() == list(range(450, 500))
