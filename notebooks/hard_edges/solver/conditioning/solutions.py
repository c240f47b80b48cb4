"""The result of solving some equations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..ir.graph import Graph
from ..ir.nodes import TensorLike, substitute_inputs


class InconsistentEquationsError(Exception):
    """Dependent equations have no common solution."""


@dataclass(frozen=True)
class Solution:
    """The fields of a `Rewrite`, the term that it adds, and the residuals left to solve."""

    definitions: Mapping[Variable, TensorVariable]
    projections: Mapping[Variable, TensorVariable]
    log_weight: TensorLike
    remaining: Sequence[TensorVariable] = ()


def flatten_variables(variables: Sequence[Variable]) -> TensorVariable:
    return pt.concatenate([x.ravel() for x in variables])


def unflatten_variables(
    variables: Sequence[Variable], flat: TensorLike
) -> dict[Variable, TensorVariable]:
    stops = np.cumsum([np.prod(x.type.shape, dtype=int) for x in variables])
    return {
        x: pt.as_tensor(flat)[start:stop].reshape(x.type.shape)
        for x, start, stop in zip(variables, [0, *stops], stops, strict=False)
    }


def add_free_coordinates(graph: Graph, variables: Sequence[Variable], size: int) -> TensorVariable:
    """Create the variable that takes the place of `variables`. If empty, it is a constant."""
    name = ", ".join(x.name for x in variables)
    return graph.add_parameter(name, np.zeros(size)) if size else pt.constant(np.zeros(0))


def evaluate_at_zero(
    graph: Graph, expression: TensorVariable, variables: Sequence[Variable]
) -> TensorVariable:
    zeros = {x: np.zeros(x.type.shape) for x in variables}
    return graph.intern_expression(substitute_inputs([expression], zeros)[0])
