import numpy as np
from scipy import stats


def is_in_disc(x, y, centre, radius):
    return (x - centre[0]) ** 2 + (y - centre[1]) ** 2 <= radius**2


def compute_truncated_density(y, bottom, top):
    parent = stats.triang(1, -3, 6)
    return np.where((bottom < y) & (y < top), parent.pdf(y), 0) / (
        parent.cdf(top) - parent.cdf(bottom)
    )


def compute_density_divided_by_length(y, bottom, top):
    return ((bottom < y) & (y < top)) * 2 * (y + 3) / 36 / (top - bottom)


WRONG = {
    "1.2": (lambda: lambda x, y, c, r: is_in_disc(x, y, c, r) / (2 * r) ** 2, "area of a square"),
    "1.3": (lambda: compute_density_divided_by_length, "probability that a star is seen"),
}
RIGHT = {
    "1.2": lambda: lambda x, y, c, r: np.where(is_in_disc(x, y, c, r), 1 / np.pi / r / r, 0),
    "1.3": lambda: compute_truncated_density,
}
