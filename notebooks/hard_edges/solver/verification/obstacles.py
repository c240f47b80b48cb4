"""The last pass: list the reasons why a plan does not solve its model."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..calibration.modes.search import Mode
from ..constraints.constraint_set import ConstraintSet
from ..constraints.types import Cause, Constraint, Disjunction, Equality, Inequality, Penalty
from ..ir.density import Density
from ..ir.interpreter import Program, Values
from ..ir.op_properties import Context
from ..planning.plan import Plan
from ..reporting.details import describe_modes, describe_ties
from ..result import CliffKind, Obstacle, can_sum_modes
from ..tolerances import MIN_PENALTY
from .boundaries import generate_exterior_points
from .clouds import Clouds
from .jumps import find_jump
from .matrices import find_indefinite_term
from .probes import draw_probes
from .ties import find_improper_ties
from .unknown_ops import find_unknown_ops
from .violations import find_violated_bounds, find_violated_constraints

_KIND_BY_CONTEXT = {
    Context.MIXTURE: CliffKind.MIXTURE,
    Context.FLOOR: CliffKind.PENALTY,
    Context.BRANCH: CliffKind.BRANCH,
}
_KIND_BY_TYPE = {
    Inequality: CliffKind.UNSOLVED,
    Equality: CliffKind.EQUALITY,
    Disjunction: CliffKind.DISJUNCTION,
    Penalty: CliffKind.PENALTY,
}
_EXTERIOR_POINT_COUNT = 2


def find_obstacles(
    constraints: ConstraintSet,
    plan: Plan,
    clouds: Clouds,
    modes: Sequence[Mode],
    rng: np.random.Generator,
) -> tuple[Obstacle, ...]:
    density = constraints.density
    probes = draw_probes(plan.reparameterization, rng, constraints.boxes)
    infeasible = [point for point in clouds.points if not density.is_in_support(point)]
    obstacles = [
        Obstacle(CliffKind.SIZE, system[0].term, system, detail=description)
        for system, description in plan.oversized
    ]
    obstacles += _check_unenforced(constraints, plan, clouds, probes, infeasible)
    for bound in find_violated_bounds(density.graph, plan.assumptions, clouds.points or probes)[:1]:
        origins = tuple(dict.fromkeys(bound.origins))
        obstacles.append(Obstacle(CliffKind.EMPTY_INTERVAL, origins[0].term, origins))
    if term := find_indefinite_term(density, infeasible):
        obstacles.append(Obstacle(CliffKind.MATRIX, term))
    reported_terms = {obstacle.term for obstacle in obstacles}
    obstacles += _check_jumps([t for t in density.terms if t not in reported_terms], clouds, modes)
    unknown = find_unknown_ops(constraints, probes)
    if obstacles:
        return (*obstacles, *unknown)
    # Any obstacle above would also trigger these checks, with a less useful message.
    obstacle = (
        _check_ties(constraints, plan, clouds, probes)
        or _check_interior(plan, clouds, rng)
        or _check_exterior(plan, clouds, rng)
        or _check_modes(plan, modes)
    )
    return (obstacle, *unknown) if obstacle else unknown


def _check_unenforced(
    constraints: ConstraintSet,
    plan: Plan,
    clouds: Clouds,
    probes: list[Values],
    infeasible: list[Values],
) -> Iterator[Obstacle]:
    """Report each constraint that the plan does not enforce, and that matters where it fails."""
    candidates = [c for c in constraints.undecided if not constraints.is_enforceable(c)]
    # The support of a discrete variable's own prior is left to PyMC's step methods.
    supports = {x.name: {x} for x in constraints.density.discrete}
    get_parameters = constraints.density.graph.get_parameters
    candidates = [c for c in candidates if get_parameters(c.test) != supports.get(c.term)]
    candidates += plan.unsolved
    all_points = clouds.points + probes
    violated_nearby = find_violated_constraints(constraints, candidates, clouds.points)
    violated = find_violated_constraints(constraints, candidates, all_points)
    in_branches = [c for c in violated_nearby if c.context is Context.BRANCH]
    in_taken_branches = find_violated_constraints(constraints, in_branches, infeasible)
    mixture_terms = {c.term for c in violated if c.context is Context.MIXTURE}
    continuous_terms = {
        term
        for term in mixture_terms
        if _is_finite_and_continuous(constraints.density, term, clouds, all_points)
    }

    def is_ignorable(constraint: Constraint) -> bool:
        if not clouds.points:
            return False
        if constraint.cause is Cause.DOMAIN and constraint not in violated_nearby:
            return True
        if constraint.context is Context.BRANCH:
            return constraint not in in_taken_branches
        return constraint.context is Context.MIXTURE and constraint.term in continuous_terms

    for constraint in (c for c in violated if not is_ignorable(c)):
        yield Obstacle(
            _classify_constraint(constraints, constraint), constraint.term, (constraint,)
        )


def _classify_constraint(constraints: ConstraintSet, constraint: Constraint) -> CliffKind:
    if constraint.context:
        return _KIND_BY_CONTEXT[constraint.context]
    if constraints.is_discrete(constraint):
        return CliffKind.DISCRETE
    return _KIND_BY_TYPE[type(constraint)]


def _is_finite_and_continuous(
    density: Density, term: str, clouds: Clouds, points: list[Values]
) -> bool:
    """Whether a mixture's components vanish continuously at their edges, while another remains."""
    program = Program([density.terms[term].sum()])
    return all(np.isfinite(program(point)[0]) for point in points) and not find_jump(clouds, term)


def _check_jumps(terms: list[str], clouds: Clouds, modes: Sequence[Mode]) -> Iterator[Obstacle]:
    for term in terms:
        if jump := find_jump(clouds, term):
            # A penalty keeps the whole posterior on one side.
            is_penalty = jump.size >= MIN_PENALTY and not any(mode.is_separate for mode in modes)
            is_test = jump.discontinuity.dtype == "bool"
            kind = CliffKind.PENALTY if is_penalty and is_test else CliffKind.JUMP
            yield Obstacle(kind, term, discontinuity=jump.discontinuity)


def _check_ties(
    constraints: ConstraintSet, plan: Plan, clouds: Clouds, probes: list[Values]
) -> Obstacle | None:
    inequalities = [c for c in constraints.from_terms if isinstance(c, Inequality)]
    ties = find_improper_ties(plan.reparameterization, inequalities, clouds.calibration, probes)
    if ties is None:
        return None
    detail = describe_ties(constraints.density, *ties)
    return Obstacle(CliffKind.TIES, ties.constraint.term, (ties.constraint,), detail=detail)


def _check_interior(plan: Plan, clouds: Clouds, rng: np.random.Generator) -> Obstacle | None:
    """The density must be finite near the posterior, and a plan needs a posterior to be found."""
    density = plan.reparameterization.density
    terms = density.terms
    program = Program([term.sum() for term in terms.values()])
    points = clouds.central_points
    if _is_rewritten(plan) and not points:
        points = draw_probes(plan.reparameterization, rng)[:1]
    for point in points:
        is_finite = np.isfinite(program(point))
        if not (clouds.points and is_finite.all()):
            term = list(terms)[is_finite.argmin()]
            is_sum = bool(clouds.points) and term in dict(density.summands)
            return Obstacle(CliffKind.MIXTURE if is_sum else CliffKind.NOT_FINITE, term)
    return None


def _check_exterior(plan: Plan, clouds: Clouds, rng: np.random.Generator) -> Obstacle | None:
    """The density must be zero just outside the transforms' range, or else they cut mass away."""
    reparameterization = plan.reparameterization
    for point in clouds.points[:_EXTERIOR_POINT_COUNT] if plan.enforced else []:
        exterior_points = generate_exterior_points(reparameterization, point, rng)
        if any(map(reparameterization.density.is_in_support, exterior_points)):
            return Obstacle(CliffKind.UNCONFIRMED, plan.enforced[0].term, plan.enforced[:1])
    return None


def _check_modes(plan: Plan, modes: Sequence[Mode]) -> Obstacle | None:
    """A plain copy keeps PyMC's scattered starts, so only a gap in its support is a refusal."""
    if not (separate := [mode for mode in modes if mode.is_separate]):
        return None
    name, detail = describe_modes([modes[0], *separate])
    is_hidden = _is_rewritten(plan) or any(mode.barrier == np.inf for mode in separate)
    is_refusal = is_hidden and not can_sum_modes(plan.reparameterization.density, modes)
    return Obstacle(CliffKind.MODES, name, detail=detail, is_refusal=is_refusal)


def _is_rewritten(plan: Plan) -> bool:
    return bool(plan.enforced or plan.reparameterization.density.rewrites)
