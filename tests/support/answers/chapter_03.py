import numpy as np

import hard_edges as he

X, Y = he.window.our_night()


def sample_edges(stars, size=4000):
    return he.Edges(stars, wall=he.window.WALL).sample(size, rng=7)


def estimate_cover_probability():
    return np.mean((np.diff(sample_edges(X)) < 2.7) & (np.diff(sample_edges(Y)) < 2.9))


def estimate_reweighted_means():
    left, right = sample_edges(X, 50_000).T
    weights = np.exp(-((left + 2) ** 2) / 0.18 - 2 * (right - 2) ** 2)
    return np.average([left, right], axis=1, weights=weights)


WRONG = {
    "3.2": (lambda: sample_edges(np.tile(X[:5], 2))[:, 0], "How often is each star counted"),
    "3.3": (lambda: np.mean(np.diff(sample_edges(X)) < 2.7), "wide enough and high enough"),
    # The means of the truncated prior, without the Potential.
    "3.4": (lambda: (-2.0, 2.03), "what carries the rest"),
}
RIGHT = {
    "3.2": lambda: sample_edges(X[:5])[:, 0],
    "3.3": estimate_cover_probability,
    "3.4": estimate_reweighted_means,
}
