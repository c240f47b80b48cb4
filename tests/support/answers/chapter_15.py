import numpy as np
from scipy import optimize, stats


def find_bounds_by_linear_programming(rows, b):
    constraints = np.repeat([[-1], [1]], len(rows), axis=0), np.r_[rows @ b, 1 - rows @ b]
    return [optimize.linprog([sign], *constraints, bounds=(None, None)).x[0] for sign in (1, -1)]


def simulate_order_statistic_moments(k, levels):
    level = np.sort(np.random.default_rng(0).random((10_000, levels)))[:, k - 1]
    return level.mean(), level.std()


def compute_log_normalizer(group_mean, group_sd, upper_bounds):
    z_upper = (upper_bounds - group_mean) / group_sd
    truncated = stats.truncnorm(-np.inf, z_upper, group_mean, group_sd)
    return np.sum(stats.norm.logpdf(15, group_mean, group_sd) - truncated.logpdf(15))


WRONG = {
    "15.1": (lambda: lambda ratio, baseline: ratio, "odds ratio itself"),
    "15.2": (lambda: lambda rows, b: (-max(rows @ b), 1 - min(rows @ b)), "loosest"),
    "15.3": (lambda: lambda k, levels: (0.5, 0.29), "before the order"),
    "15.4": (lambda: lambda *arguments: -compute_log_normalizer(*arguments), "Cancel it"),
}
RIGHT = {
    "15.1": lambda: lambda ratio, baseline: ratio / (1 - baseline + baseline * ratio),
    "15.2": lambda: find_bounds_by_linear_programming,
    "15.3": lambda: simulate_order_statistic_moments,
    "15.4": lambda: compute_log_normalizer,
}
