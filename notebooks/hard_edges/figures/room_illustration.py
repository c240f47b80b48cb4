"""The perspective illustration of the room in chapter 1."""

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon, Rectangle
from numpy.typing import ArrayLike

from ..window import WALL, Window

_DAY_COLORS = {"wall": "#EFE6D5", "side": "#DCCFB6", "floor": "#A9825A", "ceiling": "#F8F4EC"}
_NIGHT_COLORS = {"wall": "#000000", "side": "#101218", "floor": "#1B1B20", "ceiling": "#16181F"}


def room(ax: Axes, window: Window, stars: tuple[ArrayLike, ArrayLike] | None = None) -> Axes:
    """Draw chapter 1's room and its window, by day or by night.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    window : Window
        The edges ``(left, right, bottom, top)``.
    stars : (array_like, array_like), optional
        The stars' x and y. If given, the room is drawn by night.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> ax = he.figures.room(Figure().subplots(), he.window.TRUE_WINDOW, he.window.our_night())
    """
    colors = _DAY_COLORS if stars is None else _NIGHT_COLORS
    low, high = WALL
    near_x, near_y = 2.3 * high, 1.35 * high
    ax.add_patch(Rectangle((-near_x, -near_y), 2 * near_x, 2 * near_y, color=colors["side"]))
    for surface, sign in [("floor", -1), ("ceiling", 1)]:
        corners = [(low, high), (high, high), (near_x, near_y), (-near_x, near_y)]
        ax.add_patch(Polygon([(x, sign * y) for x, y in corners], color=colors[surface]))
    ax.add_patch(Rectangle((low, low), high - low, high - low, color=colors["wall"]))
    if stars is None:
        _draw_daytime_view(ax, window)
    else:
        ax.plot(*stars, "*", color="white", markersize=7, markeredgewidth=0)
    ax.set(xlim=(-near_x, near_x), ylim=(-near_y, near_y), aspect="equal")
    ax.set_axis_off()
    return ax


def _draw_daytime_view(ax: Axes, window: Window) -> None:
    left, right, bottom, top = window
    corner, size = (left, bottom), (right - left, top - bottom)
    clip_patch = ax.add_patch(Rectangle(corner, *size, color="#9FD3F2"))
    for center, radius, color in [
        ((right - 0.6, top - 0.6), 0.28, "#F0E442"),
        ((left + 0.3, bottom - 1.7), 2.4, "#5DB896"),
        ((right - 0.2, bottom - 2.0), 2.5, "#009E73"),
    ]:
        ax.add_patch(Circle(center, radius, color=color)).set_clip_path(clip_patch)
    ax.add_patch(Rectangle(corner, *size, fill=False, edgecolor="#5B4630", linewidth=3))
