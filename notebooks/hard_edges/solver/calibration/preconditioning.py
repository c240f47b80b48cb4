"""Estimate the posterior's scales and correlations around a calibration's centre."""

from dataclasses import replace

import numpy as np
from scipy import special

from ..tolerances import UNBOUNDED
from .state import Calibration
from .tuning import compute_max_sds

_MAX_DENSE_SIZE = 150  # a dense Hessian takes two gradients for each dimension
_MIN_CONDITION_NUMBER = 1.8  # below it, a rotation is not worth its arithmetic
_DIFFERENCE_STEPS = (1, 0.25, 0.01)  # in sds
_DIAGONAL_PROBE_COUNT = 3
_MIN_SEPARABLE_SIZE, _SEPARABLE_RTOL = 9, 0.05
_PROPOSAL_COUNT, _RESAMPLE_COUNT, _MIN_EFFECTIVE_SIZE = 120, 48, 25
_COVARIANCE_JITTER = 0.02


def draw_signs(size: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice([-1.0, 1.0], size)


def estimate_log_scale_factors(calibration: Calibration, rng: np.random.Generator) -> np.ndarray:
    """The log of the factor for each conditional sd, from random probes of the Hessian."""
    diagonal = replace(calibration, rotation=None)
    probes = (draw_signs(diagonal.size, rng) for _ in range(_DIAGONAL_PROBE_COUNT))
    estimates = (_estimate_hessian_vector_product(diagonal, probe) for probe in probes)
    products = [product for product in estimates if product is not None]
    factors = (
        np.clip(np.mean(np.square(products), axis=0) ** -0.25, 1 / 30, 10) if products else 0.01
    )
    return np.log(np.minimum(factors, compute_max_sds(diagonal) / diagonal.sd))


def whiten_by_hessian(calibration: Calibration) -> Calibration:
    """Apply a Laplace approximation, with a Hessian from finite differences of the gradient."""
    if not 1 < calibration.size <= _MAX_DENSE_SIZE:
        return calibration
    if (diagonal := _estimate_separable_hessian(calibration)) is not None:
        return apply_linear_map(calibration, raise_matrix(np.diag(diagonal), -0.5))
    rows = [
        _estimate_hessian_vector_product(calibration, axis) for axis in np.eye(calibration.size)
    ]
    if any(row is None for row in rows):
        return calibration
    hessian = np.array(rows)
    return apply_linear_map(calibration, raise_matrix((hessian + hessian.T) / 2, -0.5))


def whiten_by_fisher_divergence(calibration: Calibration, rng: np.random.Generator) -> Calibration:
    """Balance the covariance of draws against that of their gradients, as nutpie's adaptation does.

    Curvature misjudges a posterior with corners. For a normal this is exact with few draws.
    """
    z = resample_posterior(calibration, rng)
    rows = np.array([*map(calibration.backward, z)])
    _, gradients = calibration.compute_batch_logp_and_gradient(rows)
    gradients = np.array([*map(calibration.pull_back_gradient, gradients)])
    if not (np.abs(gradients) < UNBOUNDED).all():
        return calibration
    draw_covariance, gradient_covariance = (
        np.atleast_2d(np.cov(sample.T)) + _COVARIANCE_JITTER * np.eye(calibration.size)
        for sample in (z, gradients)
    )
    root, inverse_root = (raise_matrix(gradient_covariance, power) for power in (0.5, -0.5))
    geometric_mean = inverse_root @ raise_matrix(root @ draw_covariance @ root, 0.5) @ inverse_root
    recentered = replace(calibration, center=calibration.backward(z.mean(axis=0)))
    return apply_linear_map(recentered, raise_matrix(geometric_mean, 0.5))


def resample_posterior(calibration: Calibration, rng: np.random.Generator) -> np.ndarray:
    """Draw `z` roughly, by tempered importance resampling from a mixture of two normals."""
    size = calibration.size
    z = rng.normal(size=(_PROPOSAL_COUNT, size)) * rng.choice([1, 2], (_PROPOSAL_COUNT, 1))
    squared_norms = (z**2).sum(axis=1)
    log_proposal = np.logaddexp(-squared_norms / 2, -squared_norms / 8 - size * np.log(2))
    logp = calibration.compute_batch_logp(np.array([*map(calibration.backward, z)]))
    log_weights = np.nan_to_num(logp - log_proposal, nan=-1e300, posinf=-1e300, neginf=-1e300)
    for inverse_temperature in 0.7 ** np.arange(30):
        weights = special.softmax(inverse_temperature * log_weights)
        if weights @ weights < 1 / _MIN_EFFECTIVE_SIZE:
            break
    return z[weights.cumsum().searchsorted((np.arange(_RESAMPLE_COUNT) + 0.5) / _RESAMPLE_COUNT)]


def _estimate_separable_hessian(calibration: Calibration) -> np.ndarray | None:
    """Return the Hessian's diagonal, if random probes show that it has no other entry."""
    if calibration.size < _MIN_SEPARABLE_SIZE:
        return None
    rng, estimates = np.random.default_rng(0), []
    # Two elements have the same relative sign in every probe with probability about size**-2.
    for _ in range(2 * calibration.size.bit_length()):
        signs = draw_signs(calibration.size, rng)
        if (product := _estimate_hessian_vector_product(calibration, signs)) is None:
            return None
        estimates.append(signs * product)
        if not np.allclose(estimates[-1], estimates[0], rtol=_SEPARABLE_RTOL, atol=0):
            return None
    return np.mean(estimates, axis=0)


def _estimate_hessian_vector_product(calibration: Calibration, z: np.ndarray) -> np.ndarray | None:
    """Of the negative log density, by a central difference over the widest step that is finite."""
    for step in _DIFFERENCE_STEPS:
        (first_logp, first_gradient), (second_logp, second_gradient) = (
            calibration.compute_logp_and_gradient(calibration.backward(s * z))
            for s in (step, -step)
        )
        product = calibration.pull_back_gradient(second_gradient - first_gradient) / (2 * step**2)
        if min(first_logp, second_logp) > -np.inf and np.isfinite(product).all():
            return product
    return None


def raise_matrix(matrix: np.ndarray, exponent: float) -> np.ndarray:
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    return eigenvectors * np.clip(np.abs(eigenvalues), 1e-8, 1e8) ** exponent @ eigenvectors.T


def apply_linear_map(calibration: Calibration, matrix: np.ndarray) -> Calibration:
    """Compose the preconditioner with `matrix`, which acts on `z`."""
    combined = matrix if calibration.rotation is None else calibration.rotation @ matrix
    axes, lengths, _ = np.linalg.svd(combined)
    # A symmetric root keeps each element of `z` closest to the variable that it stands for.
    root = axes * np.clip(lengths, 1e-3, 1e3) @ axes.T
    if lengths.max() < _MIN_CONDITION_NUMBER * lengths.min():
        return calibration.replace_scale(calibration.sd * np.linalg.norm(root, axis=1))
    return replace(calibration, rotation=root)
