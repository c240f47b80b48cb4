"""NumPy implementations of indexing, for a whole batch at once."""

import math

import numpy as np
from pytensor.graph.op import Op
from pytensor.tensor import subtensor

_READS = (subtensor.Subtensor, subtensor.AdvancedSubtensor)
_WRITES = (subtensor.IncSubtensor, subtensor.AdvancedIncSubtensor)
INDEXING_OPS = _READS + _WRITES


def index_batch(op: Op, ndim: int, *args: np.ndarray) -> np.ndarray | None:
    """Apply `op` along the first `ndim` axes of `args`, or return None if that needs a loop."""
    base, *indices = args
    values = indices.pop(0) if isinstance(op, _WRITES) else None
    batch_shape, core_shape = (
        np.broadcast_shapes(*(x.shape[:ndim] for x in args)),
        base.shape[ndim:],
    )
    if (targets := _find_targets(op, ndim, core_shape, indices)) is None:
        return None
    size, selection_ndim = math.prod(core_shape), targets.ndim - ndim
    starts = size * np.arange(math.prod(batch_shape)).reshape(batch_shape + (1,) * selection_ndim)
    result = np.broadcast_to(base, batch_shape + core_shape)
    if values is None:
        return result.ravel()[starts + targets]
    result = result.copy()
    values = np.expand_dims(values, tuple(range(ndim, ndim + targets.ndim - values.ndim)))
    if op.set_instead_of_inc:
        result.ravel()[starts + targets] = values
    else:
        flat, values = np.broadcast_arrays(starts + targets, values)
        np.add.at(result.ravel(), flat, values)
    return result


def _find_targets(
    op: Op, ndim: int, core_shape: tuple[int, ...], indices: list[np.ndarray]
) -> np.ndarray | None:
    """The flat core elements that are selected, after `ndim` batch axes."""
    elements = np.arange(math.prod(core_shape)).reshape(core_shape)
    if all(math.prod(index.shape[:ndim]) == 1 for index in indices):
        core_indices = [index[(0,) * ndim] for index in indices]
        selected = elements[subtensor.indices_from_subtensor(core_indices, op.idx_list)]
        return np.expand_dims(selected, tuple(range(ndim)))
    if any(isinstance(entry, slice) for entry in op.idx_list) or any(
        x.dtype == bool for x in indices
    ):
        return None
    rank = max(index.ndim for index in indices)
    return elements[*(np.expand_dims(x, tuple(range(ndim, ndim + rank - x.ndim))) for x in indices)]


def join_batch(axis: int, ndim: int, *arrays: np.ndarray) -> list[np.ndarray]:
    """Concatenate along a core `axis`, after `ndim` batch axes that broadcast."""
    shape = np.broadcast_shapes(*(x.shape[:ndim] for x in arrays))
    parts = [np.broadcast_to(x, shape + x.shape[ndim:]) for x in arrays]
    return [np.concatenate(parts, ndim + axis)]
