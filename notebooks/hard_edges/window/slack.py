"""The posterior of the slack variables u = smallest - lower and v = upper - largest.

The density is (span + u + v) ** -n on 0 < u < max_u, 0 < v < max_v. The sequential prior divides it
by span + max_v + u. Lengths are in units of the data's range, so `span` is 1, or 0 when n is 1.
Slack variables keep full precision when they are tiny relative to the edges' positions.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.legendre import leggauss

from .tabulated import TabulatedDistribution

_MAX_LOG_DECAY = 600  # a density below exp(-600) of its maximum is treated as 0
_BATCH_SIZE = 2**14  # small enough for the CPU cache


@dataclass(frozen=True)
class SlackPosterior:
    """The joint posterior of (u, v)."""

    n: float
    max_u: float
    max_v: float
    has_sequential_prior: bool

    @property
    def span(self) -> float:
        return 0.0 if self.n == 1 else 1.0

    @cached_property
    def u_marginal(self) -> TabulatedDistribution:
        return TabulatedDistribution(
            lambda u: self._integrate_likelihood(u, self.max_v) * self._evaluate_prior(u),
            self._build_breakpoints(self.max_u),
        )

    @cached_property
    def v_marginal(self) -> TabulatedDistribution:
        breakpoints = self._build_breakpoints(self.max_v)
        if self.has_sequential_prior:
            return TabulatedDistribution(self._integrate_sequential_density, breakpoints)
        return TabulatedDistribution(
            lambda v: self._integrate_likelihood(v, self.max_u), breakpoints
        )

    def pdf(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Evaluate the joint density inside the support."""
        likelihood = 1 / (u + v) if self.n == 1 else np.exp(-self.n * np.log1p(u + v))
        return likelihood * self._evaluate_prior(u) / self.u_marginal.normalizer

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Return independent draws of (u, v), of shape (2, size)."""
        sample_batch = self._sample_by_rejection if self.n > 2 else self._sample_by_inversion
        draws, draw_count = np.empty((2, size)), 0
        while draw_count < size:
            u, v = sample_batch(*rng.random((2, min(size - draw_count, _BATCH_SIZE))))
            draws[:, draw_count : draw_count + u.size] = u, v
            draw_count += u.size
        return draws

    def _sample_by_inversion(self, p: np.ndarray, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Transform the uniform variates `p` to u, and `q` to v given u."""
        u = self.u_marginal.invert_tails(1 - p, p)
        min_width = self.span + u
        area = q * _integrate_power_law(self.n, self.max_v / min_width)
        return u, min_width * _invert_power_law_integral(self.n, area)

    def _sample_by_rejection(self, p: np.ndarray, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Propose u as if `max_v` were infinite. The acceptance rate is at least 1/3."""
        u = _invert_power_law_integral(self.n - 1, p * _integrate_power_law(self.n - 1, self.max_u))
        # The conditional normaliser of v is largest at u = 0. Inverting with that bound and
        # rejecting v >= max_v both corrects the proposal and draws v given u.
        area = q * _integrate_power_law(self.n, self.max_v) / self._evaluate_prior(u)
        with np.errstate(invalid="ignore", divide="ignore"):  # NaN and inf are rejected
            v = (1 + u) * _invert_power_law_integral(self.n, area)
        is_accepted = v < self.max_v
        return u[is_accepted], v[is_accepted]

    def _evaluate_prior(self, u: np.ndarray) -> np.ndarray | float:
        """Return the prior density relative to its value at u = 0."""
        return 1 / (1 + u / (self.span + self.max_v)) if self.has_sequential_prior else 1.0

    def _integrate_likelihood(self, slack: np.ndarray, other_max: float) -> np.ndarray:
        """Fix one slack variable, and integrate the likelihood over the other to `other_max`."""
        if self.n == 1:
            return np.log1p(other_max / slack)
        decay = np.exp((1 - self.n) * np.log1p(slack))
        return decay * _integrate_power_law(self.n, other_max / (1 + slack))

    def _integrate_sequential_density(self, v: np.ndarray) -> np.ndarray:
        """Integrate the likelihood times the sequential prior over u."""
        if self.n == 1:
            ratio = self.max_u / (self.max_u + self.max_v) / v
            z = ratio * np.maximum(self.max_v - v, 1e-20 * self.max_v)
            return self.max_v * ratio * np.log1p(z) / z
        # Substituting 1 + u + v = (1 + v) exp(s) makes the integrand a smooth decay in s.
        max_s = np.minimum(np.log1p(self.max_u / (1 + v)), 40 / (self.n - 1))
        total = np.zeros_like(max_s)
        for node, weight in zip(*leggauss(96), strict=True):
            s = max_s * (1 + node) / 2
            total += weight * np.exp((1 - self.n) * s) * self._evaluate_prior((1 + v) * np.expm1(s))
        return np.exp((1 - self.n) * np.log1p(v)) * total * max_s / 2

    def _build_breakpoints(self, max_slack: float) -> np.ndarray:
        """On each panel the slack grows by a factor <= 1.5 and the log likelihood falls by <= 2."""
        if self.n == 1:  # the density has a logarithmic singularity at 0
            start, stop, decay_points = 1e-18 * min(self.max_u, self.max_v), max_slack, np.empty(0)
        else:
            decay_points = np.expm1(np.arange(2, _MAX_LOG_DECAY + 1, 2) / self.n)
            start, stop = min(max_slack, 1 / self.n) / 4, min(max_slack, decay_points[-1])
        geometric_points = np.geomspace(start, stop, 2 + int(np.log(stop / start) / np.log(1.5)))
        return np.unique(np.concatenate([[0], geometric_points, decay_points[decay_points < stop]]))


def _integrate_power_law(n: float, limit: np.ndarray | float) -> np.ndarray:
    """Integrate (1 + z) ** -n from 0 to `limit`."""
    return np.log1p(limit) if n == 1 else np.expm1((1 - n) * np.log1p(limit)) / (1 - n)


def _invert_power_law_integral(n: float, area: np.ndarray) -> np.ndarray:
    """Return the `limit` at which `_integrate_power_law` equals `area`."""
    return np.expm1(area if n == 1 else np.log1p((1 - n) * area) / (1 - n))
