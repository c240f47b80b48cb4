"""Validation and normalisation of the arguments of path posteriors."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import convert_to_floats

type Start = tuple[float, float] | None


def validate_finite(name: str, values: ArrayLike) -> np.ndarray:
    """Return a float copy of the argument `name`, which must be finite."""
    array = convert_to_floats(name, values).copy()
    if (invalid_indices := np.flatnonzero(~np.isfinite(array))).size:
        location = f" at index {invalid_indices[0]}" if array.ndim else ""
        raise ValueError(f"`{name}` has NaN or infinity{location}.")
    return array


def validate_scale(scale: float) -> float:
    value = validate_finite("scale", scale)
    if value.ndim or value <= 0:
        raise ValueError(f"`scale` must be a positive scalar, got {scale}.")
    return float(value)


def validate_start(start: Start) -> Start:
    if start is None:
        return None
    pair = validate_finite("start", start)
    if pair.shape != (2,):
        raise ValueError(f"`start` must be a pair (time, value) or None, got {start}.")
    return float(pair[0]), float(pair[1])


def validate_times(name: str, times: ArrayLike, start: Start) -> np.ndarray:
    array = validate_finite(name, times)
    if start is not None and (array < start[0]).any():
        raise ValueError(
            f"`{name}` has a time before the start: {array.min()} < {start[0]}. "
            "Pass an earlier `start`, or `start=None` if the initial value is unknown."
        )
    return array


def validate_size(size: int) -> int:
    if not isinstance(size, Integral) or size < 0:
        raise ValueError(f"`size` must be a non-negative integer, got {size!r}.")
    return int(size)


def validate_probabilities(q: ArrayLike) -> np.ndarray:
    probabilities = validate_finite("q", q)
    if (is_invalid := (probabilities <= 0) | (probabilities >= 1)).any():
        raise ValueError(
            f"`q` must be strictly between 0 and 1, got {probabilities[is_invalid][0]}."
        )
    return probabilities


def validate_points(
    times: ArrayLike, values: ArrayLike, width_name: str, width: ArrayLike, start: Start
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return times, values and widths (errors or tolerances), sorted by time and then width."""
    t = np.atleast_1d(validate_times("times", times, start))
    y = np.atleast_1d(validate_finite("values", values))
    widths = validate_finite(width_name, width)
    if t.ndim != 1 or t.shape != y.shape:
        raise ValueError(
            "`times` and `values` must be one-dimensional and of the same length, "
            f"got shapes {t.shape} and {y.shape}."
        )
    if not t.size:
        raise ValueError("`times` must contain at least one time, got an empty array.")
    if widths.shape not in ((), t.shape):
        raise ValueError(
            f"`{width_name}` must be a scalar or have shape {t.shape}, got shape {widths.shape}."
        )
    if (widths < 0).any():
        raise ValueError(f"`{width_name}` cannot be negative, got {widths.min()}.")
    widths = np.broadcast_to(widths, t.shape)
    order = np.lexsort((y, widths, t))
    return t[order], y[order], widths[order]


def merge_gates(
    times: ArrayLike, values: ArrayLike, tolerance: ArrayLike, start: Start
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted distinct times, and each one's center, lower offset and upper offset.

    Gates at one time are intersected. A known start is prepended as a gate of zero width.
    """
    t, y, half_widths = validate_points(times, values, "tolerance", tolerance, start)
    if (half_widths == 0).any():
        raise ValueError("`tolerance` must be positive, got 0. For exact values, use `he.Bridge`.")
    if start is not None:
        t, y = np.append(start[0], t), np.append(start[1], y)
        half_widths = np.append(0.0, half_widths)
    knots, first_indices, knot_indices = np.unique(t, return_index=True, return_inverse=True)
    centers = y[first_indices]
    offsets = y - centers[knot_indices]
    lower_offsets = np.maximum.reduceat(offsets - half_widths, first_indices)
    upper_offsets = np.minimum.reduceat(offsets + half_widths, first_indices)
    if start is not None and lower_offsets[0] > upper_offsets[0]:
        raise ValueError(
            f"`start`, {start}, is outside a gate at the same time. "
            "Pass another `start`, or `start=None` if the initial value is unknown."
        )
    if (is_empty := (lower_offsets >= upper_offsets) & (half_widths[first_indices] > 0)).any():
        raise ValueError(
            f"The gates at time {knots[is_empty][0]} do not overlap, so no path passes them all. "
            "Increase `tolerance`, or use `he.Bridge` with a Gaussian `error`."
        )
    return knots, centers, lower_offsets, upper_offsets
