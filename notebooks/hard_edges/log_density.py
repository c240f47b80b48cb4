"""A PyMC model's log density on the constrained space, with no transform and no Jacobian."""

from typing import NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.logprob.abstract import MeasurableOp
from pymc.logprob.basic import conditional_logp
from pymc.logprob.utils import replace_rvs_by_values
from pymc.pytensorf import rvs_in_graph
from pytensor.graph.replace import graph_replace
from pytensor.tensor import TensorVariable


class LogDensity(NamedTuple):
    """The input of each free variable and the additive log-density terms, both keyed by name."""

    inputs: dict[str, TensorVariable]
    terms: dict[str, TensorVariable]


def find_observed_deterministics(model: pm.Model) -> list[TensorVariable]:
    """The observed variables that are functions of other variables, as `pm.observe` can make."""
    placeholders = {rv: rv.type() for rv in model.basic_RVs}
    return [
        rv
        for rv in model.observed_RVs
        if not isinstance(rv.owner.op, MeasurableOp)
        and not rvs_in_graph(
            graph_replace(
                [rv], {k: v for k, v in placeholders.items() if k is not rv}, strict=False
            )
        )
    ]


def build_log_density(model: pm.Model) -> LogDensity:
    """Build the graph. Unlike `remove_value_transforms`, accept a model with an `initval`."""
    free_values = {rv: rv.type(name=rv.name) for rv in model.free_RVs}
    # Observed variables may share a data array, but conditional_logp needs distinct values.
    values = free_values | {rv: model.rvs_to_values[rv].copy() for rv in model.observed_RVs}
    exact = find_observed_deterministics(model)
    logps = conditional_logp({rv: value for rv, value in values.items() if rv not in exact})
    terms = {}
    for rv, value in values.items():
        if rv in exact:
            others = {other: values[other] for other in values if other is not rv}
            (expression,) = graph_replace([rv], others, strict=False)
            terms[rv.name] = pt.switch(pt.eq(expression, value), 0.0, -np.inf)
        else:
            terms[rv.name] = logps[value]
    potential_terms = replace_rvs_by_values(model.potentials, rvs_to_values=values)
    for potential, term in zip(model.potentials, potential_terms, strict=True):
        terms[potential.name] = term
    return LogDensity({rv.name: value for rv, value in free_values.items()}, terms)
