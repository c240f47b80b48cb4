"""A time series read from a file."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...paths.bridge import Bridge
from ...paths.posterior import Measurements
from ..parameters import parse_number
from .drift import DriftingBridge

MAX_GRID_SIZE = 10_001


@dataclass(frozen=True, kw_only=True)
class Series(Measurements):
    """Measurements from a file. `times` are elapsed since `origin`, in days if that is a date.

    `values` are the file's, or their logarithms if `is_log`, less `slope * times`. If
    `is_drift_unknown`, `slope` is a rough estimate and the model has the remaining drift.
    """

    time_name: str
    value_name: str
    origin: float | pd.Timestamp
    row_numbers: np.ndarray
    is_log: bool = False
    slope: float = 0.0
    is_drift_unknown: bool = False

    def _build_bridge(self, scale: float) -> Bridge:
        if self.is_drift_unknown:
            return DriftingBridge(self.times, self.values, scale, self.error)
        return super()._build_bridge(scale)

    def restore_units(self, times: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Convert the model's `values` at elapsed `times` to the file's units."""
        values = values + self.slope * times
        return np.exp(values) if self.is_log else values

    @property
    def file_values(self) -> np.ndarray:
        return self.restore_units(self.times, self.values)

    @property
    def has_dates(self) -> bool:
        return isinstance(self.origin, pd.Timestamp)

    @property
    def is_date_only(self) -> bool:
        """Whether the times are dates with no time of day."""
        is_midnight = isinstance(start := self.origin, pd.Timestamp) and start == start.normalize()
        return is_midnight and not (self.times % 1).any()

    @property
    def is_exact(self) -> bool:
        return not (self.tolerance or self.error)

    def clock(self, times: np.ndarray) -> pd.Index:
        """Convert elapsed `times` to the file's own numbers or dates."""
        if not self.has_dates:
            return pd.Index(self.origin + times, name="time")
        elapsed = np.round(times * 86_400e6).astype("timedelta64[us]")
        return (self.origin + pd.TimedeltaIndex(elapsed)).rename("time")

    def moment(self, time: float) -> str:
        """Format an elapsed `time` as the file's own number or date."""
        (value,) = self.clock(np.array([time]))
        if not self.has_dates:
            return f"{value:.15g}"
        return value.date().isoformat() if self.is_date_only else value.isoformat(" ", "seconds")

    def grid(self, grid_size: object) -> np.ndarray:
        """Return evenly spaced elapsed times that span the series, in whole days if it is.

        If all would coincide with exact values, whose sd is 0, the interior ones move to midpoints.
        """
        size = parse_number("grid_size", grid_size)
        if not (size.is_integer() and 2 <= size <= MAX_GRID_SIZE):
            raise ValueError(
                f"`grid_size` must be an integer from 2 to {MAX_GRID_SIZE:,}, got {grid_size!r}."
            )
        grid, knots = np.linspace(0, self.times[-1], int(size)), np.unique(self.times)
        indices = np.interp(grid, knots, np.arange(knots.size))
        # Months differ in length, so a time within a tenth of a gap counts as coinciding.
        if self.is_exact and (np.abs(indices - indices.round()) < 0.1).all():
            grid[1:-1] = np.interp(indices[1:-1].round() + 0.5, np.arange(knots.size), knots)
        return np.unique(np.floor(grid + 0.5) if self.is_date_only else grid)

    def stretch(self, length: int) -> Self:
        """Return the subseries at `length` consecutive times, around a central change of value."""
        knots, middle = np.unique(self.times), self.times.size // 2
        changes = np.flatnonzero(np.diff(self.values))
        center = changes[np.abs(changes - middle).argmin()] if changes.size else middle
        start = knots.searchsorted(self.times[center]) - length // 2
        start = max(0, min(start, knots.size - length))
        mask = np.isin(self.times, knots[start : start + length])
        times, values, row_numbers = self.times[mask], self.values[mask], self.row_numbers[mask]
        return replace(self, times=times, values=values, row_numbers=row_numbers)

    def merged(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Merge simultaneous points, and return the times, values, and tolerances or errors."""
        groups = pd.Series(self.values).groupby(self.times).agg(["min", "max", "mean", "size"])
        low, high, mean, count = groups.to_numpy(float).T
        if self.tolerance:
            return groups.index.to_numpy(), (low + high) / 2, self.tolerance - (high - low) / 2
        return groups.index.to_numpy(), mean, self.error / np.sqrt(count)
