"""The window model of chapter 3, with the indicators solved for bounds on the edges."""

import numpy as np
import pymc as pm
from numpy.typing import ArrayLike
from pytensor.tensor import TensorVariable

from ..arrays import convert_to_floats
from ..window.extremes import Extremes, validate_posterior
from ..window.rounded import RoundedExtremes, validate_rounded_posterior

_EDGE_NAMES = {"x": ("left", "right"), "y": ("bottom", "top")}


def window(
    x: ArrayLike, y: ArrayLike | None = None, *, wall: ArrayLike, prior: str = "flat"
) -> pm.Model:
    """Build chapter 3's PyMC model of a window's edges.

    Parameters
    ----------
    x : array_like, Extremes or RoundedExtremes
        The stars' horizontal positions, or their sufficient statistics. A
        ``he.window.RoundedExtremes`` selects the likelihood of rounded positions.
    y : array_like, Extremes or RoundedExtremes, optional
        The same for the vertical axis.
    wall : array_like
        Lower and upper bounds on the edges: one pair, or one pair for each axis.
    prior : {"flat", "sequential"}, default "flat"
        As for ``Edges``.

    Returns
    -------
    pymc.Model
        A model of ``left`` and ``right``, and of ``bottom`` and ``top`` if ``y`` is given.

    Raises
    ------
    ValueError
        If ``x`` and ``y`` differ in length, or if there is no posterior, as for ``Edges``.

    Examples
    --------
    >>> import hard_edges as he
    >>> model = he.models.window([0.2, -0.7, 1.1, 0.4], wall=(-3, 3))
    >>> [variable.name for variable in model.free_RVs]
    ['left', 'right']
    """
    axes = [_convert_to_extremes(axis) for axis in ([x] if y is None else [x, y])]
    if axes[0].n != axes[-1].n:
        raise ValueError(
            f"`x` and `y` must have the same length, got {axes[0].n} and {axes[-1].n}."
        )
    wall_array = convert_to_floats("wall", wall)
    if wall_array.shape not in [(2,), (len(axes), 2)]:
        raise ValueError(f"`wall` must be a pair, or one pair for each axis, got {wall!r}.")
    walls = np.broadcast_to(wall_array, (len(axes), 2)).tolist()

    with pm.Model() as model:
        # pm.Data, so that one compiled model can be reused for other data sets.
        n = pm.Data("n", float(axes[0].n))
        for axis, extremes, axis_wall in zip(_EDGE_NAMES, axes, walls, strict=False):
            if isinstance(extremes, RoundedExtremes):
                bounds = validate_rounded_posterior(extremes, axis_wall, prior)
                lower, upper = _add_rounded_edges(axis, extremes, bounds)
            else:
                bounds = validate_posterior(extremes, axis_wall, prior)
                lower, upper = _add_edges(axis, extremes, bounds)
            pm.Potential(f"likelihood_{axis}", -n * pm.math.log(upper - lower))
            if prior == "sequential":
                pm.Potential(f"prior_{axis}", -pm.math.log(bounds[1] - lower))
    return model


def _convert_to_extremes(axis: ArrayLike) -> Extremes | RoundedExtremes:
    return axis if isinstance(axis, Extremes | RoundedExtremes) else Extremes.from_positions(axis)


def _add_edges(axis: str, extremes: Extremes, wall: tuple[float, float]) -> list[TensorVariable]:
    """Add both edges to the current model, bounded by the extremes and the wall."""
    (lower_name, upper_name), (low, high) = _EDGE_NAMES[axis], wall
    smallest = pm.Data(f"smallest_{axis}", float(extremes.smallest))
    largest = pm.Data(f"largest_{axis}", float(extremes.largest))
    return [
        pm.Uniform(lower_name, low, smallest, initval=_choose_initval(extremes, low)),
        pm.Uniform(upper_name, largest, high, initval=_choose_initval(extremes, high)),
    ]


def _add_rounded_edges(
    axis: str, extremes: RoundedExtremes, wall: tuple[float, float]
) -> list[TensorVariable]:
    """Add both edges to the current model, with the likelihood of each outer rounding cell."""
    edges = []
    for name, outer_bound, inner_bound, count, step in zip(
        _EDGE_NAMES[axis], wall, extremes.inner_bounds, extremes.counts, extremes.steps, strict=True
    ):
        initval = inner_bound + np.clip((outer_bound - inner_bound) / 2, -step / 2, step / 2)
        edge = pm.Uniform(name, *sorted([inner_bound, outer_bound]), initval=initval)
        overlap_fraction = pm.math.minimum(abs(edge - inner_bound) / step, 1)
        pm.Potential(f"cell_{name}", count * pm.math.log(overlap_fraction))
        edges.append(edge)
    return edges


def _choose_initval(extremes: Extremes, outer_bound: float) -> float | None:
    """Return an initval only if the posterior is too concentrated for warm-up to find.

    Otherwise return None, since PyMC's model transforms reject a variable with an initval.
    """
    n, smallest, largest = extremes
    inner_bound = smallest if outer_bound < smallest else largest
    fraction = (largest - smallest) / n / abs(outer_bound - inner_bound)
    if n > 3 and fraction < 1e-4:
        return inner_bound + fraction * (outer_bound - inner_bound)
    return None
