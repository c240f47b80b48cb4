"""Find the elements whose density diverges strongly at a lower limit, and shorten their tails."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pytensor.graph.basic import Constant

from ..transforms.base import DefaultTransform, Transform
from ..transforms.interval import IntervalTransform
from ..transforms.power_tails import PowerTailTransform
from .preconditioning import raise_matrix
from .state import Calibration

_POWER_RANGE = 1e-6, 0.25  # the density is proportional to `gap ** (power - 1)`
_TAIL_LOG_GAPS, _POWER_RTOL = (-60.0, -120.0), 0.01  # the power must be the same at both
_MAX_LOG_GAP, _BISECTION_COUNT = 60.0, 9
_CUTOFF_SLOPE = -0.5  # of the log density in the log gap, where the power law has ended
_LOGISTIC_SD = np.pi / np.sqrt(3)


def recenter_power_tails(calibration: Calibration) -> Calibration:
    """Centre each such element just below its cutoff, since the rest of its tail may underflow."""
    for transform, fit in _fit_transforms(calibration).items():
        calibration = _decouple_elements(calibration, transform, fit, fit.origin, fit.unit)
    return calibration


def shorten_power_tails(calibration: Calibration) -> Calibration:
    """Return `calibration` itself if no element has such a tail. The result cannot be tuned."""
    if not (fits := _fit_transforms(calibration)):
        return calibration
    for transform, fit in fits.items():
        calibration = _decouple_elements(calibration, transform, fit, 0.0, _LOGISTIC_SD)
    old = calibration.reparameterization
    transforms = tuple(fits.get(transform, transform) for transform in old.transforms)
    return replace(calibration, reparameterization=replace(old, transforms=transforms))


def _decouple_elements(
    calibration: Calibration,
    transform: Transform,
    fit: PowerTailTransform,
    center: np.ndarray | float,
    sd: np.ndarray | float,
) -> Calibration:
    """Give `center`, `sd` and no correlation to the elements of `transform` that `fit` changes."""
    part, is_changed = calibration.reparameterization.slices[transform], fit.power < 1
    centers, sds, rotation = calibration.center.copy(), calibration.sd.copy(), calibration.rotation
    centers[part] = np.where(is_changed, center, centers[part])
    sds[part] = np.where(is_changed, sd, sds[part])
    if rotation is not None:
        covariance, indices = rotation @ rotation.T, part.start + np.flatnonzero(is_changed)
        covariance[indices] = covariance[:, indices] = 0
        covariance[indices, indices] = 1
        rotation = raise_matrix(covariance, 0.5)
    return replace(calibration.replace_scale(sds, rotation), center=centers)


@np.errstate(all="ignore")
def _fit_transforms(calibration: Calibration) -> dict[Transform, PowerTailTransform]:
    candidates = list(filter(_has_log_gap, calibration.reparameterization.transforms))
    # Those that do not move with each other share every evaluation of the gradient.
    fixed: list[Transform] = [
        t for t in candidates if isinstance(t, IntervalTransform) and t.has_constant_frame
    ]
    groups = filter(None, [fixed, *([t] for t in candidates if t not in fixed)])
    return {t: fit for group in groups for t, fit in _fit_group(calibration, group).items()}


def _has_log_gap(transform: Transform) -> bool:
    """Whether a large negative position may be the log of a gap that floats can represent."""
    if isinstance(transform, IntervalTransform):
        return isinstance(transform.lower, Constant) and not transform.lower.data.any()
    is_default = isinstance(transform, DefaultTransform)
    return is_default and transform.unconstrained_size == np.prod(transform.shape)


def _fit_group(
    calibration: Calibration, group: Sequence[Transform]
) -> dict[Transform, PowerTailTransform]:
    indices = np.r_[*(calibration.reparameterization.slices[t] for t in group)]
    origin, unit = _locate_log_gaps(calibration, group)

    def compute_slopes(log_gap: np.ndarray | float, is_moved: np.ndarray) -> np.ndarray:
        unconstrained = calibration.center.copy()
        unconstrained[indices[is_moved]] = (origin + unit * log_gap)[is_moved]
        return unit * calibration.compute_logp_and_gradient(unconstrained)[1][indices]

    power = compute_slopes(_TAIL_LOG_GAPS[0], np.ones(indices.size, bool))
    is_singular = (_POWER_RANGE[0] < power) & (power < _POWER_RANGE[1])
    if not is_singular.any():
        return {}
    is_singular &= np.abs(compute_slopes(_TAIL_LOG_GAPS[1], is_singular) / power - 1) < _POWER_RTOL

    low, high = np.full((2, indices.size), [[_TAIL_LOG_GAPS[0]], [_MAX_LOG_GAP]])
    for _ in range(_BISECTION_COUNT):
        middle = (low + high) / 2
        is_in_tail = compute_slopes(middle, is_singular) > _CUTOFF_SLOPE
        low, high = np.where(is_in_tail, middle, low), np.where(is_in_tail, high, middle)
    # With this origin, the position is logistic up to the cutoff.
    fitted = [origin + unit * (low + np.log(power)), unit, power]
    fields = np.where(is_singular, fitted, [[0], [1], [1]])
    parts = np.split(fields, np.cumsum([t.unconstrained_size for t in group])[:-1], axis=1)
    return {
        transform: PowerTailTransform(transform.variable, transform, *part)
        for transform, part in zip(group, parts, strict=True)
        if (part[-1] < 1).any()
    }


def _locate_log_gaps(calibration: Calibration, group: Sequence[Transform]) -> np.ndarray:
    """Return the rows `origin` and `unit`, for which a position is `origin + unit * log_gap`."""
    inputs = {**calibration.compute_point(calibration.center), **calibration.parameters}
    columns = []
    for transform in group:
        origin, unit = np.zeros(transform.unconstrained_size), np.ones(transform.unconstrained_size)
        if isinstance(transform, IntervalTransform):
            frame_origin, frame_scale = transform.evaluate_frame(inputs)
            origin -= frame_origin / frame_scale
            unit *= inputs[transform.parameters.softplus_length]
        columns.append([origin, unit])
    return np.hstack(columns)
