"""Trace a curved ridge by predictor-corrector continuation, and fit a `RidgeTransform` to it.

A shift and the shape of what is shifted make such a ridge.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from ..transforms.preconditioner import MAX_KNOT_SPACING, RidgeTransform, compute_basis
from .lbfgs import Objective, maximize_objective
from .state import Calibration

MAX_RIDGE_SIZE = 20
_MIN_CONDITION_NUMBER = 5.0
_TEST_DISTANCE, _MIN_STRAIGHT_LOSS = 4, 5.0  # in sds, and the log density that a line loses there
_MIN_BEND = 1.2  # with less, a corner or a skew may be mistaken for a ridge
_MIN_CURVATURE = 0.02
_MAX_LOG_MASS_DROP = 10.0  # along the ridge, before the trace stops
_MAX_STEPS = 9
_COMPARISON_DRAW_COUNT = 60


class _Section(NamedTuple):
    """The conditional mode at one `z[0]`, and a triangular root of the covariance there."""

    center: np.ndarray
    root: np.ndarray
    log_mass: float
    prediction_loss: float  # how far below `center` the log density of the predicted point was


def straighten_ridge(calibration: Calibration, rng: np.random.Generator) -> Calibration:
    """If the posterior curves away from its longest axis, bend that axis to follow it."""
    if calibration.rotation is None or calibration.size > MAX_RIDGE_SIZE:
        return calibration
    axes, lengths, _ = np.linalg.svd(calibration.rotation)
    if lengths[0] < _MIN_CONDITION_NUMBER * lengths[-1]:
        return calibration
    aligned = replace(calibration, rotation=axes * lengths)

    def compute_objective(z: np.ndarray) -> tuple[float, np.ndarray]:
        logp, gradient = aligned.compute_logp_and_gradient(aligned.backward(z))
        return logp, aligned.pull_back_gradient(gradient)

    if (ridge := _trace_ridge(compute_objective, calibration.size)) is None:
        return calibration
    # Kinks can mislead the trace, so the bent map must beat the straight one, tails included.
    z = 1.5 * rng.normal(size=(_COMPARISON_DRAW_COUNT, calibration.size))
    return max(calibration, replace(aligned, ridge=ridge), key=partial(_estimate_elbo, z))


def _estimate_elbo(z: np.ndarray, calibration: Calibration) -> float:
    """The mean log density of the rows of `z`, which is the ELBO up to a constant."""
    logp = [calibration.compute_logp_and_gradient(calibration.backward(row))[0] for row in z]
    return float(np.mean(np.add(logp, [calibration.log_jac_det(row) for row in z])))


def _trace_ridge(objective: Objective, size: int) -> RidgeTransform | None:
    """Follow the ridge along the first axis. Return None if it is nearly straight."""
    axes = np.eye(size)
    ends = (_TEST_DISTANCE * side * axes[0] for side in (1, -1))
    if max(_find_conditional_mode(objective, end, axes)[1] for end in ends) < _MIN_STRAIGHT_LOSS:
        return None
    if not (middle := _fit_section(objective, 0 * axes[0], axes)):
        return None
    sections = [middle]
    for side in (1, -1):
        previous, tangent, step = middle, side * axes[0], 1.0
        for _ in range(_MAX_STEPS):
            section = _fit_section(objective, previous.center + step * tangent, previous.root)
            if section is None or not section.log_mass > middle.log_mass - 2 * _MAX_LOG_MASS_DROP:
                break
            previous, tangent = section, (section.center - previous.center) / step
            growth = np.clip((3 / (section.prediction_loss + 0.01)) ** 0.25, 0.7, 1.5)
            step = min(step * growth, MAX_KNOT_SPACING)
            sections.append(section)
            if section.log_mass < middle.log_mass - _MAX_LOG_MASS_DROP:
                break
    sections.sort(key=lambda section: section.center[0])
    is_curved = len(sections) > 3 and _measure_bend(sections) > _MIN_BEND
    return _interpolate_sections(sections) if is_curved else None


def _find_conditional_mode(
    objective: Objective, z: np.ndarray, root: np.ndarray
) -> tuple[np.ndarray, float]:
    """Maximise with `z[0]` fixed. Return the maximiser, and its gain over `z`."""

    def compute_conditional(offset: np.ndarray) -> tuple[float, np.ndarray]:
        logp, gradient = objective(z + root[:, 1:] @ offset)
        return logp, gradient @ root[:, 1:]

    offset, gain = maximize_objective(compute_conditional, z.size - 1)
    return z + root[:, 1:] @ offset, gain


def _fit_section(objective: Objective, z: np.ndarray, root: np.ndarray) -> _Section | None:
    (z, gain), axes = _find_conditional_mode(objective, z, root), root[:, 1:]
    differences = [objective(z - axis / 2)[1] - objective(z + axis / 2)[1] for axis in axes.T]
    hessian = np.array(differences) @ axes
    hessian = (hessian + hessian.T) / 2
    if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian)[0] < _MIN_CURVATURE:
        return None
    root = np.column_stack([root[:, 0], axes @ np.linalg.cholesky(np.linalg.inv(hessian))])
    return _Section(z, root, objective(z)[0] + np.log(np.diag(root)).sum(), gain)


def _measure_bend(sections: list[_Section]) -> float:
    """The mean squared distance from the best straight line, in sds of the cross-section."""
    centers, roots, log_masses, _ = map(np.array, zip(*sections, strict=True))
    positions = centers[:, 0]
    weights = special.softmax(log_masses + np.log(np.gradient(positions)))
    slope, intercept = np.polyfit(positions, centers, 1, w=np.sqrt(weights))
    residuals = centers - intercept - np.outer(positions, slope)
    standardized = np.linalg.solve(roots, residuals[..., None])
    return float(weights @ (standardized**2).sum(axis=(1, 2)))


def _interpolate_sections(sections: list[_Section]) -> RidgeTransform:
    centers, roots, *_ = map(np.array, zip(*sections, strict=True))
    positions, scales = centers[:, 0].copy(), np.diagonal(roots, axis1=1, axis2=2)
    centers[:, 0] = 0
    # Two distant knots supply the constant and the linear term.
    knots = np.concatenate([positions[:1] - 1000, positions[1:-1], positions[-1:] + 1000])
    inverse_basis = np.linalg.inv(compute_basis(positions[:, None], knots))
    shears = np.tril(roots / scales[:, None], -1).reshape(len(positions), -1)
    weights = ((inverse_basis @ values).T for values in (centers, np.log(scales), shears))
    return RidgeTransform(knots, *weights)
