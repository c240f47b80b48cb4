"""The posterior of a window's edges given rounded (interval-censored) positions.

The probability of a value is the fraction of the window that its rounding cell overlaps, and only
the two outer cells can overlap partly. With slack variables u and v measured from those cells'
inner bounds, the likelihood is the product of min(slack, step) ** count for each, over width ** n.
"""

from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike
from scipy import optimize, special

from ..arrays import convert_to_floats
from .edges import Edge
from .extremes import Extremes, validate_posterior
from .tabulated import TabulatedDistribution

_NODES, _WEIGHTS = leggauss(12)
_MAX_LOG_DECAY = 60  # a density below exp(-60) of its maximum is treated as 0
_BATCH_SIZE = 256
_LOWER, _UPPER = 0, 1  # values of `side`


class RoundedExtremes(NamedTuple):
    """The sufficient statistics of one axis, for rounded positions.

    ``n``, ``smallest`` and ``largest`` are as in ``Extremes``. ``counts`` and ``steps`` give the
    number of ties and the rounding step, at the minimum and at the maximum.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.window.RoundedEdges([0, 0, 1, 3], 1, wall=(-5, 5)).extremes
    RoundedExtremes(n=4, smallest=0.0, largest=3.0, counts=(2, 1), steps=(1.0, 1.0))
    """

    n: int
    smallest: float
    largest: float
    counts: tuple[int, int]
    steps: tuple[float, float]

    @classmethod
    def from_positions(cls, x: ArrayLike, step: ArrayLike) -> Self:
        """Compute the statistics of ``x``, given one ``step`` or a pair for its two extremes."""
        n, smallest, largest = Extremes.from_positions(x)
        steps = convert_to_floats("step", step)
        if steps.shape not in ((), (2,)) or not ((steps > 0) & (steps < np.inf)).all():
            raise ValueError(f"`step` must be a positive number or a pair of them, got {step!r}.")
        lower_step, upper_step = np.broadcast_to(steps, 2).tolist()
        if largest - smallest < 0.99 * (lower_step + upper_step) / 2:
            raise ValueError(
                f"`x` must occupy at least two rounding cells, but occupies one with step={step!r}."
            )
        positions = convert_to_floats("x", x)
        lower_count = int(np.sum(positions < smallest + lower_step / 2))
        upper_count = int(np.sum(positions > largest - upper_step / 2))
        return cls(n, smallest, largest, (lower_count, upper_count), (lower_step, upper_step))

    @property
    def inner_bounds(self) -> tuple[float, float]:
        """The upper bound on the lower edge, and the lower bound on the upper edge."""
        low, high = self.smallest + self.steps[0] / 2, self.largest - self.steps[1] / 2
        return low, max(low, high)


def validate_rounded_posterior(
    extremes: RoundedExtremes, wall: ArrayLike, prior: str
) -> tuple[float, float]:
    """Like `validate_posterior`, but `wall` need only overlap the two outer cells."""
    low, high = extremes.inner_bounds
    return validate_posterior(Extremes(1 + (low < high), low, high), wall, prior)


class RoundedEdges:
    """The marginal posteriors of a window's edges, for positions rounded to the nearest ``step``.

    Parameters
    ----------
    x : array_like or RoundedExtremes
        The rounded positions along one axis, or their sufficient statistics.
    step : float or (float, float)
        The rounding step, or the steps at the minimum and at the maximum. Omit it if ``x`` is a
        ``RoundedExtremes``.
    wall : (float, float)
        Lower and upper bounds on both edges. It must overlap the two outer rounding cells.
    prior : {"flat", "sequential"}, default "flat"
        As for ``Edges``.

    Attributes
    ----------
    extremes : RoundedExtremes
        The sufficient statistics.

    Raises
    ------
    ValueError
        If ``step`` is not positive, if all positions are in one rounding cell, or if there is no
        posterior, as for ``Edges``.

    Examples
    --------
    >>> import hard_edges as he
    >>> edges = he.window.RoundedEdges([0, 1, 1, 2, 4, 4, 4], 1, wall=(-2, 6))
    >>> print(f"{edges.lower.mean():.2f}, {edges.upper.mean():.2f}")
    -0.50, 4.76
    """

    def __init__(
        self, x: ArrayLike, step: ArrayLike | None = None, *, wall: ArrayLike, prior: str = "flat"
    ) -> None:
        if not isinstance(x, RoundedExtremes):
            x = RoundedExtremes.from_positions(x, 0 if step is None else step)
        self.extremes = x
        self.wall, self.prior = validate_rounded_posterior(self.extremes, wall, prior), prior
        self.n, self.smallest, self.largest, self._counts, steps = self.extremes
        self._unit = self.largest - self.smallest
        low, high = self.extremes.inner_bounds
        self._steps, self._span = np.divide(steps, self._unit), (high - low) / self._unit
        self._max_slacks = (low - self.wall[0]) / self._unit, (self.wall[1] - high) / self._unit

    @cached_property
    def lower(self) -> Edge:
        """The marginal of the left or bottom edge, with SciPy's methods and ``support``."""
        return self._build_edge(_LOWER)

    @cached_property
    def upper(self) -> Edge:
        """The marginal of the right or top edge, with SciPy's methods and ``support``."""
        return self._build_edge(_UPPER)

    def _build_edge(self, side: int) -> Edge:
        inner_bound = self.extremes.inner_bounds[side]
        return Edge(self._tabulate_marginal(side), inner_bound, self.wall[side], self._unit)

    def _compute_joint_logp(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        logp = -self.n * np.log(self._span + u + v)
        for slack, count, step in zip((u, v), self._counts, self._steps, strict=True):
            logp += count * np.log(np.minimum(slack / step, 1))
        if self.prior == "sequential":
            logp -= np.log(self._span + u + self._max_slacks[_UPPER])
        return logp

    def _build_breakpoints(self, side: int, modes: np.ndarray, ratio: float) -> np.ndarray:
        """Return a row for each mode, graded towards that mode and the kink at slack = step."""
        step, max_slack = self._steps[side], self._max_slacks[side]
        # Offsets are in log(slack).
        min_offset, max_offset = 0.25 / self.n, _MAX_LOG_DECAY + abs(np.log(max_slack / step))
        offset_count = int(np.log(max_offset / min_offset) / np.log(ratio))
        offsets = np.geomspace(min_offset, max_offset, offset_count)
        offsets = np.union1d(offsets[offsets < 2], np.arange(2, max_offset, 2.0))
        mode_offsets = offsets[offsets < 30]
        kink_offsets = offsets[offsets < max_offset - _MAX_LOG_DECAY + 2]
        around_modes = modes[:, None] * np.exp(np.concatenate([-mode_offsets, [0], mode_offsets]))
        above_kink = np.tile(step * np.exp(np.append(0, kink_offsets)), (modes.size, 1))
        return np.sort(np.minimum(np.hstack([around_modes, above_kink]), max_slack), axis=1)

    def _compute_marginal_logp(self, side: int, slacks: ArrayLike) -> np.ndarray:
        """Integrate out the other side's slack, by quadrature over its logarithm."""
        other_side, flat_slacks = 1 - side, np.maximum(np.ravel(slacks), 1e-100)
        count, batches = self._counts[other_side], [np.empty(0)]
        for slack in np.array_split(flat_slacks, 1 + flat_slacks.size // _BATCH_SIZE):
            modes = count * (self._span + slack) / (self.n - count)
            modes = np.minimum(modes, min(self._steps[other_side], self._max_slacks[other_side]))
            log_breakpoints = np.log(self._build_breakpoints(other_side, modes, 2))[..., None]
            half_widths = np.diff(log_breakpoints, axis=1) / 2
            log_nodes = log_breakpoints[:, :-1] + half_widths * (1 + _NODES)
            fixed, nodes = slack[:, None, None], np.exp(log_nodes)
            u, v = (fixed, nodes) if side == _LOWER else (nodes, fixed)
            with np.errstate(divide="ignore"):
                log_terms = self._compute_joint_logp(u, v) + np.log(half_widths * _WEIGHTS)
            batches.append(special.logsumexp(log_terms + log_nodes, axis=(1, 2)))
        return np.concatenate(batches).reshape(np.shape(slacks))

    def _tabulate_marginal(self, side: int) -> TabulatedDistribution:
        compute_logp = partial(self._compute_marginal_logp, side)
        max_log_mode = np.log(min(self._steps[side], self._max_slacks[side]))
        optimum = optimize.minimize_scalar(
            lambda log_slack: -compute_logp(np.exp(log_slack)) - log_slack,
            bounds=(max_log_mode - 40, max_log_mode),
            options={"xatol": 1e-9},
        )
        mode = np.exp([optimum.x])
        breakpoints = np.unique(self._build_breakpoints(side, mode, 1.5))
        logp, mode_logp = compute_logp(breakpoints), compute_logp(mode)
        # Weight the upper tail by its contribution to the variance before truncating it.
        weighted_logp = logp + 3 * np.log(np.maximum(breakpoints / mode, 1))
        significant = np.flatnonzero(weighted_logp > mode_logp - _MAX_LOG_DECAY)
        retained = slice(max(significant[0] - 1, 0), significant[-1] + 2)
        log_breakpoints, logp = np.log(breakpoints[retained]), logp[retained]
        # Subdivide until logp changes by at most about 2 on a panel, and log(slack) by 0.4.
        panel_counts = np.ceil(
            np.maximum(np.abs(np.diff(logp)) / 2, np.diff(log_breakpoints) / 0.4)
        )
        indices = np.append(0, panel_counts.clip(1, 100).cumsum())
        refined = np.unique(np.exp(np.interp(np.arange(indices[-1] + 1), indices, log_breakpoints)))
        return TabulatedDistribution(lambda slack: np.exp(compute_logp(slack) - mode_logp), refined)
