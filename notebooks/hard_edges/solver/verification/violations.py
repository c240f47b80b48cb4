"""Search for counterexamples: points in a reparameterization's range that violate a constraint."""

from collections.abc import Sequence

import numpy as np

from ..calibration.state import Calibration
from ..constraints.bounds import Bound
from ..constraints.constraint_set import ConstraintSet
from ..constraints.types import Constraint, Inequality
from ..ir.graph import Graph
from ..ir.interpreter import Program, Values
from ..tolerances import BOUND_RTOL, PARAMETER_RTOL
from .clouds import Clouds

_GENERATION_COUNT, _OFFSPRING_COUNT, _ELITE_COUNT = 4, 10, 4
_MAX_RELATIVE_SLACK = 0.7  # a bound with more slack than this, relative to the centre, is remote


def find_violated_constraints(
    constraints: ConstraintSet, candidates: Sequence[Constraint], points: Sequence[Values]
) -> list[Constraint]:
    """Return the `candidates` that any of `points` violates."""
    bounds = [bound for c in candidates for bound in constraints.bounds.get(c, ())]
    violated_bounds = find_violated_bounds(constraints.density.graph, bounds, points)
    violated = {bound.origins[0] for bound in violated_bounds}
    tests = [c for c in candidates if not isinstance(c, Inequality)]
    program = Program([constraint.test for constraint in tests])
    for point in points if tests else []:
        for constraint, value in zip(tests, program(point), strict=True):
            if ((np.ravel(value)[constraint.index] != 0) != constraint.expected).any():
                violated.add(constraint)
    return [constraint for constraint in candidates if constraint in violated]


def find_violated_bounds(
    graph: Graph, bounds: Sequence[Bound], points: Sequence[Values]
) -> list[Bound]:
    """Return the `bounds` that a point violates by more than rounding. Overflow is ignored."""
    program, violated = Program([bound.expression for bound in bounds]), set()
    for point in points if bounds else []:
        magnitudes = {x: np.abs(value).max(initial=0) for x, value in point.items()}
        for bound, value in zip(bounds, program(point), strict=True):
            if bound not in violated:
                scale = max([1, *(magnitudes[x] for x in graph.get_parameters(bound.expression))])
                tolerance = BOUND_RTOL * np.abs(bound.limit) + PARAMETER_RTOL * scale
                rows = np.ravel(value)[bound.index]
                if (np.isfinite(rows) & (bound.side * (bound.limit - rows) > tolerance)).any():
                    violated.add(bound)
    return [bound for bound in bounds if bound in violated]


def find_violations_near_posterior(
    constraints: ConstraintSet,
    candidates: Sequence[Constraint],
    clouds: Clouds,
    rng: np.random.Generator,
) -> list[Constraint]:
    """An edge may cut off only a corner, which `clouds` miss and a sampler's many steps find."""
    violated = find_violated_constraints(constraints, candidates, clouds.points)
    if violated or clouds.calibration is None:
        return violated
    for constraint in candidates:
        point = _minimize_slack(constraints.bounds[constraint], clouds.calibration, rng)
        violated += find_violated_constraints(constraints, [constraint], [point])
    return violated


def compute_slacks(bounds: Sequence[Bound], program: Program, point: Values) -> list[np.ndarray]:
    """Each row's distance inside its limit. `program` evaluates the expressions of `bounds`."""
    return [
        bound.side * (np.ravel(value)[bound.index] - bound.limit)
        for bound, value in zip(bounds, program(point), strict=True)
    ]


def _minimize_slack(
    bounds: Sequence[Bound], calibration: Calibration, rng: np.random.Generator
) -> Values:
    """Find a point near the posterior with little slack, by a simple evolution strategy."""
    program = Program([bound.expression for bound in bounds])

    def compute_row_slacks(z: np.ndarray) -> np.ndarray:
        point = calibration.compute_point(calibration.backward(z))
        return np.concatenate(compute_slacks(bounds, program, point))

    def score_population(rows: np.ndarray) -> list[float]:
        return [np.fmin.reduce(compute_row_slacks(z) / central_slacks) for z in rows]

    population = 2 * rng.normal(size=(2 * _OFFSPRING_COUNT, calibration.size))
    with np.errstate(all="ignore"):
        central_slacks = compute_row_slacks(np.zeros(calibration.size))
        scores = score_population(population)
        for _ in range(_GENERATION_COUNT):
            elite = np.argsort(scores)[:_ELITE_COUNT]
            if not 0 < scores[elite[0]] < _MAX_RELATIVE_SLACK:
                break
            noise = rng.normal(size=(_OFFSPRING_COUNT, calibration.size))
            offspring = 1.3 * population[elite].mean(axis=0) + 1.5 * noise
            population = np.vstack([population, offspring])
            scores += score_population(offspring)
    return calibration.compute_point(calibration.backward(population[np.argsort(scores)[0]]))
