"""Adaptive piecewise-polynomial approximation of a univariate function, to about nine digits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from scipy import special

_NODE_COUNT = 32  # on each panel
_RELATIVE_TOLERANCE = 1e-9
_MAX_PANEL_COUNT = 500
_MAX_NEWTON_ITERATIONS = 30

# Gauss-Lobatto nodes include a panel's endpoints, so a boundary layer is always sampled.
_LOBATTO_NODES = np.concatenate([[-1], special.roots_jacobi(_NODE_COUNT - 2, 1, 1)[0], [1]])
_LEGENDRE_VALUES = special.eval_legendre(_NODE_COUNT - 1, _LOBATTO_NODES)
_BARYCENTRIC_WEIGHTS = 1 / _LEGENDRE_VALUES
_VALUES_TO_COEFFICIENTS = np.linalg.inv(legendre.legvander(_LOBATTO_NODES, _NODE_COUNT - 1)).T
_BASIS_INTEGRALS = legendre.legval(_LOBATTO_NODES, legendre.legint(np.eye(_NODE_COUNT), lbnd=-1))
_INTEGRATION_MATRIX = _VALUES_TO_COEFFICIENTS @ _BASIS_INTEGRALS / 2
NODES = (_LOBATTO_NODES + 1) / 2  # on [0, 1]
WEIGHTS = 1 / (_NODE_COUNT * (_NODE_COUNT - 1) * _LEGENDRE_VALUES**2)


class QuadratureError(ArithmeticError):
    """The quadrature did not reach its tolerance."""


def compute_nodes(lefts: np.ndarray, rights: np.ndarray) -> np.ndarray:
    """Return the quadrature nodes, with one row for each panel."""
    return lefts[:, None] + (rights - lefts)[:, None] * NODES


def merge_breakpoints(low: float, high: float, *candidates: np.ndarray) -> np.ndarray:
    """Return `low`, `high` and the `candidates` between them, sorted and unique."""
    points = np.concatenate([[low, high], *candidates])
    return np.unique(points[(points >= low) & (points <= high)])


@dataclass(frozen=True, slots=True)
class PiecewisePolynomial:
    """A piecewise polynomial, given by its `values` at the nodes of each panel."""

    breakpoints: np.ndarray
    values: np.ndarray

    @classmethod
    def from_function(
        cls, function: Callable[[np.ndarray], np.ndarray], breakpoints: np.ndarray
    ) -> PiecewisePolynomial:
        """Approximate a non-negative `function`, bisecting each panel until it converges."""
        lefts, rights = breakpoints[:-1], breakpoints[1:]
        accepted_lefts, accepted_values = np.empty(0), np.empty((0, _NODE_COUNT))
        maximum = 0.0
        while lefts.size:
            if accepted_lefts.size + lefts.size > _MAX_PANEL_COUNT or not (lefts < rights).all():
                raise QuadratureError("a density cannot be resolved in floating point")
            values = function(compute_nodes(lefts, rights).ravel()).reshape(-1, _NODE_COUNT)
            panel_maxima = values.max(axis=1)
            maximum = max(maximum, panel_maxima.max())
            # Bisection cannot reduce the rounding error in the nodes' positions.
            roundoff = 30 * np.spacing(np.maximum(-lefts, rights)) / (rights - lefts)
            tolerance = (_RELATIVE_TOLERANCE + roundoff) * np.maximum(panel_maxima, 1e-3 * maximum)
            is_converged = np.abs(values @ _VALUES_TO_COEFFICIENTS[:, -3:]).max(axis=1) <= tolerance
            accepted_lefts = np.concatenate([accepted_lefts, lefts[is_converged]])
            accepted_values = np.concatenate([accepted_values, values[is_converged]])
            lefts, rights = lefts[~is_converged], rights[~is_converged]
            midpoints = (lefts + rights) / 2
            lefts, rights = np.concatenate([lefts, midpoints]), np.concatenate([midpoints, rights])
        order = accepted_lefts.argsort()
        breakpoints = np.concatenate([accepted_lefts[order], breakpoints[-1:]])
        return cls(breakpoints, accepted_values[order])

    @property
    def nodes(self) -> np.ndarray:
        return compute_nodes(self.breakpoints[:-1], self.breakpoints[1:])

    @property
    def total(self) -> float:
        """The integral over all panels."""
        return self.compute_antiderivative().values[-1, -1]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Evaluate by barycentric interpolation at a vector `x` within the outer breakpoints."""
        panel = self.breakpoints[1:-1].searchsorted(x)
        left = self.breakpoints[panel]
        distances = ((x - left) / (self.breakpoints[panel + 1] - left))[:, None] - NODES
        distances[distances == 0] = 1e-100  # gives a coincident node all the weight
        weights = _BARYCENTRIC_WEIGHTS / distances
        return np.vecdot(weights, self.values[panel]) / weights.sum(axis=1)

    def compute_antiderivative(self) -> PiecewisePolynomial:
        """Return the antiderivative that is 0 at the first breakpoint."""
        integrals = self.values @ _INTEGRATION_MATRIX * np.diff(self.breakpoints)[:, None]
        offsets = integrals[:, -1].cumsum() - integrals[:, -1]
        return PiecewisePolynomial(self.breakpoints, integrals + offsets[:, None])

    def pdf(self, x: np.ndarray) -> np.ndarray:
        """Evaluate the normalised function, which is 0 beyond the outer breakpoints."""
        clipped = np.clip(x, self.breakpoints[0], self.breakpoints[-1])
        return np.maximum(self(clipped), 0) * (x == clipped) / self.total

    def cdf(self, x: np.ndarray) -> np.ndarray:
        antiderivative = self.compute_antiderivative()
        clipped = np.clip(x, self.breakpoints[0], self.breakpoints[-1])
        return np.clip(antiderivative(clipped) / antiderivative.values[-1, -1], 0, 1)

    def ppf(self, q: np.ndarray) -> np.ndarray:
        """Invert `cdf` by Newton's method, bracketed by two adjacent nodes."""
        antiderivative = self.compute_antiderivative()
        target, nodes = q * antiderivative.values[-1, -1], self.nodes.ravel()
        index = np.maximum.accumulate(antiderivative.values.ravel()).searchsorted(target)
        low, high = nodes[index - 1], nodes[index]
        tolerance = _RELATIVE_TOLERANCE * np.minimum(q, 1 - q) * target / q + 1e-14 * target
        x = (low + high) / 2
        for _ in range(_MAX_NEWTON_ITERATIONS):
            residual = antiderivative(x) - target
            if (np.abs(residual) <= tolerance).all():
                return x
            x = np.clip(x - residual / self(x), low, high)
        raise QuadratureError(f"a quantile did not converge in {_MAX_NEWTON_ITERATIONS} iterations")
