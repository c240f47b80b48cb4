"""Let a bounded variable's transform follow its hierarchical prior, which removes the funnel.

Any function of earlier variables is a valid location or scale, so a wrong match is only slow.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from ..ir.density import Density
from ..ir.graph import Graph
from ..ir.nodes import is_result_of
from ..transforms.base import DefaultTransform, IdentityTransform, Transform
from ..transforms.interval import HierarchicalPrior, IntervalTransform

_MIN_GROUP_COUNT = 3


def find_priors(
    density: Density, variables: Collection[Variable], *, has_unknown_scale: bool
) -> dict[Variable, HierarchicalPrior]:
    """The `variables` whose own term has `(x - location) / scale`."""
    graph, priors = density.graph, {}
    for name, x in density.variables.items():
        if x in variables and graph.get_size(x) >= _MIN_GROUP_COUNT and name in density.terms:
            matches = (
                _match_prior(graph, x, y, has_unknown_scale)
                for y in ancestors([density.terms[name]])
            )
            others = [
                term.sum()
                for other, term in density.terms.items()
                if other != name and x in graph.get_parameters(term)
            ]
            if others and (match := next(filter(None, matches), None)):
                priors[x] = HierarchicalPrior(match[0], match[1], sum(others))
    return priors


def attach_priors(
    graph: Graph, transforms: Sequence[Transform], priors: Mapping[Variable, HierarchicalPrior]
) -> tuple[Transform, ...]:
    """Give each of `priors` to its variable's transform, if its hyperparameters can come first."""
    movable = {t.variable: t for t in transforms if is_independent(graph, t)}
    ordered: dict[Variable, Transform] = {}
    for transform in (t for t in transforms if t.variable not in ordered):
        x = transform.variable
        if x in priors and isinstance(transform, IdentityTransform | IntervalTransform):
            location, scale = priors[x][:2]
            missing = (graph.get_parameters(location) | graph.get_parameters(scale)).difference(
                ordered
            )
            if missing <= movable.keys():
                ordered |= {y: earlier for y, earlier in movable.items() if y in missing}
                ordered[x] = replace(convert_to_interval(transform), prior=priors[x])
        ordered.setdefault(x, transform)
    return tuple(ordered.values())


def _match_prior(
    graph: Graph, x: TensorVariable, ratio: Variable, has_unknown_scale: bool
) -> list[TensorVariable] | None:
    """Return the flat location and scale, if `ratio` standardises `x`."""
    if not is_result_of(ratio, ps.TrueDiv) or graph.get_shape(ratio) != graph.get_shape(x):
        return None
    deviation, scale = ratio.owner.inputs
    if is_result_of(deviation, ps.Abs):
        (deviation,) = deviation.owner.inputs
    value, location = deviation.owner.inputs if is_result_of(deviation, ps.Sub) else (deviation, 0)
    if value is not x or bool(graph.get_parameters(scale)) != has_unknown_scale:
        return None
    zeros = np.zeros(graph.get_shape(x))
    parts = [graph.intern_expression(pt.flatten(zeros + part)) for part in (location, scale)]
    return None if any(x in graph.get_parameters(p) for p in parts) else parts


def is_independent(graph: Graph, transform: Transform) -> bool:
    """Whether `transform` reads no other variable."""
    if isinstance(transform, DefaultTransform):
        return graph.get_parameters(transform.graph.backward) == {transform.graph.unconstrained}
    if isinstance(transform, IntervalTransform):
        inputs = (transform.lower, transform.upper, transform.slack_scale)
        return transform.has_constant_frame and not any(
            graph.get_parameters(graph.intern_expression(x)) for x in inputs if x is not None
        )
    return isinstance(transform, IdentityTransform)


def convert_to_interval(transform: Transform) -> IntervalTransform:
    if isinstance(transform, IntervalTransform):
        return transform
    return IntervalTransform(transform.variable, None, None, pt.ones(transform.unconstrained_size))
