"""Plot the path's posterior, for two points or for many thousands."""

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...figures import DATA, EXACT, FAINT, SAMPLED
from ...paths.posterior import PathPosterior
from ..formatting import label
from .series import Series

_MAX_LARGE_MARKERS = 200  # more points are drawn small, and in the background


class _PlainLogFormatter(ticker.LogFormatter):
    """Label the ticks that `LogFormatter` selects, as 3000 and not as a power of ten."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos) and f"{x:g}"


def draw_path(ax: Axes, series: Series, table: pd.DataFrame) -> Axes:
    """Plot the data, with the mean and the 95% band from a `path_table`."""
    x = series.clock(table.index.to_numpy())
    band = table["lower_95"], table["upper_95"]
    ax.fill_between(x, *band, color=SAMPLED, alpha=0.25, lw=0, label="95% band")
    center = table.columns[0]
    ax.plot(x, table[center], color=SAMPLED, lw=1.3, label=center.replace("_", " "))
    return _draw_data_and_legend(ax, series)


def draw_routes(
    ax: Axes, series: Series, exact: PathPosterior, draws: ArrayLike, *, offset: float
) -> Axes:
    """Plot the 95% intervals of `draws` and of `exact`, both shifted by `offset`."""
    x = series.clock(exact.times)
    sampled_bounds = offset + np.quantile(np.asarray(draws), [0.025, 0.975], axis=(0, 1))
    sampled_bounds = series.restore_units(exact.times, sampled_bounds)
    ax.vlines(x, *sampled_bounds, color=SAMPLED, alpha=0.6, lw=2, label="PyMC")
    exact_bounds = series.restore_units(
        exact.times, offset + np.array(exact.compute_band())
    ).ravel()
    ax.plot(x.append(x), exact_bounds, "_", color=EXACT, ms=6, label="exact")
    return _draw_data_and_legend(ax, series)


def draw_surprises(ax: Axes, series: Series, residuals: pd.Series) -> Axes:
    """Plot the standardized `residuals` against time, with their 95% band."""
    ax.axhspan(-1.96, 1.96, color=FAINT, alpha=0.3, lw=0, zorder=0)
    _draw_points(ax, series, residuals.index.to_numpy(), residuals.to_numpy())
    ax.set_xlim(*series.clock(series.times[-1] * np.array([-0.05, 1.05])))
    ax.set_ylabel("standardised residual")
    return ax


def _draw_data_and_legend(ax: Axes, series: Series) -> Axes:
    _draw_points(ax, series, series.times, series.file_values)
    if series.is_log:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter(_PlainLogFormatter())
        ax.yaxis.set_minor_formatter(_PlainLogFormatter(minor_thresholds=(2, 0.5)))
    ax.set_ylabel(label(series.value_name))
    ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1.04))
    return ax


def _draw_points(ax: Axes, series: Series, times: np.ndarray, y: np.ndarray) -> None:
    size, alpha, zorder = (3.5, 1.0, 3) if times.size <= _MAX_LARGE_MARKERS else (2, 0.35, 0.5)
    x = series.clock(times)
    ax.plot(x, y, "o", color=DATA, ms=size, mew=0, alpha=alpha, zorder=zorder, label="data")
    ax.set_xlabel(label(series.time_name))
    if series.has_dates:
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
