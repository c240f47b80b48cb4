"""Linear algebra on a whole batch of matrices in one call."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pytensor.graph.op import Op
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky
from pytensor.tensor.linalg.inverse import MatrixInverse
from pytensor.tensor.linalg.solvers.general import Solve
from pytensor.tensor.linalg.solvers.psd import CholeskySolve
from pytensor.tensor.linalg.solvers.triangular import SolveTriangular
from pytensor.tensor.linalg.summary import Det, SLogDet
from scipy import linalg


def find_batched_function(op: Op) -> Callable[..., Sequence[np.ndarray]] | None:
    """Return the kernel of `Blockwise(op)`. It raises `LinAlgError` if any matrix is singular."""
    if isinstance(op, Cholesky):
        return lambda matrix: [np.linalg.cholesky(matrix, upper=not op.lower)]
    if isinstance(op, SolveTriangular | CholeskySolve) or (
        isinstance(op, Solve) and op.assume_a == "gen"
    ):
        return partial(_solve_systems, op)
    if isinstance(op, MatrixInverse):
        return lambda matrix: [np.linalg.inv(matrix)]
    if isinstance(op, Det):
        return lambda matrix: [np.linalg.det(matrix)]
    return np.linalg.slogdet if isinstance(op, SLogDet) else None


def _solve_systems(op: Op, matrix: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    """The batch axes along which `matrix` is broadcast become more columns of `right`."""
    right = right[..., None] if op.b_ndim == 1 else right
    shared_axes = [axis for axis, length in enumerate(matrix.shape[:-2]) if length == 1]
    last_axes = range(-len(shared_axes), 0)
    moved = np.moveaxis(right, shared_axes, last_axes)
    kept_ndim = moved.ndim - len(shared_axes) - 1
    columns = moved.reshape(*moved.shape[:kept_ndim], -1)
    matrix = matrix.squeeze(tuple(shared_axes))
    if isinstance(op, Solve):
        solution = np.linalg.solve(matrix, columns)
    elif isinstance(op, SolveTriangular):
        solution = _solve_triangular(matrix, columns, op.lower, op.unit_diagonal)
    else:
        factor = matrix if op.lower else matrix.mT
        solution = _solve_triangular(factor.mT, _solve_triangular(factor, columns, True), False)
    solution = solution.reshape(solution.shape[:-1] + moved.shape[kept_ndim:])
    solution = np.moveaxis(solution, last_axes, shared_axes)
    return [solution[..., 0] if op.b_ndim == 1 else solution]


def _solve_triangular(
    matrix: np.ndarray, columns: np.ndarray, is_lower: bool, has_unit_diagonal: bool = False
) -> np.ndarray:
    size = matrix.shape[-1]
    if matrix[..., 0, 0].size < size or matrix.ndim == 2:
        return linalg.solve_triangular(
            matrix, columns, lower=is_lower, unit_diagonal=has_unit_diagonal, check_finite=False
        )
    # With more matrices than rows, a loop over the rows is the shorter one.
    solution = np.zeros(
        np.broadcast_shapes(matrix.shape[:-2], columns.shape[:-2]) + columns.shape[-2:]
    )
    for row in range(size) if is_lower else reversed(range(size)):
        solved = slice(row) if is_lower else slice(row + 1, None)
        residual = columns[..., row, :] - np.vecmat(
            matrix[..., row, solved], solution[..., solved, :]
        )
        solution[..., row, :] = residual / (1 if has_unit_diagonal else matrix[..., row, row, None])
    return solution
