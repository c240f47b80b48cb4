"""Solve linear equations with a constant matrix, in an orthonormal basis of its null space.

Rows that share no column are solved apart, and each block's basis is a block reflector applied to
some of the axes. So the cost is linear in the length of a path through points, or under totals.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import TensorVariable
from scipy import linalg, sparse

from ..constraints.linearity import SystemTooLargeError
from ..ir.graph import Graph
from ..ir.interpreter import Program
from ..tolerances import EQUALITY_RTOL, MAX_EQUALITY_ENTRIES, UPDATE_RANK_ATOL
from .linear_forms import LinearForm, build_selection
from .solutions import (
    InconsistentEquationsError,
    Solution,
    add_free_coordinates,
    evaluate_at_zero,
    flatten_variables,
    unflatten_variables,
)

_MAX_EXPLICIT_ENTRIES = 20_000  # up to this size, one product with the basis is the fastest
_MAX_DENSE_ENTRIES, _MIN_DENSE_FRACTION = 1_000, 0.1  # past both, a sparse product is faster


class _Factorization(NamedTuple):
    """The null space is spanned by the `free` columns of `I - reflectors @ coefficients`.

    `inverse` solves the independent rows, and `left_null_space` combines rows that must cancel.
    """

    free: np.ndarray
    reflectors: sparse.csr_array
    coefficients: sparse.csr_array
    inverse: sparse.csr_array
    left_null_space: sparse.csr_array
    log_determinant: float


def solve_linear_equations(
    graph: Graph, residual: TensorVariable, variables: Sequence[Variable], form: LinearForm
) -> Solution:
    """Solve `residual == 0`, whose linear part in `variables` is `form`."""
    units = _estimate_units(form.matrix, [graph.get_size(x) for x in variables])
    basis = form.basis @ sparse.diags_array(units)
    factors = _factorize_matrix(form.matrix @ sparse.diags_array(units))
    offset = evaluate_at_zero(graph, residual, variables)
    free = add_free_coordinates(graph, variables, factors.free.size)

    size = basis.shape[0]
    embedding, updates = (
        build_selection(factors.free, size).T,
        factors.coefficients[:, factors.free],
    )
    flat = _multiply_sparse(basis @ factors.inverse, -offset) / form.scale
    projections = {}
    if factors.free.size:
        # Inverting `basis` would take a recursion, so such a search starts from zero.
        is_diagonal = basis.count_nonzero() == size
        coordinates = flatten_variables(variables) * is_diagonal / basis.diagonal()
        reflected = _multiply_sparse(factors.reflectors.T, coordinates)
        projections[free] = coordinates[factors.free] - _multiply_sparse(updates.T, reflected)
    if 0 < size * factors.free.size <= _MAX_EXPLICIT_ENTRIES:
        null_space = (embedding - factors.reflectors @ updates).toarray()
        null_space[np.abs(null_space) < UPDATE_RANK_ATOL] = 0
        flat += _multiply_sparse(sparse.coo_array(basis @ null_space), free)
    elif factors.free.size:
        flat += _multiply_sparse(basis @ embedding, free)
        flat -= _multiply_sparse(basis @ factors.reflectors, _multiply_sparse(updates, free))

    log_weight = np.log(np.abs(basis.diagonal())).sum() - factors.log_determinant
    log_weight -= (size - factors.free.size) * pt.log(abs(form.scale))
    remaining = _find_remaining_equations(graph, factors.left_null_space, offset)
    return Solution(unflatten_variables(variables, flat), projections, log_weight, remaining)


def _estimate_units(matrix: sparse.csr_array, sizes: list[int]) -> np.ndarray:
    """One unit for each variable, in which its largest coefficient is 1."""
    largest = abs(matrix).max(axis=0).toarray()
    parts = np.split(largest, np.cumsum(sizes)[:-1])
    return np.repeat([1 / (part.max() or 1) for part in parts], sizes)


def _find_remaining_equations(
    graph: Graph, combinations: sparse.csr_array, offset: TensorVariable
) -> list[TensorVariable]:
    """Dependent rows are dropped if they agree, and may otherwise constrain other parameters."""
    if not combinations.shape[0]:
        return []
    rng = np.random.default_rng(0)
    point = {
        x: graph.get_test_value(x) * (rng.uniform(0.5, 1.5) if x.dtype == "float64" else 1)
        for x in sorted(graph.get_parameters(offset), key=str)
    }
    values = np.column_stack([graph.get_test_value(offset), *Program([offset])(point)])
    mismatches, tolerances = (
        combinations @ values,
        EQUALITY_RTOL * (abs(combinations) @ abs(values)),
    )
    is_violated = ~(np.abs(mismatches) <= tolerances).all(axis=1)
    if isinstance(offset, Constant) and is_violated.any():
        raise InconsistentEquationsError
    rows = np.flatnonzero(is_violated)
    # A dense product would spread an overflow in one row to the others.
    return [_accumulate_products(combinations[rows], offset)] if rows.size else []


def _multiply_sparse(matrix: sparse.sparray, vector: TensorVariable) -> TensorVariable:
    entries = sparse.coo_array(matrix)
    if np.prod(entries.shape) <= max(_MAX_DENSE_ENTRIES, entries.nnz / _MIN_DENSE_FRACTION):
        return pt.dot(entries.toarray(), vector)
    return _accumulate_products(entries, vector)


def _accumulate_products(matrix: sparse.sparray, vector: TensorVariable) -> TensorVariable:
    entries = sparse.coo_array(matrix)
    entries.eliminate_zeros()
    return pt.zeros(entries.shape[0])[entries.row].inc(entries.data * vector[entries.col])


def _factorize_matrix(matrix: sparse.csr_array) -> _Factorization:
    (row_count, size), entries = matrix.shape, sparse.coo_array(matrix)
    links = sparse.block_array([[None, entries], [entries.T, None]])
    labels = sparse.csgraph.connected_components(links, directed=False)[1][entries.row]
    order = np.argsort(labels, kind="stable")
    is_free, log_determinant = np.ones(size, bool), 0.0
    is_dependent = np.ones(row_count, bool)
    reflectors, coefficients, inverses, combinations = [], [], [], []
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        rows, row_index = np.unique(entries.row[members], return_inverse=True)
        columns, column_index = np.unique(entries.col[members], return_inverse=True)
        if rows.size * columns.size > MAX_EQUALITY_ENTRIES:
            raise SystemTooLargeError(
                f"{rows.size:,} linked equalities on {columns.size:,} numbers"
            )
        block = np.zeros((rows.size, columns.size))
        block[row_index, column_index] = entries.data[members]

        norms = linalg.norm(block, axis=1)
        row_space, triangle, pivots = linalg.qr(block.T / norms, mode="economic", pivoting=True)
        rank = np.sum(np.abs(np.diag(triangle)) > EQUALITY_RTOL)
        kept, dropped = rows[pivots[:rank]], rows[pivots[rank:]]
        row_space, triangle = row_space[:, :rank], triangle[:rank] * norms[pivots]
        inverse_triangle = np.linalg.inv(triangle[:, :rank])
        log_determinant += np.log(np.abs(np.diag(triangle))).sum()
        inverses.append((row_space @ inverse_triangle.T, columns, kept))
        combinations.append((-(inverse_triangle @ triangle[:, rank:]).T, dropped, kept))

        # This reflection exchanges the row space with the span of the `axes`.
        axes = linalg.qr(row_space.T, mode="r", pivoting=True)[1][:rank]
        rotation, stretch = linalg.polar(row_space[axes])
        normals = row_space.copy()
        normals[axes] += rotation
        reflectors.append((normals, columns, kept))
        coefficients.append((np.linalg.solve(np.eye(rank) + stretch, normals.T), kept, columns))
        is_free[columns[axes]] = is_dependent[kept] = False
    left_null_space = _assemble_blocks(combinations, (row_count,) * 2) + sparse.eye_array(row_count)
    return _Factorization(
        np.flatnonzero(is_free),
        _assemble_blocks(reflectors, (size, row_count)),
        _assemble_blocks(coefficients, (row_count, size)),
        _assemble_blocks(inverses, (size, row_count)),
        left_null_space.tocsr()[np.flatnonzero(is_dependent)],
        log_determinant,
    )


def _assemble_blocks(
    blocks: list[tuple[np.ndarray, np.ndarray, np.ndarray]], shape: tuple[int, int]
) -> sparse.csr_array:
    """Put each dense block at its rows and columns."""
    parts = [(m.ravel(), r.repeat(c.size), np.tile(c, r.size)) for m, r, c in blocks]
    data, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((data, (rows, columns)), shape=shape)
