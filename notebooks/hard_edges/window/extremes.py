"""The sufficient statistics of one axis, and the conditions for a proper posterior."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import convert_to_floats

PRIORS = ("flat", "sequential")


class Extremes(NamedTuple):
    """The sufficient statistics of one axis: the count, minimum and maximum of the positions.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.window.Extremes.from_positions([0.2, -0.7, 1.1, 0.4])
    Extremes(n=4, smallest=-0.7, largest=1.1)
    """

    n: int
    smallest: float
    largest: float

    @classmethod
    def from_positions(cls, x: ArrayLike) -> Self:
        """Compute the statistics of the positions ``x`` along one axis."""
        positions = np.atleast_1d(convert_to_floats("x", x))
        if positions.ndim != 1:
            raise ValueError(f"`x` must be one-dimensional, got shape {positions.shape}.")
        if positions.size == 0:
            raise ValueError("`x` must contain at least one position, got an empty array.")
        return cls(positions.size, float(positions.min()), float(positions.max()))


def validate_posterior(extremes: Extremes, wall: ArrayLike, prior: str) -> tuple[float, float]:
    """Return `wall` as two floats. Raise ValueError unless there is a proper posterior."""
    n, smallest, largest = extremes
    if prior not in PRIORS:
        raise ValueError(f"`prior` must be 'flat' or 'sequential', got {prior!r}.")
    bounds = convert_to_floats("wall", wall)
    if bounds.shape != (2,) or not np.isfinite(bounds).all() or not bounds[0] < bounds[1]:
        raise ValueError(f"`wall` must be two increasing finite numbers, got {wall!r}.")
    low, high = bounds.tolist()
    if not (n >= 1 and float(n).is_integer()):
        raise ValueError(f"`n` must be a positive integer, got {n!r}.")
    if not np.isfinite([smallest, largest]).all():
        raise ValueError(
            f"A position is NaN or infinite: the extremes are {smallest} and {largest}."
        )
    if smallest > largest:
        raise ValueError(f"`smallest`, {smallest}, exceeds `largest`, {largest}.")
    if smallest <= low or largest >= high:
        position = smallest if smallest <= low else largest
        raise ValueError(f"The position {position} is not strictly inside `wall`, ({low}, {high}).")
    if n == 1 and smallest != largest:
        raise ValueError(
            f"`smallest` must equal `largest` when `n` is 1, got {smallest} and {largest}."
        )
    if n > 1 and smallest == largest:
        raise ValueError(
            f"All {int(n)} stars share the coordinate {smallest}, so the likelihood's integral "
            "diverges and there is no posterior. If the positions were rounded, see chapter 10."
        )
    return low, high
