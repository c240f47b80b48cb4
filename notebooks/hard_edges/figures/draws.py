"""Plots of posterior draws."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .style import EXACT, SAMPLED, WRONG


def against_exact(
    ax: Axes, draws: ArrayLike, pdf: Callable[[np.ndarray], ArrayLike], *, label: str = "PyMC"
) -> Axes:
    """Plot a histogram of draws, and the exact density over it.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    draws : array_like
        Draws of one scalar, of any shape.
    pdf : callable
        The exact density.
    label : str, default "PyMC"
        The histogram's legend label.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import hard_edges as he
    >>> edge = he.Edges([0.2, -0.7, 1.1], wall=(-3, 3)).lower
    >>> ax = he.figures.against_exact(Figure().subplots(), edge.sample(500, rng=1), edge.pdf)
    >>> ax.get_legend_handles_labels()[1]
    ['PyMC', 'exact']
    """
    values = np.ravel(draws)
    ax.hist(values, bins=50, density=True, color=SAMPLED, alpha=0.55, label=label)
    grid = np.linspace(values.min(), values.max(), 400)
    ax.plot(grid, pdf(grid), color=EXACT, label="exact")
    return ax


def divergences(ax: Axes, fit: xr.DataTree, x: str, y: str) -> Axes:
    """Plot the draws of two scalar variables, with a cross on each divergent transition.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes to draw on.
    fit : xarray.DataTree
        The result of ``pm.sample``.
    x, y : str
        Names of the variables.

    Returns
    -------
    matplotlib.axes.Axes
        ``ax``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import arviz as az
    >>> import hard_edges as he
    >>> draws, stats = {"a": [[0, 1, 2]], "b": [[3, 4, 5]]}, {"diverging": [[False, False, True]]}
    >>> fit = az.from_dict({"posterior": draws, "sample_stats": stats})
    >>> ax = he.figures.divergences(Figure().subplots(), fit, "a", "b")
    >>> ax.get_legend_handles_labels()[1]
    ['did not diverge (2)', 'diverged (1)']
    """
    x_draws, y_draws = (np.ravel(fit["posterior"].to_dataset()[name]) for name in (x, y))
    is_divergent = np.ravel(fit["sample_stats"].to_dataset()["diverging"])
    for mask, marker, color, description in [
        (~is_divergent, ".", SAMPLED, "did not diverge"),
        (is_divergent, "x", WRONG, "diverged"),
    ]:
        label = f"{description} ({mask.sum():,})"
        ax.plot(x_draws[mask], y_draws[mask], marker, color=color, ms=3.5, alpha=0.5, label=label)
    return ax
