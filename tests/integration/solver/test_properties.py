"""On generated models, `solve` preserves the density and the support, or refuses as expected.

`HARD_EDGES_SEED` selects the models.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from scipy import optimize

import hard_edges as he
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.model_rewrite.solved_model import rewrite_model
from hard_edges.solver.pipeline import analyze_model
from hard_edges.solver.transforms.soft_limits import SoftLimitTransform
from support.gallery import SOLVABLE
from support.gallery.reference import compile_untransformed_logp
from support.generated_models import DIMENSION, FAMILIES, LINEAR_FAMILIES, generate_model
from support.spelled_models import OUTCOME_BY_SPELLING, generate_spelled_model

# An outcome is a set: {"solved"} by one map, {"summed"} over cases, {"smooth"}, or the kinds of
# refusal. That of a random model depends on its priors and bounds, so it is pinned for one seed.
PINNED_SEED = 2003
PINNED_UNMAPPED_INDICES = {
    "nonlinear": {"no room": [5]},
    "adversarial": {
        "summed": [1, 2, 3, 4, 5, 7, 9, 11, 15, 17, 20, 21, 22, 23, 24, 26, 27],
        "unsolved": [6, 10],
        "smooth": [25],
    },
    "sublevel": {"summed": [1], "unsolved": [2, 4]},
    "ordering": {"summed": [3], "not finite": [4]},
    "ratio": {"unsolved": [1, 3, 4]},
}
# With another seed, a model outside `LINEAR_FAMILIES` may be refused for its spelling or for these.
NONLINEAR_REFUSALS = {"unsolved", "no room", "modes", "not finite"}


class Case(NamedTuple):
    """`key` is an index in `family`, or the name of a spelling if `family` is "spelled"."""

    family: str
    key: int | str

    def __str__(self):
        return f"{self.family}-{self.key}"

    def generate_model(self):
        if self.family == "spelled":
            return generate_spelled_model(self.key, he.seed())
        return generate_model(self.family, 1000 * he.seed() + self.key)

    def create_rng(self):
        return np.random.default_rng(0 if self.family == "spelled" else self.key)

    def get_pinned_outcome(self):
        """Return the expected outcome, or None if it is not pinned for the current seed."""
        if self.family == "spelled":
            return {OUTCOME_BY_SPELLING[self.key] or "solved"}
        if he.seed() != PINNED_SEED:
            return None
        unsolved = PINNED_UNMAPPED_INDICES.get(self.family, {})
        return {kind for kind, indices in unsolved.items() if self.key in indices} or {"solved"}

    def get_allowed_outcomes(self):
        if self.family in LINEAR_FAMILIES:
            return {"solved", "smooth"}
        spelling_refusal = self.generate_model().spelling_refusal
        return {"solved", "summed", "smooth", spelling_refusal, *NONLINEAR_REFUSALS}


CASES = [Case(family, index) for family, count in FAMILIES.items() for index in range(count)]
CASES += [Case("spelled", name) for name in OUTCOME_BY_SPELLING]
MAP_CASES = [case for case in CASES if case.get_pinned_outcome() in (None, {"solved"})]
UNMAPPED_CASES = [case for case in CASES if case not in MAP_CASES]


class SolvedMap:
    """A solved model's original variables and log density, as functions of the sampler's vector."""

    def __init__(self, solved, units=1, names="abv"):
        variables = solved.replace_rvs_by_values([solved[name] for name in names])
        point = pt.concatenate([pt.atleast_1d(variable) for variable in variables]) / units
        self._point_function, self._logp_function = (
            pm.compile(solved.value_vars, output, mode="FAST_COMPILE")
            for output in (point, solved.logp())
        )
        self._shapes = [value.type.shape for value in solved.value_vars]
        self._split_indices = np.cumsum([np.prod(shape, dtype=int) for shape in self._shapes])[:-1]

    def _evaluate_function(self, function, z):
        with np.errstate(all="ignore"):
            blocks = np.split(z, self._split_indices)
            return function(*map(np.reshape, blocks, self._shapes, strict=True))

    def compute_point(self, z):
        return self._evaluate_function(self._point_function, z)

    def compute_logp(self, z):
        return self._evaluate_function(self._logp_function, z)

    def estimate_jacobian(self, z):
        steps = 1e-6 * np.eye(z.size)
        differences = [self.compute_point(z + h) - self.compute_point(z - h) for h in steps]
        return np.transpose(differences) / 2e-6


def can_invert_by_newton(solved_map, z, target):
    """Damp each step, since a full one can land where the map is flat."""
    jacobian, previous_error = None, 0
    for _ in range(100):
        residual = target - solved_map.compute_point(z)
        error = np.abs(residual).max()
        if error < 1e-6:
            return True
        if error > previous_error / 2:  # reuse the Jacobian while it halves the error
            jacobian = solved_map.estimate_jacobian(z)
        step, previous_error = np.linalg.lstsq(jacobian, residual)[0], error
        z = z + step * min(1, (0.5 + 0.2 * np.linalg.norm(z)) / np.linalg.norm(step))
    return False


def can_invert_by_least_squares(solved_map, z, target):
    """Slower than Newton's method, but it passes the infinite derivative of a cube root."""
    result = optimize.least_squares(lambda z: solved_map.compute_point(z) - target, z, max_nfev=100)
    return result.cost < 1e-12


def is_in_image(solved_map, target, starts):
    methods = can_invert_by_newton, can_invert_by_least_squares
    return any(method(solved_map, start, target) for method in methods for start in starts)


def assert_change_of_variables(solved_map, compute_original_logp, z):
    log_determinant = np.linalg.slogdet(solved_map.estimate_jacobian(z))[1]
    expected = compute_original_logp(solved_map.compute_point(z)) + log_determinant
    actual = solved_map.compute_logp(z)
    assert np.isfinite(actual)
    assert actual == pytest.approx(expected, abs=1e-3)


def solve_generated_model(generated):
    return SolvedMap(he.solve(generated.build_model()), generated.units)


@cache
def analyze_case(case):
    return analyze_model(case.generate_model().build_model())


@cache
def solve_case(case):
    """Return the map, or None if the model has no single map, and the outcome."""
    analysis = analyze_case(case)
    if analysis.is_refused:
        return None, {obstacle.kind for obstacle in analysis.obstacles if obstacle.is_refusal}
    if analysis.regions or analysis.density.rewrites or len(analysis.case_calibrations) > 1:
        return None, {"summed"}
    solved = rewrite_model(analysis)
    if "free" not in solved.named_vars:
        assert not he.cliffs(analysis.density.model)
        he.checks.same_density(analysis.density.model, solved)
        return None, {"smooth"}
    return SolvedMap(solved, case.generate_model().units), {"solved"}


def get_solved_map(case):
    """Check the outcome of `case`. Skip the test if it has no map and is not pinned to have one."""
    solved_map, outcome = solve_case(case)
    if case.get_pinned_outcome() is None:
        assert outcome <= case.get_allowed_outcomes()
        if solved_map is None:
            pytest.skip(f"{case} has no map with seed {he.seed()}: {sorted(outcome)}")
    assert outcome == {"solved"}
    return solved_map


@pytest.mark.parametrize("case", UNMAPPED_CASES, ids=str)
def test_model_with_no_single_map_has_pinned_outcome(case):
    _, outcome = solve_case(case)
    assert outcome == case.get_pinned_outcome()
    if analyze_case(case).regions:
        assert_regions_partition_support(case)


def assert_regions_partition_support(case):
    """At a feasible point, one region has the original density and every other has none."""
    analysis, generated = analyze_case(case), case.generate_model()
    original = analysis.density.original
    densities = [leaf.density for leaf in analysis.regions]
    if any(density.variables != original.variables for density in densities):
        return  # a region with a change point has other variables
    program = Program([original.logp, *(density.logp for density in densities)])
    for point in generated.sample_feasible_points(case.create_rng(), 40):
        parts = zip("abv", np.split(point * generated.units, [1, 2]), strict=True)
        values = {original.variables[name]: part.squeeze() for name, part in parts}
        expected, *logps = program(values)
        assert [logp for logp in logps if logp > -np.inf] == [pytest.approx(expected)]


@pytest.mark.parametrize("case", MAP_CASES, ids=str)
def test_map_preserves_density(case):
    solved_map, generated = get_solved_map(case), case.generate_model()
    for z in case.create_rng().normal(size=(6, DIMENSION)):
        assert_change_of_variables(solved_map, generated.compute_logp, z)


@pytest.mark.parametrize("case", MAP_CASES, ids=str)
def test_map_covers_support(case):
    solved_map, rng = get_solved_map(case), case.create_rng()
    starts = rng.normal(size=(60, DIMENSION)) * rng.uniform(0, 3, (60, 1))
    images = np.array([solved_map.compute_point(start) for start in starts])
    for target in case.generate_model().sample_feasible_points(rng, 12):
        nearest_starts = starts[np.linalg.norm(images - target, axis=1).argsort()[:16]]
        assert is_in_image(solved_map, target, nearest_starts), target


def test_each_family_has_two_solved_models():
    solved_families = [case.family for case in MAP_CASES if solve_case(case)[0]]
    assert min(map(solved_families.count, FAMILIES)) >= 2


def test_ridge_transform_preserves_density():
    model = SOLVABLE["shift_on_a_curved_ridge"].build_model()
    assert analyze_model(model).calibration.ridge is not None
    solved_map = SolvedMap(he.solve(model), names=[rv.name for rv in model.free_RVs])
    compute_original_logp = compile_untransformed_logp(model)
    for z in np.random.default_rng(0).normal(size=(12, 3)) * [4, 1, 1]:
        assert_change_of_variables(solved_map, compute_original_logp, z)


def test_hierarchical_transform_preserves_density():
    model = SOLVABLE["site_rates"].build_model()
    analysis = analyze_model(model)
    pooled = {t.variable.name for t in analysis.transforms if getattr(t, "prior", None)}
    assert pooled == {"background"}
    limited = [t.variable.name for t in analysis.transforms if isinstance(t, SoftLimitTransform)]
    assert limited == ["mean"]
    solved_map = SolvedMap(rewrite_model(analysis), names=[rv.name for rv in model.free_RVs])
    compute_original_logp = compile_untransformed_logp(model)
    for z in np.random.default_rng(0).normal(size=(4, analysis.calibration.size)):
        assert_change_of_variables(solved_map, compute_original_logp, z)


def test_soft_limits_in_noncentered_hierarchies_preserve_density():
    """`x` has both signs, so each slope has a soft limit on both sides."""
    x = np.random.default_rng(0).uniform(-1, 2, (4, 5))

    def add_hierarchy(name):
        mean, sd = pm.Normal(f"{name}_mean", 1), pm.HalfNormal(f"{name}_sd")
        return mean + sd * pm.Normal(name, shape=4)[:, None]

    with pm.Model() as model:
        pm.Poisson("y", add_hierarchy("intercept") + add_hierarchy("slope") * x, observed=x > 1)
    analysis = analyze_model(model)
    (transform,) = (t for t in analysis.transforms if isinstance(t, SoftLimitTransform))
    assert (transform.variable.name, len(transform.soft_limits)) == ("slope", 2)
    solved_map = SolvedMap(rewrite_model(analysis), names=[rv.name for rv in model.free_RVs])
    compute_original_logp = compile_untransformed_logp(model)
    for z in np.random.default_rng(0).normal(size=(3, analysis.calibration.size)):
        assert_change_of_variables(solved_map, compute_original_logp, z)


def test_ridge_is_not_inferred_from_kinks():
    assert analyze_model(generate_model("nonlinear", 6002).build_model()).calibration.ridge is None


TUNING_REGRESSIONS = {
    "ascent from a distant prior ends at a bound": ("linear", 5010),
    "ascent ends at several bounds": ("linear", 20105),
    "axis-aligned faces hide the curvature": ("linear", 10002),
    "prior mean overflows an exp": ("nonlinear", 20008),
    "prior mean is in a funnel": ("nonlinear", 20127),
    "prior mean saturates a tanh": ("ordering", 20034),
}


@pytest.mark.parametrize(("family", "seed"), TUNING_REGRESSIONS.values(), ids=TUNING_REGRESSIONS)
def test_unconstrained_posterior_is_roughly_standard_normal(family, seed):
    """A 5-dimensional standard normal has a median log density 2.2 below its maximum."""
    generated = generate_model(family, seed)
    solved_map, origin = solve_generated_model(generated), np.zeros(DIMENSION)
    draws = np.random.default_rng(0).normal(size=(50, DIMENSION))
    median_logp = np.median([solved_map.compute_logp(z) for z in draws])
    assert 1 < solved_map.compute_logp(origin) - median_logp < 6
    assert np.abs(solved_map.compute_point(origin) - generated.anchor).max() < 2


def test_cliffs_finds_constraint_that_excludes_only_a_corner():
    assert len(he.cliffs(generate_model("polytope", 30001).build_model())) == 2


def test_map_reaches_point_beyond_pole_of_bound():
    generated = generate_model("adversarial", 6014)
    target = np.array([1.35, -1.46, 0.75, 0.51, 2.9])
    assert generated.is_feasible(target)
    assert is_in_image(solve_generated_model(generated), target, [np.zeros(DIMENSION)])
