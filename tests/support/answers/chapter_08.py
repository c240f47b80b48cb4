import numpy as np
from scipy import stats

import hard_edges as he
from hard_edges.exercises.path_assertions import TIMES, VALUES


def sample_sequential_truncated_normals():
    rng, heights = np.random.default_rng(0), [np.zeros(4000)]
    for value in VALUES:
        lower, upper = (value - 0.5 - heights[-1]) / 0.5, (value + 0.5 - heights[-1]) / 0.5
        heights.append(stats.truncnorm.rvs(lower, upper, heights[-1], 0.5, random_state=rng))
    return np.column_stack(heights[1:])


def sample_heights_by_rejection():
    heights = he.brownian_motion(TIMES, 30_000, rng=0)
    return heights[(np.abs(heights - VALUES) < 0.5).all(axis=1)]


def estimate_scale_by_rejection():
    rng = np.random.default_rng(0)
    scales = np.abs(rng.normal(size=500_000))
    heights = scales[:, None] * he.brownian_motion(TIMES, scales.size, rng=rng)
    return scales[(np.abs(heights - VALUES) < 0.25).all(axis=1)].mean()


def sample_uniform_heights(tolerance, size, rng):
    return VALUES + rng.uniform(-tolerance, tolerance, (size, 4))


def sample_exact_heights(tolerance, size, rng):
    return he.Gates(TIMES, VALUES, tolerance).sample(TIMES, size, rng=rng)


WRONG = {
    "8.1": (lambda: [0.175, 0.35, 0.3, 0.5, 0.5], "the height at time 0.25, you gave 0.175"),
    "8.2": (sample_sequential_truncated_normals, "the gate that comes after"),
    "8.3": (lambda: 0.565, "exact values"),
    "8.4": (lambda: sample_uniform_heights, "does the prior favour"),
}
RIGHT = {
    "8.1": lambda: [*he.Gates(TIMES, VALUES, 0.2).mode(TIMES), np.abs(VALUES).max()],
    "8.2": sample_heights_by_rejection,
    "8.3": estimate_scale_by_rejection,
    "8.4": lambda: sample_exact_heights,
}
