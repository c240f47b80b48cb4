"""The transform of an unbounded variable whose density falls steeply past a moving limit."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pytensor.tensor import TensorVariable

from ..ir.interpreter import Program, Values
from ..ir.nodes import TensorLike
from .interval import IntervalTransform
from .leaky_softplus import build_leaky_softplus, invert_leaky_softplus

_MIN_LEAK = 1e-6  # keeps the map onto the real line when a width is 0


class SoftLimit(NamedTuple):
    """The density decays over about `width` past `limit`. Both depend on earlier variables."""

    side: int  # 1 for a lower limit, -1 for an upper one
    limit: TensorVariable
    width: TensorVariable


@dataclass(frozen=True, eq=False, kw_only=True)
class SoftLimitTransform(IntervalTransform):
    """Contracts the position past each of `soft_limits`, so that the decay there is not steep.

    `lower` and `upper` are None. The range is the real line for any finite limits and widths.
    """

    soft_limits: tuple[SoftLimit, ...]

    @property
    def has_constant_frame(self) -> bool:
        return False

    def forward_with_slope(
        self, value: np.ndarray, inputs: Values
    ) -> tuple[np.ndarray, np.ndarray]:
        (length,), total_slope = self._length_program(inputs), np.ones(value.size)
        for side, program in reversed(self._limit_programs):
            limit, leak = program(inputs)
            displacement, slope = invert_leaky_softplus(side * (value - limit) / length, leak)
            value, total_slope = value - side * length * displacement, total_slope * slope
        origin, scale = self.evaluate_frame(inputs)
        return (value - origin) / scale, scale * total_slope

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        value, log_jac_det = super().backward_and_log_jac_det(unconstrained)
        for side, limit, width in self.soft_limits:
            gap = side * (value - limit) / self._length
            displacement, log_slope = build_leaky_softplus(gap, self._build_leak(width))
            value += side * self._length * displacement
            log_jac_det += log_slope.sum()
        return value, log_jac_det

    def _build_leak(self, width: TensorVariable) -> TensorVariable:
        """The sd of a product of normals with sds `width` and 1, in softplus lengths."""
        variance = (width / self._length) ** 2 + _MIN_LEAK**2
        return (1 + 1 / variance) ** -0.5

    @cached_property
    def _limit_programs(self) -> list[tuple[int, Program]]:
        return [
            (side, Program([limit, self._build_leak(width)]))
            for side, limit, width in self.soft_limits
        ]
