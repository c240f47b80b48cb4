"""Extension of a posterior at the observed times (the knots) to the whole path.

The likelihood depends only on the knots. Given those, the path is a Brownian bridge between
adjacent knots and Brownian motion beyond the outer ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from ..distribution import DistributionMixin, Seed
from .validation import Start, validate_scale, validate_size, validate_start, validate_times

type _TimedDraws = tuple[float, np.ndarray]


class KnotPosterior(DistributionMixin, ABC):
    """A path posterior defined by its distribution at the knots, which include a known start."""

    _knots: np.ndarray  # increasing times
    _means: np.ndarray
    # In units of scale ** 2, which could itself overflow or underflow.
    _variances: np.ndarray
    _covariances: np.ndarray  # of each knot with the next; 0 for the last

    def __init__(self, scale: float, start: Start) -> None:
        self._scale = validate_scale(scale)
        self._start = validate_start(start)

    @abstractmethod
    def _sample_knots(self, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield joint draws of the path at each knot, from the last to the first."""

    @abstractmethod
    def pdf(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        """Evaluate the marginal density of the path.

        Parameters
        ----------
        x, t : array_like
            Path values and times. They broadcast against each other.

        Returns
        -------
        float or ndarray
            The density. It is infinite at a point mass, such as a known start.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).pdf([1, 2], 0.5).round(3)
        array([0.798, 0.108])
        """

    @abstractmethod
    def cdf(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        """Evaluate the marginal distribution function of the path.

        Parameters
        ----------
        x, t : array_like
            Path values and times. They broadcast against each other.

        Returns
        -------
        float or ndarray
            The probability that the path is at or below ``x`` at time ``t``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).cdf([1, 2], 0.5).round(3)
        array([0.5  , 0.977])
        """

    @abstractmethod
    def ppf(self, q: ArrayLike, t: ArrayLike) -> np.ndarray:
        """Evaluate the marginal quantile function of the path.

        Parameters
        ----------
        q, t : array_like
            Probabilities and times. They broadcast against each other.

        Returns
        -------
        float or ndarray
            The quantile ``q`` at time ``t``.

        Raises
        ------
        ValueError
            If ``q`` is not strictly between 0 and 1 or, for ``Gates``, is within 1e-6 of either.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).ppf(0.975, [0.5, 1]).round(2)
        array([1.98, 2.  ])
        """

    def mean(self, t: ArrayLike) -> np.ndarray:
        """Return the posterior mean of the path.

        Parameters
        ----------
        t : array_like
            Times, none of them before a known start.

        Returns
        -------
        float or ndarray
            The mean, with the shape of ``t``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).mean([0.5, 1, 5])
        array([1., 2., 2.])
        """
        return self._interpolate_knots(self._means, self._validate_times(t))

    def std(self, t: ArrayLike) -> np.ndarray:
        """Return the posterior standard deviation of the path.

        Parameters
        ----------
        t : array_like
            Times, none of them before a known start.

        Returns
        -------
        float or ndarray
            The standard deviation, with the shape of ``t``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).std([0.5, 1, 5])
        array([0.5, 0. , 2. ])
        """
        times = self._validate_times(t)
        left, right, left_weight, right_weight = self._find_adjacent_knots(times)
        knot_variance = (
            left_weight**2 * self._variances[left]
            + 2 * left_weight * right_weight * self._covariances[left]
            + right_weight**2 * self._variances[right]
        )
        bridge_variance = left_weight * right_weight * (self._knots[right] - self._knots[left])
        extrapolation_variance = np.abs(times - np.clip(times, self._knots[0], self._knots[-1]))
        return self._scale * np.sqrt(knot_variance + bridge_variance + extrapolation_variance)

    def sample(self, t: ArrayLike, size: int, *, rng: Seed = None) -> np.ndarray:
        """Draw independent paths from the posterior.

        Parameters
        ----------
        t : array_like
            Times, in any order, none of them before a known start.
        size : int
            Number of paths.
        rng : int or numpy.random.Generator, optional
            Seed or generator.

        Returns
        -------
        ndarray
            Paths of shape ``(size, len(t))``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).sample([0.25, 0.5, 1], 100, rng=1).shape
        (100, 3)
        """
        times, size = self._validate_times(t), validate_size(size)
        rng = np.random.default_rng(rng)
        flat_times = times.ravel()
        order = np.argsort(flat_times)
        # Group k indexes the times from knot k - 1 up to knot k; the outer two are unbounded.
        groups = np.split(order, np.searchsorted(flat_times[order], self._knots))
        paths = np.empty((flat_times.size, size))

        def fill_rows(rows: np.ndarray, origin: _TimedDraws, end: _TimedDraws | None) -> None:
            """Simulate a Brownian bridge from `origin` to `end`, or Brownian motion if no `end`."""
            time, previous = origin
            for row in rows:
                time_step, draws = abs(flat_times[row] - time), paths[row]
                end_weight = time_step / (end[0] - time) if end else 0.0
                if time_step == 0:
                    draws[:] = previous
                    continue
                rng.standard_normal(out=draws)
                draws *= self._scale * sqrt(time_step * (1 - end_weight))
                if end:
                    draws += end_weight * (end[1] - previous)
                draws += previous
                time, previous = flat_times[row], draws

        next_knot = None
        knots = zip(self._knots[::-1], self._sample_knots(size, rng), strict=True)
        for rows, knot in zip(groups[:0:-1], knots, strict=True):
            fill_rows(rows, knot, next_knot)
            next_knot = knot
        fill_rows(groups[0][::-1], knot, None)
        return paths.T.reshape(size, *times.shape)

    def _validate_times(self, t: ArrayLike) -> np.ndarray:
        return validate_times("t", t, self._start)

    def _find_adjacent_knots(self, times: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the left and right knot index of each time, and their interpolation weights."""
        clipped = np.clip(times, self._knots[0], self._knots[-1])
        left = np.searchsorted(self._knots, clipped, side="right") - 1
        right = np.minimum(left + 1, self._knots.size - 1)
        duration = np.where(right > left, self._knots[right] - self._knots[left], 1.0)
        right_weight = (clipped - self._knots[left]) / duration
        return left, right, 1 - right_weight, right_weight

    def _interpolate_knots(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Interpolate `values` linearly between the knots, with constant extrapolation."""
        left, right, _, right_weight = self._find_adjacent_knots(times)
        return values[left] + right_weight * (values[right] - values[left])
