"""Bound propagation: find a box for each variable that holds every feasible point."""

from collections.abc import Mapping, Sequence

import numpy as np
from pytensor.graph.basic import Variable

from ..ir.graph import Graph
from ..ir.intervals import Interval
from .bounds import LOWER, Bound, compute_boxes
from .constraint_set import ConstraintSet
from .interval_arithmetic import IntervalEvaluator
from .inversion import Inverter
from .types import ConflictError

_MAX_ROUNDS = 50
_ROUNDING_MARGIN = 1e-6


def list_necessary_bounds(constraints: ConstraintSet) -> list[Bound]:
    return [b for c, bounds in constraints.bounds.items() if not c.context for b in bounds]


def propagate_bounds(
    graph: Graph,
    bounds: Sequence[Bound],
    variables: Sequence[Variable],
    boxes: Mapping[Variable, Interval],
) -> dict[Variable, Interval]:
    """Tighten the `boxes` of `variables` to a fixed point. Each step keeps every feasible point."""
    boxes = dict(boxes)
    for _ in range(_MAX_ROUNDS):
        intervals, has_changed = IntervalEvaluator(graph, boxes), False
        for x in variables:
            box = _tighten_box(intervals, bounds, x)
            has_changed |= not np.array_equal(box, intervals.get_interval(x))
            boxes[x] = box
        if not has_changed:
            break
    return boxes


def find_constant_boxes(constraints: ConstraintSet) -> dict[Variable, Interval]:
    """The box of each variable, from the constant bounds on it."""
    return compute_boxes(constraints.density.graph, list_necessary_bounds(constraints))


def build_interval_evaluator(constraints: ConstraintSet) -> IntervalEvaluator:
    return IntervalEvaluator(constraints.density.graph, find_constant_boxes(constraints))


def _tighten_box(intervals: IntervalEvaluator, bounds: Sequence[Bound], x: Variable) -> Interval:
    graph, inverter = intervals.graph, Inverter(intervals, x)
    lower, upper = (np.array(end, float).ravel() for end in intervals.get_interval(x))
    relevant = [bound for bound in bounds if x in graph.get_parameters(bound.expression)]
    for bound in (part for each in relevant for part in inverter.invert_bound(each)):
        if bound.expression is x:
            limits = intervals.get_interval(graph.intern_expression(bound.limit))
            if bound.side == LOWER:
                np.fmax.at(lower, bound.index, limits[0])
            else:
                np.fmin.at(upper, bound.index, limits[1])
    if x.dtype != "float64":
        lower, upper = np.ceil(lower - _ROUNDING_MARGIN), np.floor(upper + _ROUNDING_MARGIN)
    if (lower > upper).any():
        raise ConflictError(*(origin for bound in relevant for origin in bound.origins))
    return lower.reshape(graph.get_shape(x)), upper.reshape(graph.get_shape(x))
