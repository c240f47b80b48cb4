import numpy as np
from scipy import linalg, optimize

import hard_edges as he


def minimize_penalized_loss(first, second, smoothing):
    def compute_loss(f):
        return (first - f[0]) ** 2 + (second - f[1]) ** 2 + smoothing * (f[1] - f[0]) ** 2

    return optimize.minimize(compute_loss, [0, 0]).x


def smooth_one_value_only(first, second, smoothing):
    average, gap = (first + second) / 2, (second - first) / (1 + smoothing)
    return average - gap / 2, average + gap / 2


def simulate_lag_one_correlation(scale, error):
    rng = np.random.default_rng(0)
    series = rng.normal(0, scale, 500_000).cumsum() + rng.normal(0, error, 500_000)
    differences = np.diff(series)
    return np.corrcoef(differences[1:], differences[:-1])[0, 1]


def build_nile_posterior():
    nile = he.data.load("nile")
    return he.Bridge(nile["year"], nile["volume"], scale=38.3, error=122.9, start=None)


def simulate_forecast_sd(years_ahead):
    rng = np.random.default_rng(0)
    levels = build_nile_posterior().sample([1970 + years_ahead], 20_000, rng=rng)
    return rng.normal(levels, 122.9).std()


def decorrelate_by_generalized_eigenvectors(times, values):
    differencing = np.diff(np.eye(len(times)), axis=0)
    kappa, vectors = linalg.eigh(differencing @ differencing.T, np.diag(np.diff(times)))
    return vectors.T @ np.diff(values), kappa


def decorrelate_by_unit_spacing_eigenvectors(times, values):
    differencing = np.diff(np.eye(len(times)), axis=0)
    kappa, vectors = np.linalg.eigh(differencing @ differencing.T)
    return vectors.T @ (np.diff(values) / np.sqrt(np.diff(times))), kappa


WRONG = {
    "9.1": (lambda: smooth_one_value_only, "the gap is not"),
    "9.2": (lambda: lambda scale, error: -(error**2) / (scale**2 + error**2), "how many errors"),
    "9.3": (
        lambda: lambda years_ahead: build_nile_posterior().std(1970 + years_ahead),
        "measured flow",
    ),
    "9.4": (lambda: decorrelate_by_unit_spacing_eigenvectors, "the wrong one with an error"),
}
RIGHT = {
    "9.1": lambda: minimize_penalized_loss,
    "9.2": lambda: simulate_lag_one_correlation,
    "9.3": lambda: simulate_forecast_sd,
    "9.4": lambda: decorrelate_by_generalized_eigenvectors,
}
