"""Find the priors that do not integrate to 1, and build the model whose evidence is their mass."""

from collections.abc import Iterable, Iterator

import numpy as np
import pymc as pm
from pymc.distributions.continuous import FlatRV, HalfFlatRV
from pymc.distributions.custom import CustomDistRV, CustomSymbolicDistRV
from pymc.distributions.multivariate import CARRV, ICARRV
from pymc.distributions.transforms import _default_transform
from pymc.logprob.abstract import _logprob
from pymc.logprob.transforms import ChainedTransform, CircularTransform
from pymc.model import fgraph
from pytensor.graph.basic import Variable, equal_computations
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import Op
from pytensor.graph.replace import graph_replace
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from ..model_rewrite.copying import convert_to_graph, copy_model


def require_proper_priors(model: pm.Model) -> None:
    for rv in model.basic_RVs:
        for op in _list_own_ops(model, rv):
            if isinstance(op, FlatRV | HalfFlatRV | ICARRV):
                raise ValueError(
                    f"{rv.name} has an improper prior ({type(op).__name__.removesuffix('RV')}), so "
                    "the evidence is defined only up to an arbitrary factor. Give it a proper "
                    "prior, and choose the width with care: a Bayes factor depends on it."
                )
            if isinstance(op, CARRV):
                raise ValueError(
                    f"{rv.name} is a CAR, whose density in PyMC omits its normalising constant. "
                    "Write it as an MvNormal with a precision matrix."
                )


def list_unnormalized_priors(model: pm.Model) -> list[str]:
    """A transform may truncate a prior, as `ordered` does, and a custom logp may omit constants."""
    return [
        rv.name
        for rv in model.free_RVs
        if not _has_default_range(model, rv) or any(map(_has_custom_logp, _list_own_ops(model, rv)))
    ]


def build_prior_model(model: pm.Model, names: Iterable[str]) -> pm.Model:
    """Keep the variables in `names` and their ancestors. The other priors integrate to 1."""
    graph, copies = convert_to_graph(model)
    data = {copies[rv]: copies[rv].owner.inputs[1] for rv in model.observed_RVs}
    outputs = graph_replace([copies[model[name]] for name in names], data, strict=False)
    prior_graph = FunctionGraph(outputs=outputs, clone=False)
    prior_graph._coords, prior_graph._dim_lengths = graph._coords, graph._dim_lengths
    prior = fgraph.model_from_fgraph(prior_graph)
    for rv in prior.free_RVs:
        prior.set_initval(rv, model.rvs_to_initial_values[model[rv.name]])
    return prior


def unwrap_circular_variables(model: pm.Model) -> pm.Model:
    """A circular transform covers the circle infinitely often, so replace it by an interval."""
    names = [rv.name for rv, t in model.rvs_to_transforms.items() if _is_circular(t)]
    if not names:
        return model
    copy = copy_model(model)
    for name in names:
        if isinstance(copy.rvs_to_transforms[copy[name]], ChainedTransform):
            raise ValueError(f"{name} has a circular transform in a chain, which is not supported.")
        copy.rvs_to_transforms[copy[name]] = pm.distributions.transforms.Interval(-np.pi, np.pi)
    return copy


def _is_circular(transform: object) -> bool:
    parts = transform.transform_list if isinstance(transform, ChainedTransform) else [transform]
    return any(isinstance(part, CircularTransform) for part in parts)


def _has_custom_logp(op: Op) -> bool:
    return isinstance(op, CustomDistRV | CustomSymbolicDistRV) and type(op) in _logprob.registry


def _has_default_range(model: pm.Model, rv: TensorVariable) -> bool:
    transform, default = model.rvs_to_transforms[rv], _default_transform(rv.owner.op, rv)
    if transform is None or default is None:
        return transform is None
    first, second = (each.forward(rv, *rv.owner.inputs) for each in (transform, default))
    return equal_computations([first], [second], [rv, *rv.owner.inputs], [rv, *rv.owner.inputs])


def _list_own_ops(model: pm.Model, rv: TensorVariable) -> Iterator[Op]:
    """The operations that define `rv`, such as a mixture's components, without its parents'."""
    return _list_ops([rv], [other for other in model.basic_RVs if other is not rv])


def _list_ops(outputs: Iterable[Variable], blockers: list[Variable]) -> Iterator[Op]:
    for x in ancestors(outputs, blockers):
        if x.owner and x not in blockers:
            yield x.owner.op
            yield from _list_ops(getattr(x.owner.op, "inner_outputs", []), [])
