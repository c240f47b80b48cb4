"""Decide which continuous variables are change points. Heuristic: any choice is exact."""

import numpy as np
from pytensor.graph.basic import Variable

from ..calibration.prior_draws import draw_priors
from ..constraints.constraint_set import collect_constraints
from ..constraints.propagation import build_interval_evaluator, list_necessary_bounds
from ..ir.density import Density
from ..ir.interpreter import Program
from ..tolerances import MIN_JUMP
from .change_points import discretize_change_points
from .factors import split_terms
from .thresholds import Thresholds, find_thresholds, list_steps

# With no more thresholds than this, each region does better with transforms of its own.
_MAX_REGION_THRESHOLDS, _MAX_REGION_TEST_SIZE = 4, 8
_DRAW_COUNT, _RELATIVE_STEP, _MIN_JUMP_TO_SLOPE_RATIO = 24, 1e-6, 100


def find_change_points(density: Density) -> Density | None:
    """Return `density` with its change points discretised, or None if it has none."""
    graph = density.graph
    steps = list_steps(density)
    if (
        sum(graph.get_size(step) for each in steps.values() for step in each)
        <= _MAX_REGION_THRESHOLDS
    ):
        return None
    constraints = collect_constraints(density)
    intervals, change_points = build_interval_evaluator(constraints), {}
    for x in (x for x in density.continuous if x in steps):
        thresholds = find_thresholds(intervals, x, steps[x])
        count = sum(row.size - 2 for row in thresholds.edges)
        size = max(map(graph.get_size, thresholds.steps), default=0)
        is_many = count > _MAX_REGION_THRESHOLDS or (count and size > _MAX_REGION_TEST_SIZE)
        has_own_coordinates = x not in density.transforms or (
            graph.get_size(density.transforms[x].unconstrained) == graph.get_size(x)
        )
        if (
            thresholds.steps
            and is_many
            and has_own_coordinates
            and _has_jump(density, x, thresholds)
        ):
            change_points[x] = thresholds
    bounds = list_necessary_bounds(constraints)
    return discretize_change_points(density, change_points, bounds) if change_points else None


def _has_jump(density: Density, x: Variable, thresholds: Thresholds) -> bool:
    """Cross a few thresholds, with the other variables at draws from their priors."""
    rng, graph = np.random.default_rng(0), density.graph
    terms = {name: t for name, t in density.terms.items() if x in graph.get_parameters(t)}
    program = Program([factor.logp for factor in split_terms(graph, terms, [x])])
    elements = [index for index, row in enumerate(thresholds.edges) if row.size > 2]
    lower, upper = np.transpose([row[[0, -1]] for row in thresholds.edges])
    for point in draw_priors(density, _DRAW_COUNT, rng):
        element = rng.choice(elements)
        row = thresholds.edges[element]
        index = rng.integers(1, row.size - 1)
        spacing = min(*np.diff(row[index - 1 : index + 2]), 1 + abs(row[index]))
        values = np.tile(np.clip(point[x].ravel(), lower, upper), (4, 1))
        values[:, element] = row[index] + _RELATIVE_STEP * spacing * np.array([-3, -1, 1, 3])
        earlier, before, after, later = (
            np.concatenate(program({**point, x: value.reshape(x.type.shape)}), axis=None)
            for value in values
        )
        with np.errstate(all="ignore"):
            # A density that falls to zero continuously is steep on the finite side.
            slopes = np.nan_to_num(np.abs([before - earlier, later - after]))
            size = np.where(np.isinf(after - before), 1, np.abs(after - before))
            if (size > MIN_JUMP + _MIN_JUMP_TO_SLOPE_RATIO * slopes.max(axis=0)).any():
                return True
    return False
