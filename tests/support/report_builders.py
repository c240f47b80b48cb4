"""Build the inputs and outputs of `hard_edges.reports` from arrays, with no data file."""

import numpy as np

from hard_edges.reports import path as report
from hard_edges.reports.path.series import Series
from hard_edges.reports.rounding import infer_rounding_steps
from hard_edges.reports.window.loading import EDGE_NAMES, Axis

FIRST_ROW = 2  # as in a file with a header


def build_axes(*columns, wall=(-3, 3)):
    return [
        Axis(
            "xy"[i], x, wall, EDGE_NAMES[i], FIRST_ROW + np.arange(x.size), infer_rounding_steps(x)
        )
        for i, x in enumerate(np.asarray(column, float) for column in columns)
    ]


def build_series(times, values, **options):
    return Series(
        times=np.asarray(times, float),
        values=np.asarray(values, float),
        row_numbers=FIRST_ROW + np.arange(len(times)),
        time_name="t",
        value_name="v",
        origin=0.0,
        **options,
    )


def run_brownian_checks(series, rng):
    posterior = report.path_posterior(series, series.times[:1], report.rough_scale(series))
    return report.brownian_checks(report.surprises(series, posterior, rng=rng))


def get_brownian_alarms(values, scale=1.0, **noise):
    series = build_series(np.arange(len(values)), values, scale=scale, **noise)
    checks = run_brownian_checks(series, rng=0)
    return " ".join(checks.index[checks["alarm"]])


def build_path_message(series):
    """Return the text of the result that *Your path* prints for `series`."""
    grid = series.grid(401)
    times = np.union1d(grid, report.picture_times(series))
    posterior = report.path_posterior(series, times, report.rough_scale(series))
    checks = report.brownian_checks(report.surprises(series, posterior, rng=0))
    table = report.path_table(posterior, series)
    return " ".join(report.path_in_words(series, posterior, table, grid, checks))
