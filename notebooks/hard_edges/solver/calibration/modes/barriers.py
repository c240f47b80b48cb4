"""Measure the valley in the log density that a sampler must cross between two peaks.

The log of the distance to the nearer peak is added. That reduces a valley between like peaks, and
opens one between a spike and a plateau, which a sampler with one step size cannot cross either.
"""

import numpy as np

from .masses import Component
from .optimization import maximize_batch
from .target import Target

_NEAR_ENDS = np.geomspace(1e-4, 0.03, 4)
_STRAIGHT_FRACTIONS = np.unique([*np.linspace(0, 1, 11), *_NEAR_ENDS, *(1 - _NEAR_ENDS)])
_BISECTION_LEVELS, _BISECTION_ITERATIONS = 4, 20
_POINTS_PER_SEGMENT = 6


def measure_straight_depths(target: Target, start: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The valley's depth on the segment to each of `ends`, in the objective of `find_peaks`."""
    points = start + _STRAIGHT_FRACTIONS[:, None] * (ends - start)[:, None]
    return _compute_depth(target.compute_peak_objective(points))


def measure_barrier(
    target: Target, first: Component, second: Component, limit: float, rng: np.random.Generator
) -> float:
    """The least depth found on any path between two components, or the first one below `limit`.

    A straight path leaves a curved ridge, so each segment is bisected in turn, at the highest
    point across it.
    """
    vertices = np.array([first.center, second.center])
    depth = _measure_path_depth(target, vertices, first, second)
    for _ in range(_BISECTION_LEVELS):
        if depth < limit:
            break
        midpoints = _find_highest_midpoints(target, vertices, rng)
        vertices = np.insert(vertices, np.arange(1, len(vertices)), midpoints, axis=0)
        depth = min(depth, _measure_path_depth(target, vertices, first, second))
    return depth


def _find_highest_midpoints(
    target: Target, vertices: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    segments = np.diff(vertices, axis=0)
    lengths = np.linalg.norm(segments, axis=1, keepdims=True)
    directions = segments / lengths

    def remove_along_segment(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return vectors - np.vecdot(vectors, directions[rows])[:, None] * directions[rows]

    def compute_objective(z: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logp, gradient = target.compute_logp_and_gradient(z)
        return logp, remove_along_segment(gradient, rows)

    # The exact midpoint may be a stationary point, as the centre of a ring is.
    jitter = (
        1e-3
        * lengths
        * remove_along_segment(rng.standard_normal(np.shape(segments)), np.arange(len(segments)))
    )
    starts = vertices[:-1] + segments / 2 + jitter
    return maximize_batch(compute_objective, starts, _BISECTION_ITERATIONS)[0]


def _measure_path_depth(
    target: Target, vertices: np.ndarray, first: Component, second: Component
) -> float:
    last = len(vertices) - 1
    near_ends = np.geomspace(1e-7, 0.3, 24)
    uniform = np.linspace(0, last, max(24, _POINTS_PER_SEGMENT * last) + 1)
    positions = np.unique([*uniform, *near_ends, *(last - near_ends)])
    index = np.minimum(positions.astype(int), last - 1)
    points = vertices[index] + (positions - index)[:, None] * np.diff(vertices, axis=0)[index]
    if not (chord := second.center - first.center).any():
        return 0.0
    distances = [
        np.hypot(
            np.linalg.norm(chord) / np.linalg.norm(end.standardize_offsets(chord)),
            np.linalg.norm(points - end.center, axis=1),
        )
        for end in (first, second)
    ]
    return float(_compute_depth(target.compute_logp(points) + np.log(np.minimum(*distances))))


def _compute_depth(values: np.ndarray) -> np.ndarray:
    """How far the values along the last axis fall below the lower of the maxima on either side."""
    before = np.maximum.accumulate(values, axis=-1)
    after = np.maximum.accumulate(values[..., ::-1], axis=-1)[..., ::-1]
    return np.nan_to_num(np.minimum(before, after) - values, posinf=np.inf).max(axis=-1)
