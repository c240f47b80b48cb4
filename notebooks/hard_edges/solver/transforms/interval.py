"""The transform that keeps each element of a variable between limits, which may move."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable
from pytensor.tensor.math import Argmax

from ..ir.gradients import differentiate_logp
from ..ir.interpreter import Program, Values
from ..ir.nodes import TensorLike, is_result_of
from ..tolerances import UNBOUNDED
from .base import Transform

_MIN_RELATIVE_GAP = 1e-12  # in softplus lengths; keeps `forward` finite on a limit
_BOUNDARY_RTOL, _INWARD_FRACTION = 1e-9, 1e-3
_MAX_ORIGIN_OVERSHOOT = 8  # in softplus lengths
_MAX_LINEAR_LOG_GAP = -37  # below it, a softplus equals an exponential to within rounding


class IntervalParameters(NamedTuple):
    """The symbolic inputs that calibration sets. The first three are 0 or 1 for each element."""

    from_lower: TensorVariable  # the position is measured from the lower limit
    from_upper: TensorVariable
    uses_width: TensorVariable  # and as a fraction of the interval's width
    softplus_length: TensorVariable  # in units of the position
    # The lowest lower limit, highest upper limit and greatest width that the position follows.
    frame_limits: tuple[TensorVariable, ...]


class HierarchicalPrior(NamedTuple):
    """The flat location and scale of a variable's prior, as functions of earlier variables."""

    location: TensorVariable
    scale: TensorVariable
    log_likelihood: TensorVariable  # the other terms that depend on the variable
    information_share: float = 1.0  # of that likelihood's curvature, if other variables share it
    is_noncentered: bool = False  # the prior is fixed, and the hierarchy's mean has a soft limit


class PseudoLikelihood(NamedTuple):
    """Symbolic inputs that calibration sets: a normal that stands for each element's data."""

    mean: TensorVariable
    precision: TensorVariable


@dataclass(frozen=True, eq=False)
class IntervalTransform(Transform):
    """A soft clip: a position on the real line is folded inside the limits by a softplus at each.

    Far from both limits, the variable equals the position. Close to one, the position is the log
    of the gap. The position can be measured from a moving limit, in units of `slack_scale`, so that
    the two move together. A limit that `has_pole` can diverge, so it is followed only so far.

    With a `prior`, any other position is standardised by the product of that prior and a
    `pseudo_likelihood`. That is non-centred for a narrow prior, and centred for a wide one.
    """

    lower: TensorVariable | None
    upper: TensorVariable | None
    slack_scale: TensorVariable
    has_pole: bool = False
    prior: HierarchicalPrior | None = None

    @property
    def has_constant_frame(self) -> bool:
        """Whether the transform is the same for all values of the earlier variables."""
        limits = (self.lower, self.upper)
        return not self.prior and all(x is None or isinstance(x, Constant) for x in limits)

    @cached_property
    def has_kinks(self) -> bool:
        limits = [limit for limit in (self.lower, self.upper) if limit is not None]
        return any(is_result_of(x, Argmax) for x in ancestors(limits))

    @cached_property
    def pseudo_likelihood(self) -> PseudoLikelihood:
        return PseudoLikelihood(*(pt.tensor(shape=(self.unconstrained_size,)) for _ in range(2)))

    @cached_property
    def parameters(self) -> IntervalParameters:
        inputs = [pt.tensor(shape=(self.unconstrained_size,)) for _ in range(7)]
        from_lower, from_upper, uses_width, length, *frame_limits = inputs
        return IntervalParameters(
            from_lower, from_upper, uses_width, length, tuple(frame_limits) * self.has_pole
        )

    @property
    def default_parameters(self) -> Values:
        inputs = (*self.parameters[:4], *self.parameters.frame_limits)
        values = (0.0, 0.0, 0.0, 1.0, -UNBOUNDED, UNBOUNDED, UNBOUNDED)
        size = self.unconstrained_size
        defaults = {x: np.full(size, value) for x, value in zip(inputs, values, strict=False)}
        return defaults | {x: np.zeros(size) for x in self.pseudo_likelihood if self.prior}

    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        return self.forward_with_slope(value, inputs)[0]

    def forward_with_slope(
        self, value: np.ndarray, inputs: Values
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return `forward`, and the derivative of `backward` there."""
        lower, upper = self.evaluate_limits(inputs)
        origin, scale = self.evaluate_frame(inputs)
        (length,) = self._length_program(inputs)
        below, above = (
            -np.expm1(-np.maximum(gap / length, _MIN_RELATIVE_GAP))
            for gap in (value - lower, upper - value)
        )
        position = value + length * np.log(below / above)
        slope = scale * below * above / -np.expm1((lower - upper) / length)
        return (position - origin) / scale, slope

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        origin, scale = self._frame
        value = position = origin + scale * unconstrained
        length = self._length
        log_slope = pt.log(scale * pt.ones_like(unconstrained))
        margin = 0
        for side, limit in [(1, self.lower), (-1, self.upper)]:
            if limit is not None:
                excess = side * (limit - position) / length
                is_past, overshoot = excess > 0, pt.softplus(excess)
                # Measuring from the limit keeps a gap of 1e-200, which a vague prior reaches.
                value, log_slope = pt.switch(is_past, limit, value), log_slope - overshoot
                margin += side * length * pt.softplus(pt.switch(is_past, -excess, excess))
        if self.lower is not None and self.upper is not None:
            log_slope += pt.log1mexp(pt.minimum(self.lower - self.upper, 0) / length)
        return value + margin, log_slope.sum()

    def build_log_gap(self, unconstrained: TensorVariable, value: TensorVariable) -> TensorVariable:
        """`log(value - lower)` with no underflow, where `value` is the result of `backward`."""
        origin, scale = self._frame
        log_gap = (origin + scale * unconstrained - self.lower) / self._length
        is_linear = log_gap < _MAX_LINEAR_LOG_GAP
        log_gap += pt.log(self._length)
        if self.upper is not None:
            log_gap += pt.log1mexp(pt.minimum(self.lower - self.upper, 0) / self._length)
        return pt.switch(is_linear, log_gap, pt.log(pt.switch(is_linear, 1, value - self.lower)))

    def evaluate_limits(self, inputs: Values) -> list[np.ndarray]:
        """The lower and upper limits. A missing one is `UNBOUNDED` in magnitude."""
        return self._limits_program(inputs)

    def evaluate_frame(self, inputs: Values) -> list[np.ndarray]:
        """The origin and the scale of the position."""
        return self._frame_program(inputs)

    def evaluate_prior(self, inputs: Values) -> list[np.ndarray]:
        """The scale of `prior`, and the flat gradient of its `log_likelihood`."""
        return self._prior_program(inputs)

    def move_inside(self, guess: np.ndarray, inputs: Values) -> tuple[np.ndarray, np.ndarray]:
        """Reflect `guess` in a limit that it violates. Return it, and its gap to the nearer one."""
        lower, upper = self.evaluate_limits(inputs)
        limit = np.where(guess - lower < upper - guess, lower, upper)
        gap = np.minimum(guess - lower, upper - guess)
        inward = np.maximum(-gap, _INWARD_FRACTION * np.abs(limit))
        inward = np.minimum(np.where(inward > 0, inward, 1), (upper - lower) / 2)
        reflected = np.where(limit == lower, lower + inward, upper - inward)
        value = np.where(gap > _BOUNDARY_RTOL * np.abs(limit), guess, reflected)
        return value, np.minimum(value - lower, upper - value)

    @cached_property
    def _frame(self) -> tuple[TensorLike, TensorLike]:
        lower, upper = self.lower, self.upper
        if self.has_constant_frame or (lower is None and upper is None):
            return self._unanchored_frame
        from_lower, from_upper, uses_width, _, frame_limits = self.parameters
        width = 0 if lower is None or upper is None else upper - lower
        if frame_limits:
            lower = None if lower is None else pt.maximum(lower, frame_limits[0])
            upper = None if upper is None else pt.minimum(upper, frame_limits[1])
            width = pt.minimum(width, frame_limits[2])
        anchors = [(from_lower, lower), (from_upper, upper)]
        origin = sum(weight * limit for weight, limit in anchors if limit is not None)
        is_anchored = from_lower + from_upper
        unanchored_origin, unanchored_scale = self._unanchored_frame
        if self.prior:
            origin += (1 - is_anchored) * unanchored_origin
        scale = (1 - is_anchored) * unanchored_scale + (is_anchored - uses_width) * self.slack_scale
        return origin, scale + uses_width * width

    @cached_property
    def _unanchored_frame(self) -> tuple[TensorLike, TensorLike]:
        if not self.prior:
            return 0, 1.0
        (mean, precision), variance = self.pseudo_likelihood, self.prior.scale**2
        shrinkage = 1 / (1 + precision * variance)
        return mean + shrinkage * (self.prior.location - mean), pt.sqrt(shrinkage * variance)

    @cached_property
    def _length(self) -> TensorVariable:
        """A narrow prior far past a limit lengthens the softplus, or the gap would round to 0."""
        origin, scale = self._frame
        length = scale * self.parameters.softplus_length
        for side, limit in [(1, self.lower), (-1, self.upper)] if self.prior else []:
            if limit is not None:
                overshoot = pt.maximum(side * (limit - origin), 0)
                length = pt.sqrt(length**2 + (overshoot / _MAX_ORIGIN_OVERSHOOT) ** 2)
        return length

    @cached_property
    def _length_program(self) -> Program:
        return Program([self._length])

    @cached_property
    def _prior_program(self) -> Program:
        assert self.prior
        _, gradient = differentiate_logp(self.prior.log_likelihood, self.variable)
        return Program([self.prior.scale, gradient.ravel()], is_gradient=True)

    @cached_property
    def _frame_program(self) -> Program:
        return Program([pt.as_tensor(x) for x in self._frame])

    @cached_property
    def _limits_program(self) -> Program:
        unbounded = np.full(self.unconstrained_size, UNBOUNDED)
        lower = pt.constant(-unbounded) if self.lower is None else self.lower
        return Program([lower, pt.constant(unbounded) if self.upper is None else self.upper])
