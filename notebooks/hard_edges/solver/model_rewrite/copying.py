"""Copy a model through PyMC's graph form, keeping what PyMC's own copy refuses or loses."""

import pymc as pm
from pymc.logprob.transforms import Transform
from pymc.model import fgraph
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.replace import graph_replace
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable


def copy_model(model: pm.Model) -> pm.Model:
    return convert_to_model(convert_to_graph(model)[0], model)


def convert_to_graph(model: pm.Model) -> tuple[FunctionGraph, dict]:
    """Return the model's graph, and the copy in it of each of the model's variables."""
    # PyMC refuses to copy a model that has initial values, so it is shown one without.
    proxy = object.__new__(type(model))
    vars(proxy).update(vars(model), rvs_to_initial_values={})
    # A Potential renames a Deterministic that it is given; `convert_to_model` restores that one.
    proxy.deterministics = [x for x in model.deterministics if x not in model.potentials]
    return fgraph.fgraph_from_model(proxy, inlined_views=True)


def convert_to_model(graph: FunctionGraph, original: pm.Model) -> pm.Model:
    """Build a model from a graph of `original`, which is consumed."""
    # PyMC names the variable under each wrapper, so an alias would rename its target.
    for node in graph.toposort():
        if isinstance(node.op, fgraph.ModelDeterministic | fgraph.ModelPotential):
            graph.change_node_input(node, 0, node.inputs[0].copy())
    model = fgraph.model_from_fgraph(graph, mutate_fgraph=True)
    model.check_bounds = original.check_bounds
    for name, x in original.named_vars.items():
        if name not in model.named_vars:
            dims = original.named_vars_to_dims.get(name)
            pm.Deterministic(name, model[x.name].copy(), model, dims)
    for rv, initial_value in original.rvs_to_initial_values.items():
        if model[rv.name] in model.free_RVs:
            model.set_initval(model[rv.name], initial_value)
    data = {x: model[x.name] for x in original.data_vars}
    for rv in model.free_RVs:
        transform = model.rvs_to_transforms[rv]
        if transform and not data.keys().isdisjoint(
            ancestors([transform.forward(rv, *rv.owner.inputs)])
        ):
            model.rvs_to_transforms[rv] = _ReboundTransform(transform, data)
    return model


class _ReboundTransform(Transform):
    """A transform that closes over the original's `pm.Data`, made to read the copy's."""

    def __init__(self, transform: Transform, data: dict) -> None:
        self._transform, self._data = transform, data
        self.name, self.ndim_supp = transform.name, transform.ndim_supp

    def forward(self, value: TensorVariable, *inputs: TensorVariable) -> TensorVariable:
        return self._replace_data(self._transform.forward(value, *inputs))

    def backward(self, value: TensorVariable, *inputs: TensorVariable) -> TensorVariable:
        return self._replace_data(self._transform.backward(value, *inputs))

    def log_jac_det(self, value: TensorVariable, *inputs: TensorVariable) -> TensorVariable:
        return self._replace_data(self._transform.log_jac_det(value, *inputs))

    def _replace_data(self, x: TensorVariable) -> TensorVariable:
        return graph_replace(x, self._data, strict=False)
