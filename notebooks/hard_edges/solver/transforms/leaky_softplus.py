"""A smooth bijection of the real line, with slope 1 far above 0 and slope `leak` far below it."""

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy import special

from ..ir.nodes import TensorLike

_MAX_NEWTON_STEPS, _NEWTON_RTOL = 100, 1e-12


def build_leaky_softplus(
    x: TensorVariable, leak: TensorLike
) -> tuple[TensorVariable, TensorVariable]:
    """Return the displacement that the map adds to `x`, and the log of the map's slope."""
    return (1 - leak) * pt.softplus(-x), pt.log(pt.sigmoid(x) + leak * pt.sigmoid(-x))


def invert_leaky_softplus(y: np.ndarray, leak: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the displacement of the point that maps to `y`, and the map's slope there.

    The map is convex or concave, so Newton's method converges monotonically from `y`.
    """
    displacement = np.zeros(np.shape(y))
    for _ in range(_MAX_NEWTON_STEPS):
        x = y - displacement
        slope = special.expit(x) + leak * special.expit(-x)
        step = ((1 - leak) * np.logaddexp(0, -x) - displacement) / slope
        displacement = displacement + step
        if not (np.abs(step) > _NEWTON_RTOL * (1 + np.abs(displacement))).any():
            break
    return displacement, slope
