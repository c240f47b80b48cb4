"""Plots of the wall, its window and the stars."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ..window import WALL


def night_wall(ax: Axes, x: ArrayLike, y: ArrayLike, *, wall: tuple[float, float] = WALL) -> Axes:
    """Plot stars in white on a black, square wall.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    x, y : array_like
        The stars' coordinates, in metres.
    wall : (float, float), default (-3.0, 3.0)
        The limits of both axes.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> ax = he.figures.night_wall(Figure().subplots(), *he.window.our_night())
    >>> ax.get_xlabel()
    'x (m)'
    """
    ax.set(xlim=wall, ylim=wall, aspect="equal", facecolor="black", xlabel="x (m)", ylabel="y (m)")
    ax.plot(x, y, "*", color="white", markersize=7, markeredgewidth=0, zorder=3)
    return ax


def outline(ax: Axes, window: Iterable[float], **style: Any) -> Axes:
    """Plot the outline of a window.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    window : iterable of float
        The edges ``(left, right, bottom, top)``.
    **style
        Passed to ``matplotlib.patches.Rectangle``.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> ax = he.figures.outline(Figure().subplots(), (-1, 1.5, -0.5, 2), edgecolor="red")
    >>> ax.patches[0].get_width()
    2.5
    """
    left, right, bottom, top = window
    style = {"fill": False, "linewidth": 1.6} | style
    ax.add_patch(Rectangle((left, bottom), right - left, top - bottom, **style))
    return ax
