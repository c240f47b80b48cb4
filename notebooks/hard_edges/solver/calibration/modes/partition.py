"""Share the space out among modes, by a Student-t density at each.

The shares sum to 1 everywhere, so any densities give the exact posterior. Each case is smoothest
when their sum is close to the posterior, and their tails are fitted for that.
"""

from collections.abc import Sequence

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy import special

from ...ir.safe_sums import sum_cases
from ...transforms.preconditioner import Vector
from ..state import Calibration

# The first wins a tie. As floats that PyTensor gives no special form, all compile alike.
_DEGREES_OF_FREEDOM = np.array([8.1, 2.1, 1000.1])
_TEST_RADII = np.repeat(np.geomspace(1.5, 20, 12), 4)  # in sds


def build_log_shares(modes: Sequence[Calibration], unconstrained: TensorVariable) -> TensorVariable:
    """The log of each mode's share of the density at `unconstrained`."""
    pairs = zip(modes, _fit_tails(modes), strict=True)
    log_densities = pt.stack([_compute_log_density(*pair, unconstrained) for pair in pairs])
    return log_densities - sum_cases(log_densities)


def _compute_log_density(mode: Calibration, degrees: float, unconstrained: Vector) -> Vector:
    z = (unconstrained - mode.center) / mode.sd
    z = z if mode.rotation is None else z @ np.linalg.inv(mode.rotation).T
    log1p = np.log1p if isinstance(z, np.ndarray) else pt.log1p
    peak = mode.reparameterization.compute_logp(mode.center, mode.parameters)
    return peak - (degrees + mode.size) / 2 * log1p((z**2).sum(axis=-1) / degrees)


def _fit_tails(modes: Sequence[Calibration]) -> list[float]:
    """Choose each mode's degrees of freedom in turn, by the error on shells around it."""
    rng, chosen = np.random.default_rng(0), [_DEGREES_OF_FREEDOM[0]] * len(modes)
    for index, mode in enumerate(modes):
        offsets = rng.normal(size=(_TEST_RADII.size, mode.size))
        offsets *= (_TEST_RADII / np.linalg.norm(offsets, axis=1))[:, None]
        points = np.array([mode.backward(offset) for offset in offsets])
        logp = np.array([mode.reparameterization.compute_logp(x, mode.parameters) for x in points])
        errors = []
        for degrees in _DEGREES_OF_FREEDOM:
            chosen[index] = degrees
            fits = [_compute_log_density(*pair, points) for pair in zip(modes, chosen, strict=True)]
            errors.append(np.abs(special.logsumexp(fits, axis=0) - logp)[np.isfinite(logp)].sum())
        chosen[index] = _DEGREES_OF_FREEDOM[np.argmin(errors)]
    return chosen
