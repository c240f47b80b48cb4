"""The exact posterior of a window's two edges along one axis."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import convert_to_floats
from ..distribution import Seed, UnivariateDistribution
from .extremes import Extremes, validate_posterior
from .slack import SlackPosterior
from .tabulated import TabulatedDistribution

_MAX_LENGTH_RATIO = 1e50  # beyond it, squares and tail probabilities overflow or underflow


class Edge(UnivariateDistribution):
    """The marginal posterior of one edge, with the methods of a frozen SciPy distribution.

    It is the ``lower`` or ``upper`` of an ``Edges`` or a ``RoundedEdges``. Its support runs from
    the outermost star to the end of the wall.

    Examples
    --------
    >>> import hard_edges as he
    >>> edge = he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3)).upper
    >>> edge.support()
    (1.1, 3.0)
    >>> edge.ppf([0.05, 0.5, 0.95]).round(2)
    array([1.13, 1.56, 2.71])
    """

    def __init__(
        self, slack: TabulatedDistribution, inner_bound: float, outer_bound: float, unit: float
    ) -> None:
        self._slack, self._inner_bound, self._outer_bound = slack, inner_bound, outer_bound
        self._is_upper = outer_bound > inner_bound
        self._signed_unit = unit if self._is_upper else -unit

    def support(self) -> tuple[float, float]:
        bounds = self._inner_bound, self._outer_bound
        return min(bounds), max(bounds)

    def mean(self) -> float:
        return self._inner_bound + self._signed_unit * self._slack.mean

    def std(self) -> float:
        return abs(self._signed_unit) * self._slack.std

    def pdf(self, x: ArrayLike) -> np.ndarray:
        x = convert_to_floats("x", x)
        clipped = np.clip(x, *self.support())
        with np.errstate(divide="ignore", invalid="ignore"):  # n = 1: singular at the inner bound
            density = self._slack.pdf(np.abs(self._compute_slack(clipped))) / abs(self._signed_unit)
        density = np.where(np.isnan(density) & (x == self._inner_bound), np.inf, density)
        return np.where((x == clipped) | np.isnan(x), density, 0.0)[()]

    def cdf(self, x: ArrayLike) -> np.ndarray:
        return self._slack.compute_tails(self._compute_slack(x))[0 if self._is_upper else 1][()]

    def sf(self, x: ArrayLike) -> np.ndarray:  # type: ignore[override]
        """Evaluate the probability above ``x``, with full precision in the tail."""
        return self._slack.compute_tails(self._compute_slack(x))[1 if self._is_upper else 0][()]

    def ppf(self, q: ArrayLike) -> np.ndarray:
        q = np.asarray(q, dtype=float)
        tails = (q, 1 - q) if self._is_upper else (1 - q, q)
        slack = self._slack.invert_tails(*tails)
        low, high = self.support()
        x = np.clip(self._inner_bound + self._signed_unit * slack, low, high)
        return np.select([q == 0, q == 1, (q > 0) & (q < 1)], [low, high, x], np.nan)[()]

    def _compute_slack(self, x: ArrayLike) -> np.ndarray:
        return (convert_to_floats("x", x) - self._inner_bound) / self._signed_unit


class Edges:
    """The exact posterior of a window's two edges on one axis, given stars uniform between them.

    It is accurate from one star to a billion, in any unit, and with the wall very near or very far.

    Parameters
    ----------
    x : array_like
        The stars' positions along the axis.
    wall : (float, float)
        Lower and upper bounds on both edges.
    prior : {"flat", "sequential"}, default "flat"
        ``"flat"`` is uniform over all windows inside the wall. ``"sequential"`` takes the lower
        edge uniform on the wall, then the upper edge uniform above the lower.

    Attributes
    ----------
    extremes : Extremes
        The sufficient statistics, also available as ``n``, ``smallest`` and ``largest``.

    Raises
    ------
    ValueError
        If there is no posterior. The message names the cause: no stars, NaN or infinity, masked
        entries or dates, a star on or beyond the wall, or several stars that all share one
        coordinate. Also if ``wall`` or ``prior`` is invalid, or if the stars' range and their
        distance to the wall differ by a factor of more than 1e50.

    Examples
    --------
    >>> import hard_edges as he
    >>> edges = he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3))
    >>> print(f"{edges.lower.mean():.2f}, {edges.upper.ppf(0.95):.2f}")
    -1.36, 2.71
    """

    def __init__(self, x: ArrayLike, *, wall: ArrayLike, prior: str = "flat") -> None:
        self._initialize(Extremes.from_positions(x), wall, prior)

    @classmethod
    def from_extremes(
        cls, n: int, smallest: float, largest: float, *, wall: ArrayLike, prior: str = "flat"
    ) -> Self:
        """Build the posterior from its sufficient statistics.

        Parameters
        ----------
        n : int
            Number of stars.
        smallest, largest : float
            Their minimum and maximum position.
        wall : (float, float)
            Lower and upper bounds on both edges.
        prior : {"flat", "sequential"}, default "flat"
            As for ``Edges``.

        Returns
        -------
        Edges
            The posterior given any data set with these statistics.

        Raises
        ------
        ValueError
            As for ``Edges``, or if no data set has these statistics.

        Examples
        --------
        >>> import hard_edges as he
        >>> edges = he.Edges.from_extremes(*he.window.PUBLISHED_X, wall=(-3, 3))
        >>> print(f"{edges.lower.mean():.3f}")
        -0.353
        """
        smallest = float(convert_to_floats("smallest", smallest))
        largest = float(convert_to_floats("largest", largest))
        edges = cls.__new__(cls)
        edges._initialize(Extremes(n, smallest, largest), wall, prior)
        return edges

    def _initialize(self, extremes: Extremes, wall: ArrayLike, prior: str) -> None:
        self.wall = low, high = validate_posterior(extremes, wall, prior)
        self.n, self.smallest, self.largest = int(extremes.n), extremes.smallest, extremes.largest
        self.extremes, self.prior = extremes, prior
        self._unit = (self.largest - self.smallest) or (high - low)
        max_u, max_v = (self.smallest - low) / self._unit, (high - self.largest) / self._unit
        if not all(1 / _MAX_LENGTH_RATIO < ratio < _MAX_LENGTH_RATIO for ratio in (max_u, max_v)):
            raise ValueError(
                f"The range of the positions, ({self.smallest}, {self.largest}), and its distance "
                f"to `wall`, {self.wall}, differ by a factor of more than {_MAX_LENGTH_RATIO:g}, "
                "so the posterior cannot be computed accurately."
            )
        self._slack = SlackPosterior(float(self.n), max_u, max_v, prior == "sequential")

    @cached_property
    def lower(self) -> Edge:
        """The marginal of the left or bottom edge, with SciPy's methods and ``support``."""
        return Edge(self._slack.u_marginal, self.smallest, self.wall[0], self._unit)

    @cached_property
    def upper(self) -> Edge:
        """The marginal of the right or top edge, with SciPy's methods and ``support``."""
        return Edge(self._slack.v_marginal, self.largest, self.wall[1], self._unit)

    def pdf(self, lower: ArrayLike, upper: ArrayLike) -> np.ndarray:
        """Evaluate the joint density of the two edges.

        Parameters
        ----------
        lower, upper : array_like
            Positions of the edges. They broadcast against each other.

        Returns
        -------
        float or ndarray
            The density, which is 0 outside the support.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3)).pdf([-1, 0], 1.5).round(3)
        array([0.753, 0.   ])
        """
        low, high = np.clip(lower, *self.lower.support()), np.clip(upper, *self.upper.support())
        u, v = (self.smallest - low) / self._unit, (high - self.largest) / self._unit
        with np.errstate(divide="ignore"):  # n = 1: singular at u = v = 0
            density = self._slack.pdf(u, v) / self._unit / self._unit
        return np.where(((low == lower) & (high == upper)) | np.isnan(density), density, 0.0)[()]

    def sample(self, size: int, *, rng: Seed = None) -> np.ndarray:
        """Draw independent samples of both edges.

        Parameters
        ----------
        size : int
            Number of draws.
        rng : int or numpy.random.Generator, optional
            Seed or generator.

        Returns
        -------
        ndarray
            Rows of (lower, upper), of shape ``(size, 2)``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3)).sample(1000, rng=1).shape
        (1000, 2)
        """
        draws = self._slack.sample(size, np.random.default_rng(rng))
        draws *= [[-self._unit], [self._unit]]
        draws += [[self.smallest], [self.largest]]
        return np.clip(draws, *self.wall, out=draws).T

    def covers(self, x: ArrayLike) -> np.ndarray:
        """Return the probability that a position lies between the edges.

        Parameters
        ----------
        x : array_like
            Positions along the axis.

        Returns
        -------
        float or ndarray
            The posterior probability that ``lower < x < upper``.

        Examples
        --------
        >>> import hard_edges as he
        >>> he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3)).covers([-1.0, 0.0, 2.0]).round(2)
        array([0.65, 1.  , 0.25])
        """
        # At least one factor is 1 for every x, so the product needs no independence.
        return self.lower.cdf(x) * self.upper.sf(x)

    def __repr__(self) -> str:
        extremes = f"{self.n}, {self.smallest}, {self.largest}"
        return f"Edges.from_extremes({extremes}, wall={self.wall}, prior={self.prior!r})"
