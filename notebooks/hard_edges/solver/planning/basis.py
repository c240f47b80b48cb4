"""A change of basis that turns linear inequalities into bounds on single coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable

from ..constraints.bounds import Bound
from ..constraints.linearity import extract_bound_coefficients, group_parallel_rows, is_affine
from ..ir.graph import Graph
from ..transforms.base import AffineTransform, IdentityTransform, Transform
from .chain import Chain
from .linear_algebra import build_matrix_product, complete_and_invert, compute_rank


@dataclass(frozen=True, eq=False)
class Basis:
    """The flattened `variables` are `matrix @ concatenate([bounded, unbounded])`."""

    variables: Sequence[TensorVariable]
    matrix: np.ndarray
    bounded: TensorVariable
    unbounded: TensorVariable

    def wrap_chain(self, chain: Chain) -> Chain:
        """Extend a `chain` that produces `bounded` to one that produces `variables`."""
        bounded_count = self.bounded.type.shape[0]
        flat_variables = pt.concatenate([x.ravel() for x in self.variables])
        coordinates = pt.dot(np.linalg.inv(self.matrix), flat_variables)
        auxiliary = {
            self.bounded: coordinates[:bounded_count],
            self.unbounded: coordinates[bounded_count:],
        }
        before: tuple[Transform, ...] = ()
        stacked = self.bounded
        if bounded_count < len(self.matrix):
            before = (IdentityTransform(self.unbounded),)
            stacked = pt.concatenate([self.bounded, self.unbounded])
        flat_values, after, start = build_matrix_product(self.matrix, stacked), [], 0
        for x in self.variables:
            stop = start + int(np.prod(x.type.shape))
            log_determinant = 0.0 if start else np.linalg.slogdet(self.matrix)[1]
            after.append(AffineTransform(x, flat_values[start:stop], log_determinant))
            start = stop
        return Chain(before, auxiliary) + chain + Chain(tuple(after))


def build_basis(
    graph: Graph, variables: Sequence[TensorVariable], matrix: np.ndarray, bounded_count: int
) -> Basis:
    bounded = graph.add_parameter("bounded coordinates", np.zeros(bounded_count))
    unbounded = graph.add_parameter("other coordinates", np.zeros(len(matrix) - bounded_count))
    return Basis(variables, matrix, bounded, unbounded)


def diagonalize_bounds(
    graph: Graph, x: TensorVariable, bounds: list[Bound]
) -> tuple[Basis, list[Bound]] | None:
    """Rewrite moving bounds on independent affine functions of `x` as bounds on coordinates."""
    if (
        not all(
            graph.get_parameters(b.expression) == {x} and is_affine(b.expression) for b in bounds
        )
        or sum(bound.index.size for bound in bounds) > 4 * graph.get_size(x)
        or all(bound.has_constant_limit for bound in bounds)
    ):
        return None
    matrix, offset = extract_bound_coefficients(graph, bounds, [x])
    if not matrix.any(axis=1).all():
        return None
    directions, groups, multiples = group_parallel_rows(matrix)
    if compute_rank(directions) < len(directions):
        return None
    basis = build_basis(graph, [x], complete_and_invert(directions), len(directions))
    rewritten, start = [], 0
    for bound in bounds:
        rows, start = slice(start, start + bound.index.size), start + bound.index.size
        limit = (bound.limit - offset[rows]) / multiples[rows]
        moved = replace(bound, expression=basis.bounded, index=groups[rows], limit=limit)
        for sign in (1, -1):
            part = moved.select_rows(multiples[rows] * sign > 0)
            rewritten.append(replace(part, side=bound.side * sign))
    return basis, [bound for bound in rewritten if bound.index.size]
