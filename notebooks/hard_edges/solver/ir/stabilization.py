"""Rewrite logarithms to avoid underflow and overflow, as PyTensor does when it compiles.

The result is only evaluated. Constraints are extracted from the density as it was written.
"""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.gradient import ZeroGrad, zero_grad
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor import TensorVariable, math
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import DimShuffle
from pytensor.tensor.linalg.summary import Det, SLogDet
from scipy import special

from .op_rules import get_op_type, get_rule

_MAX_ERFC_ARGUMENT = np.float64(25)  # erfc underflows near 26.5
_MAX_DEPTH = 8  # of the operations between a logarithm and what it cancels


def rewrite_nodes(
    outputs: Sequence[Variable], rewrite: Callable[[Apply], Variable | None]
) -> list[Variable]:
    """Copy `outputs`, with the replacement that `rewrite` gives for any node with one output."""
    copies: dict[Variable, Variable] = {}
    for node in toposort(outputs):
        copy = node
        if any(x in copies for x in node.inputs):
            inputs = [copies.get(x, x) for x in node.inputs]
            copy = Apply(node.op, inputs, [x.type() for x in node.outputs])
            copies.update(zip(node.outputs, copy.outputs, strict=True))
        if (replacement := rewrite(copy)) is not None:
            replacement = replacement.astype(node.out.dtype)
            copies[node.out] = node.out.type.filter_variable(replacement, allow_convert=True)
    return [copies.get(x, x) for x in outputs]


def stabilize_expressions(outputs: Sequence[Variable]) -> list[Variable]:
    return rewrite_nodes(outputs, _stabilize_node)


def _stabilize_node(node: Apply) -> TensorVariable | None:
    op_type = get_op_type(node)
    if op_type is ps.Log:
        return _build_log(node.inputs[0], _MAX_DEPTH)
    if op_type is ps.Log1p:
        return _build_affine_log(1, 1, node.inputs[0], _MAX_DEPTH)
    return None


def _build_log(x: TensorVariable, depth: int) -> TensorVariable | None:
    """Return a stable form of `log(x)`, or None. There is one only if `x` cannot be negative."""
    if x.owner is None or not depth or x.dtype != "float64":
        return None
    op_type, operands, depth = get_op_type(x.owner), x.owner.inputs, depth - 1
    if op_type is ps.Exp:
        return operands[0]
    if op_type is ps.Sigmoid:
        return -pt.softplus(-operands[0])
    if op_type is ps.Erfc:
        return _build_log_erfc(operands[0])
    if op_type is ps.Abs and _is_determinant(operands[0]):
        return Blockwise(SLogDet())(*operands[0].owner.inputs)[1]
    if get_rule(x.owner).moved_operand_count == 1:
        log = _build_log(operands[0], depth)
        return None if log is None else x.owner.op(log, *operands[1:])
    if op_type in (ps.Mul, ps.TrueDiv) and (logs := _build_factor_logs(operands, depth)):
        return pt.add(*logs) if op_type is ps.Mul else pt.sub(*logs)
    if op_type is math.Sum and (log := _build_log(operands[0], depth)) is not None:
        if _is_shifted(log):
            return pt.log(x)
        shift = _get_shift(log.max(x.owner.op.axis, keepdims=True))
        total = pt.exp(log - shift).sum(x.owner.op.axis, keepdims=True)
        return (pt.log(total) + shift).sum(x.owner.op.axis)
    if op_type is ps.Add:
        logs = [_build_log(operand, depth) for operand in operands]
        if all(log is not None for log in logs):
            if all(map(_is_shifted, logs)):
                return pt.log(x)
            shift = _get_shift(reduce(pt.maximum, logs))
            return pt.log(pt.add(*(pt.exp(log - shift) for log in logs))) + shift
    if op_type is ps.Sub and all(y.owner and get_op_type(y.owner) is ps.Exp for y in operands):
        first, second = (y.owner.inputs[0] for y in operands)
        return first + pt.switch(pt.eq(second, -np.inf), 0, pt.log1mexp(second - first))
    return _build_affine_log(0, 1, x, depth)


def _build_factor_logs(factors: Sequence[TensorVariable], depth: int) -> list[TensorVariable]:
    """The logarithm of each of `factors`, if each is stable or a positive constant."""
    logs = []
    for factor in factors:
        is_positive = isinstance(factor, Constant) and (factor.data > 0).all()
        is_positive = is_positive or (_get_scalar(factor) or 0) > 0
        logs.append(pt.log(factor.astype("float64")) if is_positive else _build_log(factor, depth))
    return logs if all(log is not None for log in logs) else []


def _build_affine_log(
    offset: float, slope: float, x: TensorVariable, depth: int
) -> TensorVariable | None:
    """Return a stable form of `log(offset + slope * x)`, or None."""
    if x.owner is None or not depth or not slope or x.dtype != "float64":
        return None
    op_type, operands, depth = get_op_type(x.owner), x.owner.inputs, depth - 1
    if offset and get_rule(x.owner).moved_operand_count == 1:
        log = _build_affine_log(offset, slope, operands[0], depth)
        return None if log is None else x.owner.op(log, *operands[1:])
    if op_type is ps.Neg:
        return _build_affine_log(offset, -slope, operands[0], depth)
    if op_type in (ps.Add, ps.Sub, ps.Mul, ps.TrueDiv) and len(operands) == 2:
        for side in (0, 1):
            if (value := _get_scalar(operands[side])) is None:
                continue
            if op_type in (ps.Add, ps.Sub):
                signs = (1, -1 if op_type is ps.Sub else 1)
                offset, slope = offset + slope * signs[side] * value, slope * signs[1 - side]
            elif op_type is ps.Mul or (side and value):
                slope *= value if op_type is ps.Mul else 1 / value
            else:
                return None
            return _build_affine_log(offset, slope, operands[1 - side], depth)
        return None
    log, ratio = None, offset / slope
    if op_type is ps.Expm1 and (offset, slope) == (0, -1):
        return pt.log1mexp(operands[0])
    if offset <= 0:
        return None
    if op_type is ps.Exp and abs(ratio) == 1:
        log = pt.softplus(operands[0]) if slope > 0 else pt.log1mexp(operands[0])
    elif op_type is ps.Sigmoid and ratio == -1:
        log = -pt.softplus(operands[0])
    elif op_type is ps.Erf and abs(ratio) == 1:
        log = _build_log_erfc(-ratio * operands[0])
    elif op_type is ps.Erfc and ratio == -2:
        log = _build_log_erfc(-operands[0])
    return log if log is None or abs(slope) == 1 else log + np.log(np.float64(abs(slope)))


def _build_log_erfc(x: TensorVariable) -> TensorVariable:
    """Past the limit, erfc(x) = erfcx(x) * exp(-x**2). Each part is constant on the other side."""
    head, tail = pt.minimum(x, _MAX_ERFC_ARGUMENT), pt.maximum(x, _MAX_ERFC_ARGUMENT)
    tail_ratio = pt.erfcx(tail) / special.erfcx(_MAX_ERFC_ARGUMENT)
    return pt.log(pt.erfc(head)) + (pt.log(tail_ratio) + (_MAX_ERFC_ARGUMENT**2 - tail**2))


def _get_shift(maximum: TensorVariable) -> TensorVariable:
    """What a log-sum-exp subtracts. The result does not depend on it, so it needs no gradient."""
    return zero_grad(pt.switch(pt.isinf(maximum), 0, maximum))


def _is_shifted(x: Variable) -> bool:
    """Whether `x` has had its maximum subtracted, as in a log-sum-exp that is stable already."""
    if x.owner is None or get_op_type(x.owner) is not ps.Sub:
        return False
    shift = x.owner.inputs[1]
    while shift.owner and get_op_type(shift.owner) in (DimShuffle, ps.Switch, ZeroGrad):
        shift = shift.owner.inputs[-1]
    return shift.owner is not None and get_op_type(shift.owner) in (math.Max, ps.Maximum)


def _is_determinant(x: Variable) -> bool:
    return x.owner is not None and isinstance(getattr(x.owner.op, "core_op", x.owner.op), Det)


def _get_scalar(x: Variable) -> float | None:
    """The value of a constant with one element, which may have been given new axes."""
    while x.owner and isinstance(x.owner.op, DimShuffle):
        x = x.owner.inputs[0]
    return float(x.data.item()) if isinstance(x, Constant) and x.data.size == 1 else None
