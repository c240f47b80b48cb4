"""Linear programs on the polyhedron where `matrix @ x + offset` is positive."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from ..tolerances import LP_ATOL, MIN_INRADIUS, OFFSET_RTOL
from .linear_algebra import compute_column_scales

_MAX_PRUNED_ROWS = 400  # each costs a linear program
_MAX_RESCALINGS = 3


class Polyhedron(NamedTuple):
    """The set where `normals @ u + distances > 0`, for `x = scales * (origin + length * u)`."""

    normals: np.ndarray
    distances: np.ndarray
    scales: np.ndarray
    origin: np.ndarray
    length: float


def normalize_polyhedron(matrix: np.ndarray, offset: np.ndarray) -> Polyhedron:
    """Shift and scale to coordinates that suit a linear program's absolute tolerances."""
    scales = compute_column_scales(matrix)
    norms = np.linalg.norm(matrix * scales, axis=1)
    normals, distances = matrix * scales / norms[:, None], offset / norms
    origin = -np.linalg.lstsq(normals, distances)[0]
    magnitudes = np.abs(distances) + np.linalg.norm(origin)
    distances = distances + normals @ origin
    # A face through the origin misses it by rounding alone, which does not measure the polyhedron.
    significant = np.abs(distances)[np.abs(distances) > OFFSET_RTOL * magnitudes]
    length = float(np.median(significant) if significant.size else 1e-3 * magnitudes.max()) or 1.0
    return Polyhedron(normals, distances / length, scales, origin, length)


def find_chebyshev_center(polyhedron: Polyhedron) -> tuple[Polyhedron | None, np.ndarray]:
    """Move the origin to the centre of the largest inscribed ball, of radius at most 1.

    Return None if the interior is empty, and a mask of the rows that are active or that conflict.
    """
    normals, distances, scales, origin, length = polyhedron
    row_count, size = normals.shape
    for _ in range(_MAX_RESCALINGS):
        solution = optimize.linprog(
            np.append(np.zeros(size), -1),
            np.column_stack([-normals, np.ones(row_count)]),
            distances,
            bounds=[(None, None)] * size + [(None, 1)],
        )
        center, radius = solution.x[:-1], solution.x[-1]
        origin, distances = origin + length * center, distances + normals @ center
        if abs(radius) > MIN_INRADIUS:
            break
        # The polyhedron may be far smaller than its offsets.
        length, distances = length * MIN_INRADIUS, distances * (1 / MIN_INRADIUS)
    centered = Polyhedron(normals, distances, scales, origin, length)
    return centered if radius > MIN_INRADIUS else None, solution.ineqlin.marginals < -LP_ATOL


def find_irredundant_rows(polyhedron: Polyhedron) -> np.ndarray:
    """Mask the rows that do not follow from the others. Among very many, all are kept."""
    normals, distances = polyhedron.normals, polyhedron.distances
    is_kept = np.ones(len(normals), bool)
    if is_kept.size > min(_MAX_PRUNED_ROWS, 4 * normals.shape[1] + 4):
        return is_kept
    for row in range(is_kept.size):
        is_kept[row] = False
        solution = optimize.linprog(
            normals[row], -normals[is_kept], distances[is_kept], bounds=(None, None)
        )
        is_kept[row] = solution.status != 0 or solution.fun + distances[row] < -LP_ATOL
    return is_kept


def find_recession_direction(polyhedron: Polyhedron) -> np.ndarray | None:
    """Return a direction that leads well away from every face, if any does. An axis is best."""
    normals = polyhedron.normals
    size = normals.shape[1]
    has_one_sign = np.abs(np.sign(normals).sum(axis=0)) == len(normals)
    if has_one_sign.any():
        axis = np.argmax(np.abs(normals).min(axis=0) * has_one_sign)
        direction = np.eye(size)[axis] * np.sign(normals[0, axis])
    else:
        split = np.hstack([normals, -normals])
        shortest = optimize.linprog(np.ones(2 * size), -split, -np.ones(len(split)))
        if not shortest.success:
            return None
        direction = shortest.x[:size] - shortest.x[size:]
    # A direction almost parallel to a face gets a steep limit with sharp kinks. Cones narrow with
    # dimension, so the reference is an ordered vector, whose sine is about 2.4 / size**1.5.
    sine = (normals @ direction).min() / np.linalg.norm(direction)
    return polyhedron.scales * direction if sine > 0.5 / size**1.5 else None
