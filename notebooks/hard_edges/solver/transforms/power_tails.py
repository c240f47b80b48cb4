"""The transform of a variable whose density diverges at its lower limit, as a vague Gamma does."""

from dataclasses import dataclass

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable

from ..ir.interpreter import Values
from ..ir.nodes import TensorLike
from .base import Transform
from .interval import IntervalTransform
from .leaky_softplus import build_leaky_softplus, invert_leaky_softplus


@dataclass(frozen=True, eq=False)
class PowerTailTransform(Transform):
    """Applies `inner` to `origin + unit * leaky_softplus(unconstrained, 1 / power)`.

    A density proportional to `gap ** (power - 1)` has a tail of length `1 / power` in the log of
    the gap. This shortens it to 1. If `inner` is an `IntervalTransform`, its lower limit is 0.
    """

    inner: Transform
    origin: np.ndarray
    unit: np.ndarray
    power: np.ndarray

    @property
    def default_parameters(self) -> Values:
        return self.inner.default_parameters

    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        position = (self.inner.forward(value, inputs) - self.origin) / self.unit
        return position - invert_leaky_softplus(position, 1 / self.power)[0]

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        displacement, log_slope = build_leaky_softplus(unconstrained, 1 / self.power)
        position = self.origin + self.unit * (unconstrained + displacement)
        value, log_jac_det = self.inner.backward_and_log_jac_det(position)
        if isinstance(self.inner, IntervalTransform):
            # PyTensor cancels this `exp` against the density's `log`, so the value may underflow.
            value = pt.exp(self.inner.build_log_gap(position, value).reshape(self.shape))
        return value, log_jac_det + log_slope.sum() + np.log(self.unit).sum()
