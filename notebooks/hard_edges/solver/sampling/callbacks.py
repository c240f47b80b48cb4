"""The C functions through which nutpie evaluates a log density whose data are inputs.

nutpie's own wrapper takes most of a second to compile for each input, and is not cached. This one
is kept in PyTensor's cache on disk.
"""

import warnings
from collections.abc import Sequence
from functools import cache
from hashlib import sha256

import numba
import numpy as np
import pytensor
from numba.core.ccallback import CFunc
from nutpie.compile_pymc import CompiledPyMCModel, address_as_void_pointer
from pytensor.graph.fg import FunctionGraph
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.dispatch.basic import numba_funcify_and_cache_key

COORDINATES_NAME = "free"

_DOUBLES, _SIZE = numba.types.CPointer(numba.float64), numba.uint64
# numba cannot build more than 30 arguments inside a `try`.
_LOGP_SOURCE = """
def compute_logp(size, x, gradient_out, logp_out, user_data):
    table = carray(user_data, ({table_size},), int64)
    arguments = (carray(x, (size,)), {arrays})
    try:
        logp, gradient = function(*arguments)
    except Exception:
        return 1
    logp_out[0], code = logp[()], 0 if isfinite(logp[()]) else 4
    for index in range(size):
        gradient_out[index] = gradient[index]
        code = code if isfinite(gradient[index]) else 3
    return code
"""


def compile_logp_callback(graph: FunctionGraph, arrays: Sequence[np.ndarray]) -> CFunc:
    """`graph` is rewritten for numba. It takes the coordinates, and arrays like `arrays`."""
    function, graph_key = numba_funcify_and_cache_key(graph)
    expressions, start = [], 0
    for array in arrays:
        shape = "".join(f"table[{start + 1 + axis}], " for axis in range(array.ndim))
        expressions.append(
            f"carray(pointer(table[{start}]), ({shape}), np.{array.dtype.type.__name__})"
        )
        start += 1 + array.ndim
    namespace = {
        "__name__": __name__,  # numba imports this module when it loads the cached code
        "function": function,
        "carray": numba.carray,
        "pointer": address_as_void_pointer,
        "isfinite": np.isfinite,
        "int64": np.int64,
        "np": np,
    }
    source = _LOGP_SOURCE.format(table_size=start, arrays=", ".join(expressions))
    is_cached = graph_key is not None and pytensor.config.numba__cache
    key = sha256(f"{graph_key} {pytensor.config.numba__fastmath} {source}".encode()).hexdigest()
    wrapper = compile_numba_function_src(source, "compute_logp", namespace, cache_key=key)
    signature = numba.int64(numba.int64, _DOUBLES, _DOUBLES, _DOUBLES, numba.types.voidptr)
    with warnings.catch_warnings():  # a large constant in an inner graph prevents caching
        warnings.filterwarnings("ignore", ".*Cannot cache compiled", numba.NumbaWarning)
        return numba.cfunc(signature, cache=is_cached)(wrapper)


def bind_arrays(callback: CFunc, size: int, arrays: Sequence[np.ndarray]) -> CompiledPyMCModel:
    """The callback reads each array's address and shape from a table. The result owns both."""
    copies = [np.array(array, order="C") for array in arrays]
    table = np.array([n for array in copies for n in (array.ctypes.data, *array.shape)], np.int64)
    return CompiledPyMCModel(
        dims={},
        compiled_logp_func=callback,
        compiled_expand_func=_compile_copy_callback(),
        initial_point_func=lambda seed: np.random.default_rng(seed).uniform(-1, 1, size),
        shared_data={str(index): array for index, array in enumerate(copies)},
        shared_var_keys={},
        user_data=table,
        n_expanded=size,
        shape_info=([COORDINATES_NAME], [slice(0, size)], [(size,)]),
        logp_func=None,
        expand_func=None,
        _n_dim=size,
        _shapes={COORDINATES_NAME: (size,)},
        _coords={},
    )


@cache
def _compile_copy_callback() -> CFunc:
    """The trace stores the coordinates alone."""

    def copy_coordinates(size, _expanded_size, x, out, _user_data):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        for index in range(size):
            out[index] = x[index]
        return 0

    signature = numba.int64(_SIZE, _SIZE, _DOUBLES, _DOUBLES, numba.types.voidptr)
    return numba.cfunc(signature)(copy_coordinates)
