"""Maximise a function from many starts at once, so that each iteration is one batch."""

from collections.abc import Callable

import numpy as np

# From points, and the indices of their starts, to values and gradients.
type BatchObjective = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

_HISTORY_LENGTH = 8
_MIN_GAIN = 0.01
_MAX_IDLE_ITERATIONS, _MAX_REJECTIONS = 3, 10


def maximize_batch(
    objective: BatchObjective, starts: np.ndarray, max_iterations: int
) -> tuple[np.ndarray, np.ndarray]:
    """Run L-BFGS from each row of `starts`, and return the points reached and their values.

    Each row has its own trust radius, in place of a line search. It starts at 1, so that a start
    inside a narrow peak stays in it.
    """
    points, count = starts.copy(), len(starts)
    values, gradients = objective(points, np.arange(count))
    steps, changes = np.zeros((2, _HISTORY_LENGTH, *points.shape))
    radii, (idle_counts, rejection_counts) = np.ones(count), np.zeros((2, count))
    for _ in range(max_iterations):
        is_active = (idle_counts < _MAX_IDLE_ITERATIONS) & (rejection_counts < _MAX_REJECTIONS)
        if not (rows := np.flatnonzero(is_active & (values > -np.inf))).size:
            break
        step = _apply_inverse_hessian(steps[:, rows], changes[:, rows], gradients[rows])
        lengths = np.linalg.norm(step, axis=1)
        is_limited = lengths > radii[rows]
        step *= np.where(is_limited, radii[rows] / lengths, 1)[:, None]
        new_values, new_gradients = objective(points[rows] + step, rows)
        gains, change = new_values - values[rows], gradients[rows] - new_gradients
        is_accepted, is_concave = gains >= 0, np.vecdot(step, change) > 0
        radii[rows] = np.minimum(lengths, radii[rows]) * np.where(is_accepted, 4, 1 / 4)
        rejection_counts[rows] = np.where(is_accepted, 0, rejection_counts[rows] + 1)
        is_idle = (gains < _MIN_GAIN) & ((is_concave & ~is_limited) | (gains < 1e-9))
        idle_counts[rows] += np.where(is_accepted, np.where(is_idle, 1, -idle_counts[rows]), 0)
        for history, latest in [(steps, step), (changes, change)]:
            updated = rows[is_accepted & is_concave]
            history[:-1, updated] = history[1:, updated]
            history[-1, updated] = latest[is_accepted & is_concave]
            history[:, rows[is_accepted & ~is_concave]] = 0
        moved = rows[is_accepted]
        points[moved] += step[is_accepted]
        values[moved], gradients[moved] = new_values[is_accepted], new_gradients[is_accepted]
    return points, values


def _apply_inverse_hessian(
    steps: np.ndarray, changes: np.ndarray, gradients: np.ndarray
) -> np.ndarray:
    """The two-loop recursion. With no history the step is long, so the trust radius decides it."""
    curvatures = np.vecdot(steps, changes)
    inverses = np.where(curvatures > 0, 1 / curvatures, 0)[..., None]
    direction, weights = gradients.copy(), []
    for step, change, inverse in zip(steps[::-1], changes[::-1], inverses[::-1], strict=True):
        weights.append(inverse * np.vecdot(step, direction)[:, None])
        direction -= weights[-1] * change
    scale = curvatures[-1] / np.vecdot(changes[-1], changes[-1])
    direction *= np.where(curvatures[-1] > 0, scale, 1e30)[:, None]
    for step, change, inverse, weight in zip(steps, changes, inverses, weights[::-1], strict=True):
        direction += (weight - inverse * np.vecdot(change, direction)[:, None]) * step
    return direction
