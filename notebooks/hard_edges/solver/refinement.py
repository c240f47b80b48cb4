"""The refinement loop, from a density to an `AnalysisResult`.

Most constraints in a log density can never fail, or follow from others. So one is enforced only
after a counterexample is found: a point that the current transforms reach, and that violates it.
This is counterexample-guided refinement (Clarke, Grumberg, Jha, Lu and Veith, 2000).
"""

from collections.abc import Callable, Set

import numpy as np
from pytensor.graph.traversal import toposort

from .calibration.calibrator import (
    calibrate_empty,
    calibrate_reparameterization,
    draw_posterior_points,
)
from .calibration.modes.search import Mode, locate_dominant_mode
from .calibration.power_tails import shorten_power_tails
from .calibration.state import Calibration
from .constraints.constraint_set import ConstraintSet, collect_constraints, declare_prior_bounds
from .constraints.types import Cause, Constraint, Disjunction
from .ir.density import Density
from .ir.interpreter import Values
from .ir.kernels import is_slow
from .planning.pivot_choice import has_moving_limits, improve_pivots
from .planning.plan import Plan, build_default_plan, extend_plan
from .result import AnalysisResult
from .transforms.reparameterization import Reparameterization
from .verification.clouds import Clouds, draw_clouds
from .verification.jumps import has_varying_discontinuity
from .verification.obstacles import find_obstacles
from .verification.probes import draw_probes
from .verification.smoothness import is_proved_smooth
from .verification.violations import find_violated_constraints, find_violations_near_posterior

# A smooth model is searched for modes only if that costs much less than compiling it.
_MAX_SMOOTH_SIZE, _MAX_SMOOTH_TENSOR_SIZE = 8, 2_000
_MIN_SMOOTH_BARRIER = 5.0  # in log density; a plain copy's scattered chains cross a lower one
_MIN_DISTINCT_SHARE = 0.95


def refine_plan(
    density: Density,
    check_calibration: Callable[[Calibration | None], None],
    *,
    may_skip_search: bool = True,
) -> AnalysisResult:
    """`check_calibration` sees each mode as it is found, and may raise to end the analysis."""
    rng, plan = np.random.default_rng(0), build_default_plan(density)
    constraints = collect_constraints(density)

    # A bound that a variable's own prior sets is no cliff if PyMC's transform already keeps it.
    prior_bounds = constraints.list_continuous_prior_bounds()
    probes = draw_probes(plan.reparameterization, rng)
    violated = find_violated_constraints(constraints, prior_bounds, probes)
    constraints = declare_prior_bounds(constraints, exceptions=violated)

    probes = draw_probes(plan.reparameterization, rng, constraints.boxes)
    reachable = set(find_violated_constraints(constraints, constraints.undecided, probes))
    pending = [c for c in constraints.undecided if constraints.is_enforceable(c)]
    violated = [c for c in pending if c in reachable]
    calibration: Calibration | None = None
    modes: list[Mode] = []
    clouds, is_refused = Clouds(), False
    needs_search = bool(density.rewrites) or _is_cheap_to_search(plan.reparameterization)
    has_edges = not is_proved_smooth(constraints, probes)
    is_smooth = not (has_edges or density.rewrites)
    if density.rewrites and not plan.reparameterization.size:
        calibration = calibrate_empty(plan.reparameterization)
        check_calibration(calibration)
        clouds = draw_clouds(calibration, modes, rng)
    while (has_edges or needs_search) and plan.reparameterization.size:
        if not violated:
            # Probes find nothing more, so look where the posterior's mass is.
            search_rng, modes = np.random.default_rng(0), []
            is_refused = may_skip_search and _has_failing_test(constraints, plan, reachable, probes)
            calibration = calibrate_reparameterization(
                plan.reparameterization,
                search_rng,
                previous=calibration,
                is_rough=is_smooth or is_refused,
            )
            check_calibration(calibration)
            if (
                calibration
                and not is_refused
                and (
                    needs_search
                    or plan.enforced
                    or reachable
                    or has_varying_discontinuity(density, draw_probes(plan.reparameterization, rng))
                )
            ):
                calibration, modes = locate_dominant_mode(calibration, search_rng)
                for mode in (mode for mode in modes if not mode.is_start):
                    check_calibration(mode.calibration)
            if is_smooth:  # only its modes were in question
                modes = modes if _are_distinct(modes) else []
                break
            clouds = draw_clouds(calibration, modes, rng)
            violated = find_violations_near_posterior(constraints, pending, clouds, rng)
            if not violated:
                may_improve = has_moving_limits(plan) and not plan.avoided
                points = draw_posterior_points(calibration) if calibration and may_improve else []
                if not (points and (improved := improve_pivots(plan, constraints, points))):
                    break
                plan = improved
                continue
            reachable.update(violated)
        batch = constraints.select_highest_priority(violated)
        plan = extend_plan(plan, constraints, batch)
        pending = [c for c in pending if c not in batch]
        probes = draw_probes(plan.reparameterization, rng)
        violated = find_violated_constraints(constraints, pending, probes)

    if calibration and (plan.enforced or density.rewrites):
        calibration = shorten_power_tails(calibration)
    result = AnalysisResult(
        density,
        find_obstacles(constraints, plan, clouds, modes, rng),
        {c: constraints.bounds[c] for c in plan.enforced},
        frozenset(reachable),
        plan.reparameterization.transforms,
        calibration,
        tuple(modes),
    )
    if is_refused and not result.is_refused:  # the last probes missed what earlier ones found
        return refine_plan(density, check_calibration, may_skip_search=False)
    return result


def _has_failing_test(
    constraints: ConstraintSet, plan: Plan, reachable: Set[Constraint], probes: list[Values]
) -> bool:
    """Whether a necessary test still fails, so that a search for modes would be wasted."""
    choices = [
        c for c in reachable if isinstance(c, Disjunction) and not constraints.is_discrete(c)
    ]
    necessary = [
        c for c in (*choices, *plan.unsolved) if not c.context and c.cause is not Cause.DOMAIN
    ]
    return bool(find_violated_constraints(constraints, necessary, probes))


def _is_cheap_to_search(reparameterization: Reparameterization) -> bool:
    density = reparameterization.density
    is_small = reparameterization.size <= _MAX_SMOOTH_SIZE and not density.discrete
    return (
        is_small
        and density.max_tensor_size <= _MAX_SMOOTH_TENSOR_SIZE
        and not any(map(is_slow, toposort([density.logp])))
    )


def _are_distinct(modes: list[Mode]) -> bool:
    """Whether deep valleys divide nearly all the mass. If not, a sum samples worse than a copy."""
    separate = [mode for mode in modes if mode.is_separate]
    share = sum(mode.share for mode in (*modes[:1], *separate))
    is_deep = any(mode.barrier > _MIN_SMOOTH_BARRIER for mode in separate)
    return is_deep and share > _MIN_DISTINCT_SHARE
