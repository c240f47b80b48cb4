"""Brownian motion observed exactly or with Gaussian error.

A Kalman filter and a Rauch-Tung-Striebel smoother give the posterior at the observed times.
"""

from collections.abc import Iterator
from math import log, pi, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..arrays import convert_to_floats
from .knots import KnotPosterior
from .validation import Start, validate_points, validate_probabilities

type _State = tuple[float, float, float]  # time, mean, variance in units of scale ** 2


class Bridge(KnotPosterior):
    """The exact posterior of Brownian motion through points, or near them with Gaussian error.

    It has SciPy's distribution methods and ``mode``, each of which takes any times ``t`` as its
    last argument. The cost is linear in the number of points.

    Parameters
    ----------
    times : array_like
        Observation times, in any order.
    values : array_like
        The value observed at each time.
    scale : float, default 1.0
        The path's standard deviation per root unit of time.
    start : (float, float) or None, default (0, 0)
        A known initial (time, value), or None for a flat prior on the level.
    error : array_like, default 0.0
        Standard deviation of the measurement error: one number, or one for each point. Where it
        is 0, the path passes through the point.

    Attributes
    ----------
    log_likelihood : float
        The log density of the values, with the path integrated out. With ``start=None`` it is
        that of their successive differences. An exact value that repeats another, or the start,
        counts once.

    Raises
    ------
    ValueError
        If two different exact values share a time, if a time is before the start, or if an
        argument is not finite or has the wrong shape or sign.

    Examples
    --------
    >>> import hard_edges as he
    >>> bridge = he.Bridge([0.25, 0.5, 0.75, 1], [0.05, 0.15, 0.5, 0.3])
    >>> bridge.mean([0.125, 0.25]), bridge.std([0.125, 0.25])
    (array([0.025, 0.05 ]), array([0.25, 0.  ]))
    >>> round(bridge.log_likelihood, 3)
    -1.253
    """

    def __init__(
        self,
        times: ArrayLike,
        values: ArrayLike,
        *,
        scale: float = 1.0,
        start: Start = (0, 0),
        error: ArrayLike = 0.0,
    ) -> None:
        super().__init__(scale, start)
        t, y, errors = validate_points(times, values, "error", error, self._start)
        error_variances = (errors / self._scale) ** 2
        observations = list(zip(t.tolist(), y.tolist(), error_variances.tolist(), strict=True))
        if self._start is not None:
            observations.insert(0, (*self._start, 0.0))
        states, self.log_likelihood = _run_kalman_filter(observations, self._scale)
        self._knots, self._filtered_means, filtered_variances = np.array(states).T

        # Given the next knot, a knot is normal; the smoother gain shifts its filtered mean.
        time_steps = np.diff(self._knots)
        self._gains = filtered_variances[:-1] / (filtered_variances[:-1] + time_steps)
        self._conditional_variances = self._gains * time_steps
        self._means, self._variances = self._filtered_means.copy(), filtered_variances.copy()
        for k in reversed(range(time_steps.size)):
            gain = self._gains[k]
            self._means[k] += gain * (self._means[k + 1] - self._filtered_means[k])
            self._variances[k] = self._conditional_variances[k] + gain**2 * self._variances[k + 1]
        self._covariances = np.append(self._gains * self._variances[1:], 0.0)
        if not np.isfinite([self._means, self._variances]).all():
            raise ValueError(f"`values` or `error` overflows in units of `scale`, {self._scale}.")

    def mode(self, t: ArrayLike) -> np.ndarray:
        """Return the most probable path. The posterior is Gaussian, so it equals the mean.

        Parameters
        ----------
        t : array_like
            Times, none of them before a known start.

        Returns
        -------
        float or ndarray
            The mode, with the shape of ``t``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).mode([0.5, 1])
        array([1., 2.])
        """
        return self.mean(t)

    def ppf(self, q: ArrayLike, t: ArrayLike) -> np.ndarray:
        return self.mean(t) + self.std(t) * special.ndtri(validate_probabilities(q))

    def cdf(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        return special.ndtr(self._compute_z_score(x, t))

    def pdf(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        sd, z_score = self.std(t), self._compute_z_score(x, t)
        with np.errstate(divide="ignore", invalid="ignore"):
            density = np.exp(-(z_score**2) / 2) / (sqrt(2 * pi) * sd)
        return np.where(sd > 0, density, np.where(x == self.mean(t), np.inf, 0.0))[()]

    def _compute_z_score(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        residual, sd = convert_to_floats("x", x) - self.mean(t), self.std(t)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where((residual == 0) & (sd == 0), np.inf, residual / sd)

    def _sample_knots(self, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        draws = rng.normal(self._means[-1], self._scale * sqrt(self._variances[-1]), size)
        yield draws
        for k in reversed(range(self._gains.size)):
            mean = self._filtered_means[k] + self._gains[k] * (draws - self._filtered_means[k])
            sd = self._scale * sqrt(self._conditional_variances[k])
            draws = mean + sd * rng.standard_normal(size)
            yield draws


def _run_kalman_filter(observations: list[_State], scale: float) -> tuple[list[_State], float]:
    """Return the filtered state at each distinct time, and the log likelihood.

    The first observation is the initial state: a known start, or any point under a flat prior.
    """
    states, log_likelihood = [observations[0]], 0.0
    for time, value, error_variance in observations[1:]:
        previous_time, mean, variance = states[-1]
        variance += time - previous_time
        innovation_variance = variance + error_variance
        if innovation_variance == 0:
            if value != mean:
                raise ValueError(
                    f"`values` has two exact values at one time: {mean} and {value} at {time} "
                    "(a known start counts as one). Pass a positive `error`."
                )
            continue
        z_score = (value - mean) / scale / sqrt(innovation_variance)
        log_likelihood -= (z_score * z_score + log(2 * pi * innovation_variance)) / 2 + log(scale)
        # Update from the more precise of the two, so that an exact value has no rounding error.
        if error_variance < variance:
            mean = value + error_variance / innovation_variance * (mean - value)
        else:
            mean += variance / innovation_variance * (value - mean)
        if time == previous_time:
            states.pop()
        states.append((time, mean, variance * (error_variance / innovation_variance)))
    return states, log_likelihood
