"""Find values on, and just outside, the boundary of each transform's range."""

from collections.abc import Iterator, Sequence
from functools import singledispatch

import numpy as np

from ..ir.interpreter import Values
from ..transforms.base import DefaultTransform, Transform
from ..transforms.interval import IntervalTransform
from ..transforms.polytope import PolytopeTransform
from ..transforms.reparameterization import Reparameterization

_MAX_LIMITS, _MAX_FACES = 4000, 50
_MAX_FINITE_LIMIT, _MAX_CROSSED_LIMIT = 1e50, 1e20
_SATURATING_INPUT = 1e200
_CROSSINGS_PER_SIDE, _RAY_COUNT = 4, 8
_GAP_MARGIN, _LIMIT_MARGIN, _GAUGE_MARGIN = 1e-6, 1e-11, 1e-5  # relative

type _KeyedValues = Iterator[tuple[int, np.ndarray]]


def generate_exterior_points(
    reparameterization: Reparameterization, point: Values, rng: np.random.Generator
) -> Iterator[Values]:
    """Yield copies of `point` with one variable just out of range, so the density must be zero."""
    for transform in reparameterization.transforms:
        for value in _generate_exterior_values(transform, point, rng):
            yield reparameterization.replace_value(point, transform, value)


@singledispatch
def find_boundary_values(
    transform: Transform, point: Values, key: int | None = None
) -> _KeyedValues:
    """Yield flat values on the boundary near `point`, each with a `key` that selects it alone."""
    return iter(())


@find_boundary_values.register
def _find_default_boundaries(
    transform: DefaultTransform, point: Values, key: int | None = None
) -> _KeyedValues:
    extremes = (np.full(transform.unconstrained_size, s * _SATURATING_INPUT) for s in (-1, 1))
    limits = [np.ravel(transform.evaluate_backward(extreme, point)) for extreme in extremes]
    return _move_elements_to_limits(np.ravel(point[transform.variable]), limits, key)


@find_boundary_values.register
def _find_interval_boundaries(
    transform: IntervalTransform, point: Values, key: int | None = None
) -> _KeyedValues:
    value = np.ravel(point[transform.variable])
    return _move_elements_to_limits(value, transform.evaluate_limits(point), key)


@find_boundary_values.register
def _find_polytope_boundaries(
    transform: PolytopeTransform, point: Values, key: int | None = None
) -> _KeyedValues:
    """Where the perpendicular to each of the nearest faces leaves the polytope."""
    value, normals = np.ravel(point[transform.variable]), transform.matrix
    distances = transform.compute_slacks(value) / np.linalg.norm(normals, axis=1)
    for face in np.argsort(distances)[:_MAX_FACES].tolist() if key is None else [key]:
        yield face, value - normals[face] / transform.compute_gauge(value, -normals[face])


def _move_elements_to_limits(
    value: np.ndarray, limits: Sequence[np.ndarray], key: int | None
) -> _KeyedValues:
    """Yield copies of `value` with one element at a finite limit, keyed by index in `limits`."""
    flat_limits = np.concatenate(limits)
    keys = np.flatnonzero(np.abs(flat_limits) < _MAX_FINITE_LIMIT)
    for index in keys[:_MAX_LIMITS] if key is None else keys[keys == key]:
        moved = value.copy()
        moved[index % value.size] = flat_limits[index]
        yield int(index), moved


@singledispatch
def _generate_exterior_values(
    transform: Transform, point: Values, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    return iter(())


@_generate_exterior_values.register
def _generate_interval_exterior(
    transform: IntervalTransform, point: Values, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    value = np.ravel(point[transform.variable])
    for limits in transform.evaluate_limits(point):
        bounded = np.flatnonzero(np.abs(limits) < _MAX_CROSSED_LIMIT)
        for index in rng.permutation(bounded)[:_CROSSINGS_PER_SIDE]:
            gap, exterior = limits[index] - value[index], value.copy()
            margin = max(_GAP_MARGIN * abs(gap), _LIMIT_MARGIN * abs(limits[index]))
            exterior[index] = limits[index] + np.sign(gap) * margin
            yield exterior


@_generate_exterior_values.register
def _generate_polytope_exterior(
    transform: PolytopeTransform, point: Values, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    scales = transform.estimate_axis_scales()
    for ray in rng.normal(size=(_RAY_COUNT, scales.size)) * scales:
        if (gauge := transform.compute_gauge(transform.interior_point, ray)) > 0:
            yield transform.interior_point + (1 + _GAUGE_MARGIN) * ray / gauge
