"""Load a time series, and reject input for which there is no posterior."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ... import data
from ...tables import FilePath
from ...tables.dates import parse_digit_dates
from .. import parameters
from ..loading import read_complete_rows, require_numbers
from ..parameters import normalize_none
from ..rounding import infer_rounding_steps
from .series import Series

MAX_POINTS = 100_000


def load_series(
    data_file: FilePath | None,
    columns: object,
    *,
    tolerance: object = None,
    error: object = None,
    scale: object = None,
    dates: bool | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    log_values: object = False,
    drift: object = None,
    sheet: str | None = None,
    skip_rows: object = 0,
) -> tuple[FilePath, Series, list[str]]:
    """Return the file that was read, its `Series`, and remarks on the input."""
    file = str(normalize_none(data_file) or data.path("simulated_lake"))
    names = parameters.parse_list(columns)
    if len(names) != 2:
        raise ValueError(f"`columns` must name a time and then a value column, got {columns!r}.")
    is_noise_unspecified = normalize_none(tolerance) is None and normalize_none(error) is None
    tolerance = parameters.parse_nonnegative("tolerance", tolerance)
    error = parameters.parse_nonnegative("error", error)
    if tolerance and error:
        raise ValueError(f"Set `tolerance` or `error`, not both: got {tolerance:g} and {error:g}.")
    scale = None if normalize_none(scale) is None else parameters.parse_number("scale", scale)
    if scale is not None and scale <= 0:
        raise ValueError(f"`scale` must be positive, or None if it is unknown, got {scale}.")

    is_log = bool(parameters.parse_optional_bool("log_values", log_values))
    is_drift_unknown = str(drift).lower() == "true"
    is_drift_given = normalize_none(drift) is not None and str(drift).lower() not in (
        "true",
        "false",
    )
    slope = parameters.parse_number("drift", drift) if is_drift_given else 0.0
    if is_drift_unknown and tolerance:
        raise ValueError(
            "`drift` cannot be estimated under a `tolerance`. Give `drift` as a number, or replace "
            f"`tolerance` by an `error` of the same variance, {tolerance / 3**0.5:.3g}."
        )

    dayfirst = parameters.parse_optional_bool("dayfirst", dayfirst)
    dates = parameters.parse_optional_bool("dates", dates)
    options = {"decimal": normalize_none(decimal), "dayfirst": dayfirst, "max_rows": MAX_POINTS}
    table, remarks = read_complete_rows(
        file, names, sheet=sheet, skip_rows=skip_rows, dates=names[:1] if dates else [], **options
    )
    time_name, value_name = names
    if dates is False:
        require_numbers(file, table[time_name])
    if dates is None:
        table[time_name], date_remarks = _infer_digit_dates(file, table[time_name])
        remarks += date_remarks
    require_numbers(file, table[value_name])
    if is_log and (is_nonpositive := table[value_name] <= 0).any():
        row = is_nonpositive.idxmax()
        raise ValueError(
            f"{file}, row {row}, column {value_name!r}: `log_values` needs positive values, got "
            f"{table[value_name][row]:g}."
        )
    table = table.sort_values(names, kind="stable")
    origin = table[time_name].min()
    elapsed = table[time_name] - origin
    values = table[value_name].to_numpy()
    series = Series(
        time_name=time_name,
        value_name=value_name,
        origin=origin,
        times=(elapsed if elapsed.dtype.kind == "f" else elapsed / pd.Timedelta(days=1)).to_numpy(),
        values=np.log(values) if is_log else values,
        row_numbers=table.index.to_numpy(),
        tolerance=tolerance,
        error=error,
        scale=scale,
        is_log=is_log,
        is_drift_unknown=is_drift_unknown,
    )
    if is_noise_unspecified and (step := _infer_coarse_step(values)):
        # On the log scale the step varies, and its root mean square stands in for it.
        width = step / 2 * (float(np.mean(values**-2.0)) ** 0.5 if is_log else 1)
        if is_log or is_drift_unknown:
            series = replace(series, error=width / 3**0.5)
            noise = f"an error of {series.error:.3g}{' in their logarithms' * is_log}"
        else:
            series, noise = replace(series, tolerance=width), f"a tolerance of {width:g}"
        remarks.append(
            f"The values look rounded to the nearest {step:g}, which is coarse beside their "
            f"changes, so they were given {noise}. If they are exact, set `tolerance` to 0."
        )
    _validate_series(file, series)
    return file, _subtract_trend(file, series, slope), remarks


def _subtract_trend(file: FilePath, series: Series, slope: float) -> Series:
    """Subtract `slope * times`. If the drift is unknown, a robust estimate replaces `slope`."""
    if series.is_drift_unknown:
        times, values, _ = series.merged()
        if times.size < 3:
            raise ValueError(f"{file}: estimating `drift` needs 3 times or more, got {times.size}.")
        lag = times.size // 2
        slope = float(np.median((values[lag:] - values[:-lag]) / (times[lag:] - times[:-lag])))
    residuals = series.values - slope * series.times
    rounding_error = 16 * np.spacing(np.abs(series.values).max())
    if slope and series.scale is None and np.ptp(residuals) <= rounding_error:
        raise ValueError(
            f"{file}, column {series.value_name!r}: the drift explains the values exactly, so the "
            "scale cannot be estimated. Set `scale` if you know it."
        )
    return replace(series, values=residuals, slope=slope)


def _infer_coarse_step(values: np.ndarray) -> float:
    """Return the rounding step if it explains over 5% of the increments' variance, or else 0."""
    increments = np.diff(values)
    if np.sum(increments == 0) < 3 or not increments.any():
        return 0.0
    step = float(infer_rounding_steps(values).max())
    return step if step**2 / 6 > 0.05 * np.mean(increments**2) else 0.0


def _infer_digit_dates(file: FilePath, times: pd.Series) -> tuple[pd.Series, list[str]]:
    """Convert `times` such as 200001 to dates if they all can be, and remark on the choice."""
    if times.dtype.kind != "f" or (times % 1).any() or not times.between(1e5, 1e14).all():
        return times, []
    digits = times.astype("int64").astype(str)
    dates, length = parse_digit_dates(digits), len(digits.iloc[0])
    # Unix timestamps have ten digits, which start with 18 from 2027 on.
    is_date = dates.dt.year.between(1900 if length == 10 else 1600, 2099)
    is_date &= (digits.str.len() == length) & (length % 2 == 0)
    if is_date.mean() <= 0.5:
        return times, [f"Times such as {digits.iloc[0]} were read as plain numbers, not as dates."]
    if not is_date.all() or (length == 6 and dates.dt.year.nunique() == 1):
        row = is_date.idxmin()
        raise ValueError(
            f"{file}, row {row}, column {times.name!r}: {digits[row]} could be a date or a number. "
            "Set `dates` to True or False."
        )
    return dates, [
        f"Times such as {digits.iloc[0]} were read as dates, {'YYYYMMDDhhmmss'[:length]}. If they "
        "are plain numbers, set `dates` to False."
    ]


def _validate_series(file: FilePath, series: Series) -> None:
    times, values, rows = series.times, series.values, series.row_numbers
    # Simultaneous values are sorted, so the first at each time is the minimum.
    min_indices = times.searchsorted(times)
    spreads = values - values[min_indices]
    # The factor stops floating-point error from making gates that only touch seem to overlap.
    is_conflict = (spreads > 0) & (spreads >= 2 * series.tolerance * (1 - 1e-9))
    values = series.file_values
    if is_conflict.any() and not series.error:
        index = is_conflict.argmax()
        first, second = sorted([min_indices[index], index], key=lambda i: rows[i])
        kind = "values too far apart for the tolerance" if series.tolerance else "exact values"
        raise ValueError(
            f"{file}, row {rows[second]}, column {series.value_name!r}: there are two {kind} at "
            f"one time, {series.moment(times[first])}: {values[second]:.15g} here and "
            f"{values[first]:.15g} in row {rows[first]}. No path has both. Correct the file, or "
            f"give an `error` or a {'wider ' * bool(series.tolerance)}`tolerance`."
        )
    if not times.any():
        raise ValueError(
            f"{file}, column {series.time_name!r}: every time is equal to {series.moment(0)}, and "
            "a path needs points at two times or more."
        )
    if series.scale is None and not np.ptp(values):
        raise ValueError(
            f"{file}, column {series.value_name!r}: all {values.size:,} values are equal, to "
            f"{values.min():.15g}, so the scale cannot be estimated. Set `scale` if you know it."
        )
