"""Pass a hierarchical variable's bound back to an earlier variable, as a soft limit.

As the hierarchy's scale goes to 0, the variable can no longer move to meet its bound, which becomes
a steep barrier in the other variables. Any finite soft limit is valid, so a wrong one is only slow.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from ..constraints.bounds import SIDES, Bound, compute_boxes
from ..constraints.interval_arithmetic import IntervalEvaluator
from ..constraints.inversion import Inverter
from ..constraints.linearity import is_affine
from ..ir.density import Density
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, substitute_inputs
from ..ir.op_rules import get_rule
from ..transforms.base import IdentityTransform, Transform
from ..transforms.interval import HierarchicalPrior, IntervalTransform
from ..transforms.soft_limits import SoftLimit, SoftLimitTransform
from .hierarchies import convert_to_interval, find_priors, is_independent
from .intervals import build_interval_transform

_INWARD_SD_COUNT = 3


def attach_soft_limits(
    density: Density, transforms: Sequence[Transform], bounds: Sequence[Bound]
) -> tuple[Transform, ...]:
    """Limit an unbounded vector that shares a hierarchy's bound, or else the hierarchy's mean."""
    ordered = list(transforms)
    for pivot in transforms:
        if isinstance(pivot, IntervalTransform) and not _is_unbounded(pivot):
            stop = ordered.index(pivot) + 1
            earlier = ordered[: stop - 1]
            ordered[:stop] = (
                _attach_through_bound(density, earlier, pivot, bounds)
                or _attach_through_location(density.graph, earlier, pivot)
                or ordered[:stop]
            )
    return tuple(ordered)


def _attach_through_bound(
    density: Density, earlier: list[Transform], pivot: IntervalTransform, bounds: Sequence[Bound]
) -> list[Transform] | None:
    """Return the transforms up to `pivot`. The last suitable variable in its bound is limited.

    That is a vector of its shape or, failing one, the mean of a non-centred hierarchy.
    """
    graph = density.graph
    unbounded = [(i, t) for i, t in reversed(list(enumerate(earlier))) if _is_unbounded(t)]
    vectors = [(i, t) for i, t in unbounded if t.shape == pivot.shape]
    scalars = [(i, t) for i, t in unbounded if t.unconstrained_size == 1 and not pivot.prior]
    for index, transform in vectors + scalars:
        x, pair = transform.variable, {transform.variable, pivot.variable}
        shared = [
            bound
            for bound in bounds
            if pair <= graph.get_parameters(bound.expression) and _is_polynomial(bound.expression)
        ]
        # A non-centred hierarchy has a fixed prior, and its scale is a factor in the bound.
        is_noncentered = not all(is_affine(bound.expression) for bound in shared)
        fixed_priors = _find_fixed_priors(density, pair) if is_noncentered else {}
        if not (shared and (prior := pivot.prior or fixed_priors.get(pivot.variable))):
            continue
        inverter = Inverter(IntervalEvaluator(graph, compute_boxes(graph, bounds)), x)
        inverted = [part for bound in shared for part in inverter.invert_bound(bound)]
        if transform.shape == pivot.shape:
            standardized = replace(pivot, prior=_share_information(prior))
        elif all(bound.has_uniform_coefficient for bound in inverted):
            standardized = replace(pivot, prior=prior._replace(is_noncentered=True))
        else:
            continue
        limits = _build_soft_limits(graph, x, inverted, standardized)
        own_prior = _share_information(convert_to_interval(transform).prior or fixed_priors.get(x))
        if limited := _insert_soft_limits(graph, earlier, index, limits, own_prior):
            return [*limited, standardized]
    return None


def _attach_through_location(
    graph: Graph, earlier: list[Transform], pivot: IntervalTransform
) -> list[Transform] | None:
    """Limit the mean of a centred hierarchy, which is a scalar summand of its prior's location."""
    if not pivot.prior or pivot.has_pole:
        return None
    location, scale = pivot.prior[:2]
    for index, transform in enumerate(earlier):
        x = transform.variable
        if not (_is_unbounded(transform) and transform.unconstrained_size == 1):
            continue
        (offset,) = substitute_inputs([location], {x: np.zeros(transform.shape)})
        difference = graph.get_test_value(graph.intern_expression(location - offset))
        if not np.allclose(difference, graph.get_test_value(x)):
            continue
        limits = []
        for side, limit in zip(SIDES, (pivot.lower, pivot.upper), strict=True):
            if limit is not None:
                # Indexing `scale` too would make the compiled structure depend on the data.
                parts = (limit - offset)[pt.argmax(side * (limit - offset))], scale.mean()
                limits.append(SoftLimit(side, *map(graph.intern_expression, parts)))
        if limited := _insert_soft_limits(graph, earlier, index, tuple(limits)):
            return [*limited, pivot]
    return None


def _insert_soft_limits(
    graph: Graph,
    transforms: list[Transform],
    index: int,
    limits: tuple[SoftLimit, ...],
    prior: HierarchicalPrior | None = None,
) -> list[Transform] | None:
    """Give `limits` to the transform at `index`, if the variables in them can come before it."""
    inputs = {y for limit in limits for part in limit[1:] for y in graph.get_parameters(part)}
    before, after = transforms[:index], transforms[index + 1 :]
    moved = [t for t in after if t.variable in inputs and is_independent(graph, t)]
    if not (limits and inputs <= {t.variable for t in before + moved}):
        return None
    old = convert_to_interval(transforms[index])
    new = SoftLimitTransform(
        old.variable, None, None, old.slack_scale, prior=prior, soft_limits=limits
    )
    return [*before, *moved, new, *(t for t in after if t not in moved)]


def _share_information(prior: HierarchicalPrior | None) -> HierarchicalPrior | None:
    """A group's data inform both variables, so the curvature in either overstates its precision."""
    return prior._replace(information_share=0.5) if prior else None


def _find_fixed_priors(
    density: Density, variables: set[TensorVariable]
) -> dict[Variable, HierarchicalPrior]:
    priors = find_priors(density, variables, has_unknown_scale=False)
    return {x: prior for x, prior in priors.items() if isinstance(prior.location, Constant)}


def _build_soft_limits(
    graph: Graph, x: TensorVariable, bounds: list[Bound], pivot: IntervalTransform
) -> tuple[SoftLimit, ...]:
    """The limits of `x` with `pivot` at its prior's location, and how far one sd moves them.

    They are extrapolated from further inside, so they ignore a steep face that `pivot` can avoid.
    """
    assert pivot.prior
    location, scale = pivot.prior[:2]
    step = -scale if pivot.lower is None else scale
    direct = [b for b in bounds if b.expression is x and not (b.has_pole or b.is_clamped)]
    interval, soft_limits = build_interval_transform(graph, x, direct), []
    for side, limit in zip(SIDES, (interval.lower, interval.upper), strict=True):
        if limit is not None:
            near, far = (
                substitute_inputs([limit], {pivot.variable: location + count * step})[0]
                for count in (_INWARD_SD_COUNT, _INWARD_SD_COUNT + 1)
            )
            parts = near + _INWARD_SD_COUNT * (near - far), near - far
            soft_limits.append(SoftLimit(side, *map(graph.intern_expression, parts)))
    return tuple(soft_limits)


def _is_polynomial(x: Variable) -> bool:
    """Inverting a polynomial only subtracts and divides, so no value of a pivot gives NaN."""
    for y in (y for y in ancestors([x]) if y.owner and not get_moved_operands(y)):
        is_affine_in = get_rule(y.owner).is_affine_in
        varying = (i for i, z in enumerate(y.owner.inputs) if not isinstance(z, Constant))
        if not (is_affine_in and all(is_affine_in([i]) for i in varying)):
            return False
    return True


def _is_unbounded(transform: Transform) -> bool:
    if isinstance(transform, IntervalTransform):
        return transform.lower is None and transform.upper is None
    return isinstance(transform, IdentityTransform)
