"""Calibrate to one mode, by alternating optimisation, rescaling and tuning of the transforms."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..ir.interpreter import Values
from ..transforms.reparameterization import Reparameterization
from ..verification.probes import generate_probes
from .initialization import initialize_calibration
from .lbfgs import maximize_objective
from .power_tails import recenter_power_tails
from .preconditioning import (
    draw_signs,
    estimate_log_scale_factors,
    resample_posterior,
    whiten_by_fisher_divergence,
    whiten_by_hessian,
)
from .ridge_tracing import straighten_ridge
from .score_matching import match_scores, needs_score_matching
from .singularities import lengthen_softplus
from .state import Calibration
from .tuning import clip_unconstrained_values, tune_transforms

_MAX_STARTS, _MAX_ROUNDS, _MAX_STALLS = 3, 40, 3
_PROBE_COUNT, _TUNING_PAIR_COUNT = 100, 8
_SMOOTHING_RADII = (0.7, 0.1, 0.0)  # in sds
_MAX_LOG_SCALE_CHANGE = 0.7
_MAX_RESAMPLED_SIZE = 40  # importance weights degenerate in more dimensions
_MAX_FISHER_SIZE = 12
_MAX_TENSOR_SIZE = 50_000  # with more data, refinement would cost more time than it saves


@np.errstate(all="ignore")
def calibrate_reparameterization(
    reparameterization: Reparameterization,
    rng: np.random.Generator,
    previous: Calibration | None = None,
    *,
    is_rough: bool = False,
) -> Calibration | None:
    """Return None if no point with a finite density is found. A rough one is not refined."""
    parameters = reparameterization.default_parameters
    if previous and previous.reparameterization is reparameterization:
        parameters = previous.parameters
    best, best_logp, start_count = None, -np.inf, 0
    for guess in _generate_guesses(reparameterization, rng):
        calibration = initialize_calibration(reparameterization, guess, parameters)
        if start := _find_finite_start(calibration):
            calibration, has_converged = _approach_mode(start, rng)
            if (logp := _score_calibration(calibration)) > best_logp:
                best, best_logp = calibration, logp
            start_count += 1
            if (best is calibration and has_converged) or start_count == _MAX_STARTS:
                break
        parameters = calibration.parameters
    return best if is_rough else best and _refine_calibration(best, rng)


def calibrate_empty(reparameterization: Reparameterization) -> Calibration | None:
    """With no continuous variable left, the density is one number, which must be finite."""
    empty = np.empty(0)
    calibration = Calibration(empty, empty, reparameterization=reparameterization, parameters={})
    return calibration if _score_calibration(calibration) > -np.inf else None


@np.errstate(all="ignore")
def calibrate_near_mode(start: Calibration, rng: np.random.Generator) -> Calibration | None:
    calibration, _ = _approach_mode(start, rng)
    is_usable = _score_calibration(calibration) > -np.inf
    return _refine_calibration(calibration, rng) if is_usable else None


@np.errstate(all="ignore")
def retune_calibration(
    calibration: Calibration, rng: np.random.Generator, *, resample: bool = False
) -> Calibration:
    """Tune the transforms to antithetic normal draws of `z`, or to resampled posterior draws."""
    z = rng.normal(size=(_TUNING_PAIR_COUNT, calibration.size))
    z = resample_posterior(calibration, rng) if resample else np.vstack([z, -z])
    is_correlated = resample or calibration.rotation is not None
    tuned = tune_transforms(calibration, z, is_correlated=is_correlated)
    return lengthen_softplus(tuned, calibration.parameters)


@np.errstate(all="ignore")
def draw_posterior_points(calibration: Calibration) -> list[Values]:
    """Rough draws by importance resampling, or none if the model is too large for that."""
    if not _is_small(calibration):
        return []
    z = resample_posterior(calibration, np.random.default_rng(0))
    return [calibration.compute_point(calibration.backward(row)) for row in z]


def _is_small(calibration: Calibration) -> bool:
    tensor_size = calibration.reparameterization.density.max_tensor_size
    return calibration.size <= _MAX_RESAMPLED_SIZE and tensor_size <= _MAX_TENSOR_SIZE


def _generate_guesses(
    reparameterization: Reparameterization, rng: np.random.Generator
) -> Iterator[Values]:
    """A prior's centre can overflow, as 500 does in an `exp`, so smaller guesses follow it."""
    yield reparameterization.initial_point
    for factor in (1e-2, 1e-4):
        yield {x: factor * value for x, value in reparameterization.initial_point.items()}
    yield from generate_probes(reparameterization, _PROBE_COUNT, rng)


def _find_finite_start(calibration: Calibration) -> Calibration | None:
    """The centre itself may be singular, as a shape of exactly 0 is."""
    for shift in (0, 1, -1):
        center = calibration.center + shift * calibration.sd
        if calibration.compute_logp_and_gradient(center)[0] > -np.inf:
            return replace(calibration, center=center)
    return None


def _score_calibration(calibration: Calibration) -> float:
    logp, _ = calibration.compute_logp_and_gradient(calibration.center)
    return logp if calibration.is_finite else -np.inf


def _approach_mode(calibration: Calibration, rng: np.random.Generator) -> tuple[Calibration, bool]:
    """Optimise and rescale in turn. Return the result, and whether it converged."""
    size, stall_count, previous_factors = calibration.size, 0, np.zeros(calibration.size)
    for _ in range(_MAX_ROUNDS):
        calibration, gain = _maximize_smoothed_logp(calibration, rng)
        log_factors = estimate_log_scale_factors(calibration, rng)
        # Kinks and ridges make an sd oscillate. One whose change reverses has been bracketed.
        is_bracketed, previous_factors = log_factors * previous_factors < 0, log_factors
        sd = calibration.sd * np.exp(np.where(is_bracketed, log_factors / 2, log_factors))
        calibration = retune_calibration(calibration.replace_scale(sd), rng)
        if gain == -np.inf or not calibration.is_finite:
            break
        if needs_score_matching(calibration):  # its mode is a vertex, which need not be reached
            if gain < size and np.median(log_factors) < _MAX_LOG_SCALE_CHANGE:
                return calibration, True
            continue
        change = np.quantile(np.abs(log_factors) * ~is_bracketed, 0.99)
        if change < _MAX_LOG_SCALE_CHANGE and gain < 1 + size / 10:
            # A ridge can stall the optimiser, which resumes once the correlations are known.
            calibration, gain = _maximize_smoothed_logp(whiten_by_hessian(calibration), rng)
            if gain < 2 + size / 10:
                return calibration, True
            calibration, stall_count = retune_calibration(calibration, rng), stall_count + 1
            if stall_count == _MAX_STALLS:
                return calibration, True
    return calibration, False


def _refine_calibration(calibration: Calibration, rng: np.random.Generator) -> Calibration:
    if needs_score_matching(calibration):
        return recenter_power_tails(match_scores(calibration, rng))
    is_small = _is_small(calibration)
    for _ in range(2 if is_small else 1):
        calibration = retune_calibration(calibration, rng, resample=is_small)
        calibration, _ = _maximize_smoothed_logp(calibration, rng)
        log_factors = estimate_log_scale_factors(calibration, rng)
        calibration = calibration.replace_scale(calibration.sd * np.exp(log_factors))
        calibration = whiten_by_hessian(whiten_by_hessian(calibration))
        calibration, _ = _maximize_smoothed_logp(calibration, rng)
        for _ in range(2 if is_small and calibration.size <= _MAX_FISHER_SIZE else 0):
            calibration = whiten_by_fisher_divergence(calibration, rng)
    return recenter_power_tails(straighten_ridge(calibration, rng) if is_small else calibration)


def _maximize_smoothed_logp(
    calibration: Calibration, rng: np.random.Generator
) -> tuple[Calibration, float]:
    """Maximise the mean log density of an antithetic pair, whose optimum avoids a funnel's neck."""
    signs = draw_signs(calibration.size, rng)

    def compute_smoothed_logp(z: np.ndarray, radius: float) -> tuple[float, np.ndarray]:
        (first_logp, first_gradient), (second_logp, second_gradient) = (
            calibration.compute_logp_and_gradient(calibration.backward(z + offset * signs))
            for offset in (radius, -radius)
        )
        gradient = calibration.pull_back_gradient(first_gradient + second_gradient) / 2
        return (first_logp + second_logp) / 2, gradient

    for radius in _SMOOTHING_RADII:
        z, gain = maximize_objective(partial(compute_smoothed_logp, radius=radius), signs.size)
        if gain > -np.inf:
            center = clip_unconstrained_values(calibration, calibration.backward(z))
            return replace(calibration, center=center), gain
    return calibration, -np.inf
