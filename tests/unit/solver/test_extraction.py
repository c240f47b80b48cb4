"""Extraction finds each constraint with its type and context, and invents no necessary one."""

import numpy as np
import pytensor.tensor as pt
import pytest
from pymc.distributions.dist_math import check_parameters

from hard_edges.solver.constraints.extraction import extract_constraints
from hard_edges.solver.constraints.types import (
    Cause,
    Contradiction,
    Disjunction,
    Equality,
    Inequality,
    Penalty,
)
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.ir.op_properties import Context
from hard_edges.solver.reporting.printer import format_constraint
from support.solver_graphs import build_graph


def build_indicator(test):
    return pt.switch(test, 0.0, -np.inf)


def extract_from_term(build_term, shape=()):
    graph, term, parameters = build_graph(build_term, a=shape, b=shape)
    return graph, term, parameters, extract_constraints(graph, "term", term)


NECESSARY = {
    "switch": (lambda a, b: build_indicator(a > b), {"a > b"}),
    "negated switch": (lambda a, b: pt.switch(a > b, -np.inf, 0.0), {"b >= a"}),
    "conjunction": (lambda a, b: build_indicator((a > 1) & (b <= 2)), {"a > 1", "b <= 2"}),
    "De Morgan": (lambda a, b: build_indicator(~((a < 1) | (b > 2))), {"a >= 1", "b <= 2"}),
    "log of a test": (lambda a, b: pt.log(a > b), {"a > b"}),
    "domain": (lambda a, b: pt.sqrt(a) + pt.log1p(b), {"a >= 0", "b >= -1"}),
    "fractional power": (lambda a, b: a**1.5 + b**3, {"a >= 0"}),
    "negative factor": (lambda a, b: -2 * pt.switch(a > 1, 0.0, np.inf), {"a > 1"}),
    "unit propagation": (lambda a, b: build_indicator(pt.eq(b, 0) | (a > 1)), {"a > 1"}),
    "NaN in a failed comparison": (lambda a, b: 3.0 * (pt.log(a) > b), set()),
    "NaN in an untaken branch": (lambda a, b: pt.switch(b > 0, pt.sqrt(a), 0.0), set()),
    "unknown operation": (lambda a, b: pt.sort(pt.stack([pt.log(a), b]))[0], set()),
}


@pytest.mark.parametrize(("build_term", "expected"), NECESSARY.values(), ids=NECESSARY)
def test_necessary_inequalities_are_extracted(build_term, expected):
    graph, _, _, constraints = extract_from_term(build_term)
    necessary = [c for c in constraints if isinstance(c, Inequality) and not c.context]
    texts = {format_constraint(graph, constraint) for constraint in necessary}
    assert texts - {"(a > b) >= 0"} == expected  # the domain of the log of a test always holds


@pytest.mark.parametrize("build_term", [case[0] for case in NECESSARY.values()], ids=NECESSARY)
def test_violating_a_necessary_inequality_is_fatal(build_term):
    _, term, parameters, constraints = extract_from_term(build_term)
    necessary = [c for c in constraints if isinstance(c, Inequality) and not c.context]
    program = Program([term, *(c.greater < c.lesser for c in necessary)])
    finite_count = 0
    for point in np.random.default_rng(0).normal(0, 2, (100, 2)):
        logp, *violations = program(dict(zip(parameters, point, strict=True)))
        assert not (any(violations) and logp > -np.inf)
        finite_count += logp > -np.inf
    assert finite_count


@pytest.mark.parametrize(
    ("build_term", "expected_type"),
    [
        (lambda a, b: build_indicator(pt.eq(a + b, 1)), Equality),
        (lambda a, b: build_indicator((a > 1) | (b > 1)), Disjunction),
        (lambda a, b: pt.switch(a > b, 0.0, -1e6), Penalty),
        (lambda a, b: a - np.inf, Contradiction),
    ],
)
def test_constraint_has_expected_type(build_term, expected_type):
    assert [type(c) for c in extract_from_term(build_term)[-1]] == [expected_type]


@pytest.mark.parametrize(
    ("build_term", "expected"),
    [
        (lambda a, b: pt.log(pt.exp(build_indicator(a > 1)) + pt.exp(b)), Context.MIXTURE),
        (lambda a, b: pt.maximum(build_indicator(a > 1), b), Context.FLOOR),
        (lambda a, b: pt.switch(b > 0, build_indicator(a > 1), 0.0), Context.BRANCH),
        (lambda a, b: b * build_indicator(a > 1), Context.BRANCH),
    ],
)
def test_avertable_inequality_has_context(build_term, expected):
    graph, _, _, constraints = extract_from_term(build_term)
    assert {c.context for c in constraints if format_constraint(graph, c) == "a > 1"} == {expected}


def test_parameter_check_has_its_own_cause():
    (constraint,) = extract_from_term(lambda a, b: check_parameters(b, a > 0))[-1]
    assert constraint.cause is Cause.PARAMETER_CHECK


def test_constraint_covers_only_fatal_elements():
    fallback = np.array([-np.inf, 0.0, -np.inf])
    (constraint,) = extract_from_term(lambda a, b: pt.switch(a > b, 0.0, fallback), 3)[-1]
    assert constraint.index.tolist() == [0, 2]
