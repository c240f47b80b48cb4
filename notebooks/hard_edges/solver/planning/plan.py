"""Extend a reparameterization, so that it keeps more constraints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from pytensor.graph.basic import Variable

from ..constraints.bounds import Bound
from ..constraints.constraint_set import ConstraintSet
from ..constraints.linearity import SystemTooLargeError
from ..constraints.types import Constraint
from ..ir.density import Density
from ..transforms.base import DefaultTransform, IdentityTransform, Transform
from ..transforms.reparameterization import Reparameterization
from .chain import Chain
from .elimination import PivotPreferences, eliminate_variables
from .hierarchies import attach_priors, find_priors
from .scalarization import scalarize_bounds
from .scales import replace_scale_transforms
from .soft_limits import attach_soft_limits


class OversizedSystem(NamedTuple):
    constraints: tuple[Constraint, ...]
    description: str


@dataclass(frozen=True)
class Plan:
    """`reparameterization` keeps the `enforced` constraints wherever its `assumptions` hold.

    The `avoided` variables, or elements of them, are solved for only as a last resort.
    """

    reparameterization: Reparameterization
    enforced: tuple[Constraint, ...] = ()
    assumptions: tuple[Bound, ...] = ()
    unsolved: tuple[Constraint, ...] = ()
    oversized: tuple[OversizedSystem, ...] = ()
    avoided: frozenset[Variable] = frozenset()


def build_default_plan(density: Density) -> Plan:
    """The plan in which every variable keeps PyMC's transform."""
    transforms = tuple(_build_default_transform(density, x) for x in density.continuous)
    return Plan(Reparameterization(density, transforms))


def extend_plan(plan: Plan, constraints: ConstraintSet, batch: Sequence[Constraint]) -> Plan:
    """Enforce all of `batch` too if that is possible, or else as many as possible."""
    try:
        if extended := enforce_constraints(plan, constraints, batch):
            plan = extended
        elif len(batch) > 1:
            for constraint in batch:
                plan = enforce_constraints(plan, constraints, [constraint]) or plan
    except SystemTooLargeError as error:
        return replace(plan, oversized=(*plan.oversized, OversizedSystem(tuple(batch), str(error))))
    unsolved = tuple(constraint for constraint in batch if constraint not in plan.enforced)
    if plan.unsolved and not unsolved:  # `batch` may give a sign that the earlier ones lacked
        return extend_plan(replace(plan, unsolved=()), constraints, plan.unsolved)
    return replace(plan, unsolved=plan.unsolved + unsolved)


def enforce_constraints(
    plan: Plan, constraints: ConstraintSet, added: Sequence[Constraint]
) -> Plan | None:
    """Plan from the start, for the constraints of `plan` and `added` together."""
    density, enforced = constraints.density, (*plan.enforced, *added)
    bounds, involved = _collect_bounds(constraints, enforced)
    priors = find_priors(density, involved, has_unknown_scale=True)
    if (chain := _find_chain(constraints, bounds, PivotPreferences(priors, plan.avoided))) is None:
        return None

    def build_unplanned_transform(x: Variable) -> Transform:
        is_replaced = x in involved and x in constraints.eliminable
        if is_replaced and constraints.list_undeclared_transform_bounds(x):
            return IdentityTransform(x)  # another variable's transform keeps those bounds
        return _build_default_transform(density, x)

    planned = {transform.variable for transform in chain.transforms}
    unplanned = [x for x in density.continuous if x not in planned]
    transforms = (
        *(build_unplanned_transform(x) for x in unplanned if x in involved),
        *chain.transforms,
        *(build_unplanned_transform(x) for x in unplanned if x not in involved),
    )
    transforms = attach_priors(density.graph, transforms, priors)
    transforms = attach_soft_limits(density, transforms, bounds)
    transforms = replace_scale_transforms(constraints, transforms)
    return replace(
        plan,
        reparameterization=Reparameterization(density, transforms, chain.auxiliary),
        enforced=enforced,
        assumptions=chain.assumptions,
    )


def _collect_bounds(
    constraints: ConstraintSet, enforced: Sequence[Constraint]
) -> tuple[list[Bound], set[Variable]]:
    """Return the bounds to keep, and the variables in them.

    A variable that is solved for loses PyMC's transform, so that transform's bounds are included.
    """
    graph = constraints.density.graph
    bounds = [bound for constraint in enforced for bound in constraints.bounds[constraint]]
    involved: set[Variable] = set()
    while added := {x for b in bounds for x in graph.get_parameters(b.expression)} - involved:
        involved |= added
        for x in (x for x in constraints.eliminable if x in added):
            bounds += constraints.list_undeclared_transform_bounds(x)
    return bounds + constraints.list_declared_bounds(involved), involved


def _find_chain(
    constraints: ConstraintSet, bounds: list[Bound], preferences: PivotPreferences
) -> Chain | None:
    density, eliminable = constraints.density, constraints.eliminable
    scalarize = cache(partial(scalarize_bounds, density, eliminable, bounds))
    for may_assume in (False, True):
        eliminate = partial(
            eliminate_variables, density.graph, declared=constraints.declared, may_assume=may_assume
        )
        if chain := eliminate(bounds, eliminable, preferences):
            return chain
        if (scalarized := scalarize()).auxiliary:
            parts = scalarized.auxiliary.items()
            avoided = {
                x
                for x, part in parts
                if density.graph.intern_expression(part) in preferences.avoided
            }
            if chain := eliminate(
                scalarized.bounds,
                [*eliminable, *scalarized.auxiliary],
                preferences._replace(avoided={*preferences.avoided, *avoided}),
            ):
                return scalarized.wrap_chain(chain)
    return None


def _build_default_transform(density: Density, x: Variable) -> Transform:
    if x in density.transforms:
        return DefaultTransform(x, density.transforms[x])
    return IdentityTransform(x)
