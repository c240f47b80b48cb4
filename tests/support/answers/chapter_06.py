import numpy as np
from scipy import stats

import hard_edges as he
from hard_edges.exercises.path_assertions import TIMES, VALUES


def sample_independent_heights(t, size, rng):
    return rng.normal(0, np.sqrt(t), (size, len(t)))


def sample_correlated_heights(t, size, rng):
    return rng.multivariate_normal(0 * t, np.minimum.outer(t, t), size)


def compute_zero_mean_probability(t, y, tolerance):
    return np.prod(2 * tolerance * stats.norm.pdf(y, 0, np.sqrt(np.diff(t, prepend=0))))


def compute_box_probability(t, y, tolerance):
    return (2 * tolerance) ** len(t) * stats.multivariate_normal(cov=np.minimum.outer(t, t)).pdf(y)


WRONG = {
    "6.1": (lambda: lambda k: np.sqrt(2 / np.pi), "increment over 1/k"),
    "6.2": (lambda: sample_independent_heights, "the increments are not"),
    "6.3": (lambda: compute_zero_mean_probability, "where is it"),
    "6.4": (lambda: he.Gates(TIMES, VALUES, 0.2).sample(TIMES, 3000, rng=0), "its likelihood"),
}
RIGHT = {
    "6.1": lambda: lambda k: k * stats.halfnorm(scale=k**-0.5).mean(),
    "6.2": lambda: sample_correlated_heights,
    "6.3": lambda: compute_box_probability,
    "6.4": lambda: he.Bridge(TIMES, VALUES, error=0.2).sample(TIMES, 2000, rng=0),
}
