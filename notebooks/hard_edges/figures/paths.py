"""Plots of paths, gates and credible bands."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..paths import Bridge, Gates
from .style import ACCENT, DATA, EXACT, SAMPLED


def path_draws(
    ax: Axes, t: ArrayLike, draws: ArrayLike, *, color: str = SAMPLED, label: str | None = None
) -> Axes:
    """Plot paths, with an opacity that decreases with their number.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    t : array_like
        Times.
    draws : array_like
        One path in each row.
    color : str, default ``SAMPLED``
        Line colour.
    label : str, optional
        One legend label for all the paths.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> t = [0, 0.5, 1]
    >>> ax = he.figures.path_draws(Figure().subplots(), t, he.brownian_motion(t, 20, rng=1))
    >>> len(ax.lines)
    20
    """
    paths = np.atleast_2d(draws)
    alpha = float(np.clip(1.8 / np.sqrt(max(len(paths), 1)), 0.04, 1))
    ax.plot(t, paths.T, color=color, lw=0.7, alpha=alpha, zorder=1.5)
    if label:
        ax.plot([], [], color=color, lw=0.9, label=label)  # opaque proxy artist for the legend
    return ax


def gates(
    ax: Axes,
    times: ArrayLike,
    values: ArrayLike,
    tolerance: ArrayLike,
    *,
    label: str | None = "gates",
) -> Axes:
    """Plot each point, with an error bar that spans its tolerance.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    times, values, tolerance : array_like
        As for ``Gates``.
    label : str or None, default "gates"
        Legend label.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> ax = he.figures.gates(Figure().subplots(), [0.5, 1], [0.15, 0.3], 0.05)
    >>> ax.get_legend_handles_labels()[1]
    ['gates']
    """
    ax.errorbar(
        times,
        values,
        yerr=tolerance,
        fmt="o",
        ms=3.5,
        color=DATA,
        ecolor=ACCENT,
        elinewidth=2.5,
        capsize=4,
        capthick=1.5,
        zorder=4,
        label=label,
    )
    return ax


def band(ax: Axes, t: ArrayLike, posterior: Bridge | Gates, *, probability: float = 0.9) -> Axes:
    """Plot a path's exact mean and its pointwise equal-tailed credible band.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    t : array_like
        Times, in any order.
    posterior : Bridge or Gates
        The path's posterior.
    probability : float, default 0.9
        Probability inside the band at each time.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Raises
    ------
    ValueError
        If ``probability`` is not strictly between 0 and 1.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> ax = he.figures.band(Figure().subplots(), [0, 0.5, 1], he.Bridge([1], [2]))
    >>> ax.get_legend_handles_labels()[1]
    ['90% band', 'mean']
    """
    if not 0 < probability < 1:
        raise ValueError(f"`probability` must be strictly between 0 and 1, got {probability}.")
    times, tail = np.sort(np.asarray(t)), (1 - probability) / 2
    low, high = posterior.ppf([[tail], [1 - tail]], times)
    label = f"{100 * probability:g}% band"
    ax.fill_between(times, low, high, color=SAMPLED, alpha=0.15, lw=0, label=label)
    ax.plot(times, posterior.mean(times), color=EXACT, zorder=3, label="mean")
    return ax
