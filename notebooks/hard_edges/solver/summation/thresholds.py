"""Find the values of a continuous variable at which some part of the density steps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable, extra_ops
from pytensor.tensor.sort import SortOp

from ..constraints.interval_arithmetic import IntervalEvaluator
from ..ir.density import Density
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_elementwise, is_result_of, substitute_inputs
from ..ir.op_properties import Continuity
from ..ir.op_rules import get_op_type, get_rule
from ..tolerances import MAX_TABLE_ENTRIES

_ROUNDING_OFFSETS = {ps.Floor: 0, ps.Ceil: 0, ps.Trunc: 0, ps.Cast: 0}
_ROUNDING_OFFSETS |= {ps.RoundHalfToEven: 0.5, ps.RoundHalfAwayFromZero: 0.5}


class Thresholds(NamedTuple):
    """The `steps` are constant between consecutive `edges`, which have a row for each element."""

    steps: list[TensorVariable]
    edges: list[np.ndarray]


class _Levels(NamedTuple):
    """Something steps where the flat `index` of `x` equals `values`."""

    x: TensorVariable
    index: np.ndarray  # type: ignore[assignment]
    values: np.ndarray


def list_steps(density: Density) -> dict[Variable, list[TensorVariable]]:
    """The piecewise constant expressions of one continuous variable, for each that has any."""
    steps: dict[Variable, list[TensorVariable]] = {}
    for x in ancestors(density.terms.values()):
        parameters = density.graph.get_parameters(x)
        is_step = x.owner and get_rule(x.owner).continuity is Continuity.PIECEWISE_CONSTANT
        if is_step and len(parameters) == 1 and not parameters <= density.discrete:
            steps.setdefault(next(iter(parameters)), []).append(x)
    return steps


def find_thresholds(
    intervals: IntervalEvaluator, x: Variable, candidates: list[TensorVariable]
) -> Thresholds:
    """Keep the `candidates` whose thresholds can be found. The edges span the box of `x`."""
    graph, steps = intervals.graph, []
    lower, upper = (np.ravel(end) for end in intervals.get_interval(x))
    indices, values = [np.arange(lower.size)] * 2, [lower, upper]
    for step in candidates:
        levels = _list_levels(intervals, step)
        solved = [part for each in levels or () for part in _solve_levels(graph, each)]
        if levels and all(each.x is x for each in solved):
            steps.append(step)
            indices += [each.index for each in solved]
            values += [each.values for each in solved]
    index, value = np.concatenate(indices), np.concatenate(values)
    is_inside = (lower[index] <= value) & (value <= upper[index])
    pairs = np.unique(np.column_stack([index, value + 0.0])[is_inside], axis=0)
    edges = np.split(pairs[:, 1], np.flatnonzero(np.diff(pairs[:, 0])) + 1)
    return Thresholds(steps, edges)


def expand_to_comparisons(graph: Graph, term: TensorVariable) -> TensorVariable:
    """Write `searchsorted`, and a test of a sorted vector, as comparisons."""
    for x in ancestors([term]):
        if (expanded := _expand_node(graph, x) if x.owner else None) is not None:
            (term,) = substitute_inputs([term], {x: expanded})
            return expand_to_comparisons(graph, graph.intern_expression(term))
    return term


def _expand_node(graph: Graph, x: TensorVariable) -> TensorVariable | None:
    op, operands = getattr(x.owner.op, "core_op", x.owner.op), x.owner.inputs
    if isinstance(op, extra_ops.SearchsortedOp) and len(operands) == 2 and operands[0].ndim == 1:
        compare = pt.lt if op.side == "left" else pt.le
        return compare(_remove_sort(operands[0]), operands[1][..., None]).sum(axis=-1)
    if not (comparison := get_rule(x.owner).comparison):
        return None
    for position, (side, other) in enumerate([operands, operands[::-1]]):
        rank = graph.get_operand_index(x, side, np.arange(graph.get_size(x)))
        while len(get_moved_operands(side)) == 1:
            ((side, _, rank),) = graph.find_sources(side, rank)
        if isinstance(other, Constant) and side.ndim == 1 and _remove_sort(side) is not side:
            pair = _remove_sort(side), other[..., None]
            count = x.owner.op(*(pair[::-1] if position else pair)).sum(axis=-1)
            is_greater = comparison.is_first_greater == (position == 0)
            needed = graph.get_size(side) - rank if is_greater else rank + 1
            return count >= needed.reshape(graph.get_shape(x))
    return None


def _remove_sort(x: TensorVariable) -> TensorVariable:
    is_sorted = x.owner and isinstance(getattr(x.owner.op, "core_op", x.owner.op), SortOp)
    return x.owner.inputs[0] if is_sorted else x


def _list_levels(intervals: IntervalEvaluator, step: TensorVariable) -> list[_Levels] | None:
    """The values of its operand at which `step` can change, or None if they are not known."""
    graph, op_type = intervals.graph, get_op_type(step.owner)
    varying = [operand for operand in step.owner.inputs if not isinstance(operand, Constant)]
    if not is_elementwise(step) or len(varying) != 1 or varying[0].dtype != "float64":
        return None
    (operand,), rows = varying, np.arange(graph.get_size(step))
    index = graph.get_operand_index(step, operand, rows)
    if op_type is ps.Sign:
        return [_Levels(operand, index, np.zeros(index.size))]
    if get_rule(step.owner).comparison:
        (constant,) = (each for each in step.owner.inputs if each is not operand)
        values = graph.take_elements(constant, graph.get_operand_index(step, constant, rows))
        return [_Levels(operand, index, values)]
    lower, upper = (np.ravel(end) for end in intervals.get_interval(operand))
    if op_type not in _ROUNDING_OFFSETS or not np.sum(upper - lower) < MAX_TABLE_ENTRIES:
        return None
    values = np.arange(np.floor(lower.min()) - 1, upper.max() + 1) + _ROUNDING_OFFSETS[op_type]
    if values.size * index.size > MAX_TABLE_ENTRIES:
        return None
    return [_Levels(operand, index.repeat(values.size), np.tile(values, index.size))]


@np.errstate(all="ignore")
def _invert_operation(graph: Graph, levels: _Levels) -> list[_Levels] | None:
    """A value that the operation never takes becomes NaN. A spare threshold is harmless."""
    x, index, values = levels
    rule, operands = get_rule(x.owner), x.owner.inputs
    varying = [i for i, operand in enumerate(operands) if not isinstance(operand, Constant)]
    if not is_elementwise(x) or len(varying) != 1 or operands[varying[0]].dtype != "float64":
        return None
    position, operand = varying[0], operands[varying[0]]
    constants = [
        graph.take_elements(other, graph.get_operand_index(x, other, index))
        for other in operands
        if other is not operand
    ]
    if rule.is_sum:
        sign = -1 if position == rule.negated_operand else 1
        solutions = [sign * (values - sum(constants) * (-sign if rule.negated_operand else 1))]
    elif is_result_of(x, ps.Mul):
        solutions = [values / np.prod(constants, axis=0)]
    elif is_result_of(x, ps.TrueDiv) and position == 0:
        solutions = [values * constants[0]]
    elif rule.inverse:
        inverse = graph.intern_expression(
            rule.inverse.function(pt.constant(values, dtype="float64"))
        )
        solutions = [inverse.data, *(np.full(index.size, end) for end in rule.domain)]
    elif rule.exponent:
        solutions = [sign * np.abs(values) ** (1 / rule.exponent) for sign in (1, -1)]
        solutions += [np.zeros(index.size)] * (rule.exponent < 0 or rule.exponent % 1 != 0)
    else:
        return None
    return [_Levels(operand, graph.get_operand_index(x, operand, index), s) for s in solutions]


def _solve_levels(graph: Graph, levels: _Levels) -> Iterator[_Levels]:
    """Trace `levels` back towards a parameter, as far as each operation can be inverted."""
    if isinstance(levels.x, Constant):
        return
    parts = _invert_operation(graph, levels) if levels.x.owner else None
    if get_moved_operands(levels.x):
        sources = graph.find_sources(levels.x, levels.index)
        parts = [_Levels(operand, index, levels.values[rows]) for operand, rows, index in sources]
    if parts is None:
        yield levels
    for part in parts or ():
        yield from _solve_levels(graph, part)
