"""`sample` gives an ordinary fit for the model's current data, from a function compiled once."""

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
import xarray as xr
from scipy import special, stats

import hard_edges as he
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.pipeline import analyze_model
from hard_edges.solver.sampling import compilation
from hard_edges.solver.sampling.expansion import evaluate_rows
from hard_edges.solver.sampling.posterior import compile_posterior
from support.constraints import add_constraint

X = np.array([0.2, -0.7, 1.1, 0.4])


def build_window_model():
    with pm.Model(coords={"star": list("abcd")}) as model:
        left, right = pm.Uniform("left", -3, 3), pm.Uniform("right", -3, 3)
        pm.Deterministic("width", right - left)
        pm.Uniform("x", left, right, observed=pm.Data("seen", X, dims="star"), dims="star")
    return model


@pytest.fixture
def compiled_models(monkeypatch):
    """The list of the templates that are compiled."""
    models, compile_model = [], compilation._compile_template

    def record_model(model):
        models.append(model)
        return compile_model(model)

    monkeypatch.setattr(compilation, "_compile_template", record_model)
    return models


def test_fit_follows_set_data_and_works_with_original_model(compiled_models, tmp_path):
    with build_window_model() as model:
        he.sample(**he.sampling())
        compile_count, x = len(compiled_models), np.random.default_rng(0).uniform(-2, 0.5, 9)
        pm.set_data({"seen": x}, coords={"star": range(9)})
        idata = he.sample(initvals={"left": 2.0}, **he.sampling())
    assert len(compiled_models) == compile_count
    assert set(idata.posterior) == {"left", "right", "width"}
    edges = he.Edges(x, wall=(-3, 3))
    he.checks.agree(idata, {"left": edges.lower, "right": edges.upper})
    np.testing.assert_array_equal(idata.observed_data["x"], x)

    pm.compute_log_likelihood(idata, model=model, progressbar=False)
    np.testing.assert_allclose(idata.log_likelihood["x"][..., 0], -np.log(idata.posterior["width"]))
    assert np.isfinite(az.loo(idata).elpd)
    predictions = pm.sample_posterior_predictive(idata, model, random_seed=1, progressbar=False)
    assert (predictions.posterior_predictive["x"] > idata.posterior["left"]).all()
    idata.to_zarr(tmp_path / "fit.zarr", consolidated=False)
    saved = xr.open_datatree(tmp_path / "fit.zarr", engine="zarr", consolidated=False)
    assert saved["posterior"]["left"].equals(idata.posterior["left"])


def test_seed_reproduces_fit_and_short_run_warns(capsys):
    with pytest.warns(UserWarning, match=r"(?s)This fit .*ESS \(left\)"):
        first, second = (he.sample(build_window_model(), 40, random_seed=3) for _ in range(2))
    assert first.posterior["left"].equals(second.posterior["left"])
    assert capsys.readouterr().out.startswith("Solving the model.")


def add_signed_bound(rng, size, unit):
    """The data decide the side of the bound on `slope`, its value, and the row that sets it."""
    x = rng.choice([-1, 1]) * rng.uniform(0.5, 2, size)
    frontier = pm.Normal("slope", 0, 3 * unit) * x
    delay = pm.Exponential.dist(pm.HalfNormal("rate", 3 / unit))
    pm.Potential("y", pm.logp(delay, unit * rng.normal(size=size) - frontier))


def add_moving_modes(rng, size, unit):
    """The data decide where the two modes are, and which is the heavier."""
    x = pm.Normal("x", unit * rng.uniform(-0.5, 0.5), 3 * unit)
    pm.Normal("y", (x / unit) ** 2, 0.3, observed=rng.normal(rng.uniform(4, 9), 0.3, size))


@pytest.mark.parametrize(
    ("add_variables", "max_count"), [(add_signed_bound, 2), (add_moving_modes, 1)]
)
def test_reused_function_equals_fresh_solve(add_variables, max_count, compiled_models):
    rng = np.random.default_rng(he.seed())
    for _ in range(8):
        with pm.Model() as model:
            add_variables(rng, rng.integers(5, 40), 10 ** rng.uniform(-4, 4))
        posterior, solved = compile_posterior(analyze_model(model)), he.solve(model)
        points = 2 * rng.normal(size=(10, posterior.size))
        fresh, noise = Program([solved.logp()]), np.zeros(posterior.noise.type.shape)
        expected = [fresh({solved.value_vars[0]: np.append(point, noise)})[0] for point in points]
        expected -= stats.norm.logpdf(noise).sum()
        np.testing.assert_allclose(posterior.compute_logp(points), expected, rtol=1e-6, atol=1e-6)
    assert len(compiled_models) <= max_count


def test_function_loaded_from_disk_uses_new_data(monkeypatch):
    model = build_window_model()
    for x in (X, 0.9 * X):
        monkeypatch.setattr(compilation, "_cache", compilation.OrderedDict())
        pm.set_data({"seen": x}, model=model)
        idata = he.sample(model, **he.sampling())
    assert [callback.cache_hits for callback in compilation._cache.values()] == [1]
    edges = he.Edges(x, wall=(-3, 3))
    he.checks.agree(idata, {"left": edges.lower, "right": edges.upper})


def test_hierarchy_compiles_once_whichever_group_has_the_tightest_bound(monkeypatch):
    monkeypatch.setattr(compilation, "_cache", compilation.OrderedDict())
    y = np.random.default_rng(0).exponential(size=(6, 10)) + np.arange(6)[:, None]
    for rows in (y, y[::-1]):
        with pm.Model() as model:
            shift = pm.Normal("shift", pm.Normal("mean", 0, 5), pm.HalfNormal("sd", 5), shape=6)
            pm.Potential("y", pm.logp(pm.Exponential.dist(1), rows - shift[:, None]))
        compile_posterior(analyze_model(model))
    assert len(compilation._cache) == 1


def test_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(compilation, "_cache", compilation.OrderedDict({"old": None}))
    monkeypatch.setattr(compilation, "MAX_CACHED_MODELS", 1)
    with pm.Model():
        pm.Deterministic("positive", pm.Normal("x", 3, 2) > 0)
        idata = he.sample(**he.sampling())
    assert len(compilation._cache) == 1 and "old" not in compilation._cache
    assert idata.posterior["positive"].dtype == bool
    he.checks.agree(idata, {"x": stats.norm(3, 2)})


def test_model_with_only_a_discrete_variable():
    with pm.Model():
        pm.Binomial("seen", pm.Poisson("total", 10), 0.5, observed=14)
        idata = he.sample(**he.sampling())
    assert idata.posterior["total"].dtype == np.int64
    he.checks.agree(idata, {"total": stats.poisson(5, loc=14)})


def test_summed_vector_is_drawn_jointly_and_outside_nuts():
    y = np.random.default_rng(0).normal(size=200)
    with pm.Model() as model:
        level, flags = pm.Normal("level"), pm.Bernoulli("flags", 0.3, shape=y.size)
        pm.Normal("y", level + flags, observed=y)
    assert compile_posterior(analyze_model(model)).size == 1
    first, second = (he.sample(model, **he.sampling()).posterior for _ in range(2))
    assert first["flags"].equals(second["flags"])
    probability = special.expit(special.logit(0.3) + y - first["level"].values[..., None] - 0.5)
    residual = (first["flags"].values - probability) / np.sqrt(probability * (1 - probability))
    he.checks.agree({"total": residual.sum(-1).ravel()}, {"total": (0, np.sqrt(y.size))})


def test_unsummed_variable_is_sampled_by_pymc():
    with pm.Model():
        level, flags = pm.Normal("level"), pm.Bernoulli("flags", 0.5, shape=12)
        add_constraint("positive", level > 0)
        pm.Normal("y", flags.sum(), 100, observed=6)
        idata = he.sample(cores=1, **he.sampling())
    assert set(idata.posterior) == {"level", "flags"}
    he.checks.agree(idata, {"level": stats.halfnorm()})


def test_rows_of_varying_length_are_evaluated_one_at_a_time():
    count, values = pt.lscalar(), np.array([1.0, 2, 6])
    (means,) = evaluate_rows([pt.as_tensor(values)[:count].mean()], {count: np.array([1, 3, 2])}, 9)
    np.testing.assert_allclose(means, [1, 3, 1.5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draws": 0}, "`draws` must be a positive integer, got 0"),
        ({"initvals": {"width": 1.0}}, "`initvals` names width"),
        ({"initvals": [{"left": 0.0}] * 4}, "one dict for all chains"),
    ],
)
def test_invalid_option_raises(options, message):
    with pytest.raises(ValueError, match=message):
        he.sample(build_window_model(), quiet=True, **options)
