"""`Bridge`, against dense linear algebra and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import hard_edges as he

TIMES, VALUES = [0.25, 0.5, 0.75, 1.0], [0.05, 0.15, 0.5, 0.3]


def compute_kriging_moments(times, values, error, scale, start, t):
    """Return the mean and covariance at `t`. A Lagrange multiplier imposes a flat level prior."""
    origin, level = start or (min(times.min(), t.min()) - 1, 0)
    all_times = np.concatenate([times, t]) - origin
    prior, n = scale**2 * np.minimum.outer(all_times, all_times), times.size
    system, cross_covariance = prior[:n, :n] + np.diag(error**2), prior[:n, n:]
    if start is None:
        system = np.block([[system, np.ones((n, 1))], [np.ones(n), 0]])
        cross_covariance = np.vstack([cross_covariance, np.ones(t.size)])
    weights = np.linalg.solve(system, cross_covariance)
    return level + (values - level) @ weights[:n], prior[n:, n:] - cross_covariance.T @ weights


def generate_case(seed):
    """Return unsorted exact and noisy points, two at one time, and query times with duplicates."""
    rng = np.random.default_rng(seed)
    times, values = rng.uniform(1, 9, 7), rng.normal(3, 2, 7)
    times[0] = times[1]
    error = rng.uniform(0.1, 2, 7) * [1, seed % 3 > 0, 1, 0, 1, 1, 1]
    t = np.concatenate([rng.uniform(0, 12, 6), [0.2, 11, 0.7, 11, 10], times[:4]])
    return times, values, error, rng.uniform(0.3, 3), None if seed % 2 else (-1.0, 2.0), t


def test_bridge_mean_is_linear_interpolant():
    bridge, t = he.Bridge(TIMES, VALUES), np.linspace(0, 1.5, 151)
    assert_allclose(bridge.mean(t), np.interp(t, [0, *TIMES], [0, *VALUES]), atol=1e-15)
    assert_array_equal(bridge.mode(t), bridge.mean(t))
    assert_allclose(bridge.std([0, 0.125, 0.25, 0.875, 2]), [0, 0.25, 0, 0.25, 1])
    assert_array_equal(bridge.sample(TIMES, 3, rng=0), [VALUES] * 3)
    assert bridge.ppf(0.975, 0.125) == pytest.approx(0.025 + 0.25 * 1.959964)


@pytest.mark.parametrize("seed", range(6))
def test_bridge_moments_and_draws_match_kriging(seed):
    times, values, error, scale, start, t = generate_case(seed)
    bridge = he.Bridge(times, values, error=error, scale=scale, start=start)
    mean, covariance = compute_kriging_moments(times, values, error, scale, start, t)
    assert_allclose(bridge.mean(t), mean, atol=1e-10)
    assert_allclose(bridge.std(t) ** 2, covariance.diagonal(), atol=1e-10)

    residuals = bridge.sample(t, 40_000, rng=seed) - mean
    variance = np.abs(covariance.diagonal())
    assert (np.abs(residuals.mean(axis=0)) <= 5 * np.sqrt(variance / 40_000) + 1e-10).all()
    standard_error = np.sqrt((np.outer(variance, variance) + covariance**2) / 40_000)
    sample_covariance = residuals.T @ residuals / 40_000
    assert (np.abs(sample_covariance - covariance) <= 5 * standard_error + 1e-10).all()


@pytest.mark.parametrize("seed", range(6))
def test_log_likelihood_matches_multivariate_normal(seed):
    times, values, error, scale, start, _ = generate_case(seed)
    origin, level = start or (0, 0)
    covariance = scale**2 * (np.minimum.outer(times, times) - origin) + np.diag(error**2)
    contrasts = np.diff(np.eye(7), axis=0) if start is None else np.eye(7)
    expected = stats.multivariate_normal(cov=contrasts @ covariance @ contrasts.T)
    bridge = he.Bridge(times, values, error=error, scale=scale, start=start)
    assert bridge.log_likelihood == pytest.approx(expected.logpdf(contrasts @ (values - level)))


def test_log_likelihood_ignores_duplicate_exact_values():
    repeated = he.Bridge([0, *TIMES, 0.5], [0, *VALUES, 0.15])
    assert repeated.log_likelihood == he.Bridge(TIMES, VALUES).log_likelihood


def test_bridge_accepts_single_point_with_flat_prior():
    bridge = he.Bridge(5, 2, error=3, start=None)
    assert_allclose(bridge.mean([-11, 5, 21]), 2)
    assert_allclose(bridge.std([-11, 5, 21]), [5, 3, 5])
    assert bridge.log_likelihood == 0


def test_bridge_results_have_shape_of_times():
    bridge = he.Bridge(TIMES, VALUES)
    assert np.shape(bridge.mean(0.3)) == np.shape(bridge.std(0.3)) == ()
    assert bridge.sample(0.3, 5).shape == (5,)
    assert bridge.sample([], 5).shape == (5, 0)
    assert bridge.sample(TIMES, 0).shape == (0, 4)
    assert bridge.ppf([[0.1], [0.9]], TIMES).shape == (2, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: he.Bridge([1, 1], [2, 3]), "two exact values at one time"),
        (lambda: he.Bridge([1, 1, 1], [2, 2.5, 3], error=[0, 1, 0]), "two exact values"),
        (lambda: he.Bridge([0, 1], [2, 3]), "a known start counts as one"),
        (lambda: he.Bridge([1, 2], [2, 3], error=-1), "`error` cannot be negative"),
        (lambda: he.Bridge([1, 2], [2, 3], error=[1, 2, 3]), r"scalar or have shape \(2,\)"),
    ],
)
def test_bridge_rejects_invalid_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
