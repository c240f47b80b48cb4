"""Fourier-Motzkin elimination (Dantzig and Eaves, 1973), with nonlinear limits and backtracking.

The last variable is chosen first. It takes every bound in which it appears, and leaves to the
earlier variables the constraint that its interval is not empty.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..constraints.bounds import SIDES, Bound, compare_vectors
from ..constraints.interval_arithmetic import IntervalEvaluator
from ..constraints.inversion import Inverter
from ..constraints.linearity import extract_bound_coefficients, is_affine
from ..constraints.simplification import clear_denominator, simplify_bounds
from ..constraints.types import Constraint
from ..ir.graph import Graph
from .basis import Basis, diagonalize_bounds
from .chain import Chain
from .intervals import build_interval_transform, reduce_to_tightest
from .linear_algebra import compute_column_scales
from .linear_systems import plan_linear_system

_MAX_PIVOT_ATTEMPTS = 60
_MAX_DENSE_SIZE = 50  # up to this many numbers, a dense change of basis costs almost nothing
_MAX_RADIAL_SIZE = 12  # up to this many numbers, a radial transform mixes well
_MIN_PIVOT_RATIO = 0.05  # of the largest entry in a row


class PivotPreferences(NamedTuple):
    """These affect how well a plan samples, and never whether one is found."""

    hierarchical: Collection[Variable]  # a change of basis would hide their priors
    avoided: Collection[Variable]  # tried last


class _Pivot(NamedTuple):
    """A variable with its `bounds`, on itself or in `basis`, and what it leaves to the others."""

    variable: TensorVariable
    bounds: list[Bound]
    remaining: list[Bound]
    implied: list[Bound]
    may_be_empty: bool  # in a way that `implied` cannot express
    basis: Basis | None


def eliminate_variables(
    graph: Graph,
    bounds: Sequence[Bound],
    eliminable: Sequence[Variable],
    preferences: PivotPreferences,
    *,
    declared: Collection[Constraint],
    may_assume: bool,
) -> Chain | None:
    """Return transforms of `eliminable` variables that keep all of `bounds`, or None.

    PyMC's transforms already keep `declared`. If `may_assume`, an implied bound that cannot be
    enforced becomes an assumption of the chain.
    """
    return _Eliminator(graph, eliminable, declared, may_assume, preferences).plan_bounds(bounds)


class _Eliminator:
    def __init__(
        self,
        graph: Graph,
        eliminable: Sequence[Variable],
        declared: Collection[Constraint],
        may_assume: bool,
        preferences: PivotPreferences,
    ) -> None:
        self._preferences = preferences
        self._graph, self._eliminable = graph, eliminable
        self._declared, self._may_assume = declared, may_assume
        self._attempt_count = 0

    def plan_bounds(self, bounds: Sequence[Bound]) -> Chain | None:
        bounds, intervals = simplify_bounds(self._graph, bounds)
        fixed = [bound for bound in bounds if not self._get_variables(bound)]
        if not all(self._is_declared(b) or (self._may_assume and b.is_implied) for b in fixed):
            return None
        chain = Chain(assumptions=tuple(bound for bound in fixed if bound.is_implied))
        known = [bound for bound in fixed if self._is_declared(bound)]
        for variables, group in self._find_components(bounds):
            if (part := self._plan_component(variables, group, known, intervals)) is None:
                return None
            chain += part
        return chain

    def _is_declared(self, bound: Bound) -> bool:
        is_original = bound.is_direct and not (bound.is_implied or bound.is_scalarized)
        return is_original and bound.origins[0] in self._declared

    def _get_variables(self, bound: Bound) -> frozenset[Variable]:
        return self._graph.get_parameters(bound.expression).intersection(self._eliminable)

    def _find_components(self, bounds: list[Bound]) -> Iterator[tuple[list[Variable], list[Bound]]]:
        """Yield the connected components of the variables, as `bounds` link them."""
        components: list[frozenset[Variable]] = []
        for linked in filter(None, map(self._get_variables, bounds)):
            merged = linked.union(*(component for component in components if component & linked))
            components = [
                *(component for component in components if not component & linked),
                merged,
            ]
        for component in components:
            group = [bound for bound in bounds if self._get_variables(bound) & component]
            yield [x for x in self._eliminable if x in component], group

    def _plan_component(
        self,
        variables: list[Variable],
        group: list[Bound],
        known: list[Bound],
        intervals: IntervalEvaluator,
    ) -> Chain | None:
        graph = self._graph
        if all(map(self._is_declared, group)):
            return Chain()
        if all(bound.is_direct for bound in group):
            return Chain((build_interval_transform(graph, variables[0], group),))
        is_linear = all(
            is_affine(bound.expression) and graph.get_parameters(bound.expression) <= set(variables)
            for bound in group
        )
        size, row_count = sum(map(graph.get_size, variables)), sum(b.index.size for b in group)
        is_small = is_linear and size <= _MAX_DENSE_SIZE and row_count <= 4 * _MAX_DENSE_SIZE
        is_small &= not any(x in self._preferences.hierarchical for x in variables)
        if is_small and (chain := plan_linear_system(graph, variables, group, allow_kinks=False)):
            return chain

        prefers_radial = is_small and size <= _MAX_RADIAL_SIZE
        excluded = _find_weak_pivots(graph, group, variables) if prefers_radial else set()
        pivots = [_build_pivot(x, group, intervals) for x in variables[::-1] if x not in excluded]
        for pivot in sorted(filter(None, pivots), key=partial(_rank_pivot, self._preferences)):
            self._attempt_count += 1
            is_allowed = not pivot.may_be_empty or (self._may_assume and not is_linear)
            if self._attempt_count > _MAX_PIVOT_ATTEMPTS or not is_allowed:
                continue
            if earlier := self.plan_bounds([*known, *pivot.remaining, *pivot.implied]):
                return earlier + _plan_pivot(graph, pivot)
        if is_linear:
            return plan_linear_system(graph, variables, group, allow_kinks=True)
        cleared = [clear_denominator(intervals, bound, group) for bound in group]
        if cleared != group and (chain := self.plan_bounds([*known, *cleared])):
            return chain
        assumed = tuple(bound for bound in group if bound.is_implied and not bound.is_direct)
        if self._may_assume and assumed:
            relaxed = self.plan_bounds([*known, *(b for b in group if b not in assumed)])
            return relaxed and Chain(assumptions=assumed) + relaxed
        return None


def _find_weak_pivots(
    graph: Graph, bounds: Sequence[Bound], variables: Sequence[Variable]
) -> set[Variable]:
    """The variables with a small coefficient in some row, which would give them a steep limit."""
    matrix = extract_bound_coefficients(graph, bounds, variables)[0]
    magnitudes = np.abs(matrix * compute_column_scales(matrix))
    threshold = _MIN_PIVOT_RATIO * magnitudes.max(axis=1)
    blocks = np.split(magnitudes, np.cumsum([graph.get_size(x) for x in variables])[:-1], axis=1)
    return {
        x
        for x, block in zip(variables, blocks, strict=True)
        if (block.any(axis=1) & (block.max(axis=1) < threshold)).any()
    }


def _build_pivot(x: Variable, group: list[Bound], intervals: IntervalEvaluator) -> _Pivot | None:
    graph, inverter = intervals.graph, Inverter(intervals, x)
    bounds, remaining, implied = [], [], []
    for original in group:
        for bound in (
            inverter.invert_bound(original) if _has_variable(graph, original, x) else [original]
        ):
            if _has_variable(graph, bound, x):
                bounds.append(bound)
            elif bound.is_implied and not original.is_implied:
                implied.append(bound)
            elif bound.has_constant_limit:
                remaining.append(bound)
            else:
                sides = graph.take_elements(bound.expression, bound.index), bound.limit
                remaining.append(compare_vectors(graph, bound, *sides[:: bound.side]))
    basis = None
    if not all(bound.is_direct for bound in bounds):
        if not (diagonalized := diagonalize_bounds(graph, x, bounds)):
            return None
        basis, bounds = diagonalized
    if not bounds:
        return None

    may_be_empty = False
    for lower, upper in product(*([b for b in bounds if b.side == side] for side in SIDES)):
        if not _are_ordered(lower, upper, intervals):
            ordering, is_invertible = _require_nonempty(graph, lower, upper)
            implied += [ordering] if ordering else []
            may_be_empty |= not is_invertible
    return _Pivot(x, bounds, remaining, implied, may_be_empty, basis)


def _has_variable(graph: Graph, bound: Bound, x: Variable) -> bool:
    return x in graph.get_parameters(bound.expression)


def _rank_pivot(preferences: PivotPreferences, pivot: _Pivot) -> tuple[int, ...]:
    """A lower rank is tried first. Spreading the rows over most elements gives the fewest kinks."""
    moving = [bound for bound in pivot.bounds if not bound.has_constant_limit] or pivot.bounds
    return (
        pivot.may_be_empty,
        pivot.variable in preferences.avoided,
        any(bound.is_clamped for bound in moving),
        -np.unique(np.concatenate([bound.index for bound in moving])).size,
        not any(bound.has_pole for bound in moving),
        bool(pivot.implied),
        not all(bound.has_uniform_coefficient for bound in moving),
    )


def _plan_pivot(graph: Graph, pivot: _Pivot) -> Chain:
    bounded = pivot.basis.bounded if pivot.basis else pivot.variable
    chain = Chain((build_interval_transform(graph, bounded, pivot.bounds),))
    return pivot.basis.wrap_chain(chain) if pivot.basis else chain


def _are_ordered(lower: Bound, upper: Bound, intervals: IntervalEvaluator) -> bool:
    """Whether the lower limits are below the upper ones for all values of the parameters."""
    graph = intervals.graph
    highest, lowest = np.full((2, graph.get_size(lower.expression)), [[-np.inf], [np.inf]])
    lower_limit, upper_limit = (graph.intern_expression(bound.limit) for bound in (lower, upper))
    np.maximum.at(highest, lower.index, intervals.get_interval(lower_limit)[1])
    np.minimum.at(lowest, upper.index, intervals.get_interval(upper_limit)[0])
    is_constant = lower.has_constant_limit and upper.has_constant_limit
    return bool((highest < lowest if is_constant else highest <= lowest).all())


def _require_nonempty(graph: Graph, lower: Bound, upper: Bound) -> tuple[Bound | None, bool]:
    """Return the bound `lower.limit < upper.limit`, and whether it can be inverted in turn."""
    has_unique_rows = [np.bincount(bound.index).max() == 1 for bound in (lower, upper)]
    repeated, unique = (lower, upper) if has_unique_rows[1] else (upper, lower)
    if not any(has_unique_rows):
        unique = reduce_to_tightest(graph, [unique])
    row_by_element = np.full(graph.get_size(lower.expression), -1)
    row_by_element[unique.index] = np.arange(unique.index.size)
    repeated = repeated.select_rows(row_by_element[repeated.index] >= 0)
    if not repeated.index.size:
        return None, True
    sides = unique.limit[row_by_element[repeated.index]], repeated.limit
    template = replace(
        repeated,
        origins=repeated.origins + unique.origins,
        is_strict=True,
        admits_nan=False,
        is_implied=True,
        has_pole=False,
        is_clamped=False,
        has_uniform_coefficient=True,
    )
    return compare_vectors(graph, template, *sides[:: repeated.side]), any(has_unique_rows)
