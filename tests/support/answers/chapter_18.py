import numpy as np
from scipy import stats


def simulate_change_variance(period_count):
    walks = np.random.default_rng(0).normal(size=(50_000, 2 * period_count)).cumsum(axis=1)
    return np.diff(walks.reshape(-1, 2, period_count).sum(axis=2)).var()


def benchmark_by_lagrange_multipliers(preliminary, totals):
    size, year_count = len(preliminary), len(totals)
    sums = np.repeat(np.eye(year_count), 4, axis=1)
    differences = np.diff(np.eye(size), axis=0)
    system = np.block(
        [[differences.T @ differences, sums.T], [sums, np.zeros((year_count, year_count))]]
    )
    right_side = np.r_[np.zeros(size), totals - sums @ preliminary]
    return preliminary + np.linalg.solve(system, right_side)[:size]


def split_discrepancies_evenly(preliminary, totals):
    return preliminary + np.repeat(totals / 4 - preliminary.reshape(-1, 4).mean(axis=1), 4)


def compute_truncated_exponential_mean(mean_1, mean_2, total):
    rate = 1 / mean_1 - 1 / mean_2
    return 1 / rate - total / np.expm1(rate * total)


def simulate_rescaled_mean(mean_1, mean_2, total):
    raw = np.random.default_rng(0).exponential([mean_1, mean_2], (200_000, 2))
    return np.mean(total * raw[:, 0] / raw.sum(axis=1))


def compute_sequential_log_likelihood(theta, y):
    return stats.norm.logpdf(y, [0, theta * y[0]], [np.hypot(1, theta), 1]).sum()


def omit_determinant(theta, y):
    return compute_sequential_log_likelihood(theta, y) + np.log(np.hypot(1, theta))


WRONG = {
    "18.1": (lambda: lambda k: k**2, "as independent"),
    "18.2": (lambda: split_discrepancies_evenly, "evenly"),
    "18.3": (lambda: simulate_rescaled_mean, "rescaled draws"),
    "18.4": (lambda: omit_determinant, "leaves out the determinant"),
}
RIGHT = {
    "18.1": lambda: simulate_change_variance,
    "18.2": lambda: benchmark_by_lagrange_multipliers,
    "18.3": lambda: compute_truncated_exponential_mean,
    "18.4": lambda: compute_sequential_log_likelihood,
}
