"""Choose the elapsed times at which the summary reports the path."""

import math

import numpy as np
import pandas as pd

from ...tables.dates import parse_dates
from ..parameters import normalize_none, parse_list, parse_number
from .series import MAX_GRID_SIZE, Series

_MAX_DEFAULT_SIZE = 1_001
_MIN_CALENDAR_SIZE = 20  # of a calendar that the data do not follow
_UNIFORM_GRID_SIZE = 401
_FREQUENCIES = {"s": 1 / 86_400, "min": 1 / 1_440, "h": 1 / 24, "D": 1, "7D": 7}  # in days
_FREQUENCIES |= {"MS": 30.44, "QS": 91.31, "YS": 365.25}


def choose_output_times(
    series: Series, output_times: object, grid_size: object, dayfirst: bool | None = None
) -> np.ndarray:
    """Return `output_times`, or `grid_size` evenly spaced times, or else the data's calendar."""
    items, has_size = (
        parse_list(normalize_none(output_times)),
        normalize_none(grid_size) is not None,
    )
    if items and has_size:
        raise ValueError("Set `output_times` or `grid_size`, not both.")
    if items:
        return _parse_times(series, items, dayfirst)
    grid = None if has_size else _build_calendar(series)
    return series.grid(grid_size if has_size else _UNIFORM_GRID_SIZE) if grid is None else grid


def _parse_times(series: Series, items: list[str], dayfirst: bool | None) -> np.ndarray:
    if len(items) > MAX_GRID_SIZE:
        raise ValueError(
            f"`output_times` has {len(items):,} times; the limit is {MAX_GRID_SIZE:,}."
        )
    if isinstance(series.origin, pd.Timestamp):
        try:
            dates = pd.DatetimeIndex(parse_dates(pd.Series(items), dayfirst))
        except ValueError as error:
            raise ValueError(f"`output_times`: {str(error).partition(': ')[2]}") from None
        if dates.tz and not series.origin.tz:
            raise ValueError("`output_times` has a time zone, and the file's dates have none.")
        times = _get_elapsed_days(series, dates.tz_localize(None).tz_localize(series.origin.tz))
    else:
        times = np.array([parse_number("output_times", item) for item in items]) - series.origin
    if (is_outside := (times < 0) | (times > series.times[-1])).any():
        raise ValueError(
            f"`output_times` must lie within the data, from {series.moment(0)} to "
            f"{series.moment(series.times[-1])}, got {items[is_outside.argmax()]}."
        )
    return np.unique(times)


def _build_calendar(series: Series) -> np.ndarray | None:
    """Return times in the data's own step, or in a calendar unit. None if neither applies."""
    knots = np.unique(series.times)
    months = _build_months(series, knots) if series.has_dates else None
    grid = _build_lattice(knots) if months is None else months
    if series.has_dates and (grid is None or grid.size > _MAX_DEFAULT_SIZE):
        grid = _build_date_range(series)
    if grid is None:
        return None
    grid = grid.round() if series.is_date_only else grid
    grid = grid[:: math.ceil(grid.size / _MAX_DEFAULT_SIZE)]
    if not (series.is_exact and np.isin(grid, knots).all()):
        return grid
    # Such a summary would only repeat the data, so the gaps are subdivided.
    if months is not None and np.diff(knots).min() > 31:
        every_month = _build_months(series, knots, step=1)
        if every_month is not None and every_month.size <= _MAX_DEFAULT_SIZE:
            return every_month
    indices = knots.searchsorted(grid[:-1])
    midpoints = (knots[indices] + knots[indices + 1]) / 2
    return np.union1d(grid, np.floor(midpoints) if series.is_date_only else midpoints)


def _build_lattice(knots: np.ndarray) -> np.ndarray | None:
    """Fill the gaps of `knots` if most are one step apart, and the rest whole steps."""
    if (gaps := np.diff(knots)).size < 2:
        return None
    step_counts = gaps / gaps.min()
    is_regular = np.allclose(step_counts, step_counts.round(), rtol=0, atol=0.02)
    if not is_regular or np.mean(step_counts < 1.5) <= 0.5 or step_counts.sum() > 1e6:
        return None
    indices = np.append(0, step_counts.round().cumsum())
    return np.interp(np.arange(indices[-1] + 1), indices, knots)


def _build_months(series: Series, knots: np.ndarray, step: int = 0) -> np.ndarray | None:
    """Return dates `step` months apart, by default as `knots` are, if those are whole months."""
    dates = pd.DatetimeIndex(series.clock(knots))
    offsets = np.asarray(12 * (dates.year - dates.year[0]) + dates.month - dates.month[0])
    if not (step := step or int(np.gcd.reduce(offsets))):
        return None
    # A `day` beyond the end of a month selects its last day.
    day = 31 if dates.is_month_end.all() else dates.day.max()
    counts = range(0, offsets[-1] + 1, step)
    grid = pd.DatetimeIndex([dates[0] + pd.DateOffset(months=n, day=day) for n in counts])
    return _get_elapsed_days(series, grid) if dates.isin(grid).all() else None


def _build_date_range(series: Series) -> np.ndarray | None:
    """Return the starts of the finest calendar unit that gives at most _MAX_DEFAULT_SIZE rows."""
    first, last = series.clock(series.times[[0, -1]])
    min_days = max(series.times[-1] / (_MAX_DEFAULT_SIZE - 1), series.is_date_only)
    frequency = next((name for name, days in _FREQUENCIES.items() if days >= min_days), "YS")
    start = first.ceil(frequency if _FREQUENCIES[frequency] < 1 else "D")
    dates = pd.date_range(start, last, freq=frequency)
    is_usable = series.is_date_only or dates.size >= _MIN_CALENDAR_SIZE
    return _get_elapsed_days(series, dates) if is_usable else None


def _get_elapsed_days(series: Series, dates: pd.DatetimeIndex) -> np.ndarray:
    return ((dates - series.origin) / pd.Timedelta(days=1)).to_numpy()
