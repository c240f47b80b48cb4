"""Parsing of notebook parameters, in the forms that papermill passes."""

import numpy as np
import pytest

from hard_edges.reports.parameters import parse_list, parse_walls


@pytest.mark.parametrize("columns", [["x", "a b"], ("x", "a b"), "x, a b", "['x', \"a b\"]"])
def test_parse_list_accepts_sequences_and_strings(columns):
    assert parse_list(columns) == ["x", "a b"]


@pytest.mark.parametrize("wall", [(-3, 1e6), [-3, "1e6"], "-3,1e6", "(-3, 1e6)", "[[-3, 1e6]]"])
def test_parse_walls_broadcasts_one_pair(wall):
    assert parse_walls(wall, 2) == [(-3, 1e6), (-3, 1e6)]


@pytest.mark.parametrize("wall", [[(0, 1), (2, 3)], "[[0, 1], [2, 3]]", "0,1,2,3"])
def test_parse_walls_accepts_one_pair_per_axis(wall):
    assert parse_walls(wall, 2) == [(0, 1), (2, 3)]


@pytest.mark.parametrize(
    "wall", [None, "None", 3, (3, -3), (0, "far"), (0, np.inf), [(0, 1), (2, 3)], [(0, 1), 2]]
)
def test_parse_walls_rejects_invalid_bounds(wall):
    with pytest.raises(ValueError, match="`wall` must"):
        parse_walls(wall, 1)
