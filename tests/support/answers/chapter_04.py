import numpy as np
from scipy import stats

import hard_edges as he
from hard_edges.window import PUBLISHED_X, PUBLISHED_Y, WALL


def simulate_record_probability():
    rng = np.random.default_rng(7)
    star = rng.uniform(*he.Edges.from_extremes(*PUBLISHED_X, wall=WALL).sample(10**6, rng=rng).T)
    return np.mean((star < PUBLISHED_X.smallest) | (star > PUBLISHED_X.largest))


def estimate_side_by_rejection():
    width, height = (
        np.diff(he.Edges.from_extremes(*axis, wall=WALL).sample(10**6, rng=seed))
        for seed, axis in enumerate([PUBLISHED_X, PUBLISHED_Y])
    )
    return width[abs(width - height) < 0.01].mean()


WRONG = {
    "4.2": (lambda: lambda ratio, n: ratio ** (1 - n), "slide"),
    "4.3": (lambda: 2 / 11, "repeated data sets"),
    "4.4": (lambda: (PUBLISHED_Y.largest - PUBLISHED_Y.smallest) * 19 / 18, "divide by"),
}
RIGHT = {
    "4.2": lambda: lambda ratio, n: stats.beta(n - 2, 2).cdf(1 / ratio),
    "4.3": simulate_record_probability,
    "4.4": estimate_side_by_rejection,
}
