"""Solve each equation for one element of a variable, in which it is affine or monotone."""

import numpy as np
import pytensor
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable, math

from ..constraints.interval_arithmetic import IntervalEvaluator
from ..constraints.level_sets import is_atomless
from ..ir.dependence import INDEPENDENT, label_each_element, trace_dependence
from ..ir.graph import Graph
from ..ir.nodes import TensorLike, get_moved_operands, is_result_of, substitute_inputs
from ..ir.op_properties import Continuity
from ..ir.op_rules import get_rule
from ..ir.safe_sums import stop_gradient
from ..ir.vectorization import vectorize_expressions
from ..tolerances import UNBOUNDED
from .solutions import Solution, add_free_coordinates

# The search covers magnitudes from 1e-35 to 1e35, to 8 digits. A Newton step adds the rest.
_LOG_RANGE, _GRID_SIZE, _ROUND_COUNT = 80.0, 64, 6
_PIECEWISE_OPS = (ps.Abs, ps.Maximum, ps.Minimum, ps.Clip, ps.Switch, math.Max)


def solve_for_elements(
    intervals: IntervalEvaluator, residual: TensorVariable, x: Variable
) -> Solution | None:
    """Return None unless each row has an element of its own, and provably at most one root."""
    graph = intervals.graph
    if (pivots := _choose_pivots(graph, residual, x)) is None:
        return None
    is_pivot = np.isin(np.arange(graph.get_size(x)), pivots)
    slope = _build_slope(graph, residual, x, is_pivot)
    if slope is None or not graph.get_test_value(slope).all():
        return None
    others = np.flatnonzero(~is_pivot)
    free = add_free_coordinates(graph, [x], others.size)
    unknown = graph.add_parameter(x.name, np.zeros(pivots.size))
    value = pt.concatenate([unknown, free])[np.concatenate([pivots, others]).argsort()]
    function, derivative = map(
        graph.intern_expression, substitute_inputs([residual, slope], {x: value})
    )

    def evaluate_at(expression: TensorLike, point: TensorLike) -> TensorVariable:
        return graph.intern_expression(substitute_inputs([expression], {unknown: point})[0])

    log_weight, zeros = pt.zeros(()), np.zeros(pivots.size)
    if _is_affine_in_pivots(graph, residual, x, slope, is_pivot):
        root = -evaluate_at(function, zeros) / evaluate_at(derivative, zeros)
    else:
        lower_slope, upper_slope = intervals.get_interval(slope)
        signs = np.select([lower_slope >= 0, upper_slope <= 0], [1.0, -1.0], np.nan)
        if np.isnan(signs).any() or not _is_continuous(intervals, residual, x):
            return None
        lower, upper = (np.ravel(end)[pivots] for end in intervals.get_interval(x))
        rising = graph.intern_expression(signs * function)
        guess = stop_gradient(_bracket_root(graph, rising, unknown, lower, upper))
        root = pt.clip(guess - evaluate_at(function / derivative, guess), lower, upper)
        ends = [evaluate_at(rising, np.clip(e, -UNBOUNDED, UNBOUNDED)) for e in (lower, upper)]
        if np.isnan([graph.get_test_value(end) for end in ends]).any():
            return None
        log_weight = pt.switch((ends[0] < 0) & (ends[1] > 0), 0.0, -np.inf).sum()
    root = graph.intern_expression(root)
    return Solution(
        {x: evaluate_at(value, root).reshape(x.type.shape)},
        {free: x.ravel()[others]} if others.size else {},
        log_weight - pt.log(abs(evaluate_at(derivative, root))).sum(),
    )


def _choose_pivots(graph: Graph, residual: TensorVariable, x: Variable) -> np.ndarray | None:
    dependence = trace_dependence(graph, [residual], label_each_element(graph, x))
    (pivots,) = dependence.labels
    is_diagonal = np.unique(dependence.components[pivots]).size == pivots.size
    return pivots if is_diagonal and (pivots != INDEPENDENT).all() else None


def _build_slope(
    graph: Graph, residual: TensorVariable, x: Variable, is_pivot: np.ndarray
) -> TensorVariable | None:
    """Forward mode keeps to the residual's own operations, which interval arithmetic can bound."""
    direction = pt.constant(1.0 * is_pivot.reshape(x.type.shape), dtype="float64")
    try:
        slope = pytensor.gradient.pushforward(residual, x, direction)
    except NotImplementedError, ValueError, TypeError:
        return None
    return graph.intern_expression(slope)


def _is_affine_in_pivots(
    graph: Graph, residual: TensorVariable, x: Variable, slope: TensorVariable, is_pivot: np.ndarray
) -> bool:
    """Whether `slope` is free of the pivots, and `residual` has no step that the slope misses."""
    labels = np.where(is_pivot, 0, INDEPENDENT).reshape(x.type.shape)
    (slope_labels,) = trace_dependence(graph, [slope], {x: labels}).labels
    return (slope_labels == INDEPENDENT).all() and all(
        get_rule(node.owner).continuity is Continuity.CONTINUOUS
        for node in _list_dependent_nodes(graph, residual, x)
    )


def _list_dependent_nodes(graph: Graph, residual: TensorVariable, x: Variable) -> list[Variable]:
    return [
        node for node in ancestors([residual]) if node.owner and x in graph.get_parameters(node)
    ]


def _is_continuous(intervals: IntervalEvaluator, residual: TensorVariable, x: Variable) -> bool:
    """A slope of one sign means one root only if the function has no jump, pole or plateau."""

    def has_sign(operand: Variable) -> bool:
        lower, upper = intervals.get_interval(operand)
        is_fixed = x not in intervals.graph.get_parameters(operand)
        return is_fixed or bool(((lower >= 0) | (upper <= 0)).all())

    def is_regular(node: Variable) -> bool:
        rule, operands = get_rule(node.owner), node.owner.inputs
        if is_result_of(node, ps.TrueDiv):
            return has_sign(operands[1])
        if is_result_of(node, ps.Pow) or rule.exponent:
            return (rule.exponent or 0) > 0 or has_sign(operands[0])
        has_no_pole = rule.inverse or rule.is_nondecreasing or rule.is_affine_in
        is_known = has_no_pole or get_moved_operands(node) or is_result_of(node, ps.Sin, ps.Cos)
        return bool(is_known) and rule.continuity is Continuity.CONTINUOUS

    nodes = _list_dependent_nodes(intervals.graph, residual, x)
    may_be_flat = any(is_result_of(node, *_PIECEWISE_OPS) for node in nodes)
    return all(map(is_regular, nodes)) and (
        not may_be_flat or bool(is_atomless(intervals.graph, residual).all())
    )


def _bracket_root(
    graph: Graph, rising: TensorVariable, unknown: Variable, lower: np.ndarray, upper: np.ndarray
) -> TensorVariable:
    """Refine a grid around the sign change of `rising`. The result has no gradient."""
    has_lower, has_upper = np.isfinite(lower), np.isfinite(upper)
    anchor = np.select([has_lower, has_upper], [lower, upper], 0)
    width = np.where(has_lower & has_upper, upper - lower, 0)

    def map_to_interval(position: TensorVariable) -> TensorVariable:
        parts = [
            (width, pt.sigmoid(position)),
            (1.0 * (has_lower & ~has_upper), pt.exp(position)),
            (-1.0 * (has_upper & ~has_lower), pt.exp(-position)),
            (np.exp(-_LOG_RANGE) * ~(has_lower | has_upper), pt.sinh(2 * position)),
        ]
        return anchor + sum(weight * part for weight, part in parts if weight.any())

    start, spacing = pt.constant(np.full(lower.size, -_LOG_RANGE)), 2 * _LOG_RANGE
    for _ in range(_ROUND_COUNT):
        spacing /= _GRID_SIZE
        grid = start + spacing * np.arange(1, _GRID_SIZE)[:, None]
        (values,) = vectorize_expressions(graph, [rising], unknown, map_to_interval(grid))
        start += np.float64(spacing) * (values < 0).sum(axis=0)
    return map_to_interval(start + np.float64(spacing / 2))
