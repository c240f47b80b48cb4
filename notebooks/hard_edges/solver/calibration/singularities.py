"""Lengthen a softplus where the gap to its limit spans many orders of magnitude.

The density may diverge at the limit, as a vague Gamma prior's does at 0, or it may have a heavy
tail. A length fitted to the median gap would leave a power-law tail in the position, whereas the
log of the gap has exponential tails.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..ir.interpreter import Values
from ..tolerances import MAX_RELEVANT_GAP
from ..transforms.interval import IntervalTransform
from .state import Calibration

_MAX_SHAPE = 0.7  # the density is proportional to `gap ** (shape - 1)`
_SHAPE_DEPTH, _DECAY_DEPTH = 12, 2  # of the positions that are evaluated, in lengths past the limit
_MIN_DECAY = 0.35  # how far the log slope falls below `shape` once the length spans the posterior
_MAX_NEAR_GAP = 10  # in lengths
_GROWTH_FACTOR, _MAX_GROWTH_STEPS = 2, 60
_TAIL_GAP = 3  # in lengths; the tail index is measured there
_MAX_TAIL_INDEX = 2.5  # the mass beyond a gap is proportional to `gap ** -index`
_MAX_TAIL_DROP = 6.0  # in log mass; the rest of a heavy tail may stay a power law
_TAIL_GROWTH_FACTOR, _MAX_TAIL_STEPS = 3, 30

# From the lengths, a mask of the elements to move, and their depth past the limit.
type _SlopeFunction = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def lengthen_softplus(calibration: Calibration, previous: Values) -> Calibration:
    """`previous` are the parameters before tuning. The search resumes near their lengths."""
    transforms = calibration.reparameterization.transforms
    intervals = [t for t in transforms if isinstance(t, IntervalTransform)]
    # Those that do not move with each other share every evaluation of the gradient.
    fixed = [t for t in intervals if t.has_constant_frame]
    for group in filter(None, [fixed, *([t] for t in intervals if not t.has_constant_frame)]):
        calibration = _lengthen_group(calibration, group, previous)
    return calibration


def _lengthen_group(
    calibration: Calibration, group: Sequence[IntervalTransform], previous: Values
) -> Calibration:
    reparameterization = calibration.reparameterization
    inputs = {**calibration.compute_point(calibration.center), **calibration.parameters}
    symbols = [transform.parameters.softplus_length for transform in group]
    parts = [reparameterization.slices[transform] for transform in group]
    indices, stops = np.r_[*parts], np.cumsum([t.unconstrained_size for t in group])
    columns = [
        np.broadcast_arrays(
            np.ravel(inputs[transform.variable]),
            inputs[symbol],
            previous[symbol],
            *transform.evaluate_limits(inputs),
            *transform.evaluate_frame(inputs),
        )
        for transform, symbol in zip(group, symbols, strict=True)
    ]
    value, old_length, previous_length, lower, upper, origin, scale = np.hstack(columns)
    side = np.where(value - lower < upper - value, 1, -1)
    limit = np.where(side > 0, lower, upper)

    def build_parameters(length: np.ndarray) -> Values:
        return {
            **calibration.parameters,
            **dict(zip(symbols, np.split(length, stops[:-1]), strict=True)),
        }

    def compute_log_slopes(length: np.ndarray, is_moved: np.ndarray, depth: float) -> np.ndarray:
        """The derivative of the log density, for a step of one length away from the limit."""
        if not is_moved.any():
            return np.full(length.size, np.nan)
        unconstrained = calibration.center.copy()
        position = (limit - origin) / scale - side * depth * length
        unconstrained[indices[is_moved]] = position[is_moved]
        _, gradient = reparameterization.compute_logp_and_gradient(
            unconstrained, build_parameters(length)
        )
        return np.where(is_moved, side * length * gradient[indices], np.nan)

    gap, width = np.abs(value - limit), (upper - lower) / scale
    # Tuning to draws from a singular tail can leave a length far shorter than the central gap.
    longest = scale * np.maximum(old_length, previous_length)
    is_near = gap < np.minimum(_MAX_NEAR_GAP * longest, MAX_RELEVANT_GAP)
    length = _span_singularity(compute_log_slopes, old_length, previous_length, width, is_near)
    length = _span_tail(compute_log_slopes, length, width, is_near & (gap < scale * length))
    if (length == old_length).all():
        return calibration

    center, sd, parameters = (
        calibration.center.copy(),
        calibration.sd.copy(),
        build_parameters(length),
    )
    for transform, part, symbol in zip(group, parts, symbols, strict=True):
        if (parameters[symbol] != inputs[symbol]).any():
            own_value = np.ravel(inputs[transform.variable])
            _, old_slope = transform.forward_with_slope(own_value, inputs)
            center[part], new_slope = transform.forward_with_slope(
                own_value, {**inputs, **parameters}
            )
            sd[part] *= old_slope / new_slope
    return replace(calibration.replace_scale(sd), center=center, parameters=parameters)


def _span_singularity(
    compute_log_slopes: _SlopeFunction,
    length: np.ndarray,
    previous_length: np.ndarray,
    width: np.ndarray,
    is_near: np.ndarray,
) -> np.ndarray:
    shape = compute_log_slopes(length, is_near, _SHAPE_DEPTH)
    is_short = (shape > 0) & (shape < _MAX_SHAPE)
    length = np.where(is_short, np.maximum(length, previous_length / _GROWTH_FACTOR**2), length)
    for _ in range(_MAX_GROWTH_STEPS):
        is_short &= compute_log_slopes(length, is_short, _DECAY_DEPTH) > shape - _MIN_DECAY
        is_short &= length < width
        if not is_short.any():
            break
        length = np.where(is_short, _GROWTH_FACTOR * length, length)
    return length


def _span_tail(
    compute_log_slopes: _SlopeFunction, length: np.ndarray, width: np.ndarray, is_short: np.ndarray
) -> np.ndarray:
    drop = np.zeros(length.size)
    for _ in range(_MAX_TAIL_STEPS):
        is_short = is_short & (2 * _TAIL_GAP * length < width) & (drop < _MAX_TAIL_DROP)
        tail_index = -1 - _TAIL_GAP * compute_log_slopes(length, is_short, -_TAIL_GAP)
        is_short &= tail_index < _MAX_TAIL_INDEX
        if not is_short.any():
            break
        length = np.where(is_short, _TAIL_GROWTH_FACTOR * length, length)
        drop += np.maximum(tail_index, 0) * np.log(_TAIL_GROWTH_FACTOR)
    return length
