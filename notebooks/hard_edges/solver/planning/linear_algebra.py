"""Matrix computations that do not depend on the units of the columns."""

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy import linalg
from scipy.sparse import csgraph

from ..tolerances import UPDATE_RANK_ATOL

_LOW_RANK_SIZES = range(41, 1_001)
_MIN_SIZE_TO_RANK_RATIO = 5


def compute_column_scales(matrix: np.ndarray) -> np.ndarray:
    """Equilibrate the columns, judged by the rows that link two or more of them."""
    linking_rows = np.abs(matrix[np.count_nonzero(matrix, axis=1) > 1])
    largest = linking_rows.max(axis=0, initial=0)
    return 1 / np.where(largest > 0, largest, 1)


def compute_rank(matrix: np.ndarray) -> int:
    scaled = matrix * compute_column_scales(matrix)
    return int(np.linalg.matrix_rank(scaled / np.linalg.norm(scaled, axis=1, keepdims=True)))


def complete_and_invert(rows: np.ndarray) -> np.ndarray:
    """Append a basis of the null space to the independent `rows`, and return the inverse."""
    scales, is_used = compute_column_scales(rows), rows.any(axis=0)
    scaled = rows * scales
    normalized = scaled[:, is_used] / linalg.norm(scaled, axis=1)[:, None]
    null_space = np.zeros((rows.shape[1], is_used.sum() - len(rows)))
    null_space[is_used] = linalg.null_space(normalized)
    completion = np.hstack([null_space, np.eye(is_used.size)[:, ~is_used]])
    return scales[:, None] * np.linalg.inv(np.vstack([scaled, completion.T]))


def build_matrix_product(matrix: np.ndarray, x: TensorVariable) -> TensorVariable:
    """Build `matrix @ x` for a square `matrix`, as a low-rank update of `x` if that is cheaper."""
    if (size := len(matrix)) in _LOW_RANK_SIZES:
        left, singular_values, right = linalg.svd(matrix - np.eye(size))
        rank = np.sum(singular_values > UPDATE_RANK_ATOL)
        if not rank:
            return x
        if rank * _MIN_SIZE_TO_RANK_RATIO < size:
            return x + pt.dot(left[:, :rank] * singular_values[:rank], pt.dot(right[:rank], x))
    return pt.dot(matrix, x)


def find_diagonal_blocks(matrix: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the rows and columns of each block. All blocks of one column are merged."""
    is_nonzero = matrix != 0
    labels = csgraph.connected_components(is_nonzero.T @ is_nonzero, directed=False)[1]
    labels[np.bincount(labels)[labels] == 1] = -1
    blocks = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return [(np.flatnonzero(is_nonzero[:, columns].any(axis=1)), columns) for columns in blocks]
