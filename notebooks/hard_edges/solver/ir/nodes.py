"""Queries and rewrites of PyTensor expressions that need no `Graph`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.replace import graph_replace
from pytensor.tensor import TensorVariable, basic
from pytensor.tensor.elemwise import Elemwise

from .kernels import build_kernel
from .op_rules import get_op_type, get_rule

type TensorLike = TensorVariable | np.ndarray | float


def is_elementwise(x: Variable) -> bool:
    return x.owner is not None and isinstance(x.owner.op, Elemwise)


def is_result_of(x: Variable, *op_types: type) -> bool:
    return x.owner is not None and get_op_type(x.owner) in op_types


def get_index_tensor(index: Variable) -> TensorVariable:
    is_converted = is_result_of(index, basic.ScalarFromTensor)
    return index.owner.inputs[0] if is_converted else pt.as_tensor(index)


def get_moved_operands(x: Variable) -> list[TensorVariable]:
    """The operands of `x`, if it only selects, copies or rearranges them at constant indices."""
    if x.owner is None or not (count := get_rule(x.owner).moved_operand_count):
        return []
    has_constant_indices = all(isinstance(index, Constant) for index in x.owner.inputs[count:])
    return x.owner.inputs[:count] if has_constant_indices else []


def move_elements(node: Apply, arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Rearrange `arrays` as `node` rearranges its moved operands."""
    floats = [np.asarray(array, dtype=float) for array in arrays]
    if isinstance(node.op, basic.MakeVector):
        return np.array(floats)
    indices = node.inputs[len(floats) :]
    placeholders = [x.type.clone(dtype="float64")() for x in node.inputs[: len(floats)]]
    kernel = build_kernel(node.op.make_node(*placeholders, *indices))
    return kernel(*floats, *(index.data for index in indices))[0]


def substitute_inputs(
    outputs: Sequence[TensorLike], replacements: Mapping[Variable, TensorLike]
) -> list[TensorVariable]:
    """Replace some inputs of `outputs` by expressions of the same size."""
    pairs = {old: _conform_to_type(old, new) for old, new in replacements.items()}
    return graph_replace([pt.as_tensor(x) for x in outputs], pairs, strict=False)


def _conform_to_type(like: TensorVariable, value: TensorLike) -> TensorVariable:
    x = pt.as_tensor(value)
    if x.type == like.type:
        return x
    reshaped = x if x.ndim == like.ndim else x.reshape(like.type.shape)
    return pt.specify_shape(reshaped.astype(like.dtype), like.type.shape)
