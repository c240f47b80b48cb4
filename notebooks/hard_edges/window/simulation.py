"""The window of Part I, its published data and its simulator."""

from typing import NamedTuple

import numpy as np

from ..distribution import Seed
from .extremes import Extremes


class Window(NamedTuple):
    """A rectangular window, given by its four edges.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.window.Window(-1, 1.5, -0.5, 2)
    Window(left=-1, right=1.5, bottom=-0.5, top=2)
    """

    left: float
    right: float
    bottom: float
    top: float


WALL = (-3.0, 3.0)
"""The bounds of the wall on each axis, in Part I."""

TRUE_WINDOW = Window(left=-1.0, right=1.5, bottom=-0.5, top=2.0)
"""The window from which ``our_night`` is simulated."""

# Computed from the data in the case study's public repository.
PUBLISHED_X = Extremes(n=10, smallest=-0.130085, largest=1.441607)
"""The count and extremes of the x coordinates in the data set of Betancourt (2024)."""

PUBLISHED_Y = Extremes(n=10, smallest=-0.060750, largest=1.765035)
"""The count and extremes of the y coordinates in the data set of Betancourt (2024)."""


def simulate_night(
    window: Window, stars: int, *, wall: tuple[float, float], rng: Seed = None
) -> tuple[np.ndarray, np.ndarray]:
    """Draw stars uniformly on a square wall, and return those inside the window.

    Parameters
    ----------
    window : Window
        The edges ``(left, right, bottom, top)``.
    stars : int
        Number of stars on the whole wall.
    wall : (float, float)
        The wall's bounds, on both axes.
    rng : int or numpy.random.Generator, optional
        Seed or generator.

    Returns
    -------
    x, y : ndarray
        Coordinates of the visible stars.

    Examples
    --------
    >>> import hard_edges as he
    >>> x, y = he.window.simulate_night(he.window.TRUE_WINDOW, 100, wall=(-3, 3), rng=1)
    >>> x.size
    12
    """
    left, right, bottom, top = window
    x, y = np.random.default_rng(rng).uniform(*wall, size=(2, stars))
    is_visible = (left < x) & (x < right) & (bottom < y) & (y < top)
    return x[is_visible], y[is_visible]


def our_night() -> tuple[np.ndarray, np.ndarray]:
    """Return the data set that chapter 1 simulates. It does not depend on ``HARD_EDGES_SEED``.

    Returns
    -------
    x, y : ndarray
        Coordinates of the visible stars.

    Examples
    --------
    >>> import hard_edges as he
    >>> x, y = he.window.our_night()
    >>> print(f"{x.size} stars, from {x.min():.2f} to {x.max():.2f}")
    11 stars, from -0.92 to 1.19
    """
    return simulate_night(TRUE_WINDOW, 70, wall=WALL, rng=2210)  # MacKay's exercise 22.10
