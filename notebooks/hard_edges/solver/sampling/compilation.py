"""A bounded cache of compiled log densities, keyed by their structure."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock

import pytensor
from numba.core.ccallback import CFunc
from nutpie.compile_pymc import CompiledPyMCModel
from pytensor.compile.maker import FunctionMaker
from pytensor.compile.mode import NUMBA
from pytensor.graph.rewriting.utils import rewrite_graph
from pytensor.tensor import TensorVariable

from ..ir.graph import Graph
from .callbacks import bind_arrays, compile_logp_callback
from .templates import Template

MAX_CACHED_MODELS = 16

_cache: OrderedDict[Hashable, CFunc] = OrderedDict()
_lock = Lock()


def compile_density(
    graph: Graph, logp: TensorVariable, coordinates: TensorVariable, on_miss: Callable[[], None]
) -> CompiledPyMCModel:
    """Compile `logp`, a function of `coordinates`. `on_miss` is called if that will take time."""
    template = Template(graph, logp, coordinates)
    with _lock:
        if template.key not in _cache:
            on_miss()
            with pytensor.config.change_flags(traceback__limit=0):  # as in `analyze_model`
                _cache[template.key] = _compile_template(template)
        _cache.move_to_end(template.key)
        callback = _cache[template.key]
        if len(_cache) > MAX_CACHED_MODELS:
            _cache.popitem(last=False)
    return bind_arrays(callback, coordinates.type.shape[0], template.arrays)


def _compile_template(template: Template) -> CFunc:
    inputs, logp = template.build_graph()
    logp = rewrite_graph(logp, include=["canonicalize", "stabilize"])
    outputs = [logp, pytensor.grad(logp, inputs[0], disconnected_inputs="ignore")]
    # These are `pm.compile`'s rewrites. It would also link the graph, which the callback repeats.
    mode = NUMBA.including("local_check_parameter_to_ninf_switch")
    maker = FunctionMaker([*map(pytensor.In, inputs)], outputs, mode, on_unused_input="ignore")
    return compile_logp_callback(maker.fgraph, template.arrays)
