"""Estimate the mass around each peak, by importance sampling from a Student-t fitted there."""

from typing import NamedTuple

import numpy as np
from scipy import special

from .target import Target

_DEGREES_OF_FREEDOM = 4
_DRAWS_PER_COMPONENT = 384
_MAX_DENSE_SIZE = 40  # with more dimensions, a component's scale is diagonal
_INITIAL_SCALES = np.geomspace(1e-6, 1, 7)
_SCALE_ITERATIONS, _DIAGONAL_PROBES, _EM_ITERATIONS = 8, 4, 3


class Component(NamedTuple):
    """The points `center + root @ u`. A `root` with one axis is a diagonal."""

    center: np.ndarray
    root: np.ndarray

    def scale_offsets(self, u: np.ndarray) -> np.ndarray:
        return u * self.root if self.root.ndim == 1 else u @ self.root.T

    def standardize_offsets(self, offsets: np.ndarray) -> np.ndarray:
        return offsets / self.root if self.root.ndim == 1 else offsets @ np.linalg.inv(self.root).T

    @property
    def log_volume(self) -> float:
        return np.log(self.root).sum() if self.root.ndim == 1 else np.linalg.slogdet(self.root)[1]


def fit_component(target: Target, peak: np.ndarray, rng: np.random.Generator) -> Component:
    """Fit a scale to the gradients one sd to either side. Unlike a Hessian, that suits a kink."""
    is_dense = target.size <= _MAX_DENSE_SIZE
    scales = _find_initial_scales(target, peak) if is_dense else np.ones(target.size)
    component = Component(peak, np.diag(scales) if is_dense else scales)
    for _ in range(_SCALE_ITERATIONS):
        signs = rng.choice([-1.0, 1.0], (_DIAGONAL_PROBES, target.size))
        offsets = component.scale_offsets(np.eye(target.size) if is_dense else signs)
        logp, gradients = target.compute_logp_and_gradient(peak + np.vstack([-offsets, offsets]))
        changes = np.subtract(*np.split(gradients, 2)) / 2
        if not np.isfinite(np.split(logp, 2)).any(axis=0).all():
            component = Component(peak, component.root / 10)
            continue
        if is_dense:
            products = changes @ component.root
            curvatures, axes = np.linalg.eigh((products + products.T) / 2)
        else:
            curvatures = np.sqrt(np.mean(np.square(changes * component.root), axis=0))
        factors = _compute_scale_factors(curvatures)
        component = Component(
            peak, (component.root @ axes if is_dense else component.root) * factors
        )
        if np.abs(np.log(factors)).max() < 0.15:
            break
    return component


def _find_initial_scales(target: Target, peak: np.ndarray) -> np.ndarray:
    """For each axis, the last scale before `logp` first falls by 1. A wider one skips a spike."""
    offsets = np.multiply.outer([-1, 1], np.multiply.outer(_INITIAL_SCALES, np.eye(target.size)))
    logp = target.compute_logp(peak + offsets.reshape(-1, target.size)).reshape(offsets.shape[:3])
    is_high = logp.max(axis=0) > target.compute_logp(peak[None]) - 1
    return _INITIAL_SCALES[np.maximum(is_high.cumprod(axis=0).sum(axis=0) - 1, 0)]


def estimate_rough_log_masses(
    target: Target, peaks: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A Laplace estimate with a diagonal scale, fitted for all of `peaks` in the same batches."""
    scales, signs = (
        np.full(peaks.shape, 0.1),
        rng.choice([-1.0, 1.0], (_SCALE_ITERATIONS, target.size)),
    )
    for offsets in signs if len(peaks) else []:
        points = np.vstack([peaks - scales * offsets, peaks + scales * offsets])
        logp, gradients = target.compute_logp_and_gradient(points)
        curvatures = np.subtract(*np.split(gradients, 2)) / 2 * scales
        is_finite = np.isfinite(np.split(logp, 2)).any(axis=0)
        scales *= np.where(is_finite[:, None], _compute_scale_factors(curvatures), 0.1)
    return target.compute_logp(peaks) + np.log(scales).sum(axis=1) if len(peaks) else np.empty(0)


def _compute_scale_factors(curvatures: np.ndarray) -> np.ndarray:
    # A power short of a half damps the oscillation that steep sides would cause.
    return np.clip(np.abs(curvatures) ** -0.4, 1 / 30, 10)


def estimate_shares(
    target: Target, components: list[Component], rng: np.random.Generator
) -> np.ndarray:
    """Each component's share of the posterior. Where they overlap, EM divides the mass."""
    count = max(32, int(_DRAWS_PER_COMPONENT * target.effort))
    # All components use the same draws, so that similar modes have similar errors.
    u = rng.normal(size=(count, target.size))
    u /= np.sqrt(rng.chisquare(_DEGREES_OF_FREEDOM, (count, 1)) / _DEGREES_OF_FREEDOM)
    points = np.vstack([c.center + c.scale_offsets(u) for c in components])
    log_proposals = np.array([_compute_log_proposal(c, points) for c in components])
    log_weights = target.compute_logp(points) - special.logsumexp(log_proposals, axis=0)
    centers = np.array([c.center for c in components])
    log_masses = target.compute_logp(centers) + [c.log_volume for c in components]
    for _ in range(_EM_ITERATIONS):
        log_responsibilities = special.log_softmax(log_masses[:, None] + log_proposals, axis=0)
        log_masses = special.logsumexp(log_weights + log_responsibilities, axis=1)
    return special.softmax(log_masses)


def _compute_log_proposal(component: Component, points: np.ndarray) -> np.ndarray:
    """The Student-t log density, up to a constant that all components share."""
    u = component.standardize_offsets(points - component.center)
    power = (_DEGREES_OF_FREEDOM + points.shape[1]) / 2
    return -power * np.log1p(np.vecdot(u, u) / _DEGREES_OF_FREEDOM) - component.log_volume
