"""Simulation from the Brownian-motion prior."""

import numpy as np
from numpy.typing import ArrayLike

from ..distribution import Seed
from .validation import validate_scale, validate_size, validate_start, validate_times


def brownian_motion(
    t: ArrayLike,
    size: int,
    *,
    scale: float = 1.0,
    start: tuple[float, float] = (0, 0),
    rng: Seed = None,
) -> np.ndarray:
    """Draw independent paths from the prior, Brownian motion (a Wiener process).

    Parameters
    ----------
    t : array_like
        Times, in any order.
    size : int
        Number of paths.
    scale : float, default 1.0
        Standard deviation per root unit of time.
    start : (float, float), default (0, 0)
        The known initial (time, value).
    rng : int or numpy.random.Generator, optional
        Seed or generator.

    Returns
    -------
    ndarray
        Paths of shape ``(size, len(t))``.

    Raises
    ------
    ValueError
        If ``start`` is None, if a time is before the start or not finite, or if ``scale`` or
        ``size`` is invalid.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.brownian_motion([0, 1, 4], 10_000, rng=1).std(axis=0).round(1)
    array([0., 1., 2.])
    """
    origin = validate_start(start)
    if origin is None:
        raise ValueError(
            "`start` must be a pair (time, value), got None: a flat prior cannot be simulated."
        )
    unique_times, indices = np.unique(validate_times("t", t, origin), return_inverse=True)
    shape = (validate_size(size), unique_times.size)
    increments = np.random.default_rng(rng).standard_normal(shape)
    increments *= validate_scale(scale) * np.sqrt(np.diff(unique_times, prepend=origin[0]))
    return origin[1] + increments.cumsum(axis=1)[:, indices]
