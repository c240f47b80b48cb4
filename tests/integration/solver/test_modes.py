"""`solve` starts at the dominant mode, and sums over the modes that NUTS would miss."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest

import hard_edges as he
from hard_edges.solver.calibration.modes.optimization import maximize_batch
from hard_edges.solver.pipeline import analyze_model
from support.constraints import add_constraint, find_solved_kinds
from support.multimodal_models import build_multimodal_model


def build_bimodal_model(separation, minor_mass, dimension=1):
    with pm.Model() as model:
        x = pm.Uniform("x", -40, 40, shape=dimension)
        add_constraint("limit", x.sum() > -30)
        centres = np.outer([0, separation], np.eye(dimension)[0])
        component_logps = pm.logp(pm.Normal.dist(centres, 1), x).sum(axis=1)
        log_weights = np.log([minor_mass, 1 - minor_mass])
        pm.Potential("peaks", pm.math.logsumexp(component_logps + log_weights))
    return model


def test_sampling_finds_the_dominant_frequency():
    rng = np.random.default_rng(1)
    times = np.sort(rng.uniform(0, 20, 200))
    counts = rng.poisson(50 + 30 * np.sin(times) + 20 * np.sin(1.6 * times))
    with pm.Model() as model:
        frequency = pm.Uniform("frequency", 0.2, 3)
        baseline, amplitude = pm.HalfNormal("baseline", 100), pm.HalfNormal("amplitude", 50)
        pm.Poisson("counts", baseline + amplitude * pt.sin(frequency * times), observed=counts)
    idata = pm.sample(model=he.solve(model), **he.sampling())
    he.checks.agree(idata, {"frequency": (0.9996, 0.0023)})  # by quadrature


@pytest.mark.parametrize("family", ["sinusoid", "cauchy", "labels", "ranges", "plateau"])
@pytest.mark.parametrize("seed", range(3))
def test_mode_masses_match_quadrature(family, seed):
    case = build_multimodal_model(family, seed)
    analysis = analyze_model(case.model)
    x = analysis.density.variables["x"]
    centres = [
        analysis.calibration.compute_point(mode.calibration.center)[x] for mode in analysis.modes
    ]
    weights = [mode.share for mode in analysis.modes]
    masses = np.histogram(centres, case.bin_edges, weights=weights)[0]
    bins = [1] if family == "plateau" else ...  # the plateau spans both outer bins
    assert masses[bins] == pytest.approx(case.masses[bins], rel=0.2, abs=1e-3)
    is_multimodal = np.sum(case.masses >= 1e-3) > 1
    assert [obstacle.kind for obstacle in analysis.obstacles] == ["modes"] * int(is_multimodal)


@pytest.mark.parametrize("dimension", [1, 6, 60])
@pytest.mark.parametrize(("minor_mass", "expected"), [(0.01, ["modes"]), (1e-5, [])])
def test_finding_depends_on_the_minor_mass(dimension, minor_mass, expected):
    analysis = analyze_model(build_bimodal_model(20, minor_mass, dimension))
    assert [obstacle.kind for obstacle in analysis.obstacles] == expected
    if not expected:  # the prior mean is at the minor mode
        centre = analysis.calibration.compute_point(analysis.calibration.center)[
            analysis.density.variables["x"]
        ]
        assert centre[0] == pytest.approx(20, abs=2)


def test_modes_with_low_barrier_are_solved():
    idata = pm.sample(4000, model=he.solve(build_bimodal_model(4, 0.5)), **he.sampling())
    he.checks.agree(idata, {"x": ([2], [np.sqrt(5)])})


def test_ring_is_one_mode():
    with pm.Model() as model:
        x, y = pm.Normal("x", 0, 3), pm.Normal("y", 0, 3)
        add_constraint("limit", x > -4)
        pm.Normal("radius", pt.sqrt(x**2 + y**2), 0.2, observed=2)
    assert find_solved_kinds(model) == []


def test_distant_jump_with_mass_beyond_it_is_found():
    with pm.Model() as model:
        x = pm.Normal("x", 0, 10)
        add_constraint("positive", x > 0)
        pm.Normal("reading", pt.switch(x > 10, x - 10, x), 0.1, observed=[0.15, 0.25])
    assert find_solved_kinds(model) == ["jump"]


@pytest.mark.parametrize(("prior_mean", "expected"), [(0.5, ["modes"]), (30, [])])
def test_disconnected_support_is_summed_if_both_components_have_mass(prior_mean, expected):
    with pm.Model() as model:
        charge = pm.Normal("charge", prior_mean, 3)
        pm.Normal("y", pt.log(charge**2 - 1), 0.02, observed=np.log(8))
    assert find_solved_kinds(model) == expected


def test_mode_search_handles_flat_prior():
    with pm.Model() as model:
        x = pm.Flat("x")
        add_constraint("limit", x > -100)
        pm.Cauchy("y", x, 0.1, observed=[1.0, 1.1, 60.0, 60.1])
    assert find_solved_kinds(model) == ["modes"]


def test_batch_optimizer_maximizes_each_row_independently():
    centres, scales = np.array([[3.0, -200], [0, 1e-3], [-50, 7]]), np.array([0.01, 30])

    def compute_objective(points, rows):
        residuals = (points - centres[rows]) / scales
        return -(residuals**2).sum(axis=1) / 2, -residuals / scales

    with np.errstate(all="ignore"):
        _, values = maximize_batch(compute_objective, np.ones((3, 2)), 50)
    assert values == pytest.approx(0, abs=0.05)


def test_mode_search_handles_parameter_dependent_shapes():
    values = pt.as_tensor([-4.2, -4.0, -3.9, 3.8, 4.0, 4.3])
    with pm.Model() as model:
        x = pm.Normal("x", 0, 10)
        add_constraint("limit", x < 4.5)
        distances = pt.concatenate([values[values > x] - x, x - values[values <= x]])
        pm.Potential("y", -pt.log(0.04 + distances**2).sum())
    assert find_solved_kinds(model) == ["modes"]


@pytest.mark.parametrize(("group_count", "group_sd"), [(4, 0.2), (12, 0.8), (80, 2)])
def test_funnel_is_solved_with_initial_point_in_its_bulk(group_count, group_sd):
    y = np.random.default_rng(0).normal(1, np.hypot(1, group_sd), group_count)
    with pm.Model() as model:
        mean, sd = pm.Normal("mean", 0, 5), pm.HalfNormal("sd", 2)
        add_constraint("positive", mean > 0)
        pm.Normal("y", pm.Normal("effect", mean, sd, shape=group_count), 1, observed=y)
    analysis = analyze_model(model)
    assert not analysis.obstacles
    assert (
        analysis.calibration.compute_point(analysis.calibration.center)[
            analysis.density.variables["sd"]
        ]
        > 0.02
    )


@pytest.mark.parametrize("seed", range(4))
def test_funnel_shaped_modes_are_summed(seed):
    case = build_multimodal_model("hierarchy", seed)
    assert case.masses.min() > 0.01
    assert find_solved_kinds(case.model) == ["modes"]
