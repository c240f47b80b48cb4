"""Locate the mass of a funnel, where maximising the density ends in the massless neck."""

import numpy as np

from ..state import Calibration
from .masses import Component
from .optimization import maximize_batch
from .peaks import scan_axes
from .target import Target

_START_COUNT, _PAIR_COUNT, _MAX_ITERATIONS = 6, 6, 80
_MAX_ELBO_DEFICIT = 12.0
_MIN_SEPARATION = 5.0  # in sds


def fit_variational_components(
    target: Target, prior_draws: np.ndarray, rng: np.random.Generator
) -> list[Component]:
    """Fit mean-field normals, as in ADVI: from the prior, then from a scan around the best."""
    rescaled = target.rescale_to_prior(prior_draws)
    calibrations = _maximize_elbo(
        rescaled, rescaled.convert_from_unconstrained(prior_draws[:_START_COUNT]), rng
    )
    if calibrations:
        bulk = target.rescale_to_calibration(calibrations[0])
        maxima = scan_axes(bulk, prior_draws, rng)
        distant = maxima[np.abs(maxima).max(axis=1) > _MIN_SEPARATION][:_START_COUNT]
        known = bulk.convert_from_unconstrained(
            np.array([calibration.center for calibration in calibrations])
        )
        calibrations = _maximize_elbo(bulk, np.vstack([known, distant]), rng)
    return [
        Component(
            target.convert_from_unconstrained(calibration.center),
            target.convert_from_unconstrained_sd(calibration.sd),
        )
        for calibration in calibrations
    ]


def _maximize_elbo(
    target: Target, starts: np.ndarray, rng: np.random.Generator
) -> list[Calibration]:
    """Return the distinct optima, best first. The ELBO is a mean over fixed antithetic points."""
    noise = rng.normal(size=(_PAIR_COUNT, 1, target.size))
    noise = np.vstack([noise, -noise]) / np.sqrt(np.mean(noise**2, axis=0))

    def compute_elbo(parameters: np.ndarray, _rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, log_sds = np.split(parameters, 2, axis=1)
        offsets = np.exp(log_sds) * noise
        logp, gradients = target.compute_logp_and_gradient(
            (means + offsets).reshape(-1, target.size)
        )
        gradients = gradients.reshape(offsets.shape)
        elbo = logp.reshape(offsets.shape[:2]).mean(axis=0) + log_sds.sum(axis=1)
        return elbo, np.hstack([gradients.mean(axis=0), (offsets * gradients).mean(axis=0) + 1])

    fits, elbos = maximize_batch(compute_elbo, np.hstack([starts, 0 * starts]), _MAX_ITERATIONS)
    order = np.argsort(-elbos)
    fits, calibrations = fits[order[elbos[order] > elbos.max() - _MAX_ELBO_DEFICIT]], []
    while len(fits):
        means, log_sds = np.split(fits, 2, axis=1)
        calibrations.append(target.convert_to_calibration(means[0], np.exp(log_sds[0])))
        fits = fits[(np.abs(means - means[0]) / np.exp(log_sds[0])).max(axis=1) > _MIN_SEPARATION]
    return calibrations
