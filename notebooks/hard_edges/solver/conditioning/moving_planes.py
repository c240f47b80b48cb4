"""Solve linear equations whose matrix depends on other parameters.

The basis of the null space is orthonormal, and turns smoothly with the matrix: it is a fixed one,
reflected by the block reflector that exchanges a fixed row space with the present one.
"""

from collections.abc import Sequence

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable
from scipy import linalg

from ..ir.graph import Graph
from ..ir.vectorization import vectorize_expressions
from ..tolerances import EQUALITY_RTOL, MAX_EQUALITY_ENTRIES
from .solutions import (
    Solution,
    add_free_coordinates,
    evaluate_at_zero,
    flatten_variables,
    unflatten_variables,
)


def solve_moving_equations(
    graph: Graph, residual: TensorVariable, variables: Sequence[Variable]
) -> Solution | None:
    """`residual` is affine in `variables`. Return None unless its rows are independent."""
    row_count, size = graph.get_size(residual), sum(map(graph.get_size, variables))
    if not row_count < size <= np.sqrt(MAX_EQUALITY_ENTRIES):
        return None
    matrix = _build_jacobian(graph, residual, variables)
    reference = graph.get_test_value(matrix)
    if not np.isfinite(reference).all():
        return None
    axes, triangle = linalg.qr(reference.T)
    if not (np.abs(np.diag(triangle)) > EQUALITY_RTOL * linalg.norm(reference, axis=1)).all():
        return None
    fixed_rows, fixed_null_space = (
        axes[:, :row_count] * np.sign(np.diag(triangle)),
        axes[:, row_count:],
    )

    free = add_free_coordinates(graph, variables, size - row_count)
    gram = matrix @ matrix.T
    root = pt.sqrt(gram) if row_count == 1 else pt.linalg.cholesky(gram)
    rows = _solve_system(root, matrix)
    vector = pt.dot(fixed_null_space, free)[:, None]
    weights = _solve_system(np.eye(row_count) + rows @ fixed_rows, rows @ vector)
    offset = evaluate_at_zero(graph, residual, variables)[:, None]
    flat = vector - (rows.T + fixed_rows) @ weights - rows.T @ _solve_system(root, offset)
    return Solution(
        unflatten_variables(variables, flat.ravel()),
        {free: pt.dot(flatten_variables(variables), fixed_null_space)},
        -pt.log(root[np.arange(row_count), np.arange(row_count)]).sum(),
    )


def _build_jacobian(
    graph: Graph, residual: TensorVariable, variables: Sequence[Variable]
) -> TensorVariable:
    row_count = graph.get_size(residual)
    weights = graph.add_parameter("row weights", np.zeros(row_count))
    gradients = pytensor.grad((weights * residual).sum(), list(variables))
    row = evaluate_at_zero(graph, flatten_variables(gradients), variables)
    (matrix,) = vectorize_expressions(graph, [row], weights, np.eye(row_count))
    return matrix


def _solve_system(matrix: TensorVariable, right: TensorVariable) -> TensorVariable:
    """One equation needs no LAPACK, which takes seconds to compile."""
    return right / matrix if matrix.type.shape[0] == 1 else pt.linalg.solve(matrix, right)
