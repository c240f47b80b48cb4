"""Bounds that interval arithmetic misses, because it treats each operand as independent."""

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor.elemwise import DimShuffle
from pytensor.tensor.math import Sum

from ..constraints.constraint_set import ConstraintSet
from ..constraints.interval_arithmetic import IntervalEvaluator
from ..ir.density import Density
from ..ir.nodes import get_moved_operands, is_result_of
from ..ir.op_properties import REALS
from ..ir.op_rules import get_rule

_MAX_DEPTH = 12


def build_interval_evaluator(constraints: ConstraintSet) -> IntervalEvaluator:
    """Add to the priors' boxes those of normalised weights, and of loops' nonnegative states."""
    density, boxes = constraints.density, dict(constraints.boxes)
    graph = density.graph

    def build_box(x: Variable, lower: float, upper: float) -> tuple[np.ndarray, np.ndarray]:
        return np.full(graph.get_shape(x), float(lower)), np.full(graph.get_shape(x), float(upper))

    for node in toposort(density.terms.values()):
        x = node.outputs[0]
        if _find_normalized_axes(x) is not None:
            boxes[x] = build_box(x, 0, 1)
        elif is_result_of(x, Sum) and (total := _find_total(density, x)) is not None:
            boxes[x] = build_box(x, total, total)
        elif x in graph.scan_steps:
            # By induction: the states start nonnegative, and a step keeps them so.
            buffers = node.op.outer_mitsot(node.inputs) + node.op.outer_sitsot(node.inputs)
            hypothesis = {
                state: build_box(state, 0, np.inf) for state in node.outputs[: len(buffers)]
            }
            intervals = IntervalEvaluator(graph, boxes | hypothesis)
            premises = (*buffers, *graph.scan_steps[x][: len(buffers)])
            if all((intervals.get_interval(premise)[0] >= 0).all() for premise in premises):
                boxes |= hypothesis
    return IntervalEvaluator(graph, boxes)


def is_positive(x: Variable, depth: int = _MAX_DEPTH) -> bool:
    """Whether `x` is built from functions such as `exp`, which reach 0 only by underflow."""
    if x.owner is None or not depth:
        return isinstance(x, Constant) and bool(np.all(x.data > 0))
    rule = get_rule(x.owner)
    if rule.inverse and rule.inverse.lower == 0 and rule.domain == REALS:
        return True
    is_closed = is_result_of(x, ps.Add, ps.Mul, ps.TrueDiv, ps.Sqrt, ps.Sqr, ps.Reciprocal, Sum)
    operands = x.owner.inputs if is_closed else get_moved_operands(x)
    return bool(operands) and all(is_positive(operand, depth - 1) for operand in operands)


def _find_total(density: Density, total: Variable) -> float | None:
    """The value of the sum `total`, if it is the same everywhere."""
    x = _drop_leading_axes(total.owner.inputs[0])
    axes = _get_axes_from_end(total)
    if x in density.transforms and axes == (-1,):
        return density.transforms[x].fixed_total
    return 1.0 if _find_normalized_axes(x) == axes else None


def _find_normalized_axes(x: Variable) -> tuple[int, ...] | None:
    """Return `axes` if `x` is `weights / weights.sum(axes, keepdims=True)`, all positive."""
    if not is_result_of(x, ps.TrueDiv):
        return None
    weights, divisor = x.owner.inputs
    if not (is_result_of(divisor, DimShuffle) and divisor.owner.op.is_expand_dims):
        return None
    total = divisor.owner.inputs[0]
    if not (is_result_of(total, Sum) and total.owner.inputs[0] is weights):
        return None
    axes = _get_axes_from_end(total)
    is_aligned = axes == tuple(axis - x.ndim for axis in divisor.owner.op.augment)
    return axes if is_aligned and is_positive(weights) else None


def _get_axes_from_end(total: Variable) -> tuple[int, ...]:
    ndim, axes = total.owner.inputs[0].ndim, total.owner.op.axis
    return tuple(axis - ndim for axis in (range(ndim) if axes is None else sorted(axes)))


def _drop_leading_axes(x: Variable) -> Variable:
    while is_result_of(x, DimShuffle) and x.owner.op.is_left_expand_dims:
        x = x.owner.inputs[0]
    return x
