"""Find a discontinuity with a finite density on both sides, which the gradient does not show."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from pytensor.tensor import TensorVariable

from ..calibration.state import Calibration
from ..ir.density import Density
from ..ir.interpreter import Program, Values
from ..ir.op_properties import Continuity
from ..ir.op_rules import get_rule
from ..tolerances import MIN_JUMP
from .clouds import Clouds
from .liveness import walk_live_expressions

_BISECTION_COUNT, _MAX_CROSSINGS = 25, 10
_MIN_JUMP_TO_SLOPE_RATIO, _LOGP_RTOL = 100, 1e-9


class Jump(NamedTuple):
    discontinuity: TensorVariable
    size: float  # in log density


def has_varying_discontinuity(density: Density, points: Sequence[Values]) -> bool:
    """Whether any piecewise constant part of the density differs between two of `points`."""
    discontinuities = (_find_discontinuities(density, term) for term in density.terms)
    program = Program([x for branches in discontinuities for x in branches])
    first = program(points[0])
    return not all(all(map(np.array_equal, program(point), first, strict=True)) for point in points)


def find_jump(clouds: Clouds, term: str) -> Jump | None:
    """Return a jump of `term` between the first vector of a cloud and any other."""
    calibration, remaining = clouds.calibration, iter(clouds.points)
    for cloud in clouds.vectors:
        points = [*islice(remaining, len(cloud))]
        if calibration and (jump := _find_jump_in_cloud(calibration, term, cloud, points)):
            return jump
    return None


def _find_discontinuities(density: Density, term: str) -> dict[TensorVariable, TensorVariable]:
    """Map a piecewise constant expression to each subexpression that may jump when it changes."""
    discontinuities = {}
    for x in walk_live_expressions(density, [density.terms[term]]):
        rule = get_rule(x.owner)
        # Two change points in one interval make a jump, but only as large as that case's mass.
        if density.graph.get_parameters(x) <= density.interval_positions:
            continue
        if rule.continuity is Continuity.PIECEWISE_CONSTANT:
            discontinuities[x] = x
        elif rule.identify_branch:
            discontinuities[rule.identify_branch(*x.owner.inputs)] = x
    return discontinuities


def _find_jump_in_cloud(
    calibration: Calibration, term: str, cloud: Sequence[np.ndarray], cloud_points: Sequence[Values]
) -> Jump | None:
    density = calibration.reparameterization.density
    if not (discontinuities := _find_discontinuities(density, term)):
        return None
    program, logp_program = Program([*discontinuities]), Program([density.terms[term].sum()])
    central_values = program(cloud_points[0])
    # Most changes may be harmless, so each element and each of its values is a crossing of its own.
    crossings: dict[TensorVariable, dict[tuple[int, float], np.ndarray]] = defaultdict(dict)
    for end, end_point in zip(cloud[1:], cloud_points[1:], strict=True):
        values = program(end_point)
        for x, value, central in zip(discontinuities, values, central_values, strict=True):
            is_changed = (value != central) & ~np.isnan(value) & ~np.isnan(central)
            for index in _select_evenly(np.flatnonzero(is_changed).tolist()):
                crossings[x].setdefault((index, value.flat[index]), end)
    for x, ends in crossings.items():
        element_program = Program([x])
        for (index, _), end in _select_evenly([*ends.items()]):
            bracket = _bracket_crossing(calibration, element_program, index, cloud[0], end)
            points = map(calibration.compute_point, bracket)
            earlier, before, after = (float(logp_program(point)[0]) for point in points)
            size = abs(after - before)
            smooth_change = _MIN_JUMP_TO_SLOPE_RATIO * abs(before - earlier)
            if np.isfinite(size) and size > MIN_JUMP + smooth_change + _LOGP_RTOL * abs(before):
                return Jump(discontinuities[x], size)
    return None


def _select_evenly[T](items: Sequence[T]) -> Sequence[T]:
    return items[:: max(1, math.ceil(len(items) / _MAX_CROSSINGS))]


def _bracket_crossing(
    calibration: Calibration, program: Program, index: int, start: np.ndarray, end: np.ndarray
) -> list[np.ndarray]:
    """Bisect a segment until it brackets where element `index` of `program` takes its last value.

    Return three equally spaced vectors, with the change between the last two.
    """

    def evaluate_element(fraction: float) -> float:
        return program(calibration.compute_point(start + fraction * (end - start)))[0].flat[index]

    lower, upper, final = 0.0, 1.0, evaluate_element(1)
    for _ in range(_BISECTION_COUNT):
        middle = (lower + upper) / 2
        lower, upper = (lower, middle) if evaluate_element(middle) == final else (middle, upper)
    return [start + fraction * (end - start) for fraction in (2 * lower - upper, lower, upper)]
