"""Parse notebook parameters, which papermill may pass as text: "x,y", "-3,3", "1e-6", "None"."""

import math
import re
from typing import Any

import numpy as np


def normalize_none[T](value: T) -> T | None:
    """Return None for "", "None" or "null", and any other `value` unchanged."""
    is_null = isinstance(value, str) and value.strip().lower() in ("", "none", "null")
    return None if is_null else value


def parse_list(value: Any) -> list[str]:
    """Parse a sequence, or a comma-separated string, as a list of strings."""
    if isinstance(value, str):
        bracketed = re.fullmatch(r"\s*\[(.*)\]\s*", value)
        items = (bracketed[1] if bracketed else value).split(",")
        return [item.strip(" '\"") for item in items if item.strip()]
    return [] if value is None else [str(item) for item in np.ravel(value)]


def parse_number(name: str, value: Any) -> float:
    """Parse a finite number."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"`{name}` must be a finite number, got {value!r}.")
    return number


def parse_nonnegative(name: str, value: object) -> float:
    """Parse a non-negative number, with 0 for None."""
    number = 0.0 if normalize_none(value) is None else parse_number(name, value)
    if number < 0:
        raise ValueError(f"`{name}` must be non-negative, got {value!r}.")
    return number


def parse_optional_bool(name: str, value: object) -> bool | None:
    """Parse True, False or None."""
    if normalize_none(value) is None:
        return None
    if str(value).lower() not in ("true", "false"):
        raise ValueError(f"`{name}` must be True, False or None, got {value!r}.")
    return str(value).lower() == "true"


def parse_walls(wall: object, axis_count: int) -> list[tuple[float, float]]:
    """Parse one pair of bounds, or one for each axis, as a pair for each axis."""
    items = re.findall(r"[^\s,()\[\]]+", wall) if isinstance(wall, str) else wall
    bounds = np.array(items, dtype=object).ravel().tolist()
    if len(bounds) not in (2, 2 * axis_count):
        raise ValueError(
            f"`wall` must be a pair such as (-3, 3), or one pair for each column, got {wall!r}."
        )
    numbers = [parse_number("wall", bound) for bound in bounds]
    pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
    if any(lower >= upper for lower, upper in pairs):
        raise ValueError(f"`wall` must be (lower, upper) with lower < upper, got {wall!r}.")
    return pairs * (axis_count // len(pairs))


def parse_steps(step: object, axis_count: int) -> list[float | None]:
    """Parse one rounding step, or one for each axis. None means that it is to be inferred."""
    items = [normalize_none(item) for item in parse_list(step)] or [None]
    if len(items) not in (1, axis_count):
        raise ValueError(f"`step` must be one number, or one for each column, got {step!r}.")
    steps = [None if item is None else parse_nonnegative("step", item) for item in items]
    return steps * (axis_count // len(steps))
