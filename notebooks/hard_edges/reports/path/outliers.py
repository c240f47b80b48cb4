"""Detect outliers and jumps, using a robust estimate of the scale."""

import numpy as np
from scipy import special, stats

from .series import Series

_MAX_Z_SCORE = 5
_MAX_OUTLIER_RUN = 3  # distinct values; a longer run is a level shift


def compute_outlier_p_value(z: np.ndarray) -> float:
    """Test the ratio of the largest of `abs(z)` to their median and to their lower quartile.

    Given one order statistic, the values above it are independent, so each test is one integral.
    """
    magnitudes = np.sort(np.abs(z[z != 0]))  # a repeated value is uninformative about the scale
    if (n := magnitudes.size) < 3:
        return 1.0
    levels = special.expit(np.linspace(-30, 15, 451))
    p_values = []
    for rank in {(n + 1) // 2, (n + 3) // 4}:
        quantiles = special.betaincinv(rank, n - rank + 1, levels)
        thresholds = magnitudes[-1] / magnitudes[rank - 1] * stats.halfnorm.ppf(quantiles)
        exceedance = np.minimum(stats.halfnorm.sf(thresholds) / (1 - quantiles), 1)
        p_values.append(np.trapezoid(1 - (1 - exceedance) ** (n - rank), levels))
    return min(1.0, len(p_values) * min(p_values))


def find_outliers_and_jumps(series: Series) -> tuple[list[int], list[tuple[int, int]]]:
    """Return the row numbers of outliers, and the pairs of row numbers that bracket a jump.

    Split at extreme increments, then scan outwards from the segment with most distinct values.
    """
    times, values = series.times, series.values
    changes, durations = np.abs(np.diff(values)), np.diff(times)
    is_usable = (changes > 0) & (durations > 0)
    rates = changes[is_usable] / np.sqrt(durations[is_usable]) if is_usable.any() else np.zeros(1)
    scale = min(np.quantile(rates, q) / stats.halfnorm.ppf(q) * k for q, k in [(0.5, 1), (0.25, 2)])
    noise_variance = 2 * (series.error**2 + series.tolerance**2 / 3)

    def compute_z_score(i: np.ndarray | int, j: np.ndarray | int) -> np.ndarray:
        sd = np.sqrt(scale**2 * np.abs(times[i] - times[j]) + noise_variance)
        return np.abs(values[i] - values[j]) / np.where(sd > 0, sd, np.inf)

    indices = np.arange(times.size)
    z_scores = compute_z_score(indices[1:], indices[:-1])
    threshold = min(_MAX_Z_SCORE, z_scores.max())
    segments = np.split(indices, np.flatnonzero(z_scores >= threshold) + 1)
    distinct_counts = [np.unique(values[segment]).size for segment in segments]
    start = int(np.argmax(distinct_counts))
    outliers, jumps = [], []
    for direction, stop in [(1, len(segments)), (-1, -1)]:
        last_inlier = segments[start][::direction][-1]
        for index in range(start + direction, stop, direction):
            segment = segments[index][::direction]
            if compute_z_score(last_inlier, segment[0]) >= threshold:
                if distinct_counts[index] <= _MAX_OUTLIER_RUN:
                    outliers.extend(series.row_numbers[segment].tolist())
                    continue
                before, after = series.row_numbers[sorted([last_inlier, segment[0]])].tolist()
                jumps.append((before, after))
            last_inlier = segment[-1]
    return outliers, jumps
