"""Plan again, once the posterior shows that the wrong variable was solved for.

If data fix a variable while its limit moves across it, the edge becomes a steep wall in the other
variables. One of those should take the bound instead.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pytensor.graph.basic import Variable
from scipy import stats

from ..constraints.constraint_set import ConstraintSet
from ..constraints.linearity import SystemTooLargeError
from ..ir.interpreter import Values
from ..transforms.interval import IntervalTransform
from .plan import Plan, enforce_constraints

_MAX_ATTEMPTS = 3
_MIN_SD_RATIO = 2.0  # of a limit to its variable
_MAX_NEAR_GAP = 2.0  # in sds of the gap


def has_moving_limits(plan: Plan) -> bool:
    return bool(_list_moving_intervals(plan))


def improve_pivots(plan: Plan, constraints: ConstraintSet, points: Sequence[Values]) -> Plan | None:
    """Return a plan with no stiff pivot at the posterior's `points`, if `plan` has one."""
    candidate: Plan | None = plan
    for _ in range(_MAX_ATTEMPTS + 1):
        if candidate is None or len(candidate.assumptions) > len(plan.assumptions):
            break
        if not (stiff := _find_stiff_pivots(candidate, points)):
            return None if candidate is plan else candidate
        if stiff <= candidate.avoided:
            break
        try:
            avoiding = replace(candidate, avoided=candidate.avoided | stiff)
            candidate = enforce_constraints(avoiding, constraints, [])
        except SystemTooLargeError:
            break
    return None


def _list_moving_intervals(plan: Plan) -> list[IntervalTransform]:
    transforms = plan.reparameterization.transforms
    return [t for t in transforms if isinstance(t, IntervalTransform) and not t.has_constant_frame]


@np.errstate(all="ignore")
def _find_stiff_pivots(plan: Plan, points: Sequence[Values]) -> frozenset[Variable]:
    """An auxiliary variable is given by its definition, which is the same in every plan."""
    reparameterization, stiff = plan.reparameterization, set()
    points = [reparameterization.add_auxiliary_values(point) for point in points]
    for transform in _list_moving_intervals(plan):
        if transform.prior and transform.prior.is_noncentered:
            continue  # the soft limit on the hierarchy's mean already takes the bound
        x = transform.variable
        values = np.array([np.ravel(point[x]) for point in points])
        limits = np.swapaxes([transform.evaluate_limits(point) for point in points], 0, 1)
        # The interquartile range ignores a limit that diverges at a few points.
        gaps = np.abs(values - limits)
        value_sd, limit_sd, gap_sd = (
            stats.iqr(samples, axis=-2, scale="normal") for samples in (values, limits, gaps)
        )
        is_near = np.median(gaps, axis=1) < _MAX_NEAR_GAP * gap_sd
        if (is_near & (limit_sd > _MIN_SD_RATIO * value_sd)).any(axis=0).mean() > 0.5:
            definition = reparameterization.auxiliary.get(x, x)
            stiff.add(reparameterization.density.graph.intern_expression(definition))
    return frozenset(stiff)
