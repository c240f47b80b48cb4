"""Plot the window's posterior, for one star or for millions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy import stats

from ...figures import ACCENT, DATA, EXACT, FAINT, SAMPLED
from ...window import Edge
from ..formatting import label
from .loading import Axis
from .uniformity import normalize_interior_positions

_MAX_MARKERS = 3_000  # more stars are drawn as a 2D histogram


def draw_window(ax: Axes, axes: Sequence[Axis], summary: pd.DataFrame) -> Axes:
    """Plot the stars, each edge's median and 95% interval, and the wall if it is in view."""
    x, n = axes[0].x, axes[0].x.size
    if len(axes) == 1 and n > 200:
        ax.hist(x, bins=40, color=FAINT, label="stars")
        ax.set_ylabel("stars in each bin")
    elif len(axes) == 1:
        ax.plot(x, np.arange(1, n + 1), "*", color=DATA, label="stars", zorder=3)
        ax.set_ylabel("place in the file")
        ax.locator_params(axis="y", integer=True, min_n_ticks=1)
    elif n > _MAX_MARKERS:
        counts, *_, mesh = ax.hist2d(x, axes[1].x, bins=40, cmap="Greys")
        mesh.set_clim(0, 1.7 * counts.max())  # lighter than black, so that the edges' lines show
        ax.figure.colorbar(mesh, ax=ax, label="stars in each cell")
    else:
        marker, size = ("*", 7) if n <= 200 else (".", 3)
        ax.plot(x, axes[1].x, marker, color=DATA, ms=size, mew=0, label="stars", zorder=3)

    methods: list[tuple] = [
        (ax.axvline, ax.axvspan, ax.set_xlim, ax.set_xlabel),
        (ax.axhline, ax.axhspan, ax.set_ylim, ax.set_ylabel),
    ]
    for axis, (draw_line, draw_band, set_limits, set_label) in zip(axes, methods, strict=False):
        lower, upper = _compute_view_limits(axis, summary.loc[list(axis.edge_names)])
        for name, bound in zip(axis.edge_names, axis.wall, strict=True):
            median, *interval = summary.loc[name, ["median", "lower_95", "upper_95"]]
            draw_band(*interval, color=SAMPLED, alpha=0.2, lw=0, label="95% interval")
            draw_line(median, color=SAMPLED, label="median edge")
            if lower <= bound <= upper:
                draw_line(bound, color=ACCENT, linestyle="--", label="wall")
        set_limits(lower, upper)
        set_label(label(axis.name))
    handles = {text: handle for handle, text in zip(*ax.get_legend_handles_labels(), strict=True)}
    ax.legend(handles.values(), handles, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1.04))
    return ax


def _compute_view_limits(axis: Axis, summary: pd.DataFrame) -> tuple[float, float]:
    """Cover the 95% intervals, up to three times the data's range beyond the medians."""
    max_margin = 3 * np.ptp(axis.x) or np.inf
    lower = max(summary["lower_95"].min(), summary["median"].min() - max_margin)
    upper = min(summary["upper_95"].max(), summary["median"].max() + max_margin)
    return lower - 0.06 * (upper - lower), upper + 0.06 * (upper - lower)


def draw_evenness(ax: Axes, axis: Axis, checks: pd.DataFrame) -> Axes:
    """Plot the empirical minus the uniform CDF, with the Kolmogorov-Smirnov acceptance band."""
    ax.set_xlabel(f"{label(axis.name)}, from smallest (0) to largest (1)")
    if axis.x.size < 3 or not (interior := normalize_interior_positions(axis)).size:
        ax.text(0.5, 0.5, "too few stars to check", ha="center", transform=ax.transAxes)
        return ax
    grid = np.linspace(0, 1, 1001)
    critical_value = stats.kstwo.isf(checks["threshold"].iloc[0], interior.size)
    ax.axhspan(-critical_value, critical_value, color=FAINT, alpha=0.3, lw=0)
    ax.axhline(0, color=FAINT, lw=1)
    ax.plot(grid, np.searchsorted(interior, grid, side="right") / interior.size - grid, color=DATA)
    return ax


def draw_reach(ax: Axes, edge: Edge, extreme: float, draws: ArrayLike, unit: float) -> Axes:
    """Plot the exact and sampled survival functions of the distance from `extreme` to `edge`."""

    def compute_distances(positions: ArrayLike) -> np.ndarray:
        return np.sort(np.abs(np.asarray(positions) - extreme)) * unit

    line_levels, marker_levels = np.linspace(0.005, 0.995, 199), np.linspace(0.05, 0.95, 10)
    sampled = compute_distances(np.quantile(np.ravel(draws), marker_levels))
    ax.plot(compute_distances(edge.ppf(line_levels)), 1 - line_levels, color=EXACT, label="exact")
    ax.plot(sampled, 1 - marker_levels, "o", color=SAMPLED, ms=4, label="PyMC")
    ax.set(xscale="log", ylim=(0, 1.03))
    return ax
