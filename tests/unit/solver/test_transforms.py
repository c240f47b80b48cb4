"""`forward` inverts `backward` on the whole feasible set, and `log_jac_det` is its Jacobian."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pymc.pytensorf import rewrite_pregrad

from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.transforms.interval import HierarchicalPrior, IntervalTransform
from hard_edges.solver.transforms.polytope import RadialTransform, SimplexTransform
from hard_edges.solver.transforms.power_tails import PowerTailTransform
from hard_edges.solver.transforms.preconditioner import Preconditioner, RidgeTransform
from hard_edges.solver.transforms.soft_limits import SoftLimit, SoftLimitTransform

X, EARLIER = pt.tensor("x", shape=(2,)), pt.tensor("earlier", shape=(2,))
LOWER, UPPER = np.array([-1.0, 0.0]), np.array([2.0, 0.7])
TRIANGLE = np.array([[1.0, 0], [0, 2], [-1, -1]]), np.array([1.0, 0, 2]), np.array([0.1, 0.4])
PENTAGON = np.vstack([np.eye(2), -np.eye(2), [-1, -2]]), np.ones(5), np.array([0.2, -0.3])
PRIOR = HierarchicalPrior(EARLIER + 0.3, pt.exp(EARLIER), -X @ X)
# In the first element, the lower soft limit is above the upper one.
SOFT_LIMITS = (
    SoftLimit(1, -EARLIER, pt.constant([0.3, 0.02])),
    SoftLimit(-1, pt.constant(LOWER + 1.5), pt.exp(EARLIER)),
)
UP_TO_UPPER = IntervalTransform(X, pt.constant(np.zeros(2)), pt.constant(UPPER), pt.ones(2))
# Each transform, and the test for its range.
TRANSFORMS = {
    "lower limit": (
        IntervalTransform(X, pt.constant(LOWER), None, pt.ones(2)),
        lambda x: (x > LOWER).all(),
    ),
    "two limits": (
        IntervalTransform(X, pt.constant(LOWER), pt.constant(UPPER), pt.ones(2)),
        lambda x: ((x > LOWER) & (x < UPPER)).all(),
    ),
    "moving limits": (
        IntervalTransform(X, EARLIER, pt.constant(UPPER), pt.exp(EARLIER), has_pole=True),
        lambda x: ((x > LOWER) & (x < UPPER)).all(),
    ),
    "prior and no limit": (
        IntervalTransform(X, None, None, pt.ones(2), prior=PRIOR),
        lambda x: True,
    ),
    "prior and two limits": (
        IntervalTransform(X, EARLIER, pt.constant(UPPER), pt.ones(2), prior=PRIOR),
        lambda x: ((x > LOWER) & (x < UPPER)).all(),
    ),
    "soft limits": (
        SoftLimitTransform(X, None, None, pt.ones(2), prior=PRIOR, soft_limits=SOFT_LIMITS),
        lambda x: True,
    ),
    "power tail": (
        PowerTailTransform(X, UP_TO_UPPER, LOWER, UPPER, np.array([0.05, 1])),
        lambda x: ((x > 0) & (x < UPPER)).all(),
    ),
    "simplex": (
        SimplexTransform(X, *TRIANGLE),
        lambda x: (TRIANGLE[0] @ x + TRIANGLE[1] > 0).all(),
    ),
    "radial": (RadialTransform(X, *PENTAGON), lambda x: (PENTAGON[0] @ x + PENTAGON[1] > 0).all()),
}


def test_interval_transform_resolves_tiny_gap_above_zero():
    transform, _ = TRANSFORMS["lower limit"]
    program = Program([transform.backward(pt.constant([0.0, -400.0], dtype="float64"))])
    assert np.log(program(transform.default_parameters)[0][1]) == pytest.approx(-400)


def test_power_tail_transform_keeps_log_of_value_that_underflows():
    transform, unconstrained = TRANSFORMS["power tail"][0], pt.tensor(shape=(2,))
    log_value = rewrite_pregrad(pt.log(transform.backward(unconstrained)))
    program = Program([log_value, transform.log_jac_det(unconstrained)])
    logs, log_jac_dets = zip(
        *(
            program({unconstrained: np.array([x, 0.0]), **transform.default_parameters})
            for x in (-100, -101)
        ),
        strict=True,
    )
    slope = UPPER[0] / 0.05
    assert logs[0][0] == pytest.approx(LOWER[0] - 100 * slope + np.log1p(-np.exp(-UPPER[0])))
    assert log_jac_dets[0] - log_jac_dets[1] == pytest.approx(slope)


def test_radial_transform_in_many_dimensions_has_exact_value_and_continuous_gradient():
    size, rng = 16, np.random.default_rng(0)
    x, unconstrained = pt.tensor(shape=(size,)), pt.tensor(shape=(size,))
    cube = np.vstack([np.eye(size), -np.eye(size)]), np.ones(2 * size), np.zeros(size)
    transform = RadialTransform(x, *cube)
    value, log_jac_det = transform.backward_and_log_jac_det(unconstrained)
    gradient = pytensor.grad(rewrite_pregrad(log_jac_det), unconstrained)
    program, inputs = Program([value, gradient]), transform.default_parameters
    for expected in rng.uniform(-1, 1, (20, size)):
        restored, _ = program({**inputs, unconstrained: transform.forward(expected, inputs)})
        assert restored == pytest.approx(expected, abs=1e-12)
    gradients = [
        program({**inputs, unconstrained: np.r_[1.2, 1.2 + offset, np.zeros(size - 2)]})[1]
        for offset in (-1e-9, 1e-9)
    ]
    assert gradients[0][0] < -1
    assert gradients[0] == pytest.approx(gradients[1], abs=1e-4)


def compute_log_jac_det(function, point):
    columns = [
        (function(point + step) - function(point - step)) / 2e-6 for step in 1e-6 * np.eye(2)
    ]
    return np.linalg.slogdet(columns)[1]


@pytest.mark.parametrize("is_anchored", [False, True])
@pytest.mark.parametrize(("transform", "is_feasible"), TRANSFORMS.values(), ids=TRANSFORMS)
def test_transform_is_bijection_with_stated_jacobian(transform, is_feasible, is_anchored):
    rng, unconstrained = np.random.default_rng(0), pt.tensor(shape=(2,))
    inputs = {EARLIER: LOWER, **transform.default_parameters}
    if is_anchored and isinstance(transform, IntervalTransform):
        inputs[transform.parameters.from_lower] = np.ones(2)
        inputs[transform.parameters.uses_width] = np.array([0.0, transform.upper is not None])
    if getattr(transform, "prior", None):
        inputs |= dict.fromkeys(transform.pseudo_likelihood, np.array([0.4, 3.0]))
    program = Program([transform.backward(unconstrained), transform.log_jac_det(unconstrained)])

    def apply_backward(vector):
        return program({**inputs, unconstrained: vector})[0]

    assert all(is_feasible(apply_backward(vector)) for vector in rng.normal(0, 2, (50, 2)))
    feasible = list(filter(is_feasible, rng.uniform(-1, 3, (200, 2))))
    assert len(feasible) > 10
    for value in feasible:
        vector = transform.forward(value, inputs)
        restored, log_jac_det = program({**inputs, unconstrained: vector})
        assert restored == pytest.approx(value, abs=1e-8)
        assert log_jac_det == pytest.approx(compute_log_jac_det(apply_backward, vector), abs=1e-4)


def test_preconditioner_with_ridge_is_bijection_with_stated_jacobian():
    rng = np.random.default_rng(0)
    shifts, log_scales = rng.normal(0, 0.2, (2, 2, 3)) * [[0], [1]]
    shears = rng.normal(size=(4, 3)) * [[0], [0], [1], [0]]
    ridge = RidgeTransform(np.array([-2.0, 0, 1]), shifts, log_scales, shears)
    preconditioner = Preconditioner(LOWER, UPPER, rng.normal(size=(2, 2)), ridge)
    for z in rng.normal(size=(10, 2)):
        assert preconditioner.forward(preconditioner.backward(z)) == pytest.approx(z)
        expected = compute_log_jac_det(preconditioner.backward, z)
        assert preconditioner.log_jac_det(z) == pytest.approx(expected, abs=1e-6)
