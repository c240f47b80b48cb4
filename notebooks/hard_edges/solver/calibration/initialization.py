"""From a guess at the variables, which may be infeasible, to an unconstrained vector."""

from functools import singledispatch

import numpy as np

from ..ir.interpreter import Values
from ..tolerances import MAX_RELEVANT_GAP, UNBOUNDED
from ..transforms.base import AffineTransform, DefaultTransform, Transform
from ..transforms.interval import IntervalTransform
from ..transforms.polytope import PolytopeTransform
from ..transforms.reparameterization import Reparameterization
from .state import Calibration
from .tuning import TransformFit, choose_interval_parameters

_MAX_START_GAUGE = 2.0  # maps to 95% of the distance to a face


def initialize_calibration(
    reparameterization: Reparameterization, guess: Values, parameters: Values
) -> Calibration:
    """Centre a calibration near `guess`, with first estimates of the sds and of `parameters`."""
    center, sd = np.zeros((2, reparameterization.size))
    parameters, earlier = dict(parameters), dict(reparameterization.discrete_values)
    for transform, part in reparameterization.slices.items():
        fit = _initialize_transform(
            transform, np.ravel(guess[transform.variable]), earlier | parameters
        )
        center[part], sd[part] = fit.center, fit.sd
        parameters |= fit.parameters
        earlier[transform.variable] = reparameterization.evaluate_transform(
            transform, center[part], earlier | parameters
        )
    return Calibration(center, sd, reparameterization=reparameterization, parameters=parameters)


def project_point(calibration: Calibration, point: Values) -> np.ndarray:
    """Return an unconstrained vector that maps to `point`, or else to a feasible point like it."""
    reparameterization, unconstrained = calibration.reparameterization, np.zeros(calibration.size)
    guess = reparameterization.add_auxiliary_values(point)
    inputs = {**reparameterization.discrete_values, **calibration.parameters}
    for transform, part in reparameterization.slices.items():
        x = transform.variable
        unconstrained[part] = _project_value(transform, np.ravel(guess[x]), inputs)
        inputs[x] = reparameterization.evaluate_transform(transform, unconstrained[part], inputs)
    return unconstrained


@singledispatch
def _initialize_transform(transform: Transform, guess: np.ndarray, inputs: Values) -> TransformFit:
    return TransformFit(guess, np.where(guess == 0, 0.01, 0.01 * np.abs(guess)))


@_initialize_transform.register(AffineTransform)
@_initialize_transform.register(DefaultTransform)
def _initialize_default(transform: Transform, guess: np.ndarray, inputs: Values) -> TransformFit:
    center = transform.forward(guess, inputs)
    return TransformFit(np.where(np.isfinite(center), center, 0), np.full(center.size, 0.1))


@_initialize_transform.register
def _initialize_interval(
    transform: IntervalTransform, guess: np.ndarray, inputs: Values
) -> TransformFit:
    value, gap = transform.move_inside(guess, inputs)
    scale = np.where(gap > MAX_RELEVANT_GAP, np.maximum(np.abs(value), 1), np.abs(gap))
    is_near = gap <= MAX_RELEVANT_GAP
    parameters = choose_interval_parameters(
        transform, value, inputs, is_near, np.zeros_like(is_near), 3 * scale
    )
    center, slope = transform.forward_with_slope(value, {**inputs, **parameters})
    return TransformFit(center, 0.03 * scale / slope, parameters)


@_initialize_transform.register
def _initialize_polytope(
    transform: PolytopeTransform, guess: np.ndarray, inputs: Values
) -> TransformFit:
    return TransformFit(np.zeros(guess.size), transform.estimate_axis_scales())


@singledispatch
def _project_value(transform: Transform, guess: np.ndarray, inputs: Values) -> np.ndarray:
    return _initialize_transform(transform, guess, inputs).center


@_project_value.register
def _project_to_interval(
    transform: IntervalTransform, guess: np.ndarray, inputs: Values
) -> np.ndarray:
    lower, upper = transform.evaluate_limits(inputs)
    # Wrapping spreads the draws of a wide prior over a narrow interval.
    width = upper - lower
    wrapped = np.where(width < UNBOUNDED / 2, lower + (guess - lower) % width, guess)
    return transform.forward(transform.move_inside(wrapped, inputs)[0], inputs)


@_project_value.register
def _project_to_polytope(
    transform: PolytopeTransform, guess: np.ndarray, inputs: Values
) -> np.ndarray:
    """Approximate: it takes the transform for the identity, as it is near its centre."""
    ray = guess - inputs[transform.center]
    gauge = transform.compute_gauge(inputs[transform.center], ray)
    return ray * (gauge % _MAX_START_GAUGE / gauge if gauge > 0 else 1)
