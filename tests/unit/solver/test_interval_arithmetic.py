"""Intervals contain every value of an expression, and are tight where one rule decides them."""

import numpy as np
import pytensor.tensor as pt
import pytest

from hard_edges.solver.constraints.interval_arithmetic import IntervalEvaluator
from hard_edges.solver.ir.interpreter import Program
from support.solver_graphs import build_graph

MATRIX = np.array([[1.0, -2.0, 0.0], [0.5, 3.0, -1.0]])
EXPRESSIONS = {
    "difference": lambda a, b: a - 2 * b,
    "product": lambda a, b: a * b * -a,
    "quotient": lambda a, b: a / b,
    "powers": lambda a, b: a**3 + b**-2 + a**-1 + abs(a) ** b,
    "root": lambda a, b: pt.sqrt(a) + b**0.5,
    "selection": lambda a, b: pt.switch(a > 0, pt.maximum(a, b), pt.clip(b, -1, a)),
    "reductions": lambda a, b: a.sum() - b.max() + a.cumsum(),
    "indexing": lambda a, b: pt.concatenate([a[::-1], b[[2, 2]]]),
    "matrix products": lambda a, b: MATRIX @ a + b @ MATRIX.T + a @ b,
    "unknown operation": lambda a, b: pt.sort(a) + b % 1,
}


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("build_expression", EXPRESSIONS.values(), ids=EXPRESSIONS)
def test_interval_contains_sampled_values(build_expression, unit):
    rng = np.random.default_rng(0)
    graph, expression, parameters = build_graph(build_expression, a=3, b=3)
    program = Program([expression])
    for _ in range(10):
        boxes = {x: tuple(np.sort(unit * rng.normal(size=(2, 3)), axis=0)) for x in parameters}
        lower, upper = IntervalEvaluator(graph, boxes).get_interval(expression)
        for _ in range(20):
            (value,) = program({x: rng.uniform(*box) for x, box in boxes.items()})
            assert not ((value < lower) | (value > upper)).any()


def build_evaluator(build_expression, lower, upper):
    graph, expression, (x,) = build_graph(build_expression, x=())
    box = np.array(lower, float), np.array(upper, float)
    return IntervalEvaluator(graph, {x: box}), expression


@pytest.mark.parametrize(
    ("build_expression", "box", "expected"),
    [
        (lambda x: 3 - 2 * x, (1, 4), (-5, 1)),
        (lambda x: x**2, (-1, 3), (0, 9)),
        (lambda x: 1 / x, (0, 4), (0.25, np.inf)),
        (lambda x: 1 / x, (-1, 4), (-np.inf, np.inf)),
        (lambda x: 0 * x, (-np.inf, np.inf), (0, 0)),
        (pt.log, (-1, 1), (-np.inf, 0)),
        (pt.erfc, (0, np.inf), (0, 1)),
    ],
)
def test_interval_is_exact(build_expression, box, expected):
    evaluator, expression = build_evaluator(build_expression, *box)
    assert evaluator.get_interval(expression) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("build_expression", "expected"),
    [(pt.exp, 1), (lambda x: -(x**2), -1), (pt.tanh, np.nan), (lambda x: pt.maximum(x, 0), np.nan)],
)
def test_sign_is_known_only_without_atom_at_zero(build_expression, expected):
    evaluator, expression = build_evaluator(build_expression, -np.inf, np.inf)
    np.testing.assert_array_equal(evaluator.get_signs(expression, np.array([0])), [expected])
