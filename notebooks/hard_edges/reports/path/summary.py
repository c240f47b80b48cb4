"""Choose evaluation times, and compute and tabulate the path's posterior at them."""

import os
import sys

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from ...paths.posterior import PathPosterior
from .series import Series

_MAX_PLOTTED_KNOTS = 200  # a plot cannot resolve more
_EXPECTED_PASS_COUNT = 20


def picture_times(series: Series) -> np.ndarray:
    """Return the times at which to plot the band, including those where it should be widest."""
    knots, grid = np.unique(series.times), np.linspace(0, series.times[-1], 401)
    midpoints = (knots[1:] + knots[:-1]) / 2
    widest_times = [knots[0], midpoints[np.diff(knots).argmax()], knots[-1]]
    if knots.size <= _MAX_PLOTTED_KNOTS:
        return np.unique(np.concatenate([grid, knots, widest_times]))
    return np.union1d(midpoints[knots.searchsorted(grid[1:-1]) - 1], widest_times)


def path_posterior(series: Series, times: np.ndarray, prior_median: float) -> PathPosterior:
    """Compute the posterior at `times`. `prior_median` is that of the scale, if it is unknown."""
    # Only a tolerance with an unknown scale is slow enough to need a progress bar.
    is_quiet = bool(os.environ.get("HARD_EDGES_QUIET") or series.scale or not series.tolerance)
    with tqdm(
        desc="Scales", total=_EXPECTED_PASS_COUNT, disable=is_quiet, leave=False, file=sys.stdout
    ) as progress_bar:

        def update_progress() -> None:
            progress_bar.total = max(progress_bar.total, progress_bar.n + 1)
            progress_bar.update()

        return PathPosterior(series, times, prior_median, update_progress)


def path_table(posterior: PathPosterior, series: Series | None = None) -> pd.DataFrame:
    """Tabulate the mean, the sd and the 95% band by elapsed time, in the units of `series`."""
    lower, upper = posterior.compute_band()
    columns = {"mean": posterior.mean, "sd": posterior.sd, "lower_95": lower, "upper_95": upper}
    table = pd.DataFrame(columns, index=posterior.times)
    if series is None:
        return table
    for name in ("mean", "lower_95", "upper_95"):
        table[name] = series.restore_units(posterior.times, columns[name])
    # Under a log-normal prior on the scale, the exponential of the path has no finite mean.
    return table.rename(
        columns={"mean": "geometric_mean", "sd": "sd_of_log"} if series.is_log else {}
    )
