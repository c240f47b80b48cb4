"""Cancel an operation that is applied to both sides of an inequality, as in `f(a) > f(b)`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant
from pytensor.tensor import TensorVariable

from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_elementwise
from ..ir.op_properties import REALS
from ..ir.op_rules import get_op_type, get_rule
from .interval_arithmetic import IntervalEvaluator
from .predicates import PredicateEvaluator


class Elements(NamedTuple):
    """The flat `index` of `x`."""

    x: TensorVariable
    index: np.ndarray  # type: ignore[assignment]

    def list_operands(self, graph: Graph) -> list[Elements]:
        """The elements of each operand of an elementwise `x` from which these are computed."""
        return [
            Elements(operand, graph.get_operand_index(self.x, operand, self.index))
            for operand in self.x.owner.inputs
        ]

    def trace_source(self, graph: Graph) -> Elements:
        """The same numbers, past any indexing that takes them all from one operand."""
        x, index = self
        while get_moved_operands(x) and len(sources := [*graph.find_sources(x, index)]) == 1:
            x, _, index = sources[0]
        return Elements(x, index)


def pair_sources(
    graph: Graph, first: Elements, second: Elements
) -> Iterator[tuple[np.ndarray, Elements, Elements]]:
    """Yield groups of rows, with the sources of both sides past all indexing and joining."""
    for rows, first_source in _trace_sources(graph, first):
        for subset, second_source in _trace_sources(graph, Elements(second.x, second.index[rows])):
            yield rows[subset], Elements(first_source.x, first_source.index[subset]), second_source


def cancel_common_operation(
    intervals: IntervalEvaluator, first: Elements, second: Elements
) -> tuple[Elements, Elements] | None:
    """Return operands that are ordered as `first` and `second` are, or None."""
    if not (is_elementwise(first.x) and is_elementwise(second.x)):
        return None
    graph, node, other_node = intervals.graph, first.x.owner, second.x.owner
    op_type, rule = get_op_type(node), get_rule(node)
    if op_type is not get_op_type(other_node) or len(node.inputs) != len(other_node.inputs):
        return None
    pairs = list(zip(first.list_operands(graph), second.list_operands(graph), strict=True))
    differing = [position for position, pair in enumerate(pairs) if not _are_equal(graph, *pair)]
    if len(differing) != 1:
        return None
    position, inner = differing[0], pairs.pop(differing[0])
    swapped = inner[1], inner[0]
    if rule.inverse and rule.domain == REALS:
        return inner if rule.inverse.direction > 0 else swapped
    if rule.is_sum:
        return swapped if position == rule.negated_operand else inner
    if op_type is ps.Mul or (op_type is ps.TrueDiv and position == 0):
        signs = np.prod([intervals.get_signs(*factor) for factor, _ in pairs], axis=0)
        return inner if (signs > 0).all() else swapped if (signs < 0).all() else None
    return None


def cancel_monotone_function(
    intervals: IntervalEvaluator, first: Elements, second: Elements
) -> tuple[Elements, Elements] | None:
    """Like `cancel_common_operation`, for a function that may use its argument more than once.

    The result holds where neither side is NaN. PyMC orders a bounded vector by its log odds.
    """
    first, second = (side.trace_source(intervals.graph) for side in (first, second))
    is_same_operation = (
        is_elementwise(first.x)
        and is_elementwise(second.x)
        and first.x.owner.op == second.x.owner.op
        and len(first.x.owner.inputs) == len(second.x.owner.inputs)
    )
    if not is_same_operation:
        return None
    graph, ordered_pairs = intervals.graph, []
    pairs = list(zip(first.list_operands(graph), second.list_operands(graph), strict=True))
    for position, pair in enumerate(pairs):
        if _are_equal(graph, *pair):
            continue
        direction = _find_direction(intervals, first.x, pairs, position)
        if direction is None:
            return None
        if direction:
            inner = cancel_monotone_function(intervals, *pair) or pair
            ordered_pairs.append((inner[1], inner[0]) if direction < 0 else inner)
    is_consistent = all(
        _are_equal(graph, *sides)
        for pair in ordered_pairs[1:]
        for sides in zip(pair, ordered_pairs[0], strict=True)
    )
    return ordered_pairs[0] if ordered_pairs and is_consistent else None


def _find_direction(
    intervals: IntervalEvaluator,
    x: TensorVariable,
    pairs: Sequence[tuple[Elements, Elements]],
    position: int,
) -> int | None:
    """1 or -1 if `x` is strictly monotone in the operand at `position`, and 0 if it is unused."""

    def get_common_sign(pair: tuple[Elements, Elements]) -> float:
        signs = np.concatenate([intervals.get_signs(*side) for side in pair])
        return signs[0] if (signs == signs[0]).all() else np.nan

    graph, op_type, rule = intervals.graph, get_op_type(x.owner), get_rule(x.owner)
    direction = np.nan
    if rule.inverse:
        direction = rule.inverse.direction
    elif rule.is_sum:
        direction = -1 if position == rule.negated_operand else 1
    elif op_type is ps.Switch and position:
        decide_test = PredicateEvaluator(graph).decide_test
        for branch in (1, 2):
            if all(decide_test(test)[branch - 1].flat[index].all() for test, index in pairs[0]):
                return int(position == branch)
    elif op_type in (ps.Mul, ps.TrueDiv):
        direction = np.prod([get_common_sign(p) for i, p in enumerate(pairs) if i != position])
        if op_type is ps.TrueDiv and position:  # it must not cross its pole
            direction *= -abs(get_common_sign(pairs[1]))
    elif rule.exponent and not position and get_common_sign(pairs[0]) > 0:
        direction = np.sign(rule.exponent)
    return int(direction) if abs(direction) == 1 else None


def _trace_sources(graph: Graph, elements: Elements) -> Iterator[tuple[np.ndarray, Elements]]:
    if not get_moved_operands(elements.x):
        yield np.arange(elements.index.size), elements
        return
    for operand, rows, index in graph.find_sources(*elements):
        for subset, source in _trace_sources(graph, Elements(operand, index)):
            yield rows[subset], source


def _are_equal(graph: Graph, first: Elements, second: Elements) -> bool:
    return all(
        np.array_equal(left.x.data.flat[left.index], right.x.data.flat[right.index])
        if isinstance(left.x, Constant) and isinstance(right.x, Constant)
        else left.x is right.x and np.array_equal(left.index, right.index)
        for _, left, right in pair_sources(graph, first, second)
    )
