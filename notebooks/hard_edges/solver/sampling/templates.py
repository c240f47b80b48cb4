"""Separate a graph into its structure and its numbers, so that compiled code can be reused."""

from collections.abc import Hashable

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import HasInnerGraph
from pytensor.graph.traversal import toposort
from pytensor.tensor import TensorVariable
from pytensor.tensor.shape import SpecifyShape

from ..ir.graph import Graph
from ..ir.op_rules import get_op_type

# PyTensor simplifies and stabilises expressions in these, so they are a part of the structure.
_LITERALS = (0, 1, -1, 2, -2, 0.5, -0.5, np.inf, -np.inf)


class Template:
    """`output`, a function of the vector `x`. `graph` holds the constants that are the model's.

    Templates with equal `key` differ only in `arrays`, of which the first holds the scalars. An
    index up to the size of `x`, or a length equal to it, is likely to be the parameters' own, and
    is in the key. Others may vary with the data.
    """

    def __init__(self, graph: Graph, output: TensorVariable, x: TensorVariable) -> None:
        self._graph, self._output, self._x = graph, output, x
        self._nodes, self._size = list(toposort([output])), x.type.shape[0]
        self._slots: dict[
            Variable, tuple[int, int]
        ] = {}  # an array, and an index if it is the first
        self._scalars: list[float] = []
        self.arrays: list[np.ndarray] = [np.empty(0)]
        # An inner graph, such as a loop's, demands the shapes that it was built for.
        self._has_fixed_shapes = any(_has_inner_graph(node) for node in self._nodes)
        numbers: dict[Variable, int] = {x: 0}
        key: list[Hashable] = [x.type]
        for node in self._nodes:
            operands = (
                self._describe_constant(node, each) if isinstance(each, Constant) else numbers[each]
                for each in _list_operands(node)
            )
            patterns = (getattr(result.type, "broadcastable", None) for result in node.outputs)
            op: Hashable = None if _is_specification(node) else node.op
            key.append((op, *operands, *patterns))
            numbers |= {result: len(numbers) + index for index, result in enumerate(node.outputs)}
        self.key, self.arrays[0] = tuple(key), np.array(self._scalars)

    def build_graph(self) -> tuple[list[TensorVariable], TensorVariable]:
        """Return inputs for `x` and for each of `arrays`, and the output as a function of them."""
        scalars = pt.tensor(shape=self.arrays[0].shape)
        arrays = [
            scalars,
            *(pt.tensor(dtype=a.dtype, shape=self._relax_shape(a)) for a in self.arrays[1:]),
        ]
        copies: dict[Variable, Variable] = {self._x: self._x.type()}
        for constant, (array, index) in self._slots.items():
            copies[constant] = (
                arrays[array] if array else pt.shape_padleft(scalars[index], constant.ndim)
            )
        for node in self._nodes:
            inputs = [
                each if self._is_literal(node, each) else copies[each]
                for each in _list_operands(node)
            ]
            results = inputs if _is_specification(node) else node.op.make_node(*inputs).outputs
            for old, new in zip(node.outputs, results, strict=True):
                copies[old] = _match_broadcasting(new, old)
        return [copies[self._x], *arrays], copies[self._output]

    def _describe_constant(self, node: Apply, constant: Constant) -> Hashable:
        if self._is_literal(node, constant):
            return constant.signature()
        if constant not in self._slots:
            if constant.dtype == "float64" and constant.data.size == 1:
                self._slots[constant] = 0, len(self._scalars)
                self._scalars.append(constant.data.item())
            else:
                self._slots[constant] = len(self.arrays), 0
                self.arrays.append(constant.data)
        return self._slots[constant], constant.dtype, self._relax_shape(constant.data)

    def _is_literal(self, node: Apply, x: Variable) -> bool:
        if not isinstance(x, Constant):
            return False
        if not isinstance(x.type, pt.TensorType) or x.data.size == 0:
            return True
        if x.data.size > 1:
            return False
        if "float" not in x.dtype:
            is_exponent = get_op_type(node) is ps.Pow
            return (
                is_exponent
                or self._has_fixed_shapes
                or abs(int(x.data.item())) <= max(self._size, 2)
            )
        if get_op_type(node) is ps.Pow and x is node.inputs[1] and x.data.item() % 1 == 0:
            return True
        # A vector from calibration is never literal, since a flag in it is 0 or 1 by chance.
        return (x.ndim == 0 or self._graph.has_constant(x)) and x.data.item() in _LITERALS

    def _relax_shape(self, value: np.ndarray) -> tuple[int | None, ...]:
        if self._has_fixed_shapes:
            return value.shape
        return tuple(length if length in (1, self._size) else None for length in value.shape)


def _has_inner_graph(node: Apply) -> bool:
    op = getattr(node.op, "core_op", node.op)
    inner_inputs = op.inner_inputs if isinstance(op, HasInnerGraph) else []
    return any((length or 1) > 1 for x in inner_inputs for length in getattr(x.type, "shape", ()))


def _is_specification(node: Apply) -> bool:
    return isinstance(node.op, SpecifyShape)


def _list_operands(node: Apply) -> list[Variable]:
    return node.inputs[:1] if _is_specification(node) else node.inputs


def _match_broadcasting(new: Variable, old: Variable) -> Variable:
    """An axis broadcasts only if its length is known to be 1."""
    if not isinstance(old, TensorVariable):
        return new
    axes = [
        axis for axis, length in enumerate(old.type.shape) if length == 1 != new.type.shape[axis]
    ]
    return pt.specify_broadcastable(new, *axes) if axes else new
