"""Probing finds the tests that alternatives share, and excludes no point of positive density."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest

from hard_edges.solver.constraints.failed_literals import extract_joint_constraints
from hard_edges.solver.constraints.types import Inequality
from hard_edges.solver.ir.interpreter import Program
from support.solver_graphs import build_graph

DATA = np.array([-0.5, 0.25, 1.0])


def build_indicator(test):
    return pt.switch(test, 0.0, -np.inf)


def build_mixture(*tests):
    return pt.logsumexp(pt.stack([build_indicator(test) for test in tests], axis=-1), axis=-1)


def build_binned_logp(distribution):
    return pm.math.logdiffexp(pm.logcdf(distribution, DATA + 1), pm.logcdf(distribution, DATA))


def build_clipped_cdf(value, center, log_width):
    return pt.clip((value - center) / pt.exp(log_width) + 0.5, 0, 1)


# The support of each is a conjunction of inequalities.
CONJUNCTIONS = {
    "shared test": lambda a, b: build_mixture(a > 0, (a > 0) & (b > 0)),
    "rescaled test": lambda a, b: build_mixture(a > b, 0.3 * (a - b) > 0, 7 * b < 7 * a),
    "weakest test": lambda a, b: build_mixture(a > DATA, a > DATA - 1),
    "impossible component": lambda a, b: build_mixture(a + b * DATA > 0, pt.as_tensor(DATA > 0.5)),
    "logaddexp": lambda a, b: pt.logaddexp(b + build_indicator(a < 1), build_indicator(2 * a < 2)),
    "sum of densities": lambda a, b: pt.log(pt.exp(b) * (a > DATA) + 2.0 * (a >= DATA)),
    "weighted densities": lambda a, b: pt.log(pt.dot(1.0 * (a > DATA), np.array([0, 0.4, 0.6]))),
    "both branches": lambda a, b: pt.switch(
        b > 0, build_indicator(a > 1), build_indicator(a > 1) - b
    ),
    "nested disjunction": lambda a, b: build_indicator((a > 1) | (a > 0)),
    "binned uniform": lambda a, b: build_binned_logp(pm.Uniform.dist(a, b)),
    "binned Pareto": lambda a, b: build_binned_logp(pm.Pareto.dist(2, a)),
    "clipped CDFs": lambda a, b: pt.log(
        build_clipped_cdf(DATA + 1, a, b) - build_clipped_cdf(DATA, a, b)
    ),
    "difference of minima": lambda a, b: pt.log(pt.minimum(DATA + 1, a) - pt.minimum(DATA, a)),
    "censored uniform": lambda a, b: pm.logp(
        pm.Censored.dist(pm.Uniform.dist(-1, a), lower=None, upper=1.0), DATA
    ),
    "equal to its magnitude": lambda a, b: build_indicator(pt.eq(abs(a), a)),
    "equal to a maximum": lambda a, b: build_indicator(pt.eq(pt.maximum(a, b), a)),
    "sorted": lambda a, b: build_indicator(pt.eq(pt.sort(x := pt.stack([a, b, 1.0])), x)),
    "sorted in reverse": lambda a, b: build_indicator(
        pt.eq(x := pt.stack([a, b]), pt.sort(x)[::-1])
    ),
    "argsort": lambda a, b: build_indicator(pt.eq(pt.argsort(pt.stack([a, b, 0.0])), [2, 0, 1])),
    "ifelse": lambda a, b: pytensor.ifelse(a > b, a, np.float64(-np.inf)),
    "zero times NaN": lambda a, b: np.array([0, 0, 1]) * pt.log(a + b * DATA),
}
# Each has a test that is not necessary, although it resembles one above.
ALTERNATIVES = {
    "different tests": lambda a, b: build_mixture(a > 0, b > 0),
    "opposite tests": lambda a, b: build_mixture(a > 1, -2 * a > 2),
    "unbounded component": lambda a, b: pt.logaddexp(build_indicator(a > 0), b),
    "factor of either sign": lambda a, b: build_mixture(a > 0, a * b > 0),
    "test that NaN passes": lambda a, b: build_mixture(pt.log(a) > 0, ~(pt.log(a) < 0)),
    "test with a tie": lambda a, b: build_mixture(pt.floor(a) > 0, pt.floor(a) >= 0),
    "one branch": lambda a, b: pt.switch(b > 0, build_indicator(a > 1), a),
    "sum of minima": lambda a, b: pt.log(abs(pt.minimum(2, a) + pt.minimum(1, a))),
    "different CDFs": lambda a, b: pt.log(abs(pt.clip(a, 0, 1) - pt.clip(b, 0, 1))),
    "not sorted": lambda a, b: build_indicator(pt.neq(pt.sort(x := pt.stack([a, b])), x)),
    "one rank": lambda a, b: build_indicator(pt.eq(pt.sort(pt.stack([a, b, 0.0]))[1], b)),
    "sorted in any row": lambda a, b: build_indicator(
        pt.eq(pt.sort(x := pt.stack([[a, b], [b, 0.0]])), x).all(axis=1).any()
    ),
}


def evaluate_at_random_points(build_term):
    """For each point, whether its density is positive, and whether it is within the bounds."""
    graph, term, parameters = build_graph(build_term, a=(), b=())
    constraints = extract_joint_constraints(graph, {"term": term})
    tests = [
        pt.broadcast_to(c.greater < c.lesser, graph.get_shape(c.test)).ravel()[c.index]
        for c in constraints
        if isinstance(c, Inequality) and not c.context
    ]
    program, rows = Program([term.sum(), *tests]), []
    for point in np.random.default_rng(0).normal(0, 1.5, (300, 2)):
        logp, *violations = program(dict(zip(parameters, point, strict=True)))
        rows.append((logp > -np.inf, not any(map(np.any, violations))))
    return np.transpose(rows)


@pytest.mark.parametrize("build_term", CONJUNCTIONS.values(), ids=CONJUNCTIONS)
def test_necessary_inequalities_describe_support(build_term):
    is_positive, is_within_bounds = evaluate_at_random_points(build_term)
    assert set(is_positive) == {False, True}
    np.testing.assert_array_equal(is_within_bounds, is_positive)


@pytest.mark.parametrize("build_term", ALTERNATIVES.values(), ids=ALTERNATIVES)
def test_probing_excludes_no_point_of_positive_density(build_term):
    is_positive, is_within_bounds = evaluate_at_random_points(build_term)
    assert is_positive.any()
    assert is_within_bounds[is_positive].all()


def test_probing_assumes_bounds_from_other_terms():
    graph, term, (a, b) = build_graph(lambda a, b: build_mixture(a > 0, a > b), a=(), b=())
    prior = graph.intern_expression(build_indicator(b > 0))

    def list_necessary_tests(**terms):
        return [c.test for c in extract_joint_constraints(graph, terms) if not c.context]

    assert graph.intern_expression(a > 0) not in list_necessary_tests(term=term)
    assert graph.intern_expression(a > 0) in list_necessary_tests(term=term, prior=prior)
