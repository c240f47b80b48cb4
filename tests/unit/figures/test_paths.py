"""The data and legend labels of the path plots."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import hard_edges as he


@pytest.fixture
def ax():
    return Figure().subplots()


def test_path_draws_plots_each_row_with_one_legend_entry(ax):
    draws = np.arange(9.0).reshape(3, 3)
    assert he.figures.path_draws(ax, [0, 1, 2], draws, label="draws") is ax
    assert_allclose([line.get_ydata() for line in ax.lines[:3]], draws)
    assert ax.get_legend_handles_labels()[1] == ["draws"]


def test_gates_plots_symmetric_error_bars(ax):
    assert he.figures.gates(ax, [1, 2], [5, 7], [0.5, 2]) is ax
    assert_allclose(ax.collections[0].get_segments(), [[[1, 4.5], [1, 5.5]], [[2, 5], [2, 9]]])


def test_band_plots_equal_tailed_interval(ax):
    assert he.figures.band(ax, [2, 0, 4], he.Bridge(4, 6), probability=0.95) is ax
    vertices = ax.collections[0].get_paths()[0].vertices
    assert_allclose(np.unique(vertices[vertices[:, 0] == 2, 1]), [3 - 1.959964, 3 + 1.959964])
    assert_allclose(ax.lines[0].get_xydata(), [[0, 0], [2, 3], [4, 6]])
    assert ax.get_legend_handles_labels()[1] == ["95% band", "mean"]


def test_band_rejects_probability_above_one(ax):
    with pytest.raises(ValueError, match="`probability` must be strictly between"):
        he.figures.band(ax, [1], he.Bridge(4, 6), probability=90)
