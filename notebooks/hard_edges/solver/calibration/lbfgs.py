"""L-BFGS (Nocedal, 1980) for an objective that is -inf in places.

SciPy's own line search cannot backtrack from -inf.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize

type Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MAX_ITERATIONS, _HISTORY_LENGTH = 25, 12
_BACKTRACKING_LENGTHS = 0.2 ** np.arange(14)
_ARMIJO_FRACTION, _WOLFE_FRACTION = 1e-4, 0.8
_MAX_LENGTH = 1e6
_MIN_GAIN, _MAX_IDLE_ITERATIONS = 0.02, 2


def maximize_objective(objective: Objective, size: int) -> tuple[np.ndarray, float]:
    """Start from 0. Return the point reached and the gain, which is -inf if the start is."""
    z, steps, changes = np.zeros(size), np.empty((0, size)), np.empty((0, size))
    initial_value, gradient = objective(z)
    if not initial_value > -np.inf:
        return z, -np.inf
    value, idle_count = initial_value, 0
    for _ in range(_MAX_ITERATIONS):
        direction = gradient
        if len(steps):
            direction = optimize.LbfgsInvHessProduct(steps, changes).matvec(gradient)
        direction = direction * min(1, _MAX_LENGTH / (np.abs(direction).max() or 1))
        slope = float(direction @ gradient)
        if not (accepted := _search_line(objective, z, value, slope, direction)):
            break
        length, new_value, new_gradient = accepted
        if direction @ (gradient - new_gradient) > 0:
            steps = np.vstack([steps, length * direction])[-_HISTORY_LENGTH:]
            changes = np.vstack([changes, gradient - new_gradient])[-_HISTORY_LENGTH:]
        idle_count = idle_count + 1 if new_value - value < _MIN_GAIN else 0
        z, value, gradient = z + length * direction, new_value, new_gradient
        if idle_count == _MAX_IDLE_ITERATIONS:
            break
    return z, value - initial_value


def _search_line(
    objective: Objective, z: np.ndarray, value: float, slope: float, direction: np.ndarray
) -> tuple[float, float, np.ndarray] | None:
    """Backtrack to a sufficient increase, or extend a full step while the slope stays steep."""
    for length in _BACKTRACKING_LENGTHS:
        new_value, gradient = objective(z + length * direction)
        if new_value > value + _ARMIJO_FRACTION * length * slope:
            break
    else:
        return None
    while 1 <= length < _MAX_LENGTH and gradient @ direction > _WOLFE_FRACTION * slope:
        if (extended := objective(z + 4 * length * direction))[0] <= new_value:
            break
        length, (new_value, gradient) = 4 * length, extended
    return length, new_value, gradient
