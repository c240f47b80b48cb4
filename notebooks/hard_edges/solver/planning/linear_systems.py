"""Choose the basis and the transform for a system of linear inequalities with constant limits."""

from dataclasses import dataclass, replace

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy import linalg

from ..constraints.bounds import LOWER, SIDES, Bound
from ..constraints.linearity import extract_bound_coefficients, group_parallel_rows
from ..constraints.types import ConflictError, Constraint
from ..ir.graph import Graph
from ..tolerances import LP_ATOL, ZERO_ENTRY_RTOL
from ..transforms.base import AffineTransform, IdentityTransform
from ..transforms.polytope import PolytopeTransform, RadialTransform, SimplexTransform
from .basis import Basis, build_basis
from .chain import Chain
from .intervals import build_interval_transform
from .linear_algebra import (
    complete_and_invert,
    compute_column_scales,
    compute_rank,
    find_diagonal_blocks,
)
from .linear_programs import (
    find_chebyshev_center,
    find_irredundant_rows,
    find_recession_direction,
    normalize_polyhedron,
)


def plan_linear_system(
    graph: Graph, variables: list[TensorVariable], bounds: list[Bound], *, allow_kinks: bool
) -> Chain | None:
    """Return transforms that keep affine `bounds`, or None if they would need a kink."""
    matrix, offset = extract_bound_coefficients(graph, bounds, variables)
    sides = np.concatenate([np.full(bound.index.size, bound.side) for bound in bounds])
    owners = np.repeat(np.arange(len(bounds)), [bound.index.size for bound in bounds])
    limits = np.concatenate([bound.limit for bound in bounds])
    matrix, offset = sides[:, None] * matrix, sides * (offset - limits)

    def build_conflict(rows: np.ndarray) -> ConflictError:
        return ConflictError(*(c for i in np.unique(owners[rows]) for c in bounds[i].origins))

    is_constant = ~matrix.any(axis=1)
    if (is_violated := is_constant & (offset < 0)).any():
        raise build_conflict(is_violated)
    matrix, offset, owners = matrix[~is_constant], offset[~is_constant], owners[~is_constant]
    if not offset.size:
        return Chain(tuple(map(IdentityTransform, variables)))
    rows = _find_tightest_parallel_rows(matrix, offset)
    matrix, offset, owners = matrix[rows], offset[rows], owners[rows]
    polyhedron, active_rows = find_chebyshev_center(normalize_polyhedron(matrix, offset))
    if polyhedron is None:
        raise build_conflict(active_rows)
    if len(directions := group_parallel_rows(matrix)[0]) > compute_rank(directions):
        rows = find_irredundant_rows(polyhedron)
        matrix, offset = matrix[rows], offset[rows]
    center = polyhedron.scales * polyhedron.origin
    system = _System(graph, variables, bounds[0].origins, matrix, offset, center)
    return system.build_chain(allow_kinks=allow_kinks)


def _find_tightest_parallel_rows(matrix: np.ndarray, offset: np.ndarray) -> np.ndarray:
    _, groups, multiples = group_parallel_rows(matrix)
    order = np.argsort(offset / np.abs(multiples))
    oriented_groups = 2 * groups + (multiples > 0)
    return np.sort(order[np.unique(oriented_groups[order], return_index=True)[1]])


@dataclass(frozen=True, eq=False)
class _System:
    """`matrix @ variables + offset` is positive, as it is at `interior_point`."""

    graph: Graph
    variables: list[TensorVariable]
    origins: tuple[Constraint, ...]
    matrix: np.ndarray
    offset: np.ndarray
    interior_point: np.ndarray

    def build_chain(self, *, allow_kinks: bool) -> Chain | None:
        if chain := self._plan_box() or self._plan_simplex():
            return chain
        if factorized := self._factorize_system():
            return _plan_product(*factorized, allow_kinks=allow_kinks)
        if not allow_kinks:
            return None
        return self._plan_unbounded() or self._plan_polytope(RadialTransform)

    def _plan_box(self) -> Chain | None:
        """Independent rows become coordinates."""
        directions, groups, multiples = group_parallel_rows(self.matrix)
        if compute_rank(directions) < len(directions):
            return None
        matrix = complete_and_invert(directions)
        basis = build_basis(self.graph, self.variables, matrix, len(directions))
        limits = -(self.offset / multiples)
        bounds = [
            self._build_bound(basis, groups[rows], side, limits[rows])
            for side in SIDES
            if (rows := multiples * side > 0).any()
        ]
        return self._plan_intervals(basis, bounds)

    def _plan_simplex(self) -> Chain | None:
        """One row more than the rank closes a simplex, if a positive combination of all is 0."""
        if len(self.matrix) != compute_rank(group_parallel_rows(self.matrix)[0]) + 1:
            return None
        weights = linalg.svd(self.matrix * compute_column_scales(self.matrix))[0][:, -1]
        is_closed = (weights * np.sign(weights[0]) > LP_ATOL).all()
        return self._plan_polytope(SimplexTransform) if is_closed else None

    def _plan_unbounded(self) -> Chain | None:
        """Along a recession direction, the nearest face is a lower limit."""
        direction = find_recession_direction(normalize_polyhedron(self.matrix, self.offset))
        if direction is None:
            return None
        replaced_axis = np.abs(direction / compute_column_scales(self.matrix)).argmax()
        other_axes = np.delete(np.eye(direction.size), replaced_axis, axis=1)
        basis = build_basis(self.graph, self.variables, np.column_stack([direction, other_axes]), 1)
        rows = self.matrix @ basis.matrix
        limits = -(pt.dot(rows[:, 1:] / rows[:, :1], basis.unbounded) + self.offset / rows[:, 0])
        bound = self._build_bound(basis, np.zeros(len(rows), int), LOWER, limits)
        return self._plan_intervals(basis, [bound])

    def _plan_polytope(self, transform_type: type[PolytopeTransform]) -> Chain:
        basis, rows, point = self._project_to_row_space()
        return basis.wrap_chain(Chain((transform_type(basis.bounded, rows, self.offset, point),)))

    def _plan_intervals(self, basis: Basis, bounds: list[Bound]) -> Chain:
        transform = build_interval_transform(self.graph, basis.bounded, bounds)
        return basis.wrap_chain(Chain((transform,)))

    def _factorize_system(self) -> tuple[Basis, list[tuple[np.ndarray, _System]]] | None:
        """For a Cartesian product, return a basis, and each factor's columns and system."""
        # In units of each row's slack, rounding can be told from a true entry.
        slacks = self.matrix @ self.interior_point + self.offset
        scaled = replace(self, matrix=self.matrix / slacks[:, None], offset=self.offset / slacks)
        basis, matrix, point = scaled._project_to_row_space(use_rows=True)
        matrix[np.abs(matrix) < ZERO_ENTRY_RTOL * np.abs(matrix).max(axis=1, keepdims=True)] = 0
        blocks = find_diagonal_blocks(matrix)
        if len(blocks) == 1 or not np.allclose(matrix @ point + scaled.offset, 1):
            return None
        factors = []
        for rows, columns in blocks:
            x = self.graph.add_parameter("a factor's coordinates", point[columns])
            block = matrix[np.ix_(rows, columns)], scaled.offset[rows], point[columns]
            factors.append((columns, _System(self.graph, [x], self.origins, *block)))
        return basis, factors

    def _project_to_row_space(
        self, *, use_rows: bool = False
    ) -> tuple[Basis, np.ndarray, np.ndarray]:
        """Return a basis whose bounded part spans the rows, and the rows and the point in it."""
        rank, is_used = compute_rank(self.matrix), self.matrix.any(axis=0)
        rows = np.eye(is_used.size)[is_used]
        if use_rows or rank < is_used.sum():
            scaled = self.matrix * compute_column_scales(self.matrix)
            rows = self.matrix[linalg.qr(scaled.T, pivoting=True, mode="r")[1][:rank]]
        basis = build_basis(self.graph, self.variables, complete_and_invert(rows), rank)
        return basis, self.matrix @ basis.matrix[:, :rank], rows @ self.interior_point

    def _build_bound(
        self, basis: Basis, index: np.ndarray, side: int, limit: TensorVariable | np.ndarray
    ) -> Bound:
        return Bound(basis.bounded, index, side, limit, np.zeros_like(index), self.origins)


def _plan_product(
    basis: Basis, factors: list[tuple[np.ndarray, _System]], *, allow_kinks: bool
) -> Chain | None:
    chain = Chain()
    for columns, factor in factors:
        if (part := factor.build_chain(allow_kinks=allow_kinks)) is None:
            return None
        chain += Chain(auxiliary={factor.variables[0]: basis.bounded[columns]}) + part
    order = np.concatenate([columns for columns, _ in factors]).argsort()
    stacked = pt.concatenate([factor.variables[0] for _, factor in factors])[order]
    return basis.wrap_chain(chain + Chain((AffineTransform(basis.bounded, stacked),)))
