"""A random polytope, with data for a regression on it. hopsy's environment imports this module."""

from typing import NamedTuple

import numpy as np

DEGREES_OF_FREEDOM = 4
FACES_PER_DIMENSION, OBSERVATIONS_PER_DIMENSION = 4, 10


class PolytopeProblem(NamedTuple):
    """`matrix @ x < limits`, and `y - design @ x` has a Student-t distribution."""

    matrix: np.ndarray
    limits: np.ndarray
    design: np.ndarray
    y: np.ndarray


def simulate_problem(dimension):
    rng = np.random.default_rng(dimension)
    face_count, row_count = FACES_PER_DIMENSION * dimension, OBSERVATIONS_PER_DIMENSION * dimension
    matrix = rng.normal(size=(face_count, dimension)) * rng.lognormal(size=dimension)
    limits = rng.uniform(0.5, 1.5, face_count)
    direction = rng.normal(size=dimension)
    truth = 0.9 * direction / (matrix @ direction / limits).max()
    design = rng.normal(size=(row_count, dimension))
    y = design @ truth + rng.standard_t(DEGREES_OF_FREEDOM, row_count)
    return PolytopeProblem(matrix, limits, design, y)
