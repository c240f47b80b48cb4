"""A path with a drift, and on a log scale."""

import re

import numpy as np
import pytest
from scipy import stats

from hard_edges.reports import path as report
from hard_edges.reports.path.drift import DriftingBridge
from support.report_builders import build_path_message, build_series

TIMES = np.array([0, 1, 1, 3, 3.5, 7, 8])
VALUES = np.array([0.2, 1.4, 1.4, 2.3, 3.9, 6.1, 9.4])


def format_rows(times, values):
    return "".join(f"{t},{v}\n" for t, v in zip(times, values, strict=True))


def compute_covariance(s, t, scale):
    """Return the prior covariance of the path, with diffuse normal priors on level and drift."""
    return scale**2 * np.minimum.outer(s, t) + 1e6 * (1 + np.outer(s, t))


@pytest.mark.parametrize("error", [0.3, 2.0])
def test_drifting_bridge_matches_gaussian_process(error):
    t, offsets = np.array([0, 0.4, 5, 8]), []
    for scale in (0.2, 1.5):
        covariance = compute_covariance(TIMES, TIMES, scale) + error**2 * np.eye(TIMES.size)
        cross = compute_covariance(t, TIMES, scale)
        gain = np.linalg.solve(covariance, cross.T).T
        bridge = DriftingBridge(TIMES, VALUES, scale, error)
        np.testing.assert_allclose(bridge.mean(t), gain @ VALUES, atol=1e-4)
        variances = np.diag(compute_covariance(t, t, scale) - gain @ cross.T)
        np.testing.assert_allclose(bridge.std(t) ** 2, variances, rtol=1e-4)
        quadratic_form = VALUES @ np.linalg.solve(covariance, VALUES)
        log_likelihood = -(quadratic_form + np.linalg.slogdet(covariance)[1]) / 2
        offsets.append(bridge.log_likelihood - log_likelihood)
    assert offsets[0] == pytest.approx(offsets[1], abs=1e-4)


@pytest.mark.parametrize("error", [0.3, 2.0])
def test_residuals_are_forecast_errors_with_unknown_drift(error):
    series = build_series(TIMES, VALUES, error=error, scale=0.7, is_drift_unknown=True)
    covariance = compute_covariance(TIMES, TIMES, 0.7) + error**2 * np.eye(TIMES.size)
    expected = np.linalg.solve(np.linalg.cholesky(covariance), VALUES)[2:]
    actual = report.surprises(series, report.path_posterior(series, TIMES[:1], 1))
    np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize("unit", [1, 1e-6])
def test_drift_of_exact_values_has_students_t_interval(load_rows, unit):
    increments = unit * np.random.default_rng(0).normal(3, 1, 200)
    rows = format_rows(range(201), np.append(0, increments.cumsum()))
    assert "set `drift` to True" in build_path_message(load_rows(rows))
    message = build_path_message(load_rows(rows, drift="True"))
    interval = re.search(r"The drift.*?between (\S+) and (\S+) with", message).groups()
    expected = stats.t.interval(0.95, 199, increments.mean(), stats.sem(increments))
    np.testing.assert_allclose(np.array(interval, float), expected, atol=0.002 * unit)
    assert "Warning" not in message


@pytest.mark.parametrize("drift", [None, 0.3, True])
def test_log_values_give_lognormal_bridge_whatever_the_drift(load_rows, drift):
    series = load_rows(format_rows(TIMES, VALUES), log_values=True, scale=0.5, drift=drift)
    posterior = report.path_posterior(series, np.array([2.0, 3.0]), 1)
    table, center, sd = report.path_table(posterior, series), (1.4 * 2.3) ** 0.5, 0.5 / 2**0.5
    assert list(table) == ["geometric_mean", "sd_of_log", "lower_95", "upper_95"]
    expected = [[center, sd, *stats.lognorm(sd, scale=center).interval(0.95)], [2.3, 0, 2.3, 2.3]]
    np.testing.assert_allclose(table, expected)
    assert report.readable(table).to_numpy().tolist() == [
        ["1.79", "0.35", "0.90", "3.6"],
        ["2.3", "0", "2.3", "2.3"],
    ]


def test_outlier_at_an_end_is_located_under_unknown_drift(load_rows):
    values = np.random.default_rng(0).normal(3, 1, 60).cumsum()
    values[-1] = -9999
    message = build_path_message(load_rows(format_rows(range(60), values), drift=True))
    assert "far from the values around them: row 61." in message
