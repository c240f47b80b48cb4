"""The path's posterior, marginalized over an unknown scale."""

import numpy as np
import pytest
from scipy import stats

from hard_edges.reports.path import path_posterior
from support.report_builders import build_series


@pytest.mark.parametrize("noise", [{}, {"error": 0.4}, {"tolerance": 0.6}])
def test_path_posterior_matches_importance_sampling(noise):
    times, values, draw_count = np.array([0, 1, 3, 3.5]), np.array([0.2, 1.4, 0.3, 0.9]), 1_000_000
    series = build_series(times, values, **noise)
    posterior = path_posterior(series, np.array([2.0]), prior_median=0.7)

    rng = np.random.default_rng(0)
    scale = 0.7 * np.exp(1.5 * rng.normal(size=(draw_count, 1)))
    heights = values + noise.get("error", 0) * rng.normal(size=(draw_count, 4))
    heights += noise.get("tolerance", 0) * rng.uniform(-1, 1, (draw_count, 4))
    weights = stats.norm.pdf(np.diff(heights), 0, scale * np.sqrt(np.diff(times))).prod(axis=1)
    weights /= weights.sum()
    midpoint = rng.normal(heights[:, 1:3].mean(axis=1), scale[:, 0] * np.sqrt(2) / 2)

    lower, upper = posterior.compute_band()
    for quantity, expected in [
        (midpoint, posterior.mean[0]),
        ((midpoint - posterior.mean[0]) ** 2, posterior.sd[0] ** 2),
        (midpoint < lower[0], 0.025),
        (midpoint < upper[0], 0.975),
        (scale[:, 0] < posterior.scale, 0.5),
    ]:
        weighted_errors = weights * (quantity - expected)
        assert abs(weighted_errors.sum()) < 4.5 * np.linalg.norm(weighted_errors)


@pytest.mark.parametrize(("n", "unit", "offset"), [(30, 1e-9, 0), (3000, 1, 1.7e9)])
def test_exact_values_give_students_t_when_prior_is_centered_on_estimate(n, unit, offset):
    values = offset + unit * np.random.default_rng(0).normal(size=n).cumsum()
    scale_estimate = np.sqrt(np.mean(np.diff(values) ** 2))
    series = build_series(np.arange(n), values)
    posterior = path_posterior(series, np.array([0, 0.5]), scale_estimate)
    lower, upper = posterior.compute_band()
    assert (lower[0], upper[0], posterior.sd[0]) == (values[0], values[0], 0)
    half_width = scale_estimate / 2 * stats.t(n - 1).ppf(0.975)
    assert (upper[1] - lower[1]) / 2 == pytest.approx(half_width, rel=0.1 / n)
