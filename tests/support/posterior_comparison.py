"""Compare a PyMC model's posterior density with a reference density, without sampling."""

import numpy as np
import pymc as pm
import pytensor
from scipy import optimize

# The samplers' graph rewrites, which decide whether a gradient is NaN, without compilation.
MODE = pytensor.compile.Mode(linker="py", optimizer="fast_run").excluding("cxx_only", "fusion")


def split_vector(vector, shapes):
    parts = np.split(vector, np.cumsum([int(np.prod(shape)) for shape in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


class FlattenedModel:
    """The variables `names` and the log density, as functions of one unconstrained vector."""

    def __init__(self, model, names):
        initial_point = model.initial_point()
        self._value_shapes = [initial_point[value.name].shape for value in model.value_vars]
        variables = model.replace_rvs_by_values([model[name] for name in names])
        self._variables_function = pytensor.function(
            model.value_vars, variables, on_unused_input="ignore", mode=MODE
        )
        self._logp_function = pm.compile(model.value_vars, [model.logp(), model.dlogp()], mode=MODE)
        values = self._variables_function(*map(np.zeros, self._value_shapes))
        self.variable_shapes = [value.shape for value in values]

    def constrain_vector(self, vector):
        values = self._variables_function(*split_vector(vector, self._value_shapes))
        return np.concatenate([np.ravel(value) for value in values])

    def compute_logp_and_gradient(self, vector):
        return self._logp_function(*split_vector(vector, self._value_shapes))

    def compute_log_jacobian(self, vector):
        """Return the log determinant of `constrain_vector`'s Jacobian, by central differences."""
        steps = np.diag(1e-5 * np.maximum(1, abs(vector)))
        columns = [
            self.constrain_vector(vector + step) - self.constrain_vector(vector - step)
            for step in steps
        ]
        return np.linalg.slogdet(np.transpose(columns) / (2 * steps.diagonal()))[1]

    def find_preimage(self, point, initial_vector, scale):
        """Return the vector that maps to `point`, to within 1e-9 of `scale`."""
        solution = optimize.least_squares(
            lambda vector: (self.constrain_vector(vector) - point) / scale,
            initial_vector,
            gtol=None,
            xtol=1e-12,
        )
        assert abs(solution.fun).max() < 1e-9, f"The model cannot reach {point}."
        return solution.x


def find_test_points(compute_logp, lower, upper):
    """Return three points in the support, and one near each boundary along each axis."""
    rng = np.random.default_rng(0)
    candidates = (rng.uniform(lower, upper) for _ in range(5000))
    feasible = (point for point in candidates if np.isfinite(compute_logp(point)))
    points = [next(feasible) for _ in range(3)]
    for axis in range(lower.size):
        for bound in (lower[axis], upper[axis]):
            inside, outside = points[0].copy(), points[0].copy()
            outside[axis] = bound
            if np.isfinite(compute_logp(outside)):
                continue
            for _ in range(10):
                midpoint = (inside + outside) / 2
                is_inside = np.isfinite(compute_logp(midpoint))
                inside, outside = (midpoint, outside) if is_inside else (inside, midpoint)
            points.append(0.999 * inside + 0.001 * points[0])
    return points


def assert_same_posterior(model, reference, **ranges):
    """Assert that `model` has the log density `reference`, up to a constant.

    `ranges` gives each variable's (lower, upper), which should extend beyond the support. Every
    test point must be reachable from the unconstrained space, so a bound that cuts off mass fails.
    The log density and its gradient must also be finite at random unconstrained points.
    """
    flattened = FlattenedModel(model, ranges)
    shapes = flattened.variable_shapes

    def compute_reference(point):
        return float(reference(**dict(zip(ranges, split_vector(point, shapes), strict=True))))

    lower, upper = np.hstack(
        [
            [np.broadcast_to(bound, shape).ravel() for bound in bounds]
            for bounds, shape in zip(ranges.values(), shapes, strict=True)
        ]
    ).astype(float)
    preimages, offsets = [], []
    for point in find_test_points(compute_reference, lower, upper):
        initial_vector = preimages[0] if preimages else np.zeros(lower.size)
        vector = flattened.find_preimage(point, initial_vector, upper - lower)
        logp, gradient = flattened.compute_logp_and_gradient(vector)
        assert np.isfinite(gradient).all(), f"The gradient at {point} is {gradient}."
        preimages.append(vector)
        offsets.append(logp - flattened.compute_log_jacobian(vector) - compute_reference(point))
    assert np.ptp(offsets) < 1e-4, f"The log densities differ by {offsets}."
    for vector in np.random.default_rng(1).uniform(-2, 2, (20, lower.size)):
        outputs = flattened.compute_logp_and_gradient(vector)
        assert np.isfinite(np.hstack(outputs)).all(), f"Not finite at unconstrained {vector}."
