"""What `cliffs` and `solve` promise of equalities, sums and regions, apart from the posterior."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest

import hard_edges as he
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.model_rewrite.cases import build_solved_graph, count_coordinates
from hard_edges.solver.pipeline import analyze_model
from hard_edges.solver.tolerances import MAX_TABLE_ENTRIES
from support.constraints import add_constraint, find_refusal_kinds, find_solved_kinds

COUNTS = np.array([[2, 3], [0, 1], [4, 4]])


def build_abundance_model():
    with pm.Model(coords={"site": ["a", "b", "c"]}) as model:
        total = pm.Poisson("total", pm.Gamma("rate", 6, 2), dims="site")
        pm.Deterministic("grand_total", total.sum())
        pm.Binomial("seen", total[:, None], 0.7, observed=pm.Data("counts", COUNTS))
    return model


def test_summed_model_keeps_names_dims_dtypes_and_data():
    model = build_abundance_model()
    solved = he.solve(model)
    idata = pm.sample(300, model=solved, **he.sampling())
    total = idata.posterior["total"]
    assert (total.dims, total.dtype) == (("chain", "draw", "site"), np.int64)
    np.testing.assert_array_equal(total.sum("site"), idata.posterior["grand_total"])
    np.testing.assert_array_equal(idata.observed_data["seen"], COUNTS)
    with pytest.raises(ValueError, match="model=original"):
        pm.compute_log_likelihood(idata, model=solved, progressbar=False)
    predictions = pm.sample_posterior_predictive(idata, model, random_seed=1, progressbar=False)
    assert (predictions.posterior_predictive["seen"].values <= total.values[..., None]).all()

    copied = solved.copy()
    copied["counts"].set_value(copied["counts"].get_value() + 1)
    with pytest.raises(ValueError, match="has changed since he.solve"):
        pm.sample(model=copied, **he.sampling())


def test_draw_near_cap_raises():
    analysis = analyze_model(build_abundance_model())
    coordinates = pt.tensor(shape=(count_coordinates(analysis),))
    program = Program(list(build_solved_graph(analysis, coordinates).values.values()))
    with pytest.raises(ValueError, match="total came close to the cap"):
        program({coordinates: np.array([14.0, 5, 5, 5])})


def test_unsummable_variable_without_cliff_is_left_to_pymc():
    design = np.random.default_rng(0).normal(size=(5, 30))
    with pm.Model() as model:
        included = pm.Bernoulli("included", 0.3, shape=30)
        pm.Normal("y", design @ (included * pm.Normal("effect")), observed=np.zeros(5))
    (cliff,) = he.cliffs(model)
    assert cliff.solvable
    assert "1,024 joint cases. It is left to PyMC" in cliff.remedy
    assert {rv.name for rv in he.solve(model).free_RVs} == {"included", "effect"}


def test_table_past_limit_is_not_built():
    with pm.Model() as model:
        total = pm.DiscreteUniform("total", 0, MAX_TABLE_ENTRIES, shape=1000)
        pm.Binomial("seen", total, pm.Uniform("p"), observed=np.full(1000, 3))
    (cliff,) = he.cliffs(model)
    assert "the limit is 5,000,000" in cliff.remedy


@pytest.mark.parametrize(("last_total", "expected"), [(2, []), (3, ["conflict"])])
def test_dependent_equalities_must_agree(last_total, expected):
    with pm.Model() as model:
        flows = pm.Exponential("flows", 1, shape=(2, 3))
        add_constraint("rows", pt.eq(flows.sum(axis=1), [5, 7]))
        add_constraint("columns", pt.eq(flows.sum(axis=0), [6, 4, last_total]))
    assert find_refusal_kinds(model) == expected


@pytest.mark.parametrize(
    "build_test",
    [
        lambda x: pt.eq(x, 1) | pt.eq(x, 2),
        lambda x: pt.eq(pt.tan(x), 1),
        lambda x: pt.eq(x**3 - 2 * x, 0.1),
    ],
)
def test_equality_with_several_roots_is_refused(build_test):
    with pm.Model() as model:
        add_constraint("test", build_test(pm.Normal("x")))
    assert find_refusal_kinds(model)


def test_equality_of_signs_is_a_choice_of_regions():
    with pm.Model() as model:
        add_constraint("alike", pt.eq(pt.sign(pm.Normal("a")), pt.sign(pm.Normal("b", 1))))
    assert find_solved_kinds(model) == ["either"]


def test_kink_is_no_change_point():
    times = np.arange(20.0)
    with pm.Model() as model:
        knot = pm.Uniform("knot", 0, 19)
        trend = pt.switch(times < knot, 0, pm.Normal("slope") * (times - knot))
        pm.Normal("y", trend, observed=np.maximum(times - 9, 0))
    assert not he.cliffs(model)


def test_sine_is_monotone_on_a_stated_range():
    with pm.Model() as model:
        total = pt.sin(pm.Uniform("a", -1.5, 1.5)) + pt.sin(pm.Uniform("b", -0.3, 0.3))
        add_constraint("phase", pt.eq(total, 0.5))
    assert find_solved_kinds(model) == ["equality"]


@pytest.mark.parametrize("sign", [1, -1])
def test_elementwise_maximum_is_a_choice_of_regions(sign):
    select, rng = pt.maximum if sign > 0 else pt.minimum, np.random.default_rng(0)
    with pm.Model() as model:
        own, shared = pm.Normal("own", shape=2), pm.Normal("shared", -sign)
        add_constraint("passed", sign * select(own, shared) > 0.3)
    draws = rng.normal([0, 0, -sign], size=(2_000_000, 3))
    kept = draws[(np.maximum(sign * draws[:, :2], sign * draws[:, 2:]) > 0.3).all(axis=1)]
    moments = np.array([kept.mean(axis=0), kept.std(axis=0)])
    idata = he.sample(model, **he.sampling())
    he.checks.agree(idata, {"own": tuple(moments[:, :2]), "shared": tuple(moments[:, 2])})


def test_jumps_at_both_ends_of_an_interval_are_listed():
    x = np.array([-2.5, -0.7, 0.2, 1.1])
    with pm.Model() as model:
        ends = pm.Normal("ends", [-1, 1], transform=pm.distributions.transforms.ordered)
        pm.Normal("y", (x > ends[0]) & (x < ends[1]), observed=[0, 1, 1, 0])
    (jump,) = (cliff for cliff in he.cliffs(model) if cliff.kind == "jump")
    assert "ends[0]" in jump.condition and "ends[1]" in jump.condition
