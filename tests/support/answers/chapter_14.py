import numpy as np
from scipy import optimize, stats

import hard_edges as he

TIMES = 600.0 * np.arange(80)
TRACK = he.data.load("wild_boar_track").query("burst == 'CH930824'")[["x_m", "y_m"]]


def estimate_scale(times, fixes, error=58):
    differencing = np.diff(np.eye(len(times)), axis=0)

    def compute_negative_log_likelihood(scale):
        covariance = scale**2 * np.diag(np.diff(times)) + error**2 * differencing @ differencing.T
        return -stats.multivariate_normal(cov=covariance).logpdf((differencing @ fixes).T).sum()

    return optimize.minimize_scalar(compute_negative_log_likelihood, bounds=(0.5, 20)).x


def estimate_segment_scales(error):
    is_observed, fixes = TRACK["x_m"].notna().to_numpy(), TRACK.to_numpy()
    segments = is_observed & (TIMES <= 16_200), is_observed & (TIMES > 16_200)
    return [estimate_scale(TIMES[segment], fixes[segment], error) for segment in segments]


def compute_imputed_sd():
    scale = estimate_scale(TIMES, TRACK.interpolate().to_numpy())
    differencing = np.diff(np.eye(80), axis=0)
    precision = np.eye(80) / 58**2 + differencing.T @ differencing / (600 * scale**2)
    return np.sqrt(np.linalg.inv(precision)[30, 30])


def simulate_distances(sd):
    return np.hypot(*np.random.default_rng(0).normal(0, sd, (2, 100_000)))


def simulate_hitting_probability(a, c, scale, duration):
    bridge = he.Bridge([duration], [c], scale=scale, start=(0, a))
    paths = bridge.sample(np.linspace(0, duration, 3000), 5000, rng=0)
    return np.mean(paths.min(axis=1) <= 0)


def compute_midpoint_probability(a, c, scale, duration):
    return stats.norm.cdf(0, (a + c) / 2, scale * np.sqrt(duration) / 2)


WRONG = {
    "14.1": (lambda: 4.70 * 60, "north and south"),
    "14.2": (lambda: 1.96 * compute_imputed_sd(), "one coordinate. A circle"),
    "14.3": (lambda: estimate_segment_scales(error=0), "58 m error"),
    "14.4": (lambda: compute_midpoint_probability, "halfway"),
}
RIGHT = {
    "14.1": lambda: np.sqrt(np.mean(simulate_distances(4.70 * 60) ** 2)),
    "14.2": lambda: np.quantile(simulate_distances(compute_imputed_sd()), 0.95),
    "14.3": lambda: estimate_segment_scales(error=58),
    "14.4": lambda: simulate_hitting_probability,
}
