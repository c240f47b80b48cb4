"""Write a continuous change point as the index of an interval, and a position within it.

The density is smooth within each interval, so summing over the index removes every jump. The
prior needs no distribution function: it is evaluated at the position, with the Jacobian.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable
from scipy import sparse

from ..constraints.bounds import Bound
from ..constraints.linearity import extract_bound_coefficients, is_affine
from ..ir.density import Density, Rewrite
from ..ir.graph import Graph
from ..ir.nodes import substitute_inputs
from .thresholds import Thresholds

_MAX_ORDERED_SIZE = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class Discretization(Rewrite):
    """Each key of `thresholds` is now an interval's index, and a position within that interval."""

    thresholds: Mapping[Variable, Thresholds]


def discretize_change_points(
    density: Density, thresholds: Mapping[Variable, Thresholds], bounds: Sequence[Bound]
) -> Density:
    """`bounds` are necessary. Any order that they put on the change points is kept."""
    graph, variables = density.graph, list(thresholds)
    orders = list(_find_orders(graph, variables, bounds))
    edges = _share_edges([row for x in variables for row in thresholds[x].edges], orders)
    # An interval needs a finite end.
    edges = [row if np.isfinite(row).any() else np.insert(row, 1, 0) for row in edges]
    terms = dict(density.terms)
    definitions, midpoints, indices, positions, additions = {}, {}, {}, {}, {}
    projections: dict[Variable, TensorVariable] = {}
    for x in variables:
        shape, size = graph.get_shape(x), graph.get_size(x)
        own, edges = edges[:size], edges[size:]
        index = indices[x] = graph.add_parameter(f"interval of {x.name}", np.zeros(size, int))
        position = positions[x] = graph.add_parameter(x.name, np.zeros(size))
        intervals = _Intervals.from_edges(own)
        value, log_jacobian = intervals.build_value(index, position)
        definitions[x] = value.reshape(shape)
        midpoints[x] = intervals.build_midpoint(index).reshape(shape)
        projections |= {index: intervals.build_index(x.ravel()), position: pt.zeros(size)}
        in_range = pt.switch((index >= 0) & (index <= intervals.counts - 1), 0.0, -np.inf)
        additions[x.name] = log_jacobian.sum() + in_range.sum()
        terms[x.name] = terms[x.name].sum() + density.build_range_indicator(x)

    flat_indices = [index[i] for index in indices.values() for i in range(index.type.shape[0])]
    for first, second in orders:
        is_ordered = flat_indices[first] <= flat_indices[second]
        additions[variables[-1].name] += pt.switch(is_ordered, 0.0, -np.inf)
    steps = [step for x in variables for step in thresholds[x].steps]
    constant_steps = dict(zip(steps, substitute_inputs(steps, midpoints), strict=True))
    interned = list(map(graph.intern_expression, terms.values()))
    terms = dict(zip(terms, substitute_inputs(interned, constant_steps), strict=True))
    terms |= {name: terms[name] + addition for name, addition in additions.items()}
    discretization = Discretization(
        definitions=definitions,
        projections=projections,
        changed_terms=frozenset(additions),
        thresholds=thresholds,
    )
    discretized = density.apply_rewrite(discretization, terms)
    return replace(discretized, interval_positions=frozenset(positions.values()))


@dataclass(frozen=True)
class _Intervals:
    """A row of intervals for each element. An infinite one has a scale in `tails`, and no width."""

    anchors: np.ndarray
    widths: np.ndarray
    tails: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_edges(cls, edges: Sequence[np.ndarray]) -> _Intervals:
        counts = np.array([row.size - 1 for row in edges])
        anchors, widths, tails = np.zeros((3, len(edges), counts.max()))
        for element, row in enumerate(edges):
            scale = np.ptp(row[np.isfinite(row)]) or 1.0
            lower, upper = row[:-1], row[1:]
            padding = (0, counts.max() - lower.size)
            anchors[element] = np.pad(np.where(lower == -np.inf, upper, lower), padding, "edge")
            widths[element] = np.pad(np.nan_to_num(upper - lower, posinf=0), padding, "edge")
            directions = np.isinf(upper) * 1.0 - np.isinf(lower)
            tails[element] = np.pad(scale * directions, padding, "edge")
        return cls(anchors, widths, tails, counts)

    def build_value(
        self, index: TensorVariable, position: TensorVariable
    ) -> tuple[TensorVariable, TensorVariable]:
        """Return the change point and its log Jacobian. `position` is unconstrained."""
        anchor, width, tail = (
            self._select_entries(a, index) for a in (self.anchors, self.widths, self.tails)
        )
        value = anchor + width * pt.sigmoid(position)
        log_slope = -pt.softplus(position) - pt.softplus(-position)
        if self.tails.any():
            value += tail * pt.exp(position)
            log_slope = pt.switch(pt.eq(tail, 0), log_slope, position)
        return value, pt.log(width + abs(tail)) + log_slope

    def build_midpoint(self, index: TensorVariable) -> TensorVariable:
        return self._select_entries(self.anchors + self.widths / 2 + self.tails, index)

    def build_index(self, value: TensorVariable) -> TensorVariable:
        return pt.minimum((value[:, None] > self.anchors[:, 1:]).sum(axis=1), self.counts - 1)

    @staticmethod
    def _select_entries(array: np.ndarray, index: TensorVariable) -> TensorVariable:
        return pt.constant(array)[np.arange(len(array)), index]


def _find_orders(
    graph: Graph, variables: Sequence[Variable], bounds: Sequence[Bound]
) -> Iterator[tuple[int, int]]:
    """Yield pairs of flat elements of which the first is at most the second."""
    if sum(map(graph.get_size, variables)) > _MAX_ORDERED_SIZE:
        return
    for bound in bounds:
        is_own = graph.get_parameters(bound.expression) <= set(variables)
        if is_own and not bound.is_direct and is_affine(bound.expression):
            matrix, offset = extract_bound_coefficients(graph, [bound], variables)
            for row, slack in zip(
                bound.side * matrix, bound.side * (offset - bound.limit), strict=True
            ):
                if np.count_nonzero(row) == 2 and row.sum() == 0 and slack <= 0:
                    yield int(row.argmin()), int(row.argmax())


def _share_edges(edges: list[np.ndarray], orders: list[tuple[int, int]]) -> list[np.ndarray]:
    """Ordered elements get the same intervals, so that their indices are ordered too."""
    if not orders:
        return edges
    links = sparse.coo_array((np.ones(len(orders)), np.transpose(orders)), shape=(len(edges),) * 2)
    labels = sparse.csgraph.connected_components(links, directed=False)[1]
    return [
        np.unique(np.concatenate([edges[index] for index in np.flatnonzero(labels == label)]))
        for label in labels
    ]
