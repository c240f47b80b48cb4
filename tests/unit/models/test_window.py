"""Argument validation and data containers in `models.window`."""

import numpy as np
import pymc as pm
import pytest

import hard_edges as he
from hard_edges.window import Extremes


def test_window_rejects_axes_of_different_lengths():
    with pytest.raises(ValueError, match="same length, got 2 and 3"):
        he.models.window([0, 1], np.arange(3), wall=(-3, 3))


def test_window_logp_follows_set_data():
    model = he.models.window(Extremes(11, -0.9, 1.2), wall=(-3, 3))
    pm.set_data({"n": 5.0, "smallest_x": -0.2, "largest_x": 0.4}, model=model)
    rebuilt = he.models.window(Extremes(5, -0.2, 0.4), wall=(-3, 3))
    point = {"left_interval__": 1.5, "right_interval__": -0.5}
    expected = rebuilt.compile_logp(mode="FAST_COMPILE")(point)
    assert model.compile_logp(mode="FAST_COMPILE")(point) == pytest.approx(expected)
