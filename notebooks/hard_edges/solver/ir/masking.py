"""Write an array whose length varies, as that of `y[:x]` does, with a fixed length and a mask.

Every pass assumes one shape for each tensor. So `Graph` tracks such an array until a reduction, a
concatenation or a query of its shape gives a result of fixed shape, and then replaces that result.
An array that meets any other operation keeps its varying length, and `build_table` rejects it.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import Op
from pytensor.tensor import TensorVariable, basic, extra_ops, math, subtensor
from pytensor.tensor.elemwise import CAReduce, DimShuffle, Elemwise
from pytensor.tensor.shape import Reshape, Shape, Shape_i

from .nodes import get_index_tensor, is_result_of

_IDENTITIES = {math.Sum: 0, math.Prod: 1, math.All: 1, math.Any: 0}


class _Masked(NamedTuple):
    """The rows of `values` where `mask` is true. If they are a slice, `limits` are its own."""

    values: TensorVariable
    mask: TensorVariable
    limits: slice | None = None


class _Run(NamedTuple):
    """`length` copies of the scalar `value`, along one axis. Any other axis has length 1."""

    value: TensorVariable
    length: TensorVariable


type _Form = _Masked | _Run


class LengthMasker:
    """`intern_expression` and `get_shape` are those of the graph whose nodes are tracked."""

    def __init__(
        self,
        intern_expression: Callable[[TensorVariable], TensorVariable],
        get_shape: Callable[[Variable], tuple[int, ...]],
    ) -> None:
        self._intern_expression, self._get_shape = intern_expression, get_shape
        self._forms: dict[Variable, _Form] = {}

    def is_tracked(self, x: Variable) -> bool:
        return x in self._forms

    def mask_term(self, term: TensorVariable) -> TensorVariable:
        """Return a tensor of fixed shape with the same sum."""
        return self._intern_expression(term.sum()) if term in self._forms else term

    def rewrite_node(self, node: Apply) -> Sequence[Variable] | None:
        """Return the outputs of `node`, or None if no length varies in it, or no rule applies."""
        result: _Form | TensorVariable | None
        if isinstance(node.op, subtensor.IncSubtensor):
            result = self._assign_slice(node)
        elif self._forms.keys().isdisjoint(node.inputs):
            result = self._match_source(node)
        else:
            result = self._propagate_forms(node)
        if result is None:
            return None
        if isinstance(result, TensorVariable):
            return [self._intern_expression(result.astype(node.out.dtype))]
        first, second = map(self._intern_expression, result[:2])
        self._forms[node.out] = type(result)(first, second, *result[2:])
        return node.outputs

    def _match_source(self, node: Apply) -> _Form | TensorVariable | None:
        op, inputs = node.op, node.inputs
        if all(isinstance(x, Constant) for x in inputs[1:]):
            return None
        base, *limits = inputs
        if isinstance(op, subtensor.Subtensor | subtensor.AdvancedSubtensor):
            first, *others = subtensor.indices_from_subtensor(limits, op.idx_list)
            if any(other != slice(None) for other in others):
                return None
            if isinstance(first, slice) and first.step is None:
                return _Masked(base, _build_slice_mask(first, self._get_shape(base)[0]), first)
            is_mask = isinstance(first, Variable) and first.dtype == "bool" and first.ndim == 1
            return _Masked(base, first) if is_mask else None
        if isinstance(op, basic.Alloc) and all(base.type.broadcastable):
            lengths = [x for x in limits if not (isinstance(x, Constant) and x.data == 1)]
            return _Run(base.reshape(()), lengths[0]) if len(lengths) == 1 else None
        if isinstance(op, extra_ops.Repeat) and base.ndim == 1:
            counts = limits[0].owner.inputs if is_result_of(limits[0], basic.MakeVector) else []
            return _join_runs([_Run(base[index], count) for index, count in enumerate(counts)])
        return None

    def _propagate_forms(self, node: Apply) -> _Form | TensorVariable | None:
        op, inputs = node.op, node.inputs
        forms = [self._forms.get(x) for x in inputs]
        if isinstance(op, Shape | Shape_i):
            return self._build_shape(inputs[0])[getattr(op, "i", ...)]
        if isinstance(op, Elemwise):
            return _apply_elementwise(op, inputs, forms)
        if isinstance(op, basic.Join) and node.out.ndim == 1:
            return _join_forms(forms)
        form = forms[0]
        if form is None or any(forms[1:]):
            return None
        if isinstance(op, basic.Alloc) and node.out.ndim == inputs[0].ndim == 1:
            return form
        if isinstance(form, _Masked):
            return _apply_to_rows(op, form, inputs[1:])
        if isinstance(op, DimShuffle) or (isinstance(op, Reshape) and node.out.ndim == 1):
            return form
        if isinstance(op, math.Sum) and not node.out.ndim:
            return pt.switch(form.length > 0, form.value * form.length, 0)
        return None

    def _assign_slice(self, node: Apply) -> TensorVariable | None:
        """A switch, if the value is one number, or was cut with the limits of its varying slice."""
        base, value, *limits = node.inputs
        if base.ndim != 1 or base in self._forms or all(isinstance(x, Constant) for x in limits):
            return None
        (index,) = subtensor.indices_from_subtensor(limits, node.op.idx_list)
        if not isinstance(index, slice) or index.step is not None:
            return None
        shape, form = self._get_shape(base), self._forms.get(value)
        if isinstance(form, _Masked) and form.limits == index and form.mask.type.shape == shape:
            value = form.values
        elif form is not None or not all(value.type.broadcastable):
            return None
        result = value if node.op.set_instead_of_inc else base + value
        return pt.switch(_build_slice_mask(index, shape[0]), result, base)

    def _build_shape(self, x: TensorVariable) -> TensorVariable:
        form = self._forms[x]
        if isinstance(form, _Masked):
            return pt.stack([form.mask.sum(), *self._get_shape(form.values)[1:]])
        return pt.stack([1 if is_unit else form.length for is_unit in x.type.broadcastable])


def _build_slice_mask(index: slice, size: int) -> TensorVariable:
    """Whether each of `size` positions is in a slice with no step."""
    is_inside = pt.as_tensor(np.True_)
    for limit, compare in [(index.start, pt.ge), (index.stop, pt.lt)]:
        if limit is not None:
            position = get_index_tensor(limit)
            is_inside &= compare(
                np.arange(size), pt.switch(position < 0, position + size, position)
            )
    return is_inside


def _apply_elementwise(
    op: Op, inputs: Sequence[Variable], forms: Sequence[_Form | None]
) -> _Form | None:
    """The operands' lengths must be equal, or the original expression raises."""
    pairs = list(zip(inputs, forms, strict=True))
    if masked := [form for form in forms if isinstance(form, _Masked)]:
        if any(form.mask is not masked[0].mask for form in masked) or not all(
            x.type.broadcastable[0] for x, form in pairs if form is None
        ):
            return None
        return masked[0]._replace(values=op(*(form[0] if form else x for x, form in pairs)))
    patterns = {x.type.broadcastable for x, form in pairs if form}
    if len(patterns) > 1 or not all(all(x.type.broadcastable) for x, form in pairs if not form):
        return None
    value = op(*(form[0] if form else x.reshape(()) for x, form in pairs))
    return _Run(value, next(filter(None, forms))[1])


def _apply_to_rows(
    op: Op, form: _Masked, operands: Sequence[Variable]
) -> _Masked | TensorVariable | None:
    is_reduction = isinstance(op, CAReduce)
    if is_reduction and (op.axis is None or 0 in op.axis):
        if type(op) not in _IDENTITIES:
            return None
        identity = np.array(_IDENTITIES[type(op)], form.values.dtype)
        return op(
            pt.switch(pt.shape_padright(form.mask, form.values.ndim - 1), form.values, identity)
        )
    keeps_rows = (
        is_reduction
        or (isinstance(getattr(op, "core_op", op), math.Dot) and form.values.ndim == 2)
        or (isinstance(op, DimShuffle) and op.new_order[:1] == (0,))
    )
    return form._replace(values=op(form.values, *operands)) if keeps_rows else None


def _join_forms(forms: Sequence[_Form | None]) -> TensorVariable | None:
    runs = [form for form in forms if isinstance(form, _Run)]
    if len(runs) == len(forms):
        return _join_runs(runs)
    parts = [form for form in forms if isinstance(form, _Masked) and form.limits]
    if not len(parts) == len(forms) == 2 or parts[0].mask.type != parts[1].mask.type:
        return None
    head, tail = parts
    assert head.limits and tail.limits
    is_partition = (head.limits.start, head.limits.stop, tail.limits.stop) == (
        None,
        tail.limits.start,
        None,
    )
    return pt.switch(head.mask, head.values, tail.values) if is_partition else None


def _join_runs(runs: Sequence[_Run]) -> TensorVariable | None:
    """Return None unless the total length is constant."""
    total: Counter[Variable | None] = Counter()
    for run in runs:
        _add_linear_terms(total, run.length, 1)
    size = total.pop(None, 0)
    if not runs or any(total.values()):
        return None
    result, start = runs[0].value, runs[0].length
    for run in runs[1:]:
        result, start = pt.switch(np.arange(size) < start, result, run.value), start + run.length
    return result


def _add_linear_terms(total: Counter[Variable | None], x: Variable, sign: int) -> None:
    """Add the integer `sign * x` to `total`, whose key for the constant term is None."""
    operands = x.owner.inputs if x.owner else []
    if isinstance(x, Constant):
        total[None] += sign * int(x.data)
    elif is_result_of(x, ps.Add, ps.Sub):
        for position, operand in enumerate(operands):
            is_negated = position and is_result_of(x, ps.Sub)
            _add_linear_terms(total, operand, -sign if is_negated else sign)
    elif is_result_of(x, ps.Cast) and "int" in operands[0].dtype:
        _add_linear_terms(total, operands[0], sign)
    else:
        total[x] += sign
