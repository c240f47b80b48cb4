"""A NumPy implementation of each node of a PyTensor graph."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
import pytensor
import scipy
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import Op
from pytensor.graph.type import Type
from pytensor.raise_op import CheckAndRaise
from pytensor.scan.op import Scan
from pytensor.tensor import subtensor
from pytensor.tensor.basic import Alloc, AllocEmpty, Join
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.math import All, Any, Argmax, Dot, Max, Sum
from pytensor.tensor.shape import Reshape, Shape, SpecifyShape
from pytensor.tensor.type import DenseTensorType

from .batched_indexing import INDEXING_OPS, index_batch, join_batch
from .batched_linalg import find_batched_function
from .op_properties import Continuity
from .op_rules import build_core_node, get_rule

type Kernel = Callable[..., Sequence[np.ndarray]]

_REDUCTIONS: dict[type, np.ufunc] = {
    Sum: np.add,
    Max: np.maximum,
    All: np.logical_and,
    Any: np.logical_or,
}
_MAX_INTERPRETED_SCAN_NODES = 200_000  # steps times inner nodes; about the time of compiling


def build_kernel(node: Apply) -> Kernel:
    """Return a function from the values of `node`'s inputs to those of its outputs."""
    if function := build_function(node):
        dtype = node.outputs[0].dtype if isinstance(node.op, Elemwise) else None
        return lambda *args: [np.asarray(function(*args), dtype)]
    if isinstance(node.op, Blockwise):
        return _build_blockwise_kernel(node)
    is_check = isinstance(node.op, CheckAndRaise)  # its error is its purpose
    if isinstance(node.op, Scan):
        kernel: Kernel = _get_scan_kernel(node.op, tuple(x.type for x in node.inputs))
    else:
        kernel = _build_thunk_kernel(node)
    return (
        partial(_fill_nan_on_error, node, kernel)
        if _can_reject_values(node) and not is_check
        else kernel
    )


def build_function(node: Apply) -> Callable[..., np.ndarray] | None:
    """Return a direct implementation of a node with one output. It may return a NumPy scalar."""
    op = node.op
    if isinstance(op, Elemwise):
        function = _find_ufunc(node)
        return function and _match_dtypes(node, function)
    if isinstance(op, DimShuffle):
        order = (*op.shuffle, *op.drop)
        kept_axes = (None if axis == "x" else slice(None) for axis in op.new_order)
        index = (*kept_axes, *[0] * len(op.drop), ...)
        if order == tuple(range(len(order))):
            return lambda x: np.asarray(x)[index]
        return lambda x: x.transpose(order)[index]
    if type(op) in _REDUCTIONS and node.inputs[0].dtype == node.out.dtype in ("float64", "bool"):
        options: dict = (
            {"initial": -np.inf} if isinstance(op, Max) and node.out.dtype != "bool" else {}
        )
        return partial(
            _REDUCTIONS[type(op)].reduce, axis=op.axis if node.inputs[0].ndim else None, **options
        )
    if isinstance(op, Alloc):  # its own `perform` rejects the broadcasting that batches need
        return lambda x, *shape: np.full(shape, x)
    if isinstance(op, AllocEmpty):  # a loop's buffer, which must not make a constant arbitrary
        return lambda *shape: np.zeros(shape, op.dtype)
    if isinstance(op, Argmax) and node.inputs[0].ndim == 1:
        return np.argmax
    if isinstance(op, Reshape):
        return lambda x, shape: np.asarray(x).reshape(shape)
    if isinstance(op, Shape):
        return lambda x: np.array(np.shape(x), "int64")
    if isinstance(op, subtensor.Subtensor) and all(
        isinstance(x, Constant) for x in node.inputs[1:]
    ):
        indices = subtensor.indices_from_subtensor([x.data for x in node.inputs[1:]], op.idx_list)
        return lambda x, *_: x[*indices, ...]
    return np.matmul if isinstance(getattr(op, "core_op", op), Dot) else None


def is_slow(node: Apply) -> bool:
    """Whether `node`'s kernel loops over elements in Python."""
    if isinstance(node.op, Elemwise):
        return _find_ufunc(node) is None
    if isinstance(node.op, Blockwise):
        is_indexing = isinstance(node.op.core_op, (Join, *INDEXING_OPS))
        return not (is_indexing or build_function(node) or find_batched_function(node.op.core_op))
    return isinstance(node.op, Scan)


def _find_ufunc(node: Apply) -> Callable[..., np.ndarray] | None:
    function = get_rule(node).numpy_function
    name, input_count, _ = getattr(node.op.scalar_op, "nfunc_spec", None) or ("", 0, 0)
    if not name or (function and input_count != len(node.inputs)):
        return function
    module, _, name = name.rpartition(".")
    return getattr(scipy.special if module else np, name, function)


def _match_dtypes(node: Apply, function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    dtype, dtypes = node.outputs[0].dtype, [x.dtype for x in node.inputs]
    is_promoted = dtype == "float64" and dtype in dtypes[function is np.where :]
    if is_promoted and (isinstance(function, np.ufunc) or function is np.where):
        return function
    if dtype == "bool" or set(dtypes) == {dtype}:
        return lambda *args: np.asarray(function(*args), dtype)
    # NumPy would add booleans as "or", and take the log of a small integer in half precision.
    promoted = np.result_type(dtype, *dtypes)
    return lambda *args: np.asarray(function(*(np.asarray(x, promoted) for x in args)), dtype)


def _build_blockwise_kernel(node: Apply) -> Kernel:
    """`Blockwise.perform` is avoided, because it may compile the core operation."""
    core, batch_ndim = build_kernel(build_core_node(node)), node.op.batch_ndim(node)
    if not batch_ndim:
        return core
    loop = partial(_loop_over_batch, core, batch_ndim)
    if isinstance(node.op.core_op, Join):
        return partial(join_batch, node.op.core_op.axis, batch_ndim)
    if isinstance(node.op.core_op, INDEXING_OPS):

        def run_indexing(*args: np.ndarray) -> Sequence[np.ndarray]:
            result = index_batch(node.op.core_op, batch_ndim, *map(np.asarray, args))
            return loop(*args) if result is None else [result]

        return run_indexing
    if not (function := find_batched_function(node.op.core_op)):
        return loop

    def run_batch(*args: np.ndarray) -> Sequence[np.ndarray]:
        try:
            return function(*args)
        except np.linalg.LinAlgError:  # the loop gives NaN for the singular matrices alone
            return loop(*args)

    return run_batch


def _loop_over_batch(core: Kernel, ndim: int, *args: np.ndarray) -> list[np.ndarray]:
    """Apply `core` at each index of the first `ndim` axes of `args`, which broadcast."""
    shape = np.broadcast_shapes(*(np.shape(x)[:ndim] for x in args))
    arrays = [np.broadcast_to(x, shape + np.shape(x)[ndim:]) for x in args]
    rows = [core(*(x[*index, ...] for x in arrays)) for index in np.ndindex(shape)]
    return [np.reshape(output, shape + np.shape(output[0])) for output in zip(*rows, strict=True)]


def _build_thunk_kernel(node: Apply) -> Kernel:
    variables = (*node.inputs, *node.outputs)
    storage: dict[Variable, list] = {x: [None] for x in variables}
    thunk = node.op.make_thunk(node, storage, {x: [True] for x in storage}, [], impl="py")
    inputs = [(storage[x], isinstance(x.type, DenseTensorType)) for x in node.inputs]
    output_cells = [storage[x] for x in node.outputs]

    def run_thunk(*args: np.ndarray) -> list[np.ndarray]:
        for (cell, is_tensor), value in zip(inputs, args, strict=True):
            cell[0] = np.asarray(value) if is_tensor else value
        for cell in output_cells:
            cell[0] = None
        thunk()
        return [cell[0] for cell in output_cells]

    return run_thunk


class _ScanKernel:
    """Interpret a loop until that has cost as much as compiling it would, and then compile it."""

    def __init__(self, node: Apply) -> None:
        self._node, self._kernel = node, _build_thunk_kernel(node)
        self._remaining_node_count = float(_MAX_INTERPRETED_SCAN_NODES)

    def __call__(self, step_count: np.ndarray, *args: np.ndarray) -> Sequence[np.ndarray]:
        if self._remaining_node_count < 0:
            self._remaining_node_count = np.inf
            self._kernel = pytensor.function(self._node.inputs, self._node.outputs)
        self._remaining_node_count -= int(step_count) * len(self._node.op.fgraph.apply_nodes)
        return self._kernel(step_count, *args)


@lru_cache(maxsize=16)
def _get_scan_kernel(op: Op, input_types: tuple[Type, ...]) -> _ScanKernel:
    """All the programs that contain one loop share its compiled function."""
    return _ScanKernel(op.make_node(*(input_type() for input_type in input_types)))


def _can_reject_values(node: Apply) -> bool:
    """Whether `node` may raise for some values of its inputs, as `eigh` does for NaN."""
    if isinstance(node.op, Reshape | SpecifyShape) or not node.inputs:
        return False
    if not all(isinstance(x.type, DenseTensorType) for x in node.outputs):
        return False
    rule = get_rule(node)
    has_variable_index = rule.moved_operand_count and not all(
        isinstance(index, Constant) for index in node.inputs[rule.moved_operand_count :]
    )
    calls_library = type(node.op).__module__.startswith(("pytensor.tensor.linalg.", "pymc."))
    return bool(has_variable_index) or calls_library or rule.continuity is Continuity.UNKNOWN


def _fill_nan_on_error(node: Apply, kernel: Kernel, *args: np.ndarray) -> Sequence[np.ndarray]:
    """Probes go far outside any posterior, so a failure there is an undefined value."""
    try:
        return kernel(*args)
    except Exception as error:  # a user's function may raise anything
        # The outputs' shapes come from a second call, with values that almost any function takes.
        arguments = [
            value if isinstance(x, Constant) else _build_benign_value(value)
            for x, value in zip(node.inputs, args, strict=True)
        ]
        try:
            outputs = [np.asarray(x) for x in kernel(*arguments)]
        except Exception:
            is_unknown = get_rule(node).continuity is Continuity.UNKNOWN
            if not is_unknown or any(None in x.type.shape for x in node.outputs):
                raise ValueError(f"The operation {node.op} raised {error!r}.") from error
            outputs = [np.empty(x.type.shape, x.dtype) for x in node.outputs]
        return [np.full_like(x, np.nan if x.dtype.kind in "fc" else 0) for x in outputs]


def _build_benign_value(value: np.ndarray) -> np.ndarray:
    if not isinstance(value, np.ndarray | np.generic) or value.dtype.kind == "b":
        return value
    if value.dtype.kind != "f":
        return np.zeros_like(value)
    return np.full_like(value, 0.25) + (np.eye(*value.shape) / 2 if value.ndim == 2 else 0)
