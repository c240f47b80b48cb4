"""Transforms onto a polytope that has more faces than dimensions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy import optimize

from ..ir.interpreter import Values
from ..ir.nodes import TensorLike
from .base import Transform

_MIN_GAUGE = 1e-6
_MAX_LOG_TOTAL = 500.0
_MIN_SMOOTHED_SIZE = 13  # in fewer dimensions, a trajectory crosses few kinks
# Relative to `gauge_slope`. Smoothing caps the acceptance rate: near 0.92 for 2, and 0.99 for 8.
_SOFTMAX_SHARPNESS = 8
_FIXED_POINT_SCALE = 2.0**100


@dataclass(frozen=True, eq=False)
class PolytopeTransform(Transform):
    """Onto the set where `matrix @ variable + offset` is positive, as at `interior_point`."""

    matrix: np.ndarray
    offset: np.ndarray
    interior_point: np.ndarray

    @cached_property
    def center(self) -> TensorVariable:
        """A parameter: the interior point to which 0 is mapped."""
        return pt.tensor(shape=self.interior_point.shape)

    @property
    def default_parameters(self) -> Values:
        return {self.center: self.interior_point}

    def compute_slacks(self, value: np.ndarray) -> np.ndarray:
        return self.matrix @ value + self.offset

    def compute_gauge(self, origin: np.ndarray, ray: np.ndarray) -> float:
        """The Minkowski functional about `origin`: `origin + ray / gauge` lies on a face."""
        return float(np.max(-(self.matrix @ ray) / self.compute_slacks(origin)))

    def estimate_axis_scales(self) -> np.ndarray:
        """For each axis, a step from `interior_point` that stays well inside."""
        slacks = self.compute_slacks(self.interior_point)
        return 0.3 / np.linalg.norm(self.matrix / slacks[:, None], axis=0)


class RadialTransform(PolytopeTransform):
    """A gauge map: each ray from `center` is contracted so that it ends at a face.

    A gauge of `g` becomes `g / (1 + g**p) ** (1 / p)`, which is the identity far from the faces.
    """

    @property
    def has_kinks(self) -> bool:
        return True

    @cached_property
    def gauge_slope(self) -> TensorVariable:
        """A parameter: the typical slope of the log density in the log gauge. It sets no value."""
        return pt.tensor(shape=(1,))

    @property
    def default_parameters(self) -> Values:
        slope = np.full(1, float(self.unconstrained_size))  # that of a uniform density
        return {**super().default_parameters, self.gauge_slope: slope}

    @property
    def exponent(self) -> float:
        """`p`. The gauge of a uniform density then varies by about `1 / sqrt(size)` of its mean.

        So does a Gamma variable of shape `size`, and roughly a normal vector's norm.
        """
        return 2 + np.sqrt(self.unconstrained_size)

    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        ray = value - inputs[self.center]
        gauge = max(self.compute_gauge(inputs[self.center], ray), _MIN_GAUGE)
        return ray * self.expand_gauge(gauge) / gauge

    def expand_gauge(self, gauge: float) -> float:
        """The gauge of the unconstrained vector that is mapped to one of `gauge`."""
        return gauge * (-np.expm1(self.exponent * np.log(gauge))) ** (-1 / self.exponent)

    def compute_gauge_slope(
        self, inputs: Values, unconstrained: np.ndarray, gradient: np.ndarray
    ) -> float:
        """From the `gradient` of the log density, which includes `log_jac_det`."""
        gauge = np.maximum(self.compute_gauge(inputs[self.center], unconstrained), _MIN_GAUGE)
        radial_slope = gradient @ unconstrained + self.unconstrained_size + self.exponent
        return gauge**self.exponent * radial_slope

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        gauge = self._build_gauge(unconstrained)
        log_contraction = -pt.softplus(self.exponent * pt.log(gauge)) / self.exponent
        log_jac_det = (self.unconstrained_size + self.exponent) * log_contraction
        return self.center + pt.exp(log_contraction) * unconstrained, log_jac_det

    def _build_gauge(self, unconstrained: TensorVariable) -> TensorVariable:
        """In many dimensions, its gradient is a softmax average over the nearest faces.

        The value stays exact, and so does NUTS, which weights each point by its true density. Its
        energy error no longer grows at every kink, so it can take longer steps.
        """
        matrix = pt.constant(self.matrix)
        slacks = pt.dot(matrix, self.center) + self.offset
        gauges = -pt.dot(matrix, unconstrained) / slacks
        if self.unconstrained_size < _MIN_SMOOTHED_SIZE:
            # Recomputed from one row, so that the gradient needs no product with the whole matrix.
            face = pt.argmax(gauges)
            return pt.maximum(-(matrix[face] * unconstrained).sum() / slacks[face], _MIN_GAUGE)
        gauges = pt.maximum(gauges, _MIN_GAUGE)
        ratios = gauges / gauges.max()
        weights = pt.exp(_SOFTMAX_SHARPNESS * self.gauge_slope * (ratios - 1))
        return (_stop_gradient(weights / (weights * ratios).sum()) * gauges).sum()


def _stop_gradient(x: TensorVariable) -> TensorVariable:
    """For `x` of order 1. PyMC's rewrites would remove a `zero_grad` before differentiating."""
    return pt.floor(x * _FIXED_POINT_SCALE) / _FIXED_POINT_SCALE


class SimplexTransform(PolytopeTransform):
    """For a bounded polytope with one more face than dimensions, in barycentric coordinates.

    Each coordinate is the softplus of a position on a hyperplane, and all are then normalised. Far
    from the faces that changes nothing, so one variable can be precise while the others vary.
    """

    @cached_property
    def softplus_length(self) -> TensorVariable:
        """A parameter, with one positive entry for each face."""
        return pt.tensor(shape=self.offset.shape)

    @property
    def default_parameters(self) -> Values:
        return {self.center: self.interior_point, self.softplus_length: 3 * self._barycentric[1]}

    def compute_barycentric(self, values: np.ndarray) -> np.ndarray:
        matrix, reference = self._barycentric
        return reference + (values - self.interior_point) @ matrix.T

    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        length, target = inputs[self.softplus_length], self.compute_barycentric(value)
        central = self.compute_barycentric(inputs[self.center])
        slope = -np.expm1(-central / length)

        def compute_offsets(log_total: float) -> np.ndarray:
            softplus = np.exp(log_total) * target / length
            return slope * (length * (softplus + np.log(-np.expm1(-softplus) / slope)) - central)

        # The offsets lie on the hyperplane, where they sum to 0, for exactly one total.
        log_total = optimize.brentq(
            lambda log_total: np.arcsinh(compute_offsets(log_total).sum()),
            -_MAX_LOG_TOTAL,
            _MAX_LOG_TOTAL,
        )
        return np.linalg.solve(self._barycentric[0][:-1], compute_offsets(log_total)[:-1])

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        (matrix, reference), length = self._barycentric, self.softplus_length
        central = reference + pt.dot(matrix, self.center - self.interior_point)
        slope = -pt.expm1(-central / length)
        position = (central + pt.dot(matrix, unconstrained) / slope) / length + pt.log(slope)
        weights, log_slopes = length * pt.softplus(position), -pt.softplus(-position)
        barycentric = weights / weights.sum()
        displacement = pt.dot(np.linalg.inv(matrix[:-1]), (barycentric - reference)[:-1])
        log_slopes -= pt.log(slope)
        log_jac_det = log_slopes.sum() + pt.log((barycentric * pt.exp(-log_slopes)).sum())
        log_jac_det -= self.unconstrained_size * pt.log(weights.sum())
        return self.interior_point + displacement, log_jac_det

    @cached_property
    def _barycentric(self) -> tuple[np.ndarray, np.ndarray]:
        """The linear part of the barycentric coordinates, and their value at `interior_point`."""
        slacks = self.compute_slacks(self.interior_point)
        weights = np.append(np.linalg.solve(self.matrix[:-1].T, -self.matrix[-1]), 1)
        total = weights @ slacks
        return self.matrix * (weights / total)[:, None], slacks * weights / total
