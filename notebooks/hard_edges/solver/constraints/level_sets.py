"""Prove that an expression is atomless: it takes each value only on a set of measure zero.

An equality on such an expression fails almost everywhere, which decides a `switch` on it. A
composition of meromorphic functions is either constant or atomless (Mityagin, "The zero set of a
real analytic function", 2015), so two distinct values prove it atomless. `sqrt(a**2) - a` shows why
a function with a branch point does not qualify.
"""

from functools import reduce
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor import math

from ..ir.graph import Graph
from ..ir.kernels import build_kernel
from ..ir.nodes import get_moved_operands, is_result_of, move_elements
from ..ir.op_rules import get_op_type, get_rule
from ..tolerances import LEVEL_SET_RTOL


class _Facts(NamedTuple):
    is_atomless: np.ndarray
    second_value: np.ndarray | None  # at a second random point; None unless it is meromorphic


_FACTS_BY_GRAPH: WeakKeyDictionary[Graph, dict[Variable, _Facts]] = WeakKeyDictionary()


def is_atomless(graph: Graph, x: Variable) -> np.ndarray:
    """For each element of `x`, whether it takes every value but NaN on a set of measure zero."""
    facts = _FACTS_BY_GRAPH.setdefault(graph, {})
    for node in toposort([x], blockers=facts):
        for output in node.outputs:
            facts[output] = _derive_facts(graph, output)
    return _get_facts(graph, x).is_atomless


def is_unequal(graph: Graph, first: Variable, second: Variable) -> np.ndarray:
    """For each element, broadcast, whether `first != second` almost everywhere."""
    varying = [x for x in (first, second) if not isinstance(x, Constant)]
    if len(varying) != 1:
        varying = [graph.intern_expression(pt.sub(first.astype("float64"), second))]
    shape = np.broadcast_shapes(graph.get_shape(first), graph.get_shape(second))
    return np.broadcast_to(is_atomless(graph, varying[0]), shape)


def _get_facts(graph: Graph, x: Variable) -> _Facts:
    if isinstance(x, Constant):
        return _Facts(np.zeros(graph.get_shape(x), bool), x.data)
    if x not in (facts := _FACTS_BY_GRAPH[graph]):  # a parameter
        is_continuous, shape = x.dtype == "float64", graph.get_shape(x)
        value = np.asarray(np.random.default_rng([1, len(facts)]).uniform(0.1, 0.9, shape))
        facts[x] = _Facts(np.full(shape, is_continuous), value if is_continuous else None)
    return facts[x]


def _derive_facts(graph: Graph, x: Variable) -> _Facts:
    if getattr(x, "dtype", None) != "float64":
        return _Facts(np.zeros(graph.get_shape(x), bool), None)
    operands = [_get_facts(graph, operand) for operand in x.owner.inputs]
    is_proved = np.broadcast_to(_apply_structural_rule(graph, x, operands), graph.get_shape(x))
    values = [operand.second_value for operand in operands if operand.second_value is not None]
    is_meromorphic = get_rule(x.owner).is_meromorphic or get_moved_operands(x)
    if not is_meromorphic or len(values) < len(operands):
        return _Facts(is_proved, None)
    with np.errstate(all="ignore"):
        first, (second,) = graph.get_test_value(x), build_kernel(x.owner)(*values)
        # An infinite factor or a zero divisor turns a sign into a value.
        if not np.isfinite([first, second]).all():
            return _Facts(is_proved, None)
        # A sum is rounded at the magnitude of its terms.
        magnitude = sum(map(np.abs, values if get_rule(x.owner).is_sum else [second]))
        return _Facts(is_proved | (np.abs(first - second) > LEVEL_SET_RTOL * magnitude), second)


def _apply_structural_rule(graph: Graph, x: Variable, operands: list[_Facts]) -> np.ndarray | bool:
    """The elements of `x` that are atomless because its operands are."""
    op_type, masks = get_op_type(x.owner), [operand.is_atomless for operand in operands]
    if moved := get_moved_operands(x):
        return move_elements(x.owner, masks[: len(moved)]) != 0
    if op_type is math.Max:
        return np.asarray(masks[0].all(axis=x.owner.op.axis))
    if get_rule(x.owner).is_countable_to_one:
        return masks[0]
    if op_type is ps.Switch and isinstance(test := x.owner.inputs[0], Constant):
        return np.where(test.data, *masks[1:])
    if op_type in (ps.Switch, ps.Maximum, ps.Minimum):
        return reduce(np.logical_and, masks[op_type is ps.Switch :])
    if op_type in (ps.Add, ps.Sub, ps.Mul, ps.TrueDiv, ps.Pow):
        return reduce(
            np.logical_or, (_inherits_atomlessness(graph, x, i) for i in range(len(masks)))
        )
    return False


def _inherits_atomlessness(graph: Graph, x: Variable, index: int) -> np.ndarray | bool:
    """Whether operand `index` is atomless, and the others are independent of it and pass it on."""
    operands, is_sum = x.owner.inputs, get_rule(x.owner).is_sum
    result = _get_facts(graph, operands[index]).is_atomless
    for position, other in enumerate(operands):
        if position == index:
            continue
        if not graph.get_parameters(other).isdisjoint(graph.get_parameters(operands[index])):
            return False
        if isinstance(other, Constant):
            is_base_one = (is_result_of(x, ps.Pow) and position == 0) & (other.data == 1)
            result = result & np.isfinite(other.data) & (is_sum | (other.data != 0)) & ~is_base_one
        elif not (is_sum and _get_facts(graph, other).second_value is not None):
            result = result & _get_facts(graph, other).is_atomless
    return result
