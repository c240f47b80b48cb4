"""Bridge sampling (Meng and Wong, 1996): the integral of a density, from MCMC draws of it.

The draws are whitened and the density is symmetrised about their mean, which is known as Warp-III.
The proposal is then a standard normal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special, stats

from ...checks.chain_statistics import compute_ess

# The standard error is a first-order approximation, which fails as the overlap vanishes.
MIN_OVERLAP = 0.02
MAX_STANDARD_ERROR = 0.2
_SHRINKAGES = (1e-9, 0.003, 0.03, 0.1, 0.3, 0.6, 1.0)


class Evidence(NamedTuple):
    """A log marginal likelihood, as returned by ``compute_log_evidence``.

    Attributes
    ----------
    log_evidence : float
        The natural logarithm of the marginal likelihood.
    standard_error : float
        The Monte Carlo standard error of ``log_evidence``.

    Examples
    --------
    >>> import hard_edges as he
    >>> log_evidence, standard_error = he.solver.Evidence(-23.69, 0.01)
    """

    log_evidence: float
    standard_error: float


def estimate_log_integral(
    compute_logp: Callable[[np.ndarray], np.ndarray], draws: np.ndarray, rng: np.random.Generator
) -> Evidence:
    """`draws` has shape (chain, draw, coordinate). `compute_logp` takes one point in each row."""
    # A proposal fitted to the draws that evaluate it would bias the estimate downwards.
    training, held_out = np.array_split(draws, 2, axis=1)
    mean, cholesky = _fit_normal(training)

    def compute_log_ratios(whitened: np.ndarray) -> np.ndarray:
        offsets = whitened @ cholesky.T
        logp = np.logaddexp(compute_logp(mean + offsets), compute_logp(mean - offsets)) - np.log(2)
        return logp + np.log(np.diag(cholesky)).sum() - stats.norm.logpdf(whitened).sum(axis=1)

    whitened = _whiten_draws(held_out, mean, cholesky)
    posterior_ratios = compute_log_ratios(whitened).reshape(held_out.shape[:2])
    proposal_ratios = compute_log_ratios(rng.normal(size=whitened.shape))
    return _solve_bridge_equation(posterior_ratios, proposal_ratios)


def _whiten_draws(draws: np.ndarray, mean: np.ndarray, cholesky: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(cholesky, (draws - mean).reshape(-1, mean.size).T, lower=True).T


def _fit_normal(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a mean and a Cholesky factor, with correlations shrunk by cross-validation."""
    training, validation = np.array_split(draws, 2, axis=1)

    def fit_moments(sample: np.ndarray, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        rows = sample.reshape(-1, sample.shape[-1])
        covariance = np.atleast_2d(np.cov(rows.T))
        shrunk = (1 - shrinkage) * covariance + shrinkage * np.diag(np.diag(covariance))
        return rows.mean(axis=0), np.linalg.cholesky(shrunk)

    def compute_loss(shrinkage: float) -> float:
        mean, cholesky = fit_moments(training, shrinkage)
        squares = (_whiten_draws(validation, mean, cholesky) ** 2).sum(axis=1)
        return squares.mean() / 2 + np.log(np.diag(cholesky)).sum()

    return fit_moments(draws, min(_SHRINKAGES, key=compute_loss))


def _solve_bridge_equation(posterior_ratios: np.ndarray, proposal_ratios: np.ndarray) -> Evidence:
    """Each is log(density / proposal), at equally many draws. The posterior's are by chain."""
    ratios = np.concatenate([posterior_ratios, proposal_ratios], axis=None)
    if not (np.isfinite(posterior_ratios).all() and (proposal_ratios < np.inf).all()):
        raise ValueError("The log density is not finite near the posterior's draws.")

    def compute_weights(log_integral: float) -> tuple[np.ndarray, np.ndarray]:
        return (
            special.expit(log_integral - posterior_ratios),
            special.expit(proposal_ratios - log_integral),
        )

    def compute_residual(log_integral: float) -> float:
        posterior_weights, proposal_weights = compute_weights(log_integral)
        return posterior_weights.mean() - proposal_weights.mean()

    # Past either end of this bracket, every weight is within exp(-50) of 0 or 1.
    lower, upper = posterior_ratios.min() - 50, ratios.max() + 50
    has_root = compute_residual(lower) < 0
    log_integral = optimize.brentq(compute_residual, lower, upper) if has_root else lower
    posterior_weights, proposal_weights = compute_weights(log_integral)
    advice = "Reparameterise the model so that its posterior is closer to normal, or raise `draws`."
    if (overlap := 2 * proposal_weights.mean()) < MIN_OVERLAP:
        raise ValueError(
            f"The overlap of the posterior with a normal fitted to it is {overlap:.2g}, and bridge "
            f"sampling needs {MIN_OVERLAP}. {advice}"
        )
    ess = compute_ess(posterior_weights[..., None], "mean").item()
    variance = posterior_weights.var() / ess + proposal_weights.var() / proposal_weights.size
    if not (standard_error := np.sqrt(variance) / proposal_weights.mean()) <= MAX_STANDARD_ERROR:
        raise ValueError(
            f"The standard error of the log evidence is {standard_error:.2g}, and is itself "
            f"unreliable above {MAX_STANDARD_ERROR}. {advice}"
        )
    return Evidence(float(log_integral), float(standard_error))
