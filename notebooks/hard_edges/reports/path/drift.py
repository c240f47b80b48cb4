"""Brownian motion with an unknown constant drift, which has a flat prior."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from ...paths.bridge import Bridge


def whiten_increments(
    times: np.ndarray, values: np.ndarray, scale: float, error: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the whitened increments of `values`, and their mean under a drift of 1."""
    # The increments have a tridiagonal covariance, whose Cholesky factor whitens them.
    durations, noise_ratio = np.diff(times), (error / scale) ** 2
    is_usable = (durations > 0) | (error > 0)  # an exact value may be repeated
    increments = np.column_stack([np.diff(values), durations])[is_usable] / scale
    covariance = [durations[is_usable] + 2 * noise_ratio, np.full(len(increments), -noise_ratio)]
    factor = linalg.cholesky_banded(covariance, lower=True)
    z, regressor = linalg.solve_banded((1, 0), factor, increments).T
    return z, regressor


def estimate_drift(
    times: np.ndarray, values: np.ndarray, scale: float, error: float
) -> tuple[float, float]:
    """Return the mean and sd of the drift's posterior given `scale`, which is normal."""
    z, regressor = whiten_increments(times, values, scale, error)
    precision = regressor @ regressor
    return regressor @ z / precision, precision**-0.5


class DriftingBridge(Bridge):
    """A `Bridge` whose `mean`, `std`, `ppf` and `log_likelihood` are marginal over the drift."""

    def __init__(self, times: np.ndarray, values: np.ndarray, scale: float, error: float) -> None:
        super().__init__(times, values, scale=scale, start=None, error=error)
        self._smoothed_line = Bridge(times, times, scale=scale, start=None, error=error)
        self._drift, self._drift_sd = estimate_drift(times, values, scale, error)
        self.log_likelihood += (self._drift / self._drift_sd) ** 2 / 2 + np.log(self._drift_sd)

    def mean(self, t: ArrayLike) -> np.ndarray:
        return super().mean(t) + self._drift * self._compute_sensitivity(t)

    def std(self, t: ArrayLike) -> np.ndarray:
        return np.hypot(super().std(t), self._drift_sd * self._compute_sensitivity(t))

    def _compute_sensitivity(self, t: ArrayLike) -> np.ndarray:
        """Return the derivative of the conditional mean at `t` with respect to the drift."""
        return np.asarray(t) - self._smoothed_line.mean(t)
