"""The interpreter gives what PyTensor's compiled function gives."""

import math

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.ops import wrap_py
from pytensor.graph.replace import vectorize_graph

from hard_edges.solver.ir import kernels
from hard_edges.solver.ir.interpreter import Program
from support.solver_graphs import build_graph

MATRIX = np.array([[2.0, 0.3, 0.1], [0.3, 1.5, -0.2], [0.1, -0.2, 1.0]])
EXPRESSIONS = {
    "variadic sum and product": lambda v, m: pt.add(v, m, 1) * pt.mul(v, v, m),
    "sum of booleans": lambda v, m: (v > 0).astype("int8") + (m > 0) + (v > -5),
    "log of a small integer": lambda v, m: pt.log((v > 0) + np.int64(2)),
    "softplus and log1mexp": lambda v, m: pt.softplus(40 * m) + pt.log1mexp(-abs(v)),
    "special functions": lambda v, m: pt.gammaln(v**2) + pt.erfc(m) + pt.psi(1 + m**2),
    "clip and switch": lambda v, m: pt.switch(m > v, pt.clip(m, -0.5, 0.5), v),
    "dimshuffle": lambda v, m: m.T[:, None, :] + v[:, None, None],
    "reductions": lambda v, m: m.sum(0) + m.max(0) + m.prod() + v.argmax() + v.cumsum(),
    "alloc and join": lambda v, m: pt.concatenate([pt.broadcast_to(v, (2, 3)), m]),
    "indexing": lambda v, m: m[[1, 0, 1], [2, 2, 0]] + v[::-1] + v[1:].set(0),
    "matrix product": lambda v, m: pt.stack([m, 2 * m]) @ MATRIX @ v,
    "batched Cholesky": lambda v, m: pt.linalg.cholesky(MATRIX * pt.exp(v)[:, None, None]),
    "gradient": lambda v, m: pt.grad(pm.logp(pm.StudentT.dist(3, mu=v), m).sum(), v),
}


def draw_inputs(parameters):
    rng = np.random.default_rng(0)
    return {x: rng.normal(size=x.type.shape) for x in parameters}


@pytest.fixture(scope="module")
def compiled_results():
    """One function for all the expressions, since compiling dominates the time."""
    parameters = [pt.tensor(shape=(3,)), pt.tensor(shape=(2, 3))]
    outputs = [build_expression(*parameters) for build_expression in EXPRESSIONS.values()]
    results = pytensor.function(parameters, outputs)(*draw_inputs(parameters).values())
    return dict(zip(EXPRESSIONS, results, strict=True))


@pytest.mark.parametrize("is_interned", [False, True])
@pytest.mark.parametrize("name", EXPRESSIONS)
def test_program_matches_compiled_function(name, is_interned, compiled_results):
    _, interned, parameters = build_graph(EXPRESSIONS[name], v=3, m=(2, 3))
    output = interned if is_interned else EXPRESSIONS[name](*parameters)
    (result,) = Program([output])(draw_inputs(parameters))
    np.testing.assert_allclose(result, compiled_results[name], rtol=1e-9, strict=True)


def test_gradient_ignores_nan_in_untaken_branch():
    x = pt.dscalar()
    gradient = pt.grad(pt.switch(x > 0, pt.sqrt(x), 3 * x), x)
    assert np.isnan(Program([gradient])({x: np.array(-1.0)})[0])
    assert Program([gradient], is_gradient=True)({x: np.array(-1.0)})[0] == 3


LINEAR_ALGEBRA = {
    "cholesky": lambda a, b: pt.linalg.cholesky(a),
    "upper cholesky": lambda a, b: pt.linalg.cholesky(a, lower=False),
    "inverse": lambda a, b: pt.linalg.inv(a),
    "determinant": lambda a, b: pt.linalg.det(a),
    "solve": lambda a, b: pt.linalg.solve(a, b, b_ndim=2),
    "lower": lambda a, b: pt.linalg.solve_triangular(a, b[..., 0], lower=True, b_ndim=1),
    "upper": lambda a, b: pt.linalg.solve_triangular(a, b, unit_diagonal=True, b_ndim=2),
    "lower factor": lambda a, b: pt.linalg.cho_solve((a, True), b, b_ndim=2),
    "upper factor": lambda a, b: pt.linalg.cho_solve((a, False), b[..., 0], b_ndim=1),
}


@pytest.mark.parametrize("batch_shape", [(1, 1), (2, 1), (1, 5), (2, 5)])
@pytest.mark.parametrize("name", LINEAR_ALGEBRA)
def test_batched_linear_algebra_matches_loop(name, batch_shape):
    rng = np.random.default_rng(0)
    matrices = MATRIX + np.eye(3) * rng.uniform(size=(*batch_shape, 3, 1))
    columns = rng.normal(size=(2, 5, 3, 2))
    a, b = pt.tensor(shape=matrices.shape), pt.tensor(shape=columns.shape)
    output = LINEAR_ALGEBRA[name](a, b)
    assert not kernels.is_slow(output.owner)
    (result,) = Program([output])({a: matrices, b: columns})
    a, b = pt.dmatrices(2)
    program = Program([LINEAR_ALGEBRA[name](a, b)])
    for index in np.ndindex(result.shape[:2]):
        matrix = np.broadcast_to(matrices, (2, 5, 3, 3))[index]
        np.testing.assert_allclose(result[index], program({a: matrix, b: columns[index]})[0])


def test_batched_cholesky_is_nan_only_for_indefinite_matrix():
    x = pt.dtensor3()
    (factors,) = Program([pt.linalg.cholesky(x)])({x: np.stack([MATRIX, -MATRIX])})
    assert np.isnan(factors).any(axis=(1, 2)).tolist() == [False, True]


def test_operation_that_raises_gives_nan():
    @wrap_py(itypes=[pt.dvector], otypes=[pt.dvector])
    def compute_roots(values):
        return np.array([math.sqrt(value) for value in values])

    x = pt.dvector()
    program = Program([compute_roots(x), pt.arange(3.0)[x.astype(int)]])
    np.testing.assert_array_equal(program({x: np.array([1.0, 0.0])}), [[1, 0], [1, 0]])
    np.testing.assert_array_equal(program({x: np.array([-9.0, 0.0])}), np.full((2, 2), np.nan))


def test_scan_gives_same_result_after_it_is_compiled(monkeypatch):
    monkeypatch.setattr(kernels, "_MAX_INTERPRETED_SCAN_NODES", 0)
    x = pt.dvector()
    states = pytensor.scan(lambda a, b: a - b, [x], [pt.zeros(())], return_updates=False)
    program = Program([states])
    for _ in range(3):
        assert program({x: np.array([1.0, 4.0, 9.0])})[0].tolist() == [1, 3, 6]


def test_output_that_is_also_an_operand_is_kept():
    x = pt.dscalar()
    doubled = 2 * x
    assert Program([doubled, doubled + 1, x])({x: np.array(3.0)}) == [6, 7, 3]


@pytest.mark.parametrize(
    "build_output",
    [
        lambda x: x[1:, 0],
        lambda x: pt.concatenate([x, np.ones((3, 1))], axis=-1),
        lambda x: x[x[0].argmax() % 3],
        lambda x: x[[0, 0, 2], 1:].inc(x[1, 1:]),
        lambda x: x[:, x[:, 0].argmin()].set(7.0),
        lambda x: pytensor.grad(
            (x[x.argmax(axis=0), np.arange(4)] ** 2).sum() + x[0, 1:].prod(), x
        ),
    ],
)
def test_batched_indexing_equals_each_row(build_output):
    x, batch = pt.tensor(shape=(3, 4)), pt.tensor(shape=(None, 3, 4))
    output, values = build_output(x), np.random.default_rng(0).normal(size=(5, 3, 4))
    (actual,) = Program([vectorize_graph(output, {x: batch})])({batch: values})
    np.testing.assert_allclose(actual, [Program([output])({x: value})[0] for value in values])
