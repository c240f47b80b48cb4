import numpy as np


def find_centre_bounds_by_grid_search(stars, width):
    centres = np.linspace(-3, 3, 60_001)
    return centres[(np.abs(stars - centres[:, None]) < width / 2).all(axis=1)][[0, -1]]


def simulate_outside_probability(n):
    points = np.random.default_rng(7).random((n + 1, 2, 50_000))
    return ((points[0] < points[1:].min(0)) | (points[0] > points[1:].max(0))).any(0).mean()


WRONG = {
    "2.2": (lambda: lambda x, w: (x.min() - w / 2, x.max() + w / 2), "leaves a star outside"),
    "2.3": (lambda: lambda x, y: np.hypot(abs(x).max(), abs(y).max()), "corner"),
    "2.4": (lambda: lambda n: 2 / (n + 1), "one axis"),
}
RIGHT = {
    "2.2": lambda: find_centre_bounds_by_grid_search,
    "2.3": lambda: lambda x, y: max(abs(x + 1j * y)),
    "2.4": lambda: simulate_outside_probability,
}
