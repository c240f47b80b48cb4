"""Logarithms and their gradients are right where the naive expression underflows."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from pytensor.compile.ops import wrap_py
from pytensor.graph.traversal import toposort
from scipy import special

from hard_edges.solver.ir.gradients import differentiate_logp
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.ir.kernels import is_slow
from support.solver_graphs import build_graph

EXTREME = np.array([-900.0, -40.0, -0.3, 0.0, 2.0, 45.0, 800.0])
MODERATE = np.array([0.2, 0.7, 0.9])
LOGARITHMS = {
    "sigmoid": (lambda x: pt.log(pt.sigmoid(x)), special.log_expit),
    "complement": (lambda x: pt.log(1 - pt.sigmoid(x)), lambda x: special.log_expit(-x)),
    "log1p": (lambda x: pt.log1p(-pt.sigmoid(x)), lambda x: special.log_expit(-x)),
    "indexed": (lambda x: pt.log(1 - pt.sigmoid(x)[::-1]), lambda x: special.log_expit(-x[::-1])),
    "probit": (lambda x: pt.log(pm.math.invprobit(x)), special.log_ndtr),
    "survival": (lambda x: pt.log(1 - pm.math.invprobit(x)), lambda x: special.log_ndtr(-x)),
    "erf": (lambda x: pt.log(0.5 + 0.5 * pt.erf(x / np.sqrt(2))), special.log_ndtr),
    "softplus": (lambda x: pt.log(1 + pt.exp(x)), lambda x: np.logaddexp(0, x)),
    "softmax": (lambda x: pt.log(pt.special.softmax(x)), special.log_softmax),
    "sum": (lambda x: pt.log(pt.exp(x).sum()), special.logsumexp),
    "pair": (
        lambda x: pt.log(pt.exp(x) + 3 * pt.exp(-x)),
        lambda x: np.logaddexp(x, np.log(3) - x),
    ),
    "difference": (
        lambda x: pt.log(pt.exp(x) - pt.exp(x - 1)),
        lambda x: x + np.log(-np.expm1(-1)),
    ),
}


def assert_gradient_matches_differences(output, x, values, reference):
    _, gradient = differentiate_logp(output.sum(), x)
    steps = 1e-5 * np.eye(values.size)
    expected = [np.sum(reference(values + h) - reference(values - h)) / 2e-5 for h in steps]
    (result,) = Program([gradient], is_gradient=True)({x: values})
    np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-6)
    return gradient


@pytest.mark.parametrize("name", LOGARITHMS)
def test_logarithm_and_gradient_are_accurate_at_extremes(name):
    build_expression, reference = LOGARITHMS[name]
    _, output, (x,) = build_graph(build_expression, x=EXTREME.size)
    np.testing.assert_allclose(Program([output])({x: EXTREME})[0], reference(EXTREME), atol=1e-12)
    assert_gradient_matches_differences(output, x, EXTREME, reference)


@pytest.mark.parametrize("function", [pt.exp, pt.expm1, pt.sigmoid, pt.erf, pt.erfc])
def test_logarithm_of_affine_function_is_unchanged(function):
    x, values = pt.dvector(), np.array([-1.5, -0.2, 0.4, 2.0])
    for offset in (-2.0, -1.0, 0.0, 0.5, 1.0, 2.0):
        arguments = [offset + slope * function(x) for slope in (-2.0, -1.0, -0.5, 0.5, 1.0)]
        arguments += [function(x) - offset, offset - function(x) / 2, offset / function(x)]
        with np.errstate(all="ignore"):
            expected = np.log(Program(arguments)({x: values}))
        np.testing.assert_allclose(Program([*map(pt.log, arguments)])({x: values}), expected)


@pytest.mark.parametrize(
    ("name", "argument_count"), [("gammainc", 2), ("gammaincc", 2), ("betainc", 3)]
)
def test_distribution_function_has_gradient_with_no_loop(name, argument_count):
    x = pt.tensor(shape=(argument_count,))
    output, values = getattr(pt, name)(*x), MODERATE[:argument_count]
    gradient = assert_gradient_matches_differences(
        output, x, values, lambda values: getattr(special, name)(*values)
    )
    assert not any(map(is_slow, toposort([gradient])))


def test_operation_with_no_gradient_is_differenced():
    x, compute_sine = pt.dvector(), wrap_py([pt.dvector], [pt.dvector])(lambda x: np.sin(x))
    assert_gradient_matches_differences(compute_sine(x), x, MODERATE, np.sin)
