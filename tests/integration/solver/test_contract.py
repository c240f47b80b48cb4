"""The contract of `cliffs` and `solve`, apart from the correctness of the posterior."""

import arviz as az
import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import stats

import hard_edges as he
from hard_edges.solver.reporting.advice import ADVICE
from hard_edges.solver.tolerances import MAX_COLUMNS, MAX_ELEMENTS
from support.constraints import add_constraint
from support.gallery import REFUSED, SOLVABLE
from support.repository import ROOT

X = np.array([0.2, -0.7, 1.1, 0.4])


def build_window_model(**options):
    with pm.Model(coords={"star": ["<b>", "Vega", "Rigel", "Deneb"]}) as model:
        left, right = pm.Uniform("left", -3, 3, **options), pm.Uniform("right", -3, 3)
        pm.Deterministic("width", right - left)
        pm.Uniform("x", left, right, observed=pm.Data("seen", X, dims="star"), dims="star")
    return model


def test_cliffs_reports_term_condition_bound_and_binding_observation():
    cliffs = he.cliffs(build_window_model())
    assert repr(cliffs).splitlines() == [
        "x: seen >= left, 4 times, so left < -0.7 (decided by x[Vega])",
        "x: right >= seen, 4 times, so right > 1.1 (decided by x[Rigel])",
    ]
    assert (cliffs[0].parameters, cliffs[0].observations) == (("left",), ("x[Vega]",))
    assert "<td>left &lt; -0.7</td>" in cliffs._repr_html_()


def test_cliffs_numbers_unnamed_arrays():
    with pm.Model() as model:
        level, slope = pm.Normal("level", shape=2), pm.Normal("slope")
        add_constraint("under", level[np.array([0, 1, 1, 0])] + slope * X - slope**3 * X**2 < X + 2)
    expected = "level[index] + slope * data - slope ** 3 * data2 < data3"
    assert he.cliffs(model)[0].condition == expected


def test_cliffs_reports_both_conditions_of_conflict():
    (cliff,) = he.cliffs(REFUSED["prior_below_the_data"].build_model())
    assert cliff.condition == "top <= 2 (in top) and y <= top (in y)"


@pytest.mark.parametrize("sampler", ["nutpie", "pymc"])
def test_solved_posterior_works_with_original_model(sampler):
    model = build_window_model()
    idata = pm.sample(model=he.solve(model), nuts_sampler=sampler, cores=1, **he.sampling())
    he.checks.diagnose(idata)
    edges = he.Edges(X, wall=(-3, 3))
    he.checks.agree(idata, {"left": edges.lower, "right": edges.upper})
    np.testing.assert_allclose(
        idata.posterior["width"], idata.posterior["right"] - idata.posterior["left"]
    )
    assert idata.observed_data["x"].sel(star="Vega") == -0.7

    predictions = pm.sample_posterior_predictive(
        idata, model=model, random_seed=1, progressbar=False
    )
    assert (predictions.posterior_predictive["x"] > idata.posterior["left"]).all()
    pm.compute_log_likelihood(idata, model=model, progressbar=False)
    np.testing.assert_allclose(idata.log_likelihood["x"][..., 0], -np.log(idata.posterior["width"]))
    assert np.isfinite(az.loo(idata).elpd)


def test_solve_accepts_initval_and_does_not_mutate_model():
    model = build_window_model(initval=-2.0)

    def capture_state():
        graph = pytensor.dprint([model.logp(), *model.deterministics], file="str")
        return (
            graph,
            dict(model.named_vars),
            dict(model.rvs_to_initial_values),
            list(model.free_RVs),
        )

    initial_state = capture_state()
    with model:  # solving inside the model context must not add variables to it
        solved = he.solve(model)
    assert capture_state() == initial_state
    assert set(solved.named_vars) == {
        *model.named_vars,
        "free",
        "priors_and_jacobian",
        "staleness_checks",
    }
    pm.set_data({"seen": 2 * X}, model=model)
    np.testing.assert_array_equal(solved["seen"].get_value(), X)
    assert "left < -1.4" in repr(he.cliffs(model))
    with pytest.raises(ValueError, match="solve again"):
        pm.set_data({"seen": 2 * X}, model=solved)


def test_solve_preserves_coords_colliding_name_and_discrete_variable():
    with pm.Model(coords={"site": ["a", "b"]}) as model:
        level = pm.Normal("free", dims="site")
        add_constraint("above", level > np.array([1.0, -1.0]))
        pm.Normal("y", pm.Bernoulli("flag", 0.5), observed=1.0)
    assert "free[a] > 1, free[b] > -1" in repr(he.cliffs(model))
    solved = he.solve(model)
    assert {rv.name for rv in solved.free_RVs} == {"free_"}
    idata = pm.sample(model=solved, cores=1, **he.sampling())
    assert idata.posterior["free"].dims == ("chain", "draw", "site")
    expected = {
        "free": stats.truncnorm([1, -1], np.inf),
        "flag": stats.bernoulli(1 / (1 + np.exp(-0.5))),
    }
    he.checks.agree(idata, expected)


def test_solve_preserves_constraint_of_existing_transform():
    with pm.Model() as model:
        x = pm.Normal("x", shape=2, transform=pm.distributions.transforms.ordered)
        add_constraint("below", x < 0)
    idata = pm.sample(model=he.solve(model), **he.sampling())
    pairs = np.sort(-np.abs(np.random.default_rng(0).normal(size=(400_000, 2))))
    he.checks.agree(idata, {"x": (pairs.mean(axis=0), pairs.std(axis=0))})


def test_solve_is_deterministic_and_leaves_no_cliffs():
    first, second = (he.solve(SOLVABLE["frontier"].build_model()) for _ in range(2))
    he.checks.same_density(first, second, points=12)
    assert not he.cliffs(first)


@pytest.mark.parametrize("function", [he.cliffs, he.solve])
def test_invalid_model_raises(function):
    with pytest.raises(TypeError, match="must be a pm.Model, got function"):
        function(build_window_model)
    with pm.Model() as model:
        pm.Normal("y", observed=1.0)
    with pytest.raises(ValueError, match="no free variable"):
        function(model)
    with pm.Model() as model:
        pm.Normal("x", shape=MAX_ELEMENTS + 1)
    with pytest.raises(ValueError, match="limit is 10,000,000"):
        function(model)


def test_solve_refuses_oversized_linear_system():
    with pm.Model() as model:
        add_constraint("order", pt.diff(pm.Normal("x", shape=MAX_COLUMNS + 1)) > 0)
    with pytest.raises(ValueError, match=r"order \(size\)(?s:.*)2,001\s+numbers"):
        he.solve(model)


def test_field_guide_has_row_for_each_refusal_kind():
    guide = (ROOT / "notebooks" / "field_guide.ipynb").read_text(encoding="utf-8")
    section = guide.split("### When the solver refuses")[1]
    assert [kind for kind in ADVICE if f"| `{kind}` |" not in section] == []


def test_cliffs_accepts_boolean_data_as_factor():
    with pm.Model() as model:
        upper = pm.HalfNormal("upper", 5)
        pm.Uniform("x", -3, upper * pm.Data("is_open", np.ones(4, bool)), observed=X)
    assert "upper > 1.1" in repr(he.cliffs(model))


@pytest.mark.parametrize(
    ("build_term", "expected"),
    [
        (lambda a: -(pt.erfcinv(a) ** 2), {"a > 0", "a < 2"}),
        (lambda a: pt.log(pt.maximum(a, 0) ** 2 <= 0), {"a < 0"}),
        (lambda a: pt.log(pt.maximum(a, 0) ** 2 > 0), {"a > 0"}),
        (lambda a: pt.log(pt.sqrt(pt.maximum(a, 0)) > 0), {"a > 0"}),
        (lambda a: pt.log(a**2 > 0), set()),
        (lambda a: pt.log(pt.sinh(a) > 0.5), {"a > 0.481212"}),
        (lambda a: pt.log(pt.arccos(a) > 0.5), {"a > -1", "a < 0.877583"}),
    ],
)
def test_cliffs_reports_bound_at_end_of_domain_or_range(build_term, expected):
    with pm.Model() as model:
        pm.Potential("term", build_term(pm.Normal("a")))
    assert {cliff.remedy for cliff in he.cliffs(model)} == expected
