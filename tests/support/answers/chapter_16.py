import numpy as np


def find_interval_by_grid_search(slopes, offsets):
    grid = np.linspace(-10, 10, 100_001)
    bounds = grid[(np.outer(grid, slopes) + offsets > 0).all(axis=1)][[0, -1]]
    return np.where(abs(bounds) == 10, np.copysign(np.inf, bounds), bounds)


def find_loosest_bounds(slopes, offsets):
    roots = -offsets[slopes != 0] / slopes[slopes != 0]
    is_lower_bound = slopes[slopes != 0] > 0
    return min(roots[is_lower_bound], default=-np.inf), max(roots[~is_lower_bound], default=np.inf)


def find_range_by_grid_search():
    a, b, c = np.ogrid[0:6:301j, 0:6:301j, 0:9:451j]
    is_feasible = (a > 0) & (a < b) & (b < c) & (a + b + c < 12) & (c < a + 3)
    return b.ravel()[is_feasible.any(axis=(0, 2))][[0, -1]]


def simulate_heavy_load_fraction(*, is_conditional):
    rng = np.random.default_rng(0)
    wind, load = rng.normal(0.5, 1, 100_000), rng.uniform(0, 10, 100_000)
    is_allowed = (wind <= 0) | (load < 4)
    return np.mean(is_allowed & (load > 4)) / (is_allowed.mean() if is_conditional else 1)


WRONG = {
    "16.1": (lambda: [1, 3, 4], "total 3"),
    "16.2": (lambda: find_loosest_bounds, "loosest"),
    "16.3": (lambda: (0, 6), "Pair every lower bound"),
    "16.4": (lambda: simulate_heavy_load_fraction(is_conditional=False), "fraction of the prior"),
}
RIGHT = {
    "16.1": lambda: (5, 4, 1),
    "16.2": lambda: find_interval_by_grid_search,
    "16.3": find_range_by_grid_search,
    "16.4": lambda: simulate_heavy_load_fraction(is_conditional=True),
}
