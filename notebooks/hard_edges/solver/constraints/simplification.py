"""Bound propagation: use what some bounds state to simplify the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pytensor.scalar as ps

from ..ir.graph import Graph
from ..ir.nodes import is_result_of
from .bounds import UPPER, Bound, compute_boxes
from .cancellation import Elements
from .interval_arithmetic import IntervalEvaluator
from .inversion import Inverter
from .linearity import extract_coefficients, group_parallel_rows, is_affine


def simplify_bounds(graph: Graph, bounds: Sequence[Bound]) -> tuple[list[Bound], IntervalEvaluator]:
    """Invert `bounds` to a fixed point, and drop the rows that the direct ones among them prove."""
    while True:
        direct_count = sum(bound.is_direct for bound in bounds)
        intervals = IntervalEvaluator(graph, compute_boxes(graph, bounds))
        bounds = [part for bound in bounds for part in Inverter(intervals).invert_bound(bound)]
        if sum(bound.is_direct for bound in bounds) == direct_count:
            break
    bounds = [
        clear_denominator(intervals, bound, bounds)
        if _has_shared_parameter(graph, bound)
        else bound
        for bound in bounds
    ]
    intervals = IntervalEvaluator(graph, compute_boxes(graph, bounds))
    bounds = [bound if bound.is_direct else drop_proved_rows(bound, intervals) for bound in bounds]
    return [bound for bound in bounds if bound.index.size], intervals


def drop_proved_rows(bound: Bound, intervals: IntervalEvaluator) -> Bound:
    worst_case = intervals.get_interval(bound.expression)[bound.side == UPPER].flat[bound.index]
    return bound.select_rows(~(bound.side * worst_case >= bound.side * bound.limit))


def _has_shared_parameter(graph: Graph, bound: Bound) -> bool:
    """Whether `bound` is on a ratio with one parameter in its numerator and its denominator."""
    if not is_result_of(bound.expression, ps.TrueDiv):
        return False
    numerator, denominator = map(graph.get_parameters, bound.expression.owner.inputs)
    return not numerator.isdisjoint(denominator)


def clear_denominator(intervals: IntervalEvaluator, bound: Bound, others: Sequence[Bound]) -> Bound:
    """A bound on a ratio of affine expressions is affine, if the denominator has a known sign."""
    graph, ratio = intervals.graph, bound.expression
    if not (is_result_of(ratio, ps.TrueDiv) and all(map(is_affine, ratio.owner.inputs))):
        return bound
    numerator, denominator = Elements(ratio, bound.index).list_operands(graph)
    signs = intervals.get_signs(*denominator)
    if np.isnan(signs).any():
        signs = _infer_signs_from_bounds(graph, denominator, others)
    if (abs(signs) != 1).any():
        return bound
    cleared = graph.take_elements(*numerator) - bound.limit * graph.take_elements(*denominator)
    return replace(
        bound,
        expression=graph.intern_expression(signs * cleared),
        index=np.arange(signs.size),
        limit=np.zeros(signs.size),
    )


def _infer_signs_from_bounds(
    graph: Graph, elements: Elements, bounds: Sequence[Bound]
) -> np.ndarray:
    """The sign of each element that is a multiple of an affine bound's slack, or else 0."""
    variables = graph.get_parameters(elements.x)
    affine = [
        bound
        for bound in bounds
        if is_affine(bound.expression) and graph.get_parameters(bound.expression) <= variables
    ]
    distinct, positions = np.unique(elements.index, return_inverse=True)
    stacked = [(elements.x, distinct), *((bound.expression, bound.index) for bound in affine)]
    rows = np.column_stack(extract_coefficients(graph, stacked, sorted(variables, key=str)))
    rows[distinct.size :, -1] -= np.concatenate([[], *(bound.limit for bound in affine)])
    sides = np.concatenate([[], *(np.full(bound.index.size, bound.side) for bound in affine)])
    directions, groups, multiples = group_parallel_rows(rows)
    signs = np.zeros(len(directions))
    signs[groups[distinct.size :]] = sides * np.sign(multiples[distinct.size :])
    return (signs[groups] * np.sign(multiples))[positions]
