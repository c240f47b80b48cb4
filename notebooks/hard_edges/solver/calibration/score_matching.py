"""Fit the preconditioner to gradients at typical points, for a density with many kinks.

Its mode is a vertex, where curvature says nothing about its width. For a polytope this is
rounding: the gradients are the normals of the faces, in proportion to how often each is nearest.
"""

from dataclasses import replace

import numpy as np

from ..transforms.polytope import RadialTransform
from .preconditioning import apply_linear_map, raise_matrix
from .singularities import lengthen_softplus
from .state import Calibration
from .tuning import clip_unconstrained_values, tune_transforms

_SIZES = range(13, 151)  # importance resampling serves for fewer dimensions
_MAX_TENSOR_SIZE = 500_000
_MAX_ROUNDS, _MAX_IDLE_ROUNDS = 30, 2
_MIN_GAIN, _MAX_LOSS = 0.5, 3.0  # of the ELBO in one round
_MIN_PAIR_COUNT, _PAIRS_PER_DIMENSION, _TUNING_PAIR_COUNT, _LINE_SEARCH_PAIR_COUNT = 60, 3, 40, 12
_SLOPE_COUNT = 60
_STEP_FRACTIONS = 0.4 ** np.arange(5)
_MAX_STEP, _MAX_SCALE_FACTOR = 2.0, 2.0  # the step is a root mean square, in sds


def needs_score_matching(calibration: Calibration) -> bool:
    reparameterization = calibration.reparameterization
    return (
        calibration.size in _SIZES
        and reparameterization.density.max_tensor_size <= _MAX_TENSOR_SIZE
        and any(transform.has_kinks for transform in reparameterization.transforms)
    )


def match_scores(calibration: Calibration, rng: np.random.Generator) -> Calibration:
    """Alternate updates of the preconditioner and of the transforms, while the ELBO rises."""
    best, best_elbo, idle_count = calibration, -np.inf, 0
    for _ in range(_MAX_ROUNDS):
        z = _draw_whitened_pairs(calibration.size, rng)
        rows = np.array([*map(calibration.backward, z)])
        logp, gradients = calibration.compute_batch_logp_and_gradient(rows)
        is_finite = np.isfinite(logp).all() and np.isfinite(gradients).all()
        elbo = float(logp.mean() + calibration.log_jac_det(z[0])) if is_finite else -np.inf
        if best_elbo == -np.inf and not elbo > -np.inf:
            best = calibration = replace(calibration, sd=calibration.sd / _MAX_SCALE_FACTOR)
            continue
        idle_count = 0 if elbo > best_elbo + _MIN_GAIN else idle_count + 1
        if elbo > best_elbo:
            best, best_elbo = calibration, elbo
        elif not elbo > best_elbo - _MAX_LOSS:  # start again from the best, with other draws
            calibration = best
            continue
        if idle_count >= _MAX_IDLE_ROUNDS:
            break
        gradients = np.array([*map(calibration.pull_back_gradient, gradients)])
        calibration = _retune_transforms(_update_preconditioner(calibration, z, gradients), rng)
    return _fit_gauge_slopes(best, rng)


def _fit_gauge_slopes(calibration: Calibration, rng: np.random.Generator) -> Calibration:
    """Data that keep the posterior from the faces weaken the kinks, which allows more smoothing."""
    parameters = dict(calibration.parameters)
    for transform, part in calibration.reparameterization.slices.items():
        if isinstance(transform, RadialTransform):
            z = rng.normal(size=(_SLOPE_COUNT, calibration.size))
            rows = np.array([*map(calibration.backward, z)])
            _, gradients = calibration.compute_batch_logp_and_gradient(rows)
            slopes = [
                transform.compute_gauge_slope(parameters, ray, gradient)
                for ray, gradient in zip(rows[:, part], gradients[:, part], strict=True)
            ]
            if np.isfinite(slope := np.sqrt(np.mean(np.square(slopes)))):
                parameters[transform.gauge_slope] = np.full(1, max(slope, transform.exponent))
    return replace(calibration, parameters=parameters)


def _draw_whitened_pairs(size: int, rng: np.random.Generator) -> np.ndarray:
    """Roughly normal rows, whose mean is exactly 0 and whose covariance is the identity."""
    pair_count = max(_MIN_PAIR_COUNT, _PAIRS_PER_DIMENSION * size)
    z = np.linalg.qr(rng.normal(size=(pair_count, size)))[0] * np.sqrt(pair_count)
    return np.stack([z, -z], axis=1).reshape(-1, size)


def _update_preconditioner(
    calibration: Calibration, z: np.ndarray, gradients: np.ndarray
) -> Calibration:
    """One damped Newton step for a normal approximation, from `gradients` at the rows of `z`."""
    mean_gradient = gradients.mean(axis=0)
    centered = gradients - mean_gradient
    if not np.isfinite(covariance := centered.T @ centered / len(z)).all():
        return calibration
    # Kinks inflate this covariance, so it gives the shape alone. Stein's identity gives the mean
    # curvature, which is too noisy for more than one scale for each transform.
    root = raise_matrix(covariance, -0.25)
    curvatures = -np.mean((centered @ root) * (z @ root), axis=0)
    for part in calibration.reparameterization.slices.values():
        if part.stop > part.start:
            root[:, part] /= np.sqrt(max(curvatures[part].mean(), 1e-6))
    axes, lengths, _ = np.linalg.svd(root)
    root = axes * np.minimum(lengths, _MAX_SCALE_FACTOR) @ axes.T
    step = root @ root @ mean_gradient
    step *= min(1, _MAX_STEP / np.sqrt(np.mean(step**2)))
    scaled = apply_linear_map(calibration, root)
    offsets = np.array([*map(scaled.backward, z[: 2 * _LINE_SEARCH_PAIR_COUNT])]) - scaled.center

    def compute_mean_logp(center: np.ndarray) -> float:
        return float(calibration.compute_batch_logp(center + offsets).mean())

    initial_logp = compute_mean_logp(calibration.center)
    centers = (calibration.backward(fraction * step) for fraction in _STEP_FRACTIONS)
    center = next((x for x in centers if compute_mean_logp(x) > initial_logp), calibration.center)
    return replace(scaled, center=clip_unconstrained_values(calibration, center))


def _retune_transforms(calibration: Calibration, rng: np.random.Generator) -> Calibration:
    z = rng.normal(size=(_TUNING_PAIR_COUNT, calibration.size))
    tuned = tune_transforms(calibration, np.vstack([z, -z]), is_correlated=True)
    return replace(lengthen_softplus(tuned, calibration.parameters), rotation=calibration.rotation)
