"""Bound each element of an expression, given boxes for its parameters.

This is the natural interval extension (Moore, Kearfott and Cloud, "Introduction to Interval
Analysis", 2009), without outward rounding. The intervals hold wherever an expression is not NaN.
"""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor import math

from ..ir.graph import Graph
from ..ir.intervals import Interval
from ..ir.kernels import build_kernel
from ..ir.nodes import get_moved_operands, move_elements
from ..ir.op_properties import REALS
from ..ir.op_rules import get_op_type, get_rule
from .level_sets import is_atomless

_REALS = np.array(-np.inf), np.array(np.inf)


class IntervalEvaluator:
    """A parameter that has no entry in `boxes` is unbounded."""

    def __init__(self, graph: Graph, boxes: Mapping[Variable, Interval]) -> None:
        self.graph, self._intervals = graph, dict(boxes)
        self._is_finite: dict[Variable, bool] = {}
        self._nonzero_masks: dict[Variable, np.ndarray] = {}

    def get_interval(self, x: Variable) -> Interval:
        if isinstance(x, Constant):
            return (np.asarray(x.data, dtype=float),) * 2
        if x not in self._intervals and x.owner:
            for node in toposort([x], blockers=self._intervals):
                with np.errstate(all="ignore"):
                    lower, upper = self._bound_node(node) or _REALS
                interval = np.fmax(lower, -np.inf), np.fmin(upper, np.inf)  # NaN is unbounded
                for output in node.outputs:
                    self._intervals[output] = self._broadcast_interval(output, interval)
        return self._intervals.get(x) or self._broadcast_interval(x, _REALS)

    def get_signs(self, x: Variable, index: np.ndarray) -> np.ndarray:
        """The sign that the flat `index` of `x` has almost everywhere, or NaN if it is unknown."""
        lower, upper = (end.flat[index] for end in self.get_interval(x))
        signs = np.select([lower > 0, upper < 0, lower == upper], [1, -1, 0], np.nan)
        touches_zero = np.isnan(signs) & ((lower == 0) | (upper == 0))
        if touches_zero.any():  # such an element has a sign only if it has no atom at 0
            touches_zero &= self.is_nonzero(x).flat[index]
        return np.where(touches_zero, np.where(lower == 0, 1, -1), signs)

    def is_nonzero(self, x: Variable) -> np.ndarray:
        """For each element of `x`, whether it is 0 only on a set of measure zero."""
        if x not in self._nonzero_masks:
            lower, upper = self.get_interval(x)
            mask = (lower > 0) | (upper < 0) | is_atomless(self.graph, x)
            if x.owner and not mask.all():
                mask = mask | self._inherits_nonzero(x.owner)
            self._nonzero_masks[x] = np.asarray(mask)
        return self._nonzero_masks[x]

    def is_finite(self, x: Variable) -> bool:
        """Whether all of `x` is finite almost everywhere, in exact arithmetic."""
        for node in toposort([x], blockers=self._is_finite):
            is_finite = all(map(self._is_known_finite, node.inputs)) and self._stays_finite(node)
            for output in node.outputs:
                self._is_finite[output] = is_finite or getattr(output, "dtype", None) == "bool"
        return self._is_known_finite(x)

    def is_defined(self, x: Variable) -> bool:
        """Whether no element of `x` is NaN, almost everywhere. Data may be infinite."""
        if isinstance(x, Constant):
            return not np.isnan(x.data).any()
        if self.is_finite(x):
            return True
        infinite = [operand for operand in x.owner.inputs if not self.is_finite(operand)]
        return get_rule(x.owner).is_sum and len(infinite) == 1 and self.is_defined(infinite[0])

    def _is_known_finite(self, x: Variable) -> bool:
        if isinstance(x, Constant) and isinstance(x.type, pt.TensorType):
            return bool(np.isfinite(x.data).all())
        return self._is_finite.get(x, x.owner is None)

    def _stays_finite(self, node: Apply) -> bool:
        """Whether the result of `node` is finite, given that its operands are."""
        op_type, rule, first = get_op_type(node), get_rule(node), node.inputs[0]
        if op_type is ps.TrueDiv:
            return bool(self.is_nonzero(node.inputs[1]).all())
        if op_type is ps.Pow or rule.exponent:
            exponent = rule.exponent or self.get_interval(node.inputs[1])[0]
            is_real = (self.get_interval(first)[0] >= 0) | ((rule.exponent or 0.5) % 1 == 0)
            return bool((is_real & ((exponent >= 0) | self.is_nonzero(first))).all())
        if rule.inverse:
            (lower, upper), (start, end) = self.get_interval(first), rule.domain
            has_no_pole = rule.domain == REALS or op_type is ps.Sqrt
            is_interior = ((lower > start) & (upper < end)) | is_atomless(self.graph, first)
            if rule.domain == (0, np.inf):
                is_interior = self.is_nonzero(first)
            return bool(((lower >= start) & (upper <= end) & (has_no_pole | is_interior)).all())
        return bool(
            rule.is_sum
            or rule.is_nondecreasing
            or rule.moved_operand_count
            or op_type in (ps.Mul, ps.Switch, ps.Cast, ps.Sin, ps.Cos, math.Dot, math.Prod)
        )

    def _inherits_nonzero(self, node: Apply) -> np.ndarray | bool:
        """The elements of the result of `node` that are not 0 because of its operands."""
        op_type, rule, operands = get_op_type(node), get_rule(node), node.inputs
        if moved := get_moved_operands(node.outputs[0]):
            return move_elements(node, [*map(self.is_nonzero, moved)]) != 0
        if rule.inverse and rule.inverse.lower == 0 and rule.domain == REALS:  # as `exp` is
            return self.is_finite(operands[0])
        if op_type in (ps.TrueDiv, ps.Pow, ps.Sqrt, ps.Neg) or rule.exponent:
            return self.is_nonzero(operands[0]) & all(map(self.is_finite, operands))
        if op_type in (ps.Mul, ps.Minimum, ps.Switch):
            return reduce(np.logical_and, map(self.is_nonzero, operands[op_type is ps.Switch :]))
        if op_type in (ps.Add, ps.Maximum, math.Sum):
            is_nonnegative = [self.get_interval(x)[0] >= 0 for x in operands]
            is_positive = [
                *map(np.logical_and, is_nonnegative, map(self.is_nonzero, operands), strict=True)
            ]
            if op_type is math.Sum:
                return is_nonnegative[0].all(node.op.axis) & is_positive[0].any(node.op.axis)
            is_monotone = reduce(np.logical_and, is_nonnegative) | (op_type is ps.Maximum)
            return is_monotone & reduce(np.logical_or, is_positive)
        return False

    def _broadcast_interval(self, x: Variable, interval: Interval) -> Interval:
        shape = self.graph.get_shape(x)
        return np.broadcast_to(interval[0], shape), np.broadcast_to(interval[1], shape)

    def _bound_node(self, node: Apply) -> Interval | None:
        output, rule = node.outputs[0], get_rule(node)
        if not isinstance(output.type, pt.TensorType):
            return None
        if output.dtype == "bool":
            return np.array(0.0), np.array(1.0)
        if operands := get_moved_operands(output):
            lowers, uppers = zip(*map(self.get_interval, operands), strict=True)
            return move_elements(node, lowers), move_elements(node, uppers)
        if not all(isinstance(x.type, pt.type.DenseTensorType) for x in node.inputs):
            return None
        intervals = list(map(self.get_interval, node.inputs))
        if rule.is_nondecreasing:
            lowers, uppers = zip(*intervals, strict=True)
            kernel = build_kernel(node if output.dtype == "float64" else _convert_to_float(node))
            return kernel(*lowers)[0], kernel(*uppers)[0]
        if rule.inverse:
            ends = [build_kernel(node)(np.clip(end, *rule.domain))[0] for end in intervals[0]]
            lower, upper = ends[:: rule.inverse.direction]
            return lower, upper
        return rule.bound_result(*intervals) if rule.bound_result else None


def _convert_to_float(node: Apply) -> Apply:
    """An integer cannot hold an infinite limit."""
    op = (
        node.op.clone(dtype="float64", acc_dtype="float64")
        if hasattr(node.op, "acc_dtype")
        else node.op
    )
    return op.make_node(*(x.type.clone(dtype="float64")() for x in node.inputs))
