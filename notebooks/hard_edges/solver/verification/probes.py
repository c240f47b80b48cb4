"""Draw points from anywhere in the range of a reparameterization."""

from collections.abc import Iterator, Mapping
from functools import singledispatch

import numpy as np
from pytensor.graph.basic import Variable
from scipy import special

from ..ir.interpreter import Values
from ..ir.intervals import Interval
from ..tolerances import MAX_RELEVANT_GAP
from ..transforms.base import AffineTransform, DefaultTransform, Transform
from ..transforms.interval import IntervalTransform
from ..transforms.polytope import PolytopeTransform
from ..transforms.reparameterization import Reparameterization

_PROBE_COUNT = 60
_LOG10_DISTANCES, _LOG10_MODERATE_DISTANCES = (-7, 8), (-1, 2)
_BOUNDARY_MARGIN = 1e-6


def draw_probes(
    reparameterization: Reparameterization,
    rng: np.random.Generator,
    boxes: Mapping[Variable, Interval] | None = None,
) -> list[Values]:
    """Discrete variables are varied only if `boxes` is given, and stay within it."""
    points = list(generate_probes(reparameterization, _PROBE_COUNT, rng))
    if boxes is not None:
        for x in sorted(reparameterization.density.discrete, key=str):
            lower, upper = boxes.get(x, (-np.inf, np.inf))
            for point in points:
                value = point[x] + rng.normal(size=point[x].shape) * 10 ** rng.uniform(0, 4)
                clipped = np.clip(np.round(value), np.ceil(lower), np.floor(upper))
                point[x] = np.asarray(clipped, x.dtype)
    return [*points]


def generate_probes(
    reparameterization: Reparameterization, count: int, rng: np.random.Generator
) -> Iterator[dict[Variable, np.ndarray]]:
    """Yield points at distances of every order of magnitude from the initial point."""
    for common_distance in rng.permutation(np.geomspace(1e-7, 1e8, count)):
        point, has_common_distance = dict(reparameterization.discrete_values), rng.random() < 0.5
        for transform in reparameterization.transforms:
            guess = np.ravel(reparameterization.initial_point[transform.variable])
            # Offsets of one sign find the corners of a long vector's range.
            signs = rng.choice([-1, 1], guess.size if rng.random() < 0.7 else 1)
            distance = common_distance if has_common_distance else _draw_distance(rng)
            offset = distance * signs * rng.exponential(size=guess.size)
            with np.errstate(all="ignore"):
                value = _displace_value(transform, guess, offset, point)
            point[transform.variable] = np.reshape(value, transform.shape)
        yield point


def _draw_distance(rng: np.random.Generator) -> float:
    exponents = [rng.uniform(*_LOG10_DISTANCES), rng.uniform(*_LOG10_MODERATE_DISTANCES)]
    return 10 ** rng.choice(exponents)


@singledispatch
def _displace_value(
    transform: Transform, guess: np.ndarray, offset: np.ndarray, earlier: Values
) -> np.ndarray:
    """Return a value in the range of `transform`, about `offset` from `guess`."""
    return guess + offset


@_displace_value.register
def _displace_default(
    transform: DefaultTransform, guess: np.ndarray, offset: np.ndarray, earlier: Values
) -> np.ndarray:
    start = transform.forward(guess, earlier)
    shift = np.arcsinh(np.resize(offset, start.shape))
    return transform.evaluate_backward(np.where(np.isfinite(start), start, 0) + shift, earlier)


@_displace_value.register
def _displace_affine(
    transform: AffineTransform, guess: np.ndarray, offset: np.ndarray, earlier: Values
) -> np.ndarray:
    return transform.evaluate_expression(earlier)


@_displace_value.register
def _displace_in_interval(
    transform: IntervalTransform, guess: np.ndarray, offset: np.ndarray, earlier: Values
) -> np.ndarray:
    lower, upper = transform.evaluate_limits(earlier)
    value, _ = transform.move_inside(guess, earlier)
    gap = np.where(offset < 0, value - lower, upper - value)
    fraction = np.minimum(2 * special.expit(2 * np.abs(offset) / gap) - 1, 1 - _BOUNDARY_MARGIN)
    saturated = np.sign(offset) * gap * fraction
    return value + saturated * (gap < MAX_RELEVANT_GAP) + offset * (gap >= MAX_RELEVANT_GAP)


@_displace_value.register
def _displace_in_polytope(
    transform: PolytopeTransform, guess: np.ndarray, offset: np.ndarray, earlier: Values
) -> np.ndarray:
    gauge = transform.compute_gauge(transform.interior_point, offset)
    return transform.interior_point + offset / max(gauge * (1 + _BOUNDARY_MARGIN), 1)
