"""The interface of a frozen SciPy distribution, shared by every exact posterior."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

type Seed = np.random.Generator | int | None


class DistributionMixin:
    """The methods of a frozen SciPy distribution that derive from the other methods.

    A subclass defines ``std``, ``pdf``, ``cdf`` and ``ppf``. On a path posterior every method
    takes the times ``t`` as its last argument, by position or by keyword.
    """

    std: Callable[..., np.ndarray | float]
    pdf: Callable[..., np.ndarray]
    cdf: Callable[..., np.ndarray]
    ppf: Callable[..., np.ndarray]

    def var(self, *t: ArrayLike, **kwargs: ArrayLike) -> np.ndarray | float:
        """Return the variance.

        Parameters
        ----------
        t : array_like
            Times, for a path posterior only.

        Returns
        -------
        float or ndarray
            The square of ``std``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).var([0.5, 1]).round(3)
        array([0.25, 0.  ])
        """
        return self.std(*t, **kwargs) ** 2

    def median(self, *t: ArrayLike, **kwargs: ArrayLike) -> np.ndarray:
        """Return the median.

        Parameters
        ----------
        t : array_like
            Times, for a path posterior only.

        Returns
        -------
        float or ndarray
            The 0.5 quantile.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).median([0.5, 1])
        array([1., 2.])
        """
        return self.ppf(0.5, *t, **kwargs)

    def interval(
        self, confidence: ArrayLike, *t: ArrayLike, **kwargs: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the equal-tailed credible interval.

        Parameters
        ----------
        confidence : array_like
            Probability inside the interval.
        t : array_like
            Times, for a path posterior only.

        Returns
        -------
        lower, upper : float or ndarray
            The interval's endpoints.

        Raises
        ------
        ValueError
            If ``confidence`` is outside [0, 1].

        Examples
        --------
        >>> import hard_edges as he
        >>> lower, upper = he.Bridge([1], [2]).interval(0.95, 0.5)
        >>> print(f"{lower:.2f}, {upper:.2f}")
        0.02, 1.98
        """
        probability = np.asarray(confidence, dtype=float)
        if ((probability < 0) | (probability > 1)).any():
            raise ValueError(f"`confidence` must be between 0 and 1, got {confidence!r}.")
        tail = (1 - probability) / 2
        return self.ppf(tail, *t, **kwargs), self.ppf(1 - tail, *t, **kwargs)

    def sf(self, x: ArrayLike, *t: ArrayLike, **kwargs: ArrayLike) -> np.ndarray:
        """Evaluate the survival function.

        Parameters
        ----------
        x : array_like
            Evaluation points.
        t : array_like
            Times, for a path posterior only.

        Returns
        -------
        float or ndarray
            The probability above ``x``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).sf([1, 2], 0.5).round(3)
        array([0.5  , 0.023])
        """
        return 1 - self.cdf(x, *t, **kwargs)

    def isf(self, q: ArrayLike, *t: ArrayLike, **kwargs: ArrayLike) -> np.ndarray:
        """Evaluate the inverse survival function.

        Parameters
        ----------
        q : array_like
            Upper-tail probabilities.
        t : array_like
            Times, for a path posterior only.

        Returns
        -------
        float or ndarray
            The value with probability ``q`` above it.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).isf([0.5, 0.025], 0.5).round(2)
        array([1.  , 1.98])
        """
        return self.ppf(1 - np.asarray(q, dtype=float), *t, **kwargs)

    def logpdf(self, x: ArrayLike, *t: ArrayLike, **kwargs: ArrayLike) -> np.ndarray:
        """Evaluate the log density.

        Parameters
        ----------
        x : array_like
            Evaluation points.
        t : array_like
            Times, for a path posterior only.

        Returns
        -------
        float or ndarray
            The logarithm of ``pdf``; ``-inf`` outside the support.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Bridge([1], [2]).logpdf([1, 2], 0.5).round(3)
        array([-0.226, -2.226])
        """
        with np.errstate(divide="ignore"):
            return np.log(self.pdf(x, *t, **kwargs))


class UnivariateDistribution(DistributionMixin, ABC):
    """The posterior of one scalar, with the methods of a frozen SciPy distribution.

    Examples
    --------
    >>> import hard_edges as he
    >>> edge = he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3)).lower
    >>> edge.support()
    (-3.0, -0.7)
    >>> print(f"{edge.mean():.3f}, {edge.std():.3f}")
    -1.363, 0.573
    >>> edge.pdf([-1, 0]).round(3)
    array([0.906, 0.   ])
    >>> edge.cdf(edge.ppf([0.05, 0.95])).round(3)
    array([0.05, 0.95])
    """

    @abstractmethod
    def support(self) -> tuple[float, float]:
        """Return the lower and upper endpoints of the support."""

    @abstractmethod
    def mean(self) -> float:
        """Return the mean."""

    @abstractmethod
    def std(self) -> float:
        """Return the standard deviation."""

    @abstractmethod
    def pdf(self, x: ArrayLike) -> np.ndarray:
        """Evaluate the density at ``x``. It is 0 outside the support."""

    @abstractmethod
    def cdf(self, x: ArrayLike) -> np.ndarray:
        """Evaluate the probability at or below ``x``."""

    @abstractmethod
    def ppf(self, q: ArrayLike) -> np.ndarray:
        """Evaluate the quantile function at ``q``. It is NaN outside [0, 1]."""

    def sample(self, size: int, *, rng: Seed = None) -> np.ndarray:
        """Draw independent samples.

        Parameters
        ----------
        size : int
            Number of draws.
        rng : int or numpy.random.Generator, optional
            Seed or generator.

        Returns
        -------
        ndarray
            Draws of shape ``(size,)``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Edges([0.2, -0.7, 1.1], wall=(-3, 3)).lower.sample(1000, rng=1).shape
        (1000,)
        """
        return self.ppf(np.random.default_rng(rng).random(size))
