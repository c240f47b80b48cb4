"""The bridge sampling estimator, on densities whose integral is known."""

import numpy as np
import pytest
from scipy import signal, stats

from hard_edges.solver.evidence.bridge import estimate_log_integral

LOG_INTEGRAL = -1234.5


def draw_chains(distribution, rng, size, autocorrelation=0.0, draw_count=1000):
    """Stationary chains, from an AR(1) process pushed through the quantile function."""
    noise = rng.normal(size=(4, draw_count, size))
    noise[:, 1:] *= np.sqrt(1 - autocorrelation**2)
    return distribution.ppf(stats.norm.cdf(signal.lfilter([1], [1, -autocorrelation], noise, 1)))


def estimate_product(distribution, draws, rng):
    return estimate_log_integral(
        lambda points: distribution.logpdf(points).sum(axis=1) + LOG_INTEGRAL, draws, rng
    )


@pytest.mark.parametrize(
    ("distribution", "size", "autocorrelation"),
    [
        pytest.param(stats.gumbel_r(), 3, 0.0, id="skewed"),
        pytest.param(stats.cauchy(), 1, 0.0, id="heavy tails"),
        pytest.param(stats.expon(), 2, 0.0, id="bounded"),
        pytest.param(stats.laplace(), 3, 0.9, id="autocorrelated"),
    ],
)
def test_standard_error_matches_actual_error(distribution, size, autocorrelation):
    rng, scores = np.random.default_rng(0), []
    for _ in range(150):
        draws = draw_chains(distribution, rng, size, autocorrelation)
        log_integral, standard_error = estimate_product(distribution, draws, rng)
        scores.append((log_integral - LOG_INTEGRAL) / standard_error)
    # Each limit is about 3.5 standard errors of its statistic.
    assert abs(np.mean(scores)) < 0.3
    assert 0.8 < np.std(scores) < 1.2


def test_estimate_is_accurate_with_hundreds_of_coordinates():
    rng, distribution = np.random.default_rng(0), stats.logistic()
    log_integral, standard_error = estimate_product(
        distribution, draw_chains(distribution, rng, 200), rng
    )
    assert abs(log_integral - LOG_INTEGRAL) < 4 * standard_error < 0.25


def test_estimate_is_accurate_on_narrow_ridge_in_mixed_units():
    rng, scales = np.random.default_rng(0), np.array([1e-8, 1e8])
    ridge = stats.multivariate_normal([5, 5], [[1, 0.99999], [0.99999, 1]])
    draws = ridge.rvs((4, 1000), random_state=rng) * scales
    log_integral, standard_error = estimate_log_integral(
        lambda points: ridge.logpdf(points / scales), draws, rng
    )
    assert abs(log_integral) < 4 * standard_error < 0.01


@pytest.mark.parametrize(("distribution", "size"), [(stats.cauchy(), 12), (stats.uniform(), 300)])
def test_estimate_refuses_poor_overlap(distribution, size):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="The overlap of the posterior"):
        estimate_product(distribution, draw_chains(distribution, rng, size), rng)


def test_estimate_refuses_large_standard_error():
    rng, distribution = np.random.default_rng(0), stats.laplace()
    draws = draw_chains(distribution, rng, 40, draw_count=20)
    with pytest.raises(ValueError, match="The standard error of the log evidence"):
        estimate_product(distribution, draws, rng)


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_estimate_refuses_infinite_log_density(value):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="not finite"):
        estimate_log_integral(lambda x: np.full(len(x), value), rng.normal(size=(4, 100, 1)), rng)
