"""The path model of chapter 8: bounded values at the gates, joined by Brownian bridges."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import ArrayLike

from ..paths.validation import Start, merge_gates, validate_scale, validate_start, validate_times


def spline(
    times: ArrayLike,
    values: ArrayLike,
    tolerance: ArrayLike,
    *,
    grid: ArrayLike,
    scale: float = 1.0,
    start: Start = (0, 0),
) -> pm.Model:
    """Build chapter 8's PyMC model of a Brownian path within a tolerance of each point.

    Parameters
    ----------
    times, values, tolerance : array_like
        As for ``Gates``.
    grid : array_like
        One-dimensional times at which to record the path. They need not include ``times``.
    scale : float, default 1.0
        As for ``Gates``.
    start : (float, float) or None, default (0, 0)
        As for ``Gates``.

    Returns
    -------
    pymc.Model
        A model with the deterministics ``path``, on ``grid``, and ``height``, at each distinct
        time of a gate in increasing order.

    Raises
    ------
    ValueError
        As for ``Gates``; or if ``grid`` is empty or has a time before the start; or if every gate
        is at the start.

    Examples
    --------
    >>> import hard_edges as he
    >>> model = he.models.spline([0.5, 1], [0.15, 0.3], 0.05, grid=[0, 0.25, 0.5, 0.75, 1])
    >>> [variable.name for variable in model.deterministics]
    ['height', 'path']
    """
    scale, start = validate_scale(scale), validate_start(start)
    knots, centers, lower_offsets, upper_offsets = merge_gates(times, values, tolerance, start)
    grid = validate_times("grid", grid, start)
    if grid.ndim != 1 or not grid.size:
        raise ValueError(f"`grid` must be one-dimensional and non-empty, got shape {grid.shape}.")
    fixed_count = 0 if start is None else 1
    if knots.size == fixed_count:
        raise ValueError(f"All `times` equal the start time, {knots[0]}: no height to sample.")

    all_times = np.union1d(knots, grid)
    knot_index = np.interp(grid, knots, np.arange(knots.size))
    left, right = np.floor(knot_index).astype(int), np.ceil(knot_index).astype(int)
    free = slice(fixed_count, None)

    # The variable names are those of chapter 8, which checks that the two densities are equal.
    # Renaming one would fail that check in every copy that a reader has downloaded.
    with pm.Model(coords={"gate": knots[free], "time": grid}) as model:
        free_residuals = pm.Uniform("miss", lower_offsets[free], upper_offsets[free], dims="gate")
        pm.Deterministic("height", centers[free] + free_residuals, dims="gate")
        residuals = pt.concatenate([np.zeros(fixed_count), free_residuals])
        # Differencing separately avoids cancellation when the tolerance is tiny beside the values.
        increments = np.diff(centers) + pt.diff(residuals)
        increment_prior = pm.Normal.dist(0, scale * np.sqrt(np.diff(knots)))
        pm.Potential("brownian", pm.logp(increment_prior, increments).sum())

        # Matheron's rule: a prior path, plus the linear interpolant of its error at the knots.
        noise = pm.Normal("noise", shape=all_times.size - 1)
        prior_increments = noise * (scale * np.sqrt(np.diff(all_times)))
        prior_path = pt.concatenate([np.zeros(1), prior_increments]).cumsum()
        shift = centers + residuals - prior_path[all_times.searchsorted(knots)]
        correction = shift[left] + (knot_index - left) * (shift[right] - shift[left])
        pm.Deterministic("path", prior_path[all_times.searchsorted(grid)] + correction, dims="time")
    return model
