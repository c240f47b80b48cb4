"""Describe the path's posterior and its warnings in prose."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import optimize, special

from ...paths.posterior import PathPosterior
from ..formatting import format_estimate, format_rows
from .drift import estimate_drift
from .outliers import find_outliers_and_jumps
from .residuals import DRIFT_CHECK, OUTLIER_CHECK, ROUGHNESS_CHECK
from .series import Series

_MAX_ISOLATED_FAULTS = 10
_MAX_LOG_SCALE_SD = 0.35  # above this the prior matters; about five exact points give it


def path_in_words(
    series: Series,
    posterior: PathPosterior,
    table: pd.DataFrame,
    grid: np.ndarray,
    checks: pd.DataFrame,
) -> list[str]:
    """Return paragraphs that state the result and any warnings."""
    accuracy = "taken as exact"
    if series.tolerance:
        accuracy = f"each within {series.tolerance:g} of the path"
    if series.error:
        accuracy = f"with Gaussian error of sd {series.error:g}"
    if series.is_log:
        accuracy += " on the log scale"
    bounds = np.log(table[["lower_95", "upper_95"]]) if series.is_log else table
    widest_time = (bounds["upper_95"] - bounds["lower_95"]).idxmax()
    center, sd, *band = table.loc[widest_time]
    sd *= center if series.is_log else 1
    mean, lower, upper = (format_estimate(value, sd) for value in (center, *band))
    time_phrase = f"at {series.moment(widest_time)}"
    if series.is_date_only and widest_time % 1:
        time_phrase = f"between {series.moment(widest_time)} and {series.moment(widest_time + 1)}"
    text = (
        f"There are {series.times.size:,} values of {series.value_name!r}, {accuracy}, from "
        f"{series.moment(0)} to {series.moment(series.times[-1])}. The path is least certain "
        f"{time_phrase}, where it is near {mean}, and between {lower} and {upper} with 95% "
        "probability."
    )
    if not table.loc[grid, table.columns[1]].any():
        text += " Every time in the summary has an exact value, so its sds are all 0."
    drift = [_describe_drift(series, posterior)] if series.is_drift_unknown or series.slope else []
    return [text, scale_in_words(series, posterior), *drift, *_describe_checks(checks, series)]


def _describe_change(series: Series) -> str:
    unit = "day" if series.has_dates else f"unit of {series.time_name!r}"
    return f"the {'change in the logarithm' if series.is_log else "path's change"} over one {unit}"


def _describe_drift(series: Series, posterior: PathPosterior) -> str:
    subject = f"The drift, which is the mean of {_describe_change(series)},"
    if not series.is_drift_unknown:
        return f"{subject} was given as {series.slope:g}."
    scales = np.exp(posterior.scales.log_scales) if posterior.scales else [posterior.scale]
    weights = posterior.scales.weights if posterior.scales else np.ones(1)
    means, sds = np.transpose(
        [estimate_drift(series.times, series.values, scale, series.error) for scale in scales]
    )

    def compute_quantile(q: float) -> float:
        bracket = (means - 3 * sds).min(), (means + 3 * sds).max()
        return series.slope + optimize.brentq(
            lambda x: weights @ special.ndtr((x - means) / sds) - q, *bracket, xtol=1e-6 * sds.min()
        )

    quantiles = [compute_quantile(q) for q in (0.025, 0.5, 0.975)]
    lower, median, upper = (format_estimate(x, np.ptp(quantiles) / 4) for x in quantiles)
    return f"{subject} is near {median}, and between {lower} and {upper} with 95% probability."


def scale_in_words(series: Series, posterior: PathPosterior) -> str:
    """Describe the scale and its unit, with a warning if it is sensitive to the prior."""
    subject = f"The scale, which is the sd of {_describe_change(series)},"
    if posterior.scales is None:
        return f"{subject} was given as {posterior.scale:g}."
    quantiles = posterior.scales.ppf([0.025, 0.5, 0.975])
    spread = min(quantiles[0], (quantiles[2] - quantiles[0]) / 4)
    lower, median, upper = (format_estimate(quantile, spread) for quantile in quantiles)
    text = f"{subject} is near {median}, and between {lower} and {upper} with 95% probability."
    if posterior.scales.log_moments()[1] > _MAX_LOG_SCALE_SD:
        text += (
            " Warning: the data say little about it, so the band depends on its prior. Give "
            "`scale` if you know it."
        )
    return text


def _describe_checks(checks: pd.DataFrame, series: Series) -> Iterator[str]:
    if not checks["alarm"].any():
        has_low_power = series.times.size < 20
        caveat = " With so few points they could find only a gross fault." if has_low_power else ""
        yield f"The checks found nothing against Brownian motion.{caveat}"
        return
    alarms = checks.index[checks["alarm"]]
    if series.is_drift_unknown:
        alarms = alarms.str.replace(DRIFT_CHECK, "a drift that changes")
    yield (
        "Warning: the series does not look like Brownian motion measured in this way. The checks "
        f"found {'; '.join(alarms)}. The mean still follows the points, but "
        "do not rely on the scale or the band. The section on the checks says what to try."
    )
    if checks["alarm"].get(DRIFT_CHECK) and not series.is_drift_unknown:
        yield "To allow for the drift, set `drift` to True."
    if checks["alarm"].get(ROUGHNESS_CHECK) and not series.is_log and series.file_values.min() > 0:
        yield "If larger values vary more, set `log_values` to True."
    if checks["alarm"][OUTLIER_CHECK]:
        outlier_rows, jumps = find_outliers_and_jumps(series)
        # A code for a missing value counts once, however often it is repeated.
        outliers = series.file_values[np.isin(series.row_numbers, outlier_rows)]
        fault_count = len({f"{value:.12g}" for value in outliers}) + len(jumps)
        if fault_count > min(_MAX_ISOLATED_FAULTS, max(3, series.times.size / 10)):
            examples = format_rows([*outlier_rows, *(after for _, after in jumps)])
            yield (
                f"Warning: {outliers.size + len(jumps):,} of the {series.times.size:,} values are "
                "far from those before them. That is too many for isolated errors: the model does "
                f"not fit, because it has no sudden large steps. See {examples}."
            )
            return
        if outlier_rows:
            yield (
                f"Warning: outliers, far from the values around them: {format_rows(outlier_rows)}. "
                "If they are typing errors, or codes for a missing value, correct or empty the "
                "cells."
            )
        if jumps:
            row_pairs = "; ".join(f"{before} and {after}" for before, after in sorted(jumps))
            yield f"Warning: the series jumps between rows {row_pairs}."
