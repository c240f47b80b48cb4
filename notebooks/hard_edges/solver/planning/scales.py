"""Give a bounded hierarchy's scale a softplus, in place of PyMC's log transform.

In the log of a scale, the posterior's upper tail is steep enough to cause divergences.
"""

from collections.abc import Iterator, Sequence

from pytensor.tensor import TensorVariable

from ..constraints.constraint_set import ConstraintSet
from ..transforms.base import DefaultTransform, Transform
from ..transforms.interval import IntervalTransform
from ..transforms.soft_limits import SoftLimitTransform
from .intervals import build_interval_transform


def replace_scale_transforms(
    constraints: ConstraintSet, transforms: Sequence[Transform]
) -> tuple[Transform, ...]:
    """Replace a transform only if its range is a constant box, which an interval keeps too."""
    graph = constraints.density.graph
    scales = {x for scale in _generate_scales(transforms) for x in graph.get_parameters(scale)}
    boxed = {
        x
        for x in scales.intersection(constraints.eliminable)
        if not constraints.list_undeclared_transform_bounds(x)
    }
    return tuple(
        build_interval_transform(graph, t.variable, constraints.list_declared_bounds({t.variable}))
        if isinstance(t, DefaultTransform) and t.variable in boxed
        else t
        for t in transforms
    )


def _generate_scales(transforms: Sequence[Transform]) -> Iterator[TensorVariable]:
    """A centred hierarchy's scale is in its prior, and a non-centred one's in a soft limit."""
    for transform in transforms:
        if isinstance(transform, IntervalTransform) and transform.prior:
            yield transform.prior.scale
        if isinstance(transform, SoftLimitTransform):
            yield from (limit.width for limit in transform.soft_limits)
