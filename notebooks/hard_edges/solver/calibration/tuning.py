"""Fit the parameters of each kind of transform to points of the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import singledispatch

import numpy as np
from pytensor.graph.basic import Variable

from ..ir.interpreter import Values
from ..tolerances import MAX_RELEVANT_GAP, UNBOUNDED
from ..transforms.base import Transform
from ..transforms.interval import IntervalTransform
from ..transforms.polytope import PolytopeTransform, RadialTransform, SimplexTransform
from .state import Calibration

_MAX_NEAR_GAP = 5  # in sds of the gap
_MAX_OVERSHOOT = 7  # in softplus lengths, so that one optimisation can close a gap a thousandfold
_MAX_TYPICAL_GAUGE = 1.4  # unconstrained; that of a uniform density is below 1.3
# Of an element's likelihood to its prior.
_MAX_POOLED_PRECISION_RATIO, _MAX_NONCENTERED_PRECISION_RATIO = 10.0, 6.0


@dataclass(frozen=True, eq=False)
class TransformFit:
    """New `parameters` for one transform, and its part of the preconditioner under them."""

    center: np.ndarray
    sd: np.ndarray
    parameters: Values = field(default_factory=dict)


def tune_transforms(calibration: Calibration, z: np.ndarray, *, is_correlated: bool) -> Calibration:
    """Fit every transform to the rows of `z`, which reflect correlations if `is_correlated`."""
    points = [
        {**calibration.compute_point(calibration.backward(row)), **calibration.parameters}
        for row in (0 * z[0], *z)
    ]
    center, sd = calibration.center.copy(), calibration.sd.copy()
    parameters = dict(calibration.parameters)
    for transform, part in calibration.reparameterization.slices.items():
        current = TransformFit(center[part], sd[part])
        fit = _tune_transform(transform, current, points, is_correlated)
        center[part], sd[part] = fit.center, fit.sd
        parameters |= fit.parameters
    return replace(calibration.replace_scale(sd), center=center, parameters=parameters)


def clip_unconstrained_values(calibration: Calibration, unconstrained: np.ndarray) -> np.ndarray:
    """Pull back any value that is so far past a limit that rounding would trap it there."""
    slices = calibration.reparameterization.slices
    for _ in slices:  # clipping one variable may move the limits of the next
        inputs = {**calibration.compute_point(unconstrained), **calibration.parameters}
        previous, unconstrained = unconstrained, unconstrained.copy()
        for transform, part in slices.items():
            if isinstance(transform, IntervalTransform):
                origin, scale = transform.evaluate_frame(inputs)
                lower, upper = ((end - origin) / scale for end in transform.evaluate_limits(inputs))
                margin = _MAX_OVERSHOOT * inputs[transform.parameters.softplus_length]
                unconstrained[part] = np.fmin(
                    np.fmax(previous[part], lower - margin), upper + margin
                )
        if np.allclose(unconstrained, previous, atol=0):
            break
    return unconstrained


def compute_max_sds(calibration: Calibration) -> np.ndarray:
    """Bound each sd in a polytope by the distance to the farther face along its axis.

    Curvature cannot show that distance, since along one ray the Jacobian depends on one face.
    """
    max_sds = np.full(calibration.size, np.inf)
    for transform, part in calibration.reparameterization.slices.items():
        if isinstance(transform, PolytopeTransform):
            slacks = transform.compute_slacks(calibration.parameters[transform.center])
            gauges = transform.matrix / slacks[:, None]
            max_sds[part] = 1 / np.maximum(np.minimum(gauges.max(axis=0), -gauges.min(axis=0)), 0)
    return max_sds


def choose_interval_parameters(
    transform: IntervalTransform,
    value: np.ndarray,
    inputs: Values,
    is_anchored: np.ndarray,
    fills_interval: np.ndarray,
    length: np.ndarray,
) -> Values:
    """Anchor elements at the limit nearer to `value`. `length` is in the variable's units."""
    (lower, upper), symbols = transform.evaluate_limits(inputs), transform.parameters
    is_lower = fills_interval | (value - lower < upper - value)
    parameters = {
        symbols.from_lower: np.asarray(is_anchored & is_lower, float),
        symbols.from_upper: np.asarray(is_anchored & ~is_lower, float),
        symbols.uses_width: np.asarray(is_anchored & fills_interval, float),
    }
    scale = transform.evaluate_frame({**inputs, **parameters})[1]
    return parameters | {symbols.softplus_length: length / scale}


@singledispatch
def _tune_transform(
    transform: Transform, current: TransformFit, points: Sequence[Values], is_correlated: bool
) -> TransformFit:
    """The first of `points` is central, and each includes the current parameters."""
    return current


@_tune_transform.register
def _tune_interval(
    transform: IntervalTransform,
    current: TransformFit,
    points: Sequence[Values],
    is_correlated: bool,
) -> TransformFit:
    values = np.array([np.ravel(point[transform.variable]) for point in points])
    lower, upper = np.swapaxes([transform.evaluate_limits(point) for point in points], 0, 1)
    gaps = np.array([values - lower, upper - values])
    median_gaps, sd = np.median(gaps, axis=1), values.std(axis=0)
    is_missing = (np.abs([lower, upper]) == UNBOUNDED).all(axis=1)
    is_remote = is_missing | (gaps.max(axis=1) > MAX_RELEVANT_GAP * sd)
    gap_sds = np.where(is_remote, sd, gaps.std(axis=1))
    is_near = ~is_remote & (median_gaps < _MAX_NEAR_GAP * gap_sds)
    is_lower_nearer = median_gaps[0] < median_gaps[1]
    gap, gap_sd = np.where(is_lower_nearer, *median_gaps), np.where(is_lower_nearer, *gap_sds)
    is_anchored = is_near.any(axis=0)
    length = np.where(is_anchored, 3 * gap, np.clip(gap / 4, 2 * gap_sd, 10 * gap_sd))
    if is_correlated:
        # Data may fix a variable while its limit moves, and then it should not follow the limit.
        is_fixed = np.where(is_near, gap_sds, gap_sd).max(axis=0) > 1.2 * sd
        is_anchored = (is_anchored & ~is_fixed) | (gap_sd < 0.7 * sd)
        length = np.where(is_fixed, 2 * sd, length)
    length = np.where(is_missing.all(axis=0), sd, length)  # for soft limits
    if not (np.isfinite(length) & (length > 0)).all():
        return current

    parameters: dict[Variable, np.ndarray] = {}
    is_pooled = np.zeros_like(is_anchored)
    if transform.prior:
        parameters, is_pooled = _fit_pseudo_likelihood(transform, values, points)
        if not np.isfinite(list(parameters.values())).all():
            return current
        is_anchored &= ~is_pooled
    for symbol, samples, side in zip(
        transform.parameters.frame_limits, (lower, upper, upper - lower), (-1, 1, 1), strict=False
    ):
        low, high = np.quantile(side * samples, [0.1, 0.9], axis=0)
        parameters[symbol] = side * (high + 5 * (high - low))
    parameters |= choose_interval_parameters(
        transform, values[0], {**points[0], **parameters}, is_anchored, is_near.all(axis=0), length
    )
    # A longer softplus would shift the variable by an amount that depends on the prior's scale.
    length_symbol = transform.parameters.softplus_length
    parameters[length_symbol] = np.where(is_pooled, 1.0, parameters[length_symbol])
    _, old_slope = transform.forward_with_slope(values[0], points[0])
    center, new_slope = transform.forward_with_slope(values[0], {**points[0], **parameters})
    return TransformFit(center, current.sd * (old_slope / new_slope), parameters)


def _fit_pseudo_likelihood(
    transform: IntervalTransform, values: np.ndarray, points: Sequence[Values]
) -> tuple[dict[Variable, np.ndarray], np.ndarray]:
    """Also return a mask of the elements whose prior matters.

    A fit to the posterior's variance would follow the prior's scale into the funnel's neck.
    """
    scales, gradients = np.swapaxes([transform.evaluate_prior(point) for point in points], 0, 1)
    deviations = values - values.mean(axis=0)
    curvature = -(gradients * deviations).sum(axis=0) / (deviations**2).sum(axis=0)
    # A likelihood that presses against a limit has no curvature, and its slope sets the scale.
    precision = np.fmax(curvature, np.median(gradients**2, axis=0))
    mean = values[0] + np.where(precision > 0, np.median(gradients, axis=0) / precision, 0)
    assert transform.prior
    ratio = precision * scales[0] ** 2
    is_pooled = ratio < _MAX_POOLED_PRECISION_RATIO
    if transform.prior.is_noncentered:  # one shared scale moves every limit, so decide for all
        is_pooled = np.full(ratio.size, np.median(ratio) < _MAX_NONCENTERED_PRECISION_RATIO)
    fitted = mean, transform.prior.information_share * precision
    return dict(zip(transform.pseudo_likelihood, fitted, strict=True)), is_pooled


@_tune_transform.register
def _tune_polytope(
    transform: PolytopeTransform,
    current: TransformFit,
    points: Sequence[Values],
    is_correlated: bool,
) -> TransformFit:
    values, parameters = np.array([point[transform.variable] for point in points]), {}
    if isinstance(transform, SimplexTransform):
        length = 2 * transform.compute_barycentric(values).std(axis=0)
        if not (length > 0).all():
            return current
        parameters[transform.softplus_length] = length
    mean = values.mean(axis=0)
    if not (transform.compute_slacks(mean) > 0).all():
        return replace(current, parameters=parameters)
    sd = current.sd
    if isinstance(transform, RadialTransform):
        # Far outside the unit gauge the density is a power law, whose curvature shows no scale.
        center = points[0][transform.center]
        gauge = np.median([transform.compute_gauge(center, value - center) for value in values])
        gauge = transform.expand_gauge(np.clip(gauge, 0.5, 1 - 1e-12))
        sd = sd * min(1, _MAX_TYPICAL_GAUGE / gauge)
    return TransformFit(np.zeros(mean.size), sd, parameters | {transform.center: mean})
