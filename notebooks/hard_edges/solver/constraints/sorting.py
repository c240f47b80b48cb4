"""The order that an equality with a sorted array implies, as in `eq(sort(x), x)`."""

from collections.abc import Iterator

import numpy as np
from pytensor.graph.basic import Constant
from pytensor.tensor import TensorVariable
from pytensor.tensor.sort import ArgSortOp, SortOp

from ..ir.graph import Graph
from .cancellation import Elements


def find_inverted_pairs(graph: Graph, equality: Elements) -> Iterator[TensorVariable]:
    """Yield vectors of tests for inverted pairs, which are false wherever `equality` is true."""
    sides = [side.trace_source(graph) for side in equality.list_operands(graph)]
    for (ranked, index), other in (sides, sides[::-1]):
        if not isinstance(op := ranked.owner and ranked.owner.op, SortOp | ArgSortOp):
            continue
        operand, shape = ranked.owner.inputs[0], graph.get_shape(ranked)
        axis = op.axis % len(shape)
        ranks, stride = np.unravel_index(index, shape)[axis], int(np.prod(shape[axis + 1 :]))
        starts = index - stride * ranks  # of each element's slice along `axis`
        if isinstance(op, ArgSortOp):
            if not isinstance(other.x, Constant):
                continue
            positions = graph.take_elements(*other)
            if not np.isin(positions, np.arange(shape[axis])).all():
                continue
            other = Elements(operand, starts + stride * positions.astype(int))
        order = np.lexsort([ranks, starts])
        is_pair = (np.diff(starts[order]) == 0) & (np.diff(ranks[order]) > 0)
        if is_pair.any() and not isinstance(other.x, Constant):
            lesser, greater = (
                other.x.ravel()[other.index[rows[is_pair]]] for rows in (order[:-1], order[1:])
            )
            yield graph.intern_expression(greater < lesser)
