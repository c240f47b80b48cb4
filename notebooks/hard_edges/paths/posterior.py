"""The posterior of a measured path: `Bridge` or `Gates`, marginalised over an unknown scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import exp, log, sqrt

import numpy as np
from scipy import interpolate, optimize, special

from .bridge import Bridge
from .gates import Gates
from .scale_posterior import ScalePosterior, tabulate_scale_posterior

PRIOR_SD = 1.5  # of the log scale

# Quantiles are tabulated at these z-scores, which include the endpoints of the 95% band.
_Z_SCORES = special.ndtri(0.975) * np.arange(-38, 39) / 16
_PROBABILITIES = special.ndtr(_Z_SCORES)


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """Points sorted by time, their tolerance or Gaussian error, and the path's scale if known."""

    times: np.ndarray
    values: np.ndarray
    tolerance: float = 0.0
    error: float = 0.0
    scale: float | None = None

    def build_posterior(self, scale: float) -> Bridge | Gates:
        """Return the path's posterior given `scale`, with a flat prior on the level."""
        if self.tolerance:
            return Gates(self.times, self.values, self.tolerance, scale=scale, start=None)
        return self._build_bridge(scale)

    def compute_log_likelihood(self, scale: float) -> float:
        """Return the log likelihood of `scale`, with the path integrated out."""
        if self.tolerance:
            return Gates.compute_log_probability(
                self.times, self.values, self.tolerance, scale=scale, start=None
            )
        return self._build_bridge(scale).log_likelihood

    def _build_bridge(self, scale: float) -> Bridge:
        return Bridge(self.times, self.values, scale=scale, start=None, error=self.error)


def rough_scale(data: Measurements) -> float:
    """Return the prior median of the scale: the values' range over the root of the duration."""
    return max(float(np.ptp(data.values)), data.tolerance, data.error) / sqrt(np.ptp(data.times))


class PathPosterior:
    """The path's marginal posterior at each of `times`.

    If `data.scale` is None, the scale has a log-normal prior with median `prior_median`, `scales`
    is its posterior, and `scale` its posterior median. `on_progress` is called once for each pass
    over the data.
    """

    def __init__(
        self,
        data: Measurements,
        times: np.ndarray,
        prior_median: float,
        on_progress: Callable[[], object] = lambda: None,
    ) -> None:
        self._data, self.times = data, times
        self._prior_median, self._on_progress = prior_median, on_progress
        self.scales: ScalePosterior | None = None
        if data.scale is None:
            center, step = self._choose_initial_grid()
            self.scales = tabulate_scale_posterior(self._compute_log_posterior, center, step)
            self.scale = float(self.scales.ppf(0.5))
            self._weights, summaries = self.scales.weights, self._interpolate_summaries(self.scales)
        else:
            self.scale = data.scale
            self._weights, summaries = np.ones(1), self._compute_summary(data.scale)[None]
        means, sds, self._quantiles = summaries[..., 0], summaries[..., 1], summaries[..., 2:]
        offsets = means - means[0]  # keeps a mean exact if it is the same at every scale
        mean_offset = self._weights @ offsets
        self.mean = means[0] + mean_offset
        self.sd = np.sqrt(self._weights @ (sds**2 + (offsets - mean_offset) ** 2))

    def compute_band(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the 2.5% and 97.5% quantiles at each time."""
        lower, upper = (
            [self._compute_quantile(i, q) for i in range(self.times.size)] for q in (0.025, 0.975)
        )
        return np.array(lower), np.array(upper)

    def cdf(self, values: np.ndarray) -> np.ndarray:
        """Return the probability that the path is below `values`, whose last axis is time."""
        columns = [self._compute_cdf(i, values[..., i]) for i in range(self.times.size)]
        return np.stack(columns, axis=-1)

    def _compute_cdf(self, time_index: int, value: np.ndarray | float) -> np.ndarray:
        z_scores = [np.interp(value, row, _Z_SCORES) for row in self._quantiles[:, time_index]]
        return np.tensordot(self._weights, special.ndtr(z_scores), axes=1)

    def _compute_quantile(self, time_index: int, q: float) -> float:
        """Solve for the mixture's quantile, which its components' quantiles bracket."""
        component_quantiles = self._quantiles[:, time_index, np.abs(_PROBABILITIES - q).argmin()]
        low, high = component_quantiles.min(), component_quantiles.max()
        if not self._compute_cdf(time_index, low) < q < self._compute_cdf(time_index, high):
            return component_quantiles[self._weights.argmax()]  # all equal to rounding error
        fraction = optimize.brentq(
            lambda fraction: self._compute_cdf(time_index, low + fraction * (high - low)) - q, 0, 1
        )
        return low + fraction * (high - low)

    def _choose_initial_grid(self) -> tuple[float, float]:
        """Return the center and step of the initial grid of log scales."""
        center = log(self._prior_median)
        if not self._data.tolerance:
            return center, 1.0
        # `Gates` is slow, so locate the posterior under Gaussian error of the same variance.
        surrogate = replace(self._data, tolerance=0.0, error=self._data.tolerance / sqrt(3))
        mean, sd = tabulate_scale_posterior(
            lambda u: surrogate.compute_log_likelihood(exp(u)) + self._compute_log_prior(u),
            center,
            1.0,
        ).log_moments()
        return mean, min(2.5 * sd, 1.0)

    def _compute_log_prior(self, log_scale: float) -> float:
        return -(((log_scale - log(self._prior_median)) / PRIOR_SD) ** 2) / 2

    def _compute_log_posterior(self, log_scale: float) -> float:
        self._on_progress()
        log_likelihood = self._data.compute_log_likelihood(exp(log_scale))
        return log_likelihood + self._compute_log_prior(log_scale)

    def _compute_summary(self, scale: float) -> np.ndarray:
        """Return a row of (mean, sd, *quantiles) for each time, given `scale`."""
        self._on_progress()
        path = self._data.build_posterior(scale)
        quantiles = path.ppf(_PROBABILITIES, self.times[:, None])
        return np.column_stack([path.mean(self.times), path.std(self.times), quantiles])

    def _interpolate_summaries(self, scales: ScalePosterior) -> np.ndarray:
        """Approximate `_compute_summary` at all `scales` by a spline through a few of them."""
        log_sd = scales.log_moments()[1]
        count = 3 if log_sd < 0.05 else 5 if log_sd < 0.2 else 7 if self._data.tolerance else 15
        nodes = np.log(scales.ppf(special.ndtr(np.linspace(-1, 1, count) * min(count / 2.5, 4))))
        node_summaries = np.array([self._compute_summary(exp(node)) for node in nodes])
        means, sds = node_summaries[..., :1], node_summaries[..., 1:2]
        positive_sds = np.where(sds > 0, sds, 1)
        standardized_quantiles = (node_summaries[..., 2:] - means) / positive_sds
        columns = [means - means[0], np.log(positive_sds), standardized_quantiles]
        spline = interpolate.CubicSpline(nodes, np.concatenate(columns, axis=-1))
        # Extrapolate the sd as a power of the scale, and the other columns as constants.
        clipped = np.clip(scales.log_scales, nodes[0], nodes[-1])
        summaries = spline(clipped)
        exponent = np.clip(spline(clipped, 1)[..., 1], 0, 1)
        excess = (scales.log_scales - clipped)[:, None]
        summaries[..., 1] = np.exp(summaries[..., 1] + exponent * excess)
        summaries[..., 1] *= sds[0, :, 0] > 0
        summaries[..., 0] += means[0, :, 0]
        summaries[..., 2:] = summaries[..., :1] + summaries[..., 1:2] * summaries[..., 2:]
        return summaries
