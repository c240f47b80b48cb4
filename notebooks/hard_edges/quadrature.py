"""Low-dimensional posteriors by the midpoint rule on a tensor-product grid."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from .arrays import convert_to_floats
from .distribution import UnivariateDistribution

_MAX_CELL_COUNT = 20_000_000
# Cells one sd wide, on which the midpoint rule is still accurate, hold up to 0.38 of a normal.
_MAX_MARGINAL_CELL_MASS = 0.4
_NODE_SHIFTS = (0.29, -0.17, 0.37, -0.23, 0.13)  # in cell widths, cycled over the axes
# Tolerances on the change in the result when the nodes are shifted.
_MAX_MOMENT_ERROR = 0.02  # of a mean or an sd, in sds, and of `log_total`
_MAX_TOTAL_VARIATION = 0.1  # of a marginal

type LogDensityFunction = Callable[..., ArrayLike]


@dataclass(frozen=True)
class Marginal(UnivariateDistribution):
    """The marginal posterior of one ``Grid`` parameter, with SciPy's distribution methods.

    Attributes
    ----------
    boundaries : ndarray
        The cell boundaries.
    mass : ndarray
        The probability of each cell.
    """

    boundaries: np.ndarray
    mass: np.ndarray

    def support(self) -> tuple[float, float]:
        return float(self.boundaries[0]), float(self.boundaries[-1])

    def mean(self) -> float:
        return float(self.mass @ _compute_midpoints(self.boundaries))

    def std(self) -> float:
        return math.sqrt(self.mass @ (_compute_midpoints(self.boundaries) - self.mean()) ** 2)

    def pdf(self, x: ArrayLike) -> np.ndarray:
        x = np.asarray(x, dtype=float)
        midpoints = _compute_midpoints(self.boundaries)
        density = np.interp(x, midpoints, self.mass / np.diff(self.boundaries))
        return np.where((x < self.boundaries[0]) | (x > self.boundaries[-1]), 0.0, density)

    def cdf(self, x: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(x, float), self.boundaries, np.append(0, self.mass.cumsum()))

    def ppf(self, q: ArrayLike) -> np.ndarray:
        q = np.asarray(q, dtype=float)
        x = np.interp(q, np.append(0, self.mass.cumsum()), self.boundaries)
        return np.select([q == 0, q == 1, (q > 0) & (q < 1)], [*self.support(), x], np.nan)[()]


class Grid(Mapping[str, Marginal]):
    """A posterior of a few parameters by the midpoint rule, to check a fit against.

    A grid is a mapping: ``grid[name]`` is that parameter's marginal, with SciPy's distribution
    methods.

    Parameters
    ----------
    log_density : callable
        The log density, up to a constant. It takes the parameters as keywords, as arrays that
        broadcast, and returns ``-inf`` where the density is zero.
    **boundaries : array_like
        For each parameter, its increasing cell boundaries, which need not be evenly spaced. The
        outer two are the support: mass beyond them is truncated. The others should include every
        discontinuity of the density.

    Attributes
    ----------
    boundaries : dict of str to ndarray
        Each parameter's cell boundaries.
    points : dict of str to ndarray
        Each parameter's cell midpoints, shaped to broadcast.
    mass : ndarray
        The probability of each cell, with one axis for each parameter.
    log_total : float
        The logarithm of the integral of ``exp(log_density)``.

    Raises
    ------
    ValueError
        If the grid is too coarse for the posterior or has over 20 million cells, if the boundaries
        are invalid, or if ``log_density`` returns NaN or ``+inf`` anywhere, or ``-inf`` everywhere.

    Examples
    --------
    >>> import numpy as np
    >>> import hard_edges as he
    >>> grid = he.Grid(lambda rate: 2 * np.log(rate) - rate, rate=np.linspace(0, 30, 601))
    >>> print(f"{grid['rate'].mean():.2f}, {grid['rate'].var():.2f}")
    3.00, 3.00
    """

    def __init__(self, log_density: LogDensityFunction, /, **boundaries: ArrayLike) -> None:
        self.boundaries = {
            name: _validate_boundaries(name, values) for name, values in boundaries.items()
        }
        if not boundaries:
            raise ValueError(
                "Grid needs at least one parameter, as in Grid(f, scale=np.linspace(0, 5, 200))."
            )
        cell_count = math.prod(len(values) - 1 for values in self.boundaries.values())
        if cell_count > _MAX_CELL_COUNT:
            raise ValueError(
                f"The grid has {cell_count:,} cells, and the limit is {_MAX_CELL_COUNT:,}."
            )
        self.points = self._build_nodes(shift_sign=0)
        log_masses = self._compute_log_masses(log_density, self.points)
        if np.all(log_masses == -np.inf):
            raise ValueError("`log_density` is -inf, so the density is zero on the whole grid.")
        self.mass = np.exp(log_masses - log_masses.max())
        self.log_total = float(log_masses.max() + np.log(self.mass.sum()))
        self.mass /= self.mass.sum()

        for name, marginal in self.items():
            if (max_mass := marginal.mass.max()) > _MAX_MARGINAL_CELL_MASS:
                raise ValueError(
                    f"One cell of `{name}` holds {max_mass:.0%} of the posterior, and the limit is "
                    f"{_MAX_MARGINAL_CELL_MASS:.0%}. Make its cells finer."
                )
        self._check_shift_invariance(log_density)

    def __getitem__(self, name: str) -> Marginal:
        other_axes = tuple(axis for axis, key in enumerate(self.boundaries) if key != name)
        return Marginal(self.boundaries[name], self.mass.sum(axis=other_axes))

    def __iter__(self) -> Iterator[str]:
        return iter(self.boundaries)

    def __len__(self) -> int:
        return len(self.boundaries)

    def moments(self, quantity: Callable[..., ArrayLike]) -> tuple[float, float]:
        """Return the posterior mean and standard deviation of a function of the parameters.

        Parameters
        ----------
        quantity : callable
            Takes the parameters as keywords, as ``log_density`` does.

        Returns
        -------
        mean, sd : float
            The moments of ``quantity``.

        Examples
        --------
        >>> import numpy as np
        >>> import hard_edges as he
        >>> axis = np.linspace(-8, 8, 101)
        >>> grid = he.Grid(lambda a, b: -(a**2 + b**2) / 2, a=axis, b=axis)
        >>> np.round(grid.moments(lambda a, b: 1 + a - b), 3)
        array([1.   , 1.414])
        """
        values = np.asarray(quantity(**self.points), dtype=float)
        mean = float(np.sum(self.mass * values))
        return mean, math.sqrt(np.sum(self.mass * (values - mean) ** 2))

    def _build_nodes(self, shift_sign: int) -> dict[str, np.ndarray]:
        """Return one node for each cell: the midpoint, shifted unless `shift_sign` is 0."""
        axes: list[np.ndarray] = []
        for boundaries, shift in zip(self.boundaries.values(), cycle(_NODE_SHIFTS), strict=False):
            # The sign alternates along the first axis, since a ridge may be parallel to the shift.
            sign = shift_sign * (1 if axes else (-1) ** np.arange(boundaries.size - 1))
            axes.append(_compute_midpoints(boundaries) + sign * shift * np.diff(boundaries))
        return dict(zip(self.boundaries, np.ix_(*axes), strict=True))

    def _compute_log_masses(
        self, log_density: LogDensityFunction, nodes: dict[str, np.ndarray]
    ) -> np.ndarray:
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):  # log(0) is valid
            logp = np.asarray(log_density(**nodes), dtype=float)
        if not np.all(logp < np.inf):
            raise ValueError("`log_density` returned NaN or +inf. Return -inf outside the support.")
        log_widths = (np.log(np.diff(boundaries)) for boundaries in self.boundaries.values())
        return logp + sum(np.ix_(*log_widths))

    def _check_shift_invariance(self, log_density: LogDensityFunction) -> None:
        """Integrate again at shifted nodes, to detect a ridge that falls between the midpoints."""
        power_sums = np.zeros((len(self), 3))  # of z**0, z**1 and z**2, for the z-score on an axis
        shifted_masses = np.zeros((len(self), max(self.mass.shape)))
        moments = [(marginal.mean(), marginal.std()) for marginal in self.values()]
        with np.errstate(all="ignore"):
            for nodes in map(self._build_nodes, (-1, 1)):
                mass = np.exp(self._compute_log_masses(log_density, nodes) - self.log_total) / 2
                for axis, (x, (mean, sd)) in enumerate(zip(nodes.values(), moments, strict=True)):
                    axis_mass = mass.sum(axis=tuple(set(range(len(self))) - {axis}))
                    powers = np.vander((x.ravel() - mean) / sd, 3, increasing=True)
                    power_sums[axis] += axis_mass @ powers
                    shifted_masses[axis, : axis_mass.size] += axis_mass
            z_mean, z_square_mean = (power_sums[:, 1:] / power_sums[:, :1]).T
            z_sd = np.sqrt(z_square_mean - z_mean**2)
            moment_error = np.abs([np.log(power_sums[:, 0]), z_mean, z_sd - 1]).max()
        total_variation = max(
            np.abs(shifted_mass[: marginal.mass.size] - marginal.mass).sum() / 2
            for shifted_mass, marginal in zip(shifted_masses, self.values(), strict=True)
        )
        if not (moment_error <= _MAX_MOMENT_ERROR and total_variation <= _MAX_TOTAL_VARIATION):
            raise ValueError(
                "The grid is too coarse: the result changes when the nodes are shifted within "
                "their cells. Make the cells finer or, if the posterior is a narrow ridge, "
                "reparameterise by the distance across the ridge."
            )


def _compute_midpoints(boundaries: np.ndarray) -> np.ndarray:
    return (boundaries[:-1] + boundaries[1:]) / 2


def _validate_boundaries(name: str, boundaries: ArrayLike) -> np.ndarray:
    values = convert_to_floats(name, boundaries)
    is_finite_vector = values.ndim == 1 and len(values) > 1 and np.isfinite(values).all()
    if not (is_finite_vector and (np.diff(values) > 0).all()):
        raise ValueError(
            f"The boundaries of `{name}` must be two or more increasing finite numbers, "
            f"got {np.array2string(values, threshold=6)}."
        )
    return values
