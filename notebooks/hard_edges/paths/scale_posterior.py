"""The posterior of an unknown scale, by the trapezoid rule over its logarithm."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, interpolate, special

_MAX_LOG_DECAY = 14  # a density below exp(-14) of its maximum is treated as 0
_MAX_STEP = 0.3  # in log scale
_MAX_INTERPOLATION_ERROR = 0.004  # L1 distance between the cubic and quintic interpolants
_MAX_REFINEMENTS = 20


class ScalePosterior(NamedTuple):
    """Evenly spaced log scales, and the unnormalised log posterior density at each."""

    log_scales: np.ndarray
    logp: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        return special.softmax(self.logp)

    def log_moments(self) -> tuple[float, float]:
        """Return the mean and sd of the log scale."""
        mean = self.weights @ self.log_scales
        return float(mean), float(np.sqrt(self.weights @ (self.log_scales - mean) ** 2))

    def ppf(self, q: ArrayLike) -> np.ndarray:
        """Return quantiles of the scale, not of its logarithm."""
        grid = np.linspace(self.log_scales[0], self.log_scales[-1], 100 * self.log_scales.size)
        logp = interpolate.CubicSpline(self.log_scales, self.logp)(grid)
        cumulative = integrate.cumulative_trapezoid(special.softmax(logp), initial=0)
        return np.exp(np.interp(np.asarray(q), cumulative / cumulative[-1], grid))


def tabulate_scale_posterior(
    compute_logp: Callable[[float], float], center: float, initial_step: float
) -> ScalePosterior:
    """Extend a grid from `center` until both tails are negligible, then refine its spacing."""
    # An evaluation can take seconds. Offsets are dyadic, so they recur exactly as cache keys.
    compute_cached_logp = cache(lambda offset: compute_logp(center + offset * initial_step))
    spacing, low, high = 1.0, -1.0, 1.0  # in units of `initial_step`
    for _ in range(_MAX_REFINEMENTS):
        while True:
            offsets = np.arange(low, high + spacing / 2, spacing)
            logp = np.array([compute_cached_logp(offset) for offset in offsets])
            posterior = ScalePosterior(center + offsets * initial_step, logp)
            is_significant = _find_significant_nodes(posterior)
            if not (is_significant[0] or is_significant[-1]):
                break
            low, high = low - spacing * is_significant[0], high + spacing * is_significant[-1]
        if resampled := _resample_if_converged(posterior):
            return resampled
        low, high = offsets[is_significant][0] - spacing, offsets[is_significant][-1] + spacing
        spacing /= 2
    raise ArithmeticError("The posterior of `scale` is too narrow to integrate. Pass `scale`.")


def _find_significant_nodes(posterior: ScalePosterior) -> np.ndarray:
    """Return a mask of the nodes that contribute to the total mass or to the path's variance."""
    log_terms = posterior.logp + np.outer([0, 2], posterior.log_scales)
    if not np.isfinite(log_terms).all():
        raise ArithmeticError("The log likelihood of `scale` is not finite.")
    return (log_terms > log_terms.max(axis=1, keepdims=True) - _MAX_LOG_DECAY).any(axis=0)


def _resample_if_converged(posterior: ScalePosterior) -> ScalePosterior | None:
    """Interpolate onto a quadrature grid, or return None if cubic and quintic splines disagree."""
    nodes = posterior.log_scales
    if nodes.size < 6:
        return None
    grid = np.linspace(nodes[0], nodes[-1], 10 * nodes.size)
    splines = [interpolate.make_interp_spline(*posterior, k=degree) for degree in (3, 5)]
    cubic, quintic = (ScalePosterior(grid, spline(grid)) for spline in splines)
    if np.abs(cubic.weights - quintic.weights).sum() > _MAX_INTERPOLATION_ERROR:
        return None
    support = grid[_find_significant_nodes(quintic)]
    step = min(quintic.log_moments()[1] / 1.5, _MAX_STEP)
    log_scales = np.linspace(support[0], support[-1], 2 + int(np.ptp(support) / step))
    return ScalePosterior(log_scales, splines[1](log_scales))
