"""Trace which elements of an expression depend on which elements of its inputs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor import extra_ops, math, subtensor
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import CAReduce, Elemwise
from scipy import sparse

from .graph import Graph
from .nodes import get_moved_operands, move_elements

INDEPENDENT = -1


class Dependence(NamedTuple):
    """Two labels share a component if some element depends on both.

    `labels` has, for each element of each output, one label that it depends on, or `INDEPENDENT`.
    """

    labels: list[np.ndarray]
    components: np.ndarray

    @property
    def is_separable(self) -> bool:
        """Whether every element depends on at most one label."""
        return bool(self.components.max() + 1 == self.components.size)


def trace_dependence(
    graph: Graph, outputs: Sequence[Variable], sources: Mapping[Variable, np.ndarray]
) -> Dependence:
    """Propagate the labels of `sources`. An operation with no case here links all its inputs."""
    tracer, labels = _Tracer(graph), dict(sources)
    for node in toposort(outputs, blockers=sources):
        if any(x in labels for x in node.inputs):
            result = tracer.trace_node(node, [labels.get(x) for x in node.inputs])
            labels |= {x: np.broadcast_to(result, graph.get_shape(x)) for x in node.outputs}
    count = max(1, *(1 + source.max(initial=0) for source in sources.values()))
    first, second = np.hstack([np.empty((2, 0), int), *tracer.links])
    links = sparse.coo_array((np.ones(first.size), (first, second)), shape=(count, count))
    return Dependence(
        [labels.get(x, np.full(graph.get_shape(x), INDEPENDENT)) for x in outputs],
        sparse.csgraph.connected_components(links, directed=False)[1],
    )


def label_each_element(graph: Graph, x: Variable) -> dict[Variable, np.ndarray]:
    return {x: np.arange(graph.get_size(x)).reshape(graph.get_shape(x))}


def find_scatter_targets(graph: Graph, node: Apply) -> np.ndarray | None:
    """The flat elements that `node` sets or increments, if it does so at constant indices."""
    is_scatter = isinstance(node.op, subtensor.IncSubtensor | subtensor.AdvancedIncSubtensor)
    if not (is_scatter and all(isinstance(index, Constant) for index in node.inputs[2:])):
        return None
    indices = [index.data for index in node.inputs[2:]]
    (elements,) = label_each_element(graph, node.outputs[0]).values()
    return np.asarray(elements[subtensor.indices_from_subtensor(indices, node.op.idx_list)])


class _Tracer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.links: list[np.ndarray] = []

    def trace_node(self, node: Apply, inputs: list[np.ndarray | None]) -> np.ndarray:
        op, output = node.op, node.outputs[0]
        labels = [
            np.full(self._graph.get_shape(x), INDEPENDENT) if each is None else each
            for x, each in zip(node.inputs, inputs, strict=True)
        ]
        if isinstance(op, Elemwise):
            return self._merge_labels(*(each for each in inputs if each is not None))
        if moved := get_moved_operands(output):
            return move_elements(node, labels[: len(moved)]).astype(int)
        if isinstance(op, CAReduce | math.Argmax):
            return self._reduce_labels(labels[0], op.axis).reshape(self._graph.get_shape(output))
        if isinstance(op, extra_ops.CumOp):
            return self._reduce_labels(labels[0], op.axis)
        if isinstance(getattr(op, "core_op", op), math.Dot):
            return self._merge_labels(*map(self._reduce_labels, labels, (-1, -2), strict=True))
        if isinstance(op, Blockwise) and node.nout == 1:
            batch_ndim = op.batch_ndim(node)
            cores = (self._reduce_labels(x, tuple(range(batch_ndim, x.ndim))) for x in labels)
            merged = self._merge_labels(*(x.reshape(x.shape[:batch_ndim]) for x in cores))
            return merged.reshape(merged.shape + (1,) * (output.ndim - batch_ndim))
        has_masks = any(getattr(x, "dtype", None) == "bool" for x in node.inputs[1:])
        if isinstance(op, subtensor.AdvancedSubtensor) and not has_masks:
            return self._trace_gather(node, labels)
        if (targets := find_scatter_targets(self._graph, node)) is not None:
            return self._trace_scatter(targets, labels)
        return self._merge_labels(*(self._reduce_labels(x, None).reshape(()) for x in labels))

    def _link_labels(self, first: np.ndarray, second: np.ndarray) -> None:
        first, second = np.broadcast_arrays(first, second)
        is_link = (first != second) & (np.minimum(first, second) != INDEPENDENT)
        self.links.append(np.array([first[is_link], second[is_link]]))

    def _merge_labels(self, *labels: np.ndarray) -> np.ndarray:
        merged = labels[0]
        for other in labels[1:]:
            self._link_labels(merged, other)
            merged = np.maximum(merged, other)
        return np.asarray(merged)

    def _reduce_labels(self, labels: np.ndarray, axes: int | tuple[int, ...] | None) -> np.ndarray:
        reduced = np.asarray(np.max(labels, axis=axes, keepdims=True, initial=INDEPENDENT))
        self._link_labels(reduced, labels)
        return reduced

    def _trace_gather(self, node: Apply, labels: list[np.ndarray]) -> np.ndarray:
        """An element depends on its indices, and on every element that they could select."""
        base = labels[0]
        indices = subtensor.indices_from_subtensor(range(1, node.nin), node.op.idx_list)
        axes = tuple(axis for axis, index in enumerate(indices) if not isinstance(index, slice))
        merged = self._merge_labels(*(labels[indices[axis]] for axis in axes))
        candidates = self._reduce_labels(base, axes)
        values = [x.data if isinstance(x, Constant) else None for x in node.inputs[1:]]
        selection = list(subtensor.indices_from_subtensor(values, node.op.idx_list))
        for axis in axes:
            selection[axis] = np.zeros_like(merged)
        from_base = candidates[*selection]
        selection[axes[0]] = np.arange(merged.size).reshape(merged.shape)
        along_axis = merged.reshape([-1 if axis == axes[0] else 1 for axis in range(base.ndim)])
        shape = np.broadcast_shapes(along_axis.shape, candidates.shape)
        return self._merge_labels(from_base, np.broadcast_to(along_axis, shape)[*selection])

    def _trace_scatter(self, targets: np.ndarray, labels: list[np.ndarray]) -> np.ndarray:
        result = labels[0].flatten()
        np.maximum.at(result, targets, labels[1])
        self._link_labels(result, labels[0].ravel())
        self._link_labels(result[targets], labels[1])
        return result.reshape(labels[0].shape)
