"""A vector is a change point only where the density has thresholds in it."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest

from hard_edges.solver.ir.density import build_density
from hard_edges.solver.summation.detection import find_change_points
from support.constraints import add_constraint


@pytest.mark.parametrize("size", [6, 12])
def test_unbounded_elements_of_constrained_vector_are_not_thresholds(size):
    with pm.Model() as model:
        price = pm.Normal("price", 3, 5, shape=size)
        add_constraint("falling", price[-2] > price[-1])
        add_constraint("cheap", price[0] - price[1] < 10)
        pm.Potential("premium", pt.switch(price[:2] - price[2:4] > 0, 0.0, -1.0))
        add_constraint("positive", price[-1] > 0)
    assert find_change_points(build_density(model)) is None


def test_vector_with_thresholds_in_one_element_is_discretized():
    with pm.Model() as model:
        x = pm.Normal("x", shape=3)
        pm.Normal("y", pt.switch(np.arange(10.0) < x[0], x[1], x[2]), observed=np.arange(10.0))
    (discretization,) = find_change_points(build_density(model)).rewrites
    (thresholds,) = discretization.thresholds.values()
    assert [row.size - 2 for row in thresholds.edges] == [10, 0, 0]
