"""Inversion rewrites an inequality as bounds that hold at exactly the same points."""

import numpy as np
import pytensor.tensor as pt
import pytest

from hard_edges.solver.constraints.bounds import LOWER, UPPER, normalize_inequality
from hard_edges.solver.constraints.extraction import extract_constraints
from hard_edges.solver.constraints.interval_arithmetic import IntervalEvaluator
from hard_edges.solver.constraints.inversion import Inverter
from hard_edges.solver.constraints.linearity import is_affine
from hard_edges.solver.constraints.types import ConflictError
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.ir.op_properties import Fatal
from support.solver_graphs import build_graph

DATA = np.array([0.5, -1.0, 2.0])
# Each can be solved for `a`.
INVERTIBLE = {
    "affine": lambda a, b: 1 - 2 * a > b,
    "data of both signs": lambda a, b: a * DATA < 1,
    "monotone chain": lambda a, b: pt.sigmoid(3 - pt.exp(a)) > 0.6,
    "decreasing function": lambda a, b: pt.erfc(a) < 0.8,
    "moving limit outside the range": lambda a, b: pt.exp(a) < b,
    "absolute value": lambda a, b: abs(a - b) < 1,
    "square": lambda a, b: a**2 + b**2 < 2,
    "odd power": lambda a, b: a**3 > b,
    "even power of a negative": lambda a, b: (-pt.exp(a)) ** 2 > 0.7,
    "inverse square of a negative": lambda a, b: (-pt.exp(a)) ** -2 > 0.7,
    "reciprocal of a negative": lambda a, b: 1 / -pt.exp(a) > -2,
    "odd power of a negative": lambda a, b: (-pt.exp(a)) ** 3 < -0.4,
    "positive factor": lambda a, b: a * pt.exp(b) > 1,
    "negative divisor": lambda a, b: a / -pt.exp(b) > 1,
    "factor of either sign": lambda a, b: 1 + a * b > 0,
    "positive factor with an atom": lambda a, b: a * pt.exp(b * (b > 0)) > 0,
    "positive sum with an atom": lambda a, b: a / (pt.maximum(b, 0) + pt.sigmoid(pt.floor(b))) > 0,
    "nonnegative factor": lambda a, b: a * pt.maximum(b, 0) > 0,
    "minimum": lambda a, b: pt.minimum(a, b) > -1,
    "clip": lambda a, b: pt.clip(a, -1, 1) > 0.5,
    "maximum over data": lambda a, b: (a + DATA).max() < b,
}


def invert_test(build_test, shape=()):
    graph, test, (a, b) = build_graph(build_test, a=shape, b=())
    inequality = extract_constraints(graph, "term", test, Fatal.ZERO)[0]
    inverter = Inverter(IntervalEvaluator(graph, {}), a)
    return test, (a, b), list(inverter.invert_bound(normalize_inequality(graph, inequality)))


def assert_equivalent(test, parameters, bounds):
    slacks = [
        bound.side * (bound.expression.ravel()[bound.index] - bound.limit) for bound in bounds
    ]
    program, rng, outcomes = Program([test.all(), *slacks]), np.random.default_rng(0), set()
    for _ in range(200):
        expected, *values = program({x: rng.normal(0, 1.5, x.type.shape) for x in parameters})
        assert all((value > 0).all() for value in values) == expected
        outcomes.add(bool(expected))
    assert outcomes == {False, True}


@pytest.mark.parametrize("build_test", INVERTIBLE.values(), ids=INVERTIBLE)
def test_inverted_bounds_are_direct_and_equivalent(build_test):
    test, parameters, bounds = invert_test(build_test)
    assert any(bound.expression is parameters[0] for bound in bounds)
    assert_equivalent(test, parameters, bounds)


@pytest.mark.parametrize(
    "build_test",
    [lambda a, b: abs(a) > 1, lambda a, b: a * b > 1, lambda a, b: pt.sin(a) > 0],
    ids=["two rays", "hyperbola", "no inverse"],
)
def test_disconnected_set_is_not_reduced_to_bound(build_test):
    test, parameters, bounds = invert_test(build_test)
    assert not any(bound.is_direct for bound in bounds)
    assert_equivalent(test, parameters, bounds)


def test_common_monotone_function_cancels():
    test, parameters, (bound,) = invert_test(lambda a, b: pt.diff(-pt.exp(a)) > 0, shape=3)
    assert_equivalent(test, parameters, [bound])
    (value,) = Program([bound.expression])({parameters[0]: np.array([5.0, 3.0, 0.0])})
    assert value.tolist() == [2, 3]


def test_function_that_uses_its_argument_twice_cancels():
    def build_test(a, b):
        return pt.diff(pt.exp(a) - 1 / (1 + pt.exp(a)) + a) > 0

    test, parameters, (bound,) = invert_test(build_test, shape=3)
    assert is_affine(bound.expression)
    assert_equivalent(test, parameters, [bound])


@pytest.mark.parametrize(
    "function",
    [lambda a: pt.exp(a) - 2 * a, lambda a: 1 / a, lambda a: a**2, lambda a: a * pt.exp(a)],
    ids=["opposite summands", "pole", "square", "factor of either sign"],
)
def test_function_that_is_not_monotone_does_not_cancel(function):
    test, parameters, bounds = invert_test(lambda a, b: pt.diff(function(a)) > 0, shape=3)
    assert_equivalent(test, parameters, bounds)


def test_limit_that_leaves_range_is_clamped_with_finite_gradient():
    graph, test, (a, b) = build_graph(lambda a, b: a**2 > 1 - b**2, a=(), b=())
    (inequality,) = extract_constraints(graph, "term", test, Fatal.ZERO)
    inverter = Inverter(IntervalEvaluator(graph, {a: (np.array(0.0), np.array(np.inf))}), a)
    (bound,) = inverter.invert_bound(normalize_inequality(graph, inequality))
    assert (bound.expression, bound.side) == (a, LOWER)
    program = Program([bound.limit[0], pt.grad(bound.limit[0], b)])
    actual = [program({b: np.array(value)}) for value in (0.6, 1.0, 3.0)]
    np.testing.assert_allclose(actual, [[0.8, -0.75], [0, 0], [0, 0]])


def test_nonnegative_factor_does_not_drop_out_of_weak_inequality():
    _, _, bounds = invert_test(lambda a, b: a * pt.maximum(b, 0) >= 0)
    assert not any(bound.is_direct and bound.has_constant_limit for bound in bounds)


def test_tightest_row_decides_each_side():
    _, _, bounds = invert_test(lambda a, b: a * DATA < 1)
    actual = {bound.side: (*bound.limit, *bound.source_rows) for bound in bounds}
    assert actual == {UPPER: (0.5, 2), LOWER: (-1, 1)}


def test_limit_outside_range_is_dropped_or_conflicts():
    assert invert_test(lambda a, b: pt.exp(a) > -1)[-1] == []
    with pytest.raises(ConflictError):
        invert_test(lambda a, b: pt.tanh(a) > 2)
