"""The sign of a product becomes affine bounds only if one choice of signs is feasible."""

import numpy as np
import pytensor.tensor as pt
import pytest

from hard_edges.solver.constraints.bounds import normalize_inequality
from hard_edges.solver.constraints.extraction import extract_constraints
from hard_edges.solver.constraints.factor_signs import resolve_factor_signs
from hard_edges.solver.constraints.interval_arithmetic import IntervalEvaluator
from hard_edges.solver.constraints.inversion import Inverter
from hard_edges.solver.constraints.linearity import is_affine
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.ir.op_properties import Fatal
from support.solver_graphs import build_graph

DATA = np.array([-0.5, 0.25, 1.0])
ONE_REGION = {
    "variance of a proportion": lambda a, b: (a + b * DATA) * (1 - a - b * DATA) > 0,
    "odds": lambda a, b: a / (1 - a) > 0,
    "negative product": lambda a, b: (a - b) * (3 * a - 3 * b - 2) < 0,
    "sign from another test": lambda a, b: ((a - b) * (a + b) > 0) & (a > b),
    "difference of squares": lambda a, b: (a**2 - b * b > 0) & (a > 0),
    "three factors": lambda a, b: (a * b * (1 - a - b) > 0) & (a * (1 - a) > 0) & (b > -a),
    "stationary triangle": lambda a, b: (
        ((1 - b) / ((1 + b) * ((1 - b) ** 2 - a**2)) > 0) & (1 - (a / (1 - b)) ** 2 > 0)
    ),
}
SEVERAL_REGIONS = {
    "quadrants": lambda a, b: a * b > 0,
    "outside two roots": lambda a, b: a * (a - 1) > 0,
    "double cone": lambda a, b: a**2 - b**2 > 0,
    "three factors": lambda a, b: a * b * (1 - a - b) > 0,
    "factor that can be zero": lambda a, b: (pt.floor(a) * b >= 0) & (b > 0) & (a * b > -9),
    "factor that can be NaN": lambda a, b: ~(pt.log(a) * (1 - pt.log(a)) < 0),
}


def resolve_test(build_test):
    """Check that the resolved bounds are equivalent to the test, and return them."""
    graph, test, parameters = build_graph(build_test, a=(), b=())
    inverter = Inverter(IntervalEvaluator(graph, {}))
    necessary = {
        c: [*inverter.invert_bound(normalize_inequality(graph, c))]
        for c in extract_constraints(graph, "term", test, Fatal.ZERO)
    }
    resolved = necessary | resolve_factor_signs(graph, necessary)
    bounds = [bound for own_bounds in resolved.values() for bound in own_bounds]
    slacks = [b.side * (b.expression.ravel()[b.index] - b.limit) for b in bounds]
    program, outcomes = Program([test.all(), *slacks]), set()
    for point in np.random.default_rng(0).normal(0, 1, (300, 2)):
        expected, *values = program(dict(zip(parameters, point, strict=True)))
        assert any((value < 0).any() for value in values) != expected
        outcomes.add(bool(expected))
    assert outcomes == {False, True}
    return bounds


@pytest.mark.parametrize("build_test", ONE_REGION.values(), ids=ONE_REGION)
def test_product_with_one_region_becomes_affine(build_test):
    assert all(is_affine(bound.expression) for bound in resolve_test(build_test))


@pytest.mark.parametrize("build_test", SEVERAL_REGIONS.values(), ids=SEVERAL_REGIONS)
def test_product_with_undecided_signs_is_kept(build_test):
    assert not all(is_affine(bound.expression) for bound in resolve_test(build_test))
