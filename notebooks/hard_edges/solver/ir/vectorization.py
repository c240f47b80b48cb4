"""Evaluate expressions for many values of one input at once, along a new first axis."""

from collections.abc import Sequence

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.replace import vectorize_graph
from pytensor.graph.traversal import toposort
from pytensor.tensor import TensorVariable, subtensor
from pytensor.tensor.elemwise import Elemwise

from .dependence import find_scatter_targets
from .graph import Graph
from .nodes import TensorLike, get_index_tensor
from .safe_sums import keep_gradient_finite


def vectorize_expressions(
    graph: Graph, outputs: Sequence[TensorVariable], x: Variable, values: TensorLike
) -> list[TensorVariable]:
    """Each of `outputs` depends on `x`. One row with a NaN gradient does not spoil the others."""
    batched = {x: pt.as_tensor(values)}
    row_count = graph.get_shape(graph.intern_expression(values))[0]
    for node in toposort(outputs, blockers=[x]):
        if not any(operand in batched for operand in node.inputs):
            continue
        inputs = [batched.get(operand, operand) for operand in node.inputs]
        results = None
        if isinstance(node.op, Elemwise):
            shape = (row_count, *graph.get_shape(node.outputs[0]))
            inputs = [
                keep_gradient_finite(pt.alloc(operand, *shape))
                if operand not in batched and _has_gradient(graph, operand, node)
                else new
                for operand, new in zip(node.inputs, inputs, strict=True)
            ]
        elif isinstance(node.op, subtensor.Subtensor | subtensor.AdvancedSubtensor):
            results = _vectorize_gather(node, batched, row_count)
        elif (targets := find_scatter_targets(graph, node)) is not None:
            results = _vectorize_scatter(graph, node, batched, targets, row_count)
        if results is None:
            placeholders = [operand.type() for operand in node.inputs]
            copy = node.clone_with_new_inputs(placeholders)
            results = vectorize_graph(copy.outputs, dict(zip(placeholders, inputs, strict=True)))
        batched.update(zip(node.outputs, results, strict=True))
    return [graph.intern_expression(batched[output]) for output in outputs]


def _has_gradient(graph: Graph, operand: Variable, node: Apply) -> bool:
    is_continuous = any(x.dtype == "float64" for x in graph.get_parameters(operand))
    return is_continuous and operand.dtype == node.outputs[0].dtype == "float64"


def _vectorize_gather(
    node: Apply, batched: dict[Variable, TensorVariable], row_count: int
) -> list[TensorVariable] | None:
    """Batched indices become one larger index, where PyTensor would loop over the rows."""
    base, *operands = node.inputs
    indices = subtensor.indices_from_subtensor(operands, node.op.idx_list)
    axes = [axis for axis, index in enumerate(indices) if not isinstance(index, slice)]
    arrays = [get_index_tensor(indices[axis]) for axis in axes]
    batched_count = sum(operand in batched for operand in operands)
    if not 0 < sum(x in batched for x in arrays) == batched_count or any(
        x.dtype == "bool" for x in arrays
    ):
        return None
    ndim = max(x.ndim for x in arrays)
    arrays = [
        pt.expand_dims(batched[x], tuple(range(1, 1 + ndim - x.ndim))) if x in batched else x
        for x in arrays
    ]
    offset = int(base in batched)
    slices = [index if isinstance(index, slice) else slice(None) for index in indices]
    source = batched.get(base, base)[*[slice(None)] * offset, *slices]
    source = pt.moveaxis(source, np.add(axes, offset).tolist(), range(offset, offset + len(axes)))
    result = source[*[np.arange(row_count).reshape(-1, *[1] * ndim)] * offset, *arrays]
    # NumPy puts the axes of adjacent indices in their place, and those of separated ones first.
    start = 1 + axes[0] * (np.ptp(axes) < len(axes))
    return [pt.moveaxis(result, range(1, 1 + ndim), range(start, start + ndim))]


def _vectorize_scatter(
    graph: Graph,
    node: Apply,
    batched: dict[Variable, TensorVariable],
    targets: np.ndarray,
    row_count: int,
) -> list[TensorVariable]:
    def flatten_rows(x: Variable, shape: tuple[int, ...]) -> TensorVariable:
        rows = batched.get(x, x[None])
        aligned = pt.expand_dims(rows, tuple(range(1, 1 + len(shape) - x.ndim)))
        return pt.alloc(aligned, row_count, *shape).reshape((row_count, -1))

    base, values = node.inputs[:2]
    selection = flatten_rows(base, graph.get_shape(base))[:, targets.ravel()]
    update = selection.set if node.op.set_instead_of_inc else selection.inc
    return [update(flatten_rows(values, targets.shape)).reshape((-1, *graph.get_shape(base)))]
