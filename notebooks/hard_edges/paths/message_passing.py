"""Sum-product messages on the Markov chain of a path's values at the gates.

A message is a log-concave function of the path's value, normalised to a maximum of 1. A Brownian
transition convolves it with a Gaussian kernel, and a gate truncates it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log, pi, sqrt

import numpy as np

from .piecewise_polynomial import (
    NODES,
    WEIGHTS,
    PiecewisePolynomial,
    QuadratureError,
    merge_breakpoints,
)

KERNEL_RADIUS = 8.5  # in sds; beyond it a Gaussian kernel is below rounding error
TAIL_THRESHOLD = 1e-13  # relative to a message's maximum; tails below it are truncated
_MAX_CELL_WIDTH = 12  # in kernel sds; the widest that one panel's nodes integrate accurately
_ENVELOPE_FRACTIONS = np.linspace(0, 1, 13)  # bin edges of the rejection sampler's envelope
_BATCH_SIZE = 4096


@dataclass(frozen=True)
class PointMass:
    """The message of a known start: a point mass at 0, with the interface of `Message`."""

    low = high = log_scale = 0.0

    def convolve_with_gaussian(self, x: np.ndarray, sd: float) -> np.ndarray:
        return np.exp(-0.5 * (x / sd) ** 2) / (sd * sqrt(2 * pi))

    def suggest_breakpoints(self, sd: float) -> np.ndarray:
        return np.zeros(1)

    def sample_conditional(
        self, next_values: np.ndarray, sd: float, rng: np.random.Generator
    ) -> np.ndarray:
        return np.zeros_like(next_values)


type Factor = tuple[Message | PointMass, float]  # a message and the sd of its transition


@dataclass(frozen=True, slots=True)
class Message:
    """The function exp(log_scale) * polynomial(x) on [low, high], and 0 elsewhere."""

    polynomial: PiecewisePolynomial
    low: float
    high: float
    log_scale: float

    @classmethod
    def from_product(
        cls,
        factors: Sequence[Factor],
        low: float = -np.inf,
        high: float = np.inf,
        decay_rate: float = 0.0,
    ) -> Message:
        """Multiply exp(-decay_rate * x) on [low, high] by each convolved message in `factors`."""
        for message, sd in factors:
            low = max(low, message.low - KERNEL_RADIUS * sd)
            high = min(high, message.high + KERNEL_RADIUS * sd)
        if not low < high:
            raise QuadratureError("a gate is too narrow for floating point")

        def evaluate_product(x: np.ndarray) -> np.ndarray:
            values = np.exp(-decay_rate * x)
            for message, sd in factors:
                values *= message.convolve_with_gaussian(x, sd)
            return values

        candidates = [
            message.suggest_breakpoints(sd)
            for message, sd in factors
            if high - low > KERNEL_RADIUS * sd
        ]
        breakpoints = merge_breakpoints(low, high, *candidates)
        product = PiecewisePolynomial.from_function(evaluate_product, breakpoints)
        if not 0 < (maximum := product.values.max()) < np.inf:
            raise QuadratureError("a density overflows or underflows")
        polynomial = PiecewisePolynomial(product.breakpoints, product.values / maximum)
        # Truncating the tails keeps the cost proportional to the effective support.
        nodes = polynomial.nodes.ravel()
        significant = np.flatnonzero(polynomial.values > TAIL_THRESHOLD)
        low = nodes[significant[0] - 1] if significant[0] > 0 else low
        high = nodes[significant[-1] + 1] if significant[-1] + 1 < nodes.size else high
        log_scale = log(maximum) + sum(message.log_scale for message, _ in factors)
        return cls(polynomial, low, high, log_scale)

    def suggest_breakpoints(self, sd: float) -> np.ndarray:
        """Return breakpoints for the convolved message, graded towards each discontinuity."""
        if sd == 0:
            return self.polynomial.breakpoints
        is_discontinuous = self.polynomial.values[[0, -1], [0, -1]] > 1e-6
        discontinuities = np.array([self.low, self.high])[is_discontinuous]
        level_count = max(1, ceil(log((self.high - self.low) / (14 * sd), 4)))
        distances = 7 * sd * 4.0 ** np.arange(level_count)
        return (discontinuities[:, None] + np.concatenate([-distances, [0], distances])).ravel()

    def convolve_with_gaussian(self, x: np.ndarray, sd: float) -> np.ndarray:
        """Evaluate at `x` the convolution of `polynomial` with Normal(0, sd)."""
        if sd == 0:
            return self.polynomial(x)
        x_indices, _, terms = self.compute_convolution_terms(x, sd)
        return np.bincount(x_indices, terms.sum(axis=1), x.size)

    def compute_convolution_terms(
        self, x: np.ndarray, sd: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return an index into `x`, quadrature nodes and terms for each (x, cell) pair.

        Only cells within the kernel's radius are included, so a small `sd` costs no more.
        """
        radius, cell_width = KERNEL_RADIUS * sd, _MAX_CELL_WIDTH * sd
        lattice = np.empty(0)
        if self.high - self.low > cell_width:
            lattice_indices = np.unique((x[:, None] + [-radius, 0, radius]) // cell_width)
            if np.abs(lattice_indices).max() > 1e12:
                raise QuadratureError("a gate's width exceeds 1e13 sds of an adjacent increment")
            lattice = np.concatenate([lattice_indices, lattice_indices + 1]) * cell_width
        edges = merge_breakpoints(self.low, self.high, self.polynomial.breakpoints, lattice)
        lefts, widths = edges[:-1], edges[1:] - edges[:-1]
        overlaps = (lefts < (x + radius)[:, None]) & (edges[1:] > (x - radius)[:, None])
        x_indices, cells = overlaps.nonzero()

        nodes = lefts[:, None] + widths[:, None] * NODES
        masses = self.polynomial(nodes.ravel()).reshape(nodes.shape)
        masses *= (widths / (sd * sqrt(2 * pi)))[:, None] * WEIGHTS
        # Computed from the cell edges, to avoid the rounding error in `nodes`.
        z = ((lefts[cells] - x[x_indices]) / sd)[:, None] + (widths[cells] / sd)[:, None] * NODES
        return x_indices, nodes[cells], masses[cells] * np.exp(-0.5 * z * z)

    def sample_conditional(
        self, next_values: np.ndarray, sd: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw the value before a Normal(0, sd) increment, given each of `next_values`."""
        draws = np.empty_like(next_values)
        for start in range(0, next_values.size, _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            draws[batch] = self._sample_by_rejection(next_values[batch], sd, rng)
        return draws

    def _sample_by_rejection(
        self, next_values: np.ndarray, sd: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Use a piecewise-constant envelope: the message and the kernel are both unimodal."""
        nodes = self.polynomial.nodes.ravel()
        values = np.maximum(self.polynomial.values.ravel(), TAIL_THRESHOLD)
        # The factor 1.1 allows for a maximum between two nodes.
        upper_bounds = 1.1 * np.maximum(values[:-1], values[1:])
        clipped = np.clip(next_values, self.low, self.high)
        low = np.maximum(clipped - KERNEL_RADIUS * sd, self.low)
        high = np.minimum(clipped + KERNEL_RADIUS * sd, self.high)
        edges = low[:, None] + (high - low)[:, None] * _ENVELOPE_FRACTIONS
        lefts, rights = edges[:, :-1], edges[:, 1:]

        def evaluate_kernel(x: np.ndarray, center: np.ndarray) -> np.ndarray:
            return np.exp(-0.5 * ((x - center) / sd) ** 2)

        mode, centers = nodes[values.argmax()], next_values[:, None]
        envelope = upper_bounds[nodes[1:-1].searchsorted(np.clip(mode, lefts, rights))]
        envelope *= evaluate_kernel(np.clip(centers, lefts, rights), centers)
        cumulative = envelope.cumsum(axis=1)

        draws, pending = np.empty_like(next_values), np.arange(next_values.size)
        while pending.size:
            rows = pending.repeat(1 + 64 // pending.size)  # several proposals each when few remain
            u_bin, u_position, u_accept = rng.random((3, rows.size))
            bins = (cumulative[rows] < (u_bin * cumulative[rows, -1])[:, None]).sum(axis=1)
            x = lefts[rows, bins] + u_position * (rights[rows, bins] - lefts[rows, bins])
            density = np.maximum(self.polynomial(x), TAIL_THRESHOLD)
            density *= evaluate_kernel(x, next_values[rows])
            is_accepted = u_accept * envelope[rows, bins] <= density
            draws[rows[is_accepted]] = x[is_accepted]
            pending = pending[~is_accepted.reshape(pending.size, -1).any(axis=1)]
        return draws
