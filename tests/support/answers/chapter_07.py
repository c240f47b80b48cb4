import numpy as np

import hard_edges as he
from hard_edges.exercises.path_assertions import TIMES, VALUES

GRID = np.linspace(0, 1, 101)


def sample_paths(t=GRID):
    return he.Bridge(TIMES, VALUES).sample(t, 20_000, rng=1)


def sample_independent_heights(moments, t, size, rng):
    mean, variance = moments(t, 0, 0, 1, 1)
    return rng.normal(mean, np.sqrt(variance), (size, len(t)))


def sample_bridge_backwards(moments, t, size, rng):
    heights, times = [np.ones(size)], [*t, 1]
    for time, next_time in zip(times[-2::-1], times[::-1], strict=False):
        mean, variance = moments(time, 0, 0, next_time, heights[0])
        heights.insert(0, rng.normal(mean, np.sqrt(variance)))
    return np.column_stack(heights[:-1])


def simulate_area_moments():
    areas = np.trapezoid(sample_paths(), GRID)
    return areas.mean(), areas.std()


def simulate_crossing_probability():
    """Sample the maximum of each bridge by inverse transform sampling."""
    heights = np.append(0, VALUES)
    exponential = np.random.default_rng(1).exponential(size=(400_000, 4))
    maxima = (heights[:-1] + heights[1:] + np.sqrt(np.diff(heights) ** 2 + exponential / 2)) / 2
    return (maxima.max(axis=1) > 0.7).mean()


WRONG = {
    "7.1": (lambda: (0.6, np.sqrt(0.15)), "tied at both ends"),
    "7.2": (lambda: sample_independent_heights, "the increments are not"),
    "7.3": (lambda: (0.2125, 4 * np.sqrt(0.25**3 / 12)), "which adds"),
    "7.4": (lambda: (sample_paths().max(axis=1) > 0.7).mean(), "only the grid"),
}
RIGHT = {
    "7.1": lambda: (1.1, he.Bridge([0.1, 0.3, 0.9], [1, 2, 3]).std(1.1)),
    "7.2": lambda: sample_bridge_backwards,
    "7.3": simulate_area_moments,
    "7.4": simulate_crossing_probability,
}
