"""An equality is decided for all values only where that can be proved."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest

import hard_edges as he
from hard_edges.solver.constraints.level_sets import is_unequal
from hard_edges.solver.ir.graph import Graph

# Each holds on a region of `a`, and fails on another.
REGIONAL = {
    "abs": lambda a: (abs(a), a),
    "negated abs": lambda a: (abs(a), -a),
    "root of a square": lambda a: (pt.sqrt(a * a), -a),
    "fractional power": lambda a: ((a**2) ** 0.5, a),
    "log of a square": lambda a: (pt.exp(pt.log(a**2) / 2), -a),
    "mod": lambda a: (a % 1, a),
    "arcsin": lambda a: (pt.arcsin(pt.sin(a + 1.5)), a + 1.5),
    "arctan2": lambda a: (pt.arctan2(0.0, a), 0),
    "quotient": lambda a: (a / abs(a), -1),
    "max reduction": lambda a: (pt.stack([a, 1 - a]).max(), a),
    "sort": lambda a: (pt.sort(pt.stack([a, -a]))[0], a),
    "clip": lambda a: (pt.clip(a, 0, 1), 0),
    "power of zero": lambda a: (0.0**a, np.inf),
    "infinite factor": lambda a: (a * np.inf, -np.inf),
    "zero times a log": lambda a: (0 * pt.log(a - 1), 0),
    "saturation": lambda a: (pt.sigmoid(1e4 * a) * (a > 0), 1),
}
# Each holds on a set of measure zero.
NULL = {
    "linear": lambda a, b: (a + 2 * b, 1),
    "shared parameter": lambda a, b: (a * pt.exp(a * b), pt.sin(a)),
    "log": lambda a, b: (pt.log(b - 5 - a), -np.inf),
    "abs": lambda a, b: (abs(a), b),
    "norm": lambda a, b: (pt.sqrt(a**2 + b**2), 1),
    "underflow": lambda a, b: (b * pt.exp(-1e6 * a), 0),
    "power": lambda a, b: ((3 / a) ** b, 0),
    "maximum": lambda a, b: (pt.maximum(a, b), 1),
}


def decide_inequality(build_sides):
    graph = Graph()
    parameters = [graph.add_parameter(name, np.zeros(())) for name in "ab"]
    return is_unequal(graph, *map(graph.intern_expression, build_sides(*parameters))).tolist()


@pytest.mark.parametrize("build_sides", NULL.values(), ids=NULL)
def test_null_equality_is_decided(build_sides):
    assert decide_inequality(build_sides) is True


def test_elements_are_decided_separately():
    assert decide_inequality(lambda a, b: (a * np.array([0, 2.0]), 0)) == [False, True]


def test_identity_is_not_taken_for_a_null_equality():
    assert decide_inequality(lambda a, b: ((a + 1) ** 2 / 3, (a * a + 2 * a + 1) / 3)) is False


@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.parametrize("build_sides", REGIONAL.values(), ids=REGIONAL)
def test_bound_in_one_branch_is_not_imposed(build_sides, negated):
    assert decide_inequality(lambda a, b: build_sides(a)) is False
    with pm.Model() as model:
        a, b = pm.Normal("a", 0.5, 1), pm.Normal("b")
        test = (pt.neq if negated else pt.eq)(*build_sides(a))
        pm.Potential("rule", pt.switch(test, pt.switch(b > 0, 0.0, -np.inf), 0.0))
    assert [cliff.kind for cliff in he.cliffs(model)] == ["branch"]
