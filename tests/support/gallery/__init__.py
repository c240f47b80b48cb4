"""Models as users write them: solvable, refused and smooth. Importing a module registers them."""

from . import (
    arguments,
    change_points,
    data_bounds,
    discrete,
    equalities,
    groups,
    hard_geometry,
    hidden_bounds,
    moving_bounds,
    polytopes,
    refused,
    regions,
    smooth,
    vectors,
)
from .registry import REFUSED, SMOOTH, SOLVABLE, select_solvable_ids

INEQUALITY_MODULES = [
    data_bounds,
    groups,
    moving_bounds,
    arguments,
    vectors,
    polytopes,
    hidden_bounds,
]
# Each model of these modules has an exact reference for every free variable.
EXACT_MODULES = [equalities, discrete, change_points, regions]
SOLVABLE_MODULES = [*INEQUALITY_MODULES, *EXACT_MODULES, hard_geometry]

__all__ = [
    "EXACT_MODULES",
    "INEQUALITY_MODULES",
    "REFUSED",
    "SMOOTH",
    "SOLVABLE",
    "SOLVABLE_MODULES",
    "refused",
    "select_solvable_ids",
    "smooth",
]
