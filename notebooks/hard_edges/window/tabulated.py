"""A distribution tabulated from its density by composite Gauss-Legendre quadrature."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

_DEGREE = 15
_NODES, _WEIGHTS = legendre.leggauss(_DEGREE + 1)
_VALUES_TO_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, _DEGREE))
_NEWTON_ITERATIONS = 12


class TabulatedDistribution:
    """Moments, tail probabilities and quantiles of a positive, unnormalised density.

    On each panel between `breakpoints` the density must be smooth and vary by a small factor.
    Each tail is accumulated from its own end, so that small probabilities keep their precision.
    """

    def __init__(
        self, density: Callable[[np.ndarray], np.ndarray], breakpoints: np.ndarray
    ) -> None:
        self._density, self._breakpoints = density, breakpoints
        self._half_widths = np.diff(breakpoints) / 2
        nodes = breakpoints[:-1] + self._half_widths * (1 + _NODES[:, None])
        values = density(nodes) * self._half_widths
        self.normalizer = float(_WEIGHTS @ values.sum(axis=1))
        values /= self.normalizer
        weights = _WEIGHTS[:, None] * values
        self.mean = float(np.sum(weights * nodes))
        self.std = self.mean * float(np.sqrt(np.sum(weights * (nodes / self.mean - 1) ** 2)))
        # Legendre coefficients, one column for each panel, in a local coordinate on (-1, 1).
        self._pdf_coefficients = _VALUES_TO_COEFFICIENTS @ values
        self._cdf_coefficients = legendre.legint(self._pdf_coefficients, lbnd=-1)
        self._panel_mass = weights.sum(axis=0)
        self._breakpoint_cdf = np.concatenate([[0], np.cumsum(self._panel_mass)])
        self._breakpoint_sf = np.concatenate([np.cumsum(self._panel_mass[::-1])[::-1], [0]])

    def pdf(self, x: np.ndarray) -> np.ndarray:
        """Evaluate the normalised density at `x` >= 0."""
        return self._density(x) / self.normalizer

    def compute_tails(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the CDF and the survival function at `x`."""
        breakpoints = self._breakpoints
        panel = self._find_panel(breakpoints, x)
        clipped = np.clip(x, breakpoints[0], breakpoints[-1])
        local_x = (clipped - breakpoints[panel]) / self._half_widths[panel] - 1
        partial_mass = legendre.legval(local_x, self._cdf_coefficients[:, panel], tensor=False)
        partial_mass = np.clip(partial_mass, 0, self._panel_mass[panel])
        cdf = self._breakpoint_cdf[panel] + partial_mass
        sf = self._breakpoint_sf[panel + 1] + (self._panel_mass[panel] - partial_mass)
        is_outside = [x <= breakpoints[0], x >= breakpoints[-1]]
        return (
            np.select(is_outside, [0.0, 1.0], np.minimum(cdf, 1)),
            np.select(is_outside, [1.0, 0.0], np.minimum(sf, 1)),
        )

    def invert_tails(self, cdf: np.ndarray, sf: np.ndarray) -> np.ndarray:
        """Return the quantile with these tail probabilities, computed from the smaller one."""
        use_cdf = cdf < sf
        panel = np.where(
            use_cdf,
            self._find_panel(self._breakpoint_cdf, cdf),
            self._find_panel(-self._breakpoint_sf, -sf),
        )
        partial_mass = np.where(
            use_cdf, cdf - self._breakpoint_cdf[panel], self._breakpoint_sf[panel] - sf
        )
        cdf_series, pdf_series = self._cdf_coefficients[:, panel], self._pdf_coefficients[:, panel]
        local_x = np.full(panel.shape, -1.0)
        # The density varies little on a panel, so Newton's method converges from its left end.
        for _ in range(_NEWTON_ITERATIONS):
            residual = legendre.legval(local_x, cdf_series, tensor=False) - partial_mass
            derivative = legendre.legval(local_x, pdf_series, tensor=False)
            local_x = np.clip(local_x - residual / derivative, -1, 1)
        return self._breakpoints[panel] + self._half_widths[panel] * (1 + local_x)

    def _find_panel(self, breakpoint_values: np.ndarray, values: np.ndarray) -> np.ndarray:
        index = np.searchsorted(breakpoint_values, values) - 1
        return np.clip(index, 0, self._half_widths.size - 1)
