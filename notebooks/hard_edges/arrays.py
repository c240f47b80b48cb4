"""Lossless conversion of array-like arguments to floats."""

import numpy as np
from numpy.typing import ArrayLike

_NON_REAL_KINDS = frozenset("mMc")  # timedelta, datetime, complex


def convert_to_floats(name: str, values: ArrayLike) -> np.ndarray:
    """Convert the argument `name` to a float array. Reject masked, datetime and complex values."""
    if np.ma.is_masked(values):
        raise ValueError(f"`{name}` has masked entries. Remove them.")
    try:
        array = np.asarray(values)
        # astype would silently convert datetimes to a count of their dtype's unit.
        kinds = {np.asarray(x).dtype.kind for x in array.flat} if array.dtype == object else set()
        if (kinds | {array.dtype.kind}) & _NON_REAL_KINDS:
            raise TypeError(f"got {array.dtype}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"`{name}` must be real numbers, with any dates as elapsed time: {error}"
        ) from None
