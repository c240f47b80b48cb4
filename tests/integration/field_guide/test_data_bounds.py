"""The field guide's recipes for bounds that come from the data."""

from functools import partial

import numpy as np
import nutpie
import pymc as pm
import pytest
from scipy import stats

import hard_edges as he
from support.field_guide import (
    SMC_OPTIONS,
    WAITS,
    build_recipe,
    declare_bounded,
    ignore_switch_warnings,
)
from support.posterior_comparison import assert_same_posterior

pytestmark = ignore_switch_warnings


def compute_limit_logp(limit, data, prior):
    return np.sum(prior.logpdf(limit)) + stats.uniform.logpdf(data, 0, limit).sum()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lower=data.max()", "lower=waits.max()", "cannot reach"),
        ("lower=data.max()", "lower=data.max() + 0.05", "cannot reach"),
        ("lower=data.max()", "lower=data.min()", "Not finite"),
        ("dist(0, 1)", "dist(0, 1.01)", "log densities differ"),
    ],
)
def test_assert_same_posterior_detects_wrong_bound_or_density(old, new, message):
    model, _ = build_recipe("as bounded_model:", {old: new})
    pm.set_data({"data": WAITS / 2}, model)
    reference = partial(compute_limit_logp, data=WAITS / 2, prior=stats.lognorm(1))
    with pytest.raises(AssertionError, match=message):
        assert_same_posterior(model, reference, limit=(1, 20))


@pytest.mark.parametrize("factor", [1, 0.5, 3600])
@pytest.mark.parametrize("recipe", ["truncated", "far_tail"])
def test_limit_recipe_tracks_set_data(recipe, factor):
    if recipe == "truncated":
        model, _ = build_recipe("as bounded_model:")
        prior = stats.lognorm(1)
    else:
        model, _ = build_recipe("far_tail_idata = pm.sample", {"2, 5,": f"2, 5 / {factor},"})
        prior = stats.gamma(2, scale=factor / 5)
    data = factor * WAITS[1:]
    pm.set_data({"data": data}, model)
    reference = partial(compute_limit_logp, data=data, prior=prior)
    assert_same_posterior(model, reference, limit=(factor, 20 * factor))


@pytest.mark.parametrize("source", ["data", "prior"])
def test_hierarchical_bound_is_normalized_only_by_truncated(source):
    data = WAITS.reshape(5, 2)
    with pm.Model() as model:
        mu, sigma = pm.Normal("mu", 2, 1), pm.HalfNormal("sigma", 1)
        if source == "data":
            limit = declare_bounded("limit", pm.LogNormal, mu, sigma, lower=data.max(0), shape=2)
        else:
            limit = pm.Truncated("limit", pm.LogNormal.dist(mu, sigma), data.max(0), shape=2)
        pm.Uniform("waits", 0, limit, observed=data)

    def compute_logp(mu, sigma, limit):
        prior = stats.lognorm(sigma, scale=np.exp(mu))
        log_normalizer = prior.logsf(data.max(0)).sum() if source == "prior" else 0
        hyperprior = stats.norm.logpdf(mu, 2, 1) + stats.halfnorm.logpdf(sigma)
        return hyperprior + compute_limit_logp(limit, data, prior) - log_normalizer

    assert_same_posterior(model, compute_logp, mu=(0, 3), sigma=(0.3, 2), limit=(1, 20))


@pytest.mark.parametrize("is_copy", [False, True])
def test_bound_recipes_with_unknown_scales_track_set_data(is_copy):
    model, _ = build_recipe(
        "as recipes_model:",
        {
            "group_mean, 1,": 'group_mean, pm.HalfNormal("group_sd"),',
            "LogNormal.dist(1, 1)": 'LogNormal.dist(1, pm.HalfNormal("sigma"))',
        },
    )
    model = model.copy() if is_copy else model
    data, group = np.array([3.0, 5.5, 2.1, 4.4]), np.array([1, 0, 0, 1])
    containers = ["uniform_data", "pareto_data", "shifted_data", "recorded_data"]
    pm.set_data(dict.fromkeys(containers, data) | {"group": group}, model)

    def compute_logp(low, high, minimum, group_mean, group_sd, sigma, shift, latent):
        terms = [
            stats.norm.logpdf([low, high], [0, 10], 5),
            stats.uniform.logpdf(data, low, high - low),
            stats.halfnorm.logpdf([minimum, group_sd, sigma], scale=[2, 1, 1]),
            stats.pareto.logpdf(data, 1.5, scale=minimum),
            stats.norm.logpdf(group_mean),
            stats.norm.logpdf(shift, group_mean, group_sd),
            stats.lognorm.logpdf(data, sigma, shift[group], np.e),
            stats.norm.logpdf(latent, 5, 3),
            stats.uniform.logpdf(data, latent - 0.05, 0.1),
        ]
        return sum(map(np.sum, terms))

    assert_same_posterior(
        model,
        compute_logp,
        low=(-3, 3),
        high=(5, 12),
        minimum=(-0.2, 2.5),
        group_mean=(-2, 2),
        group_sd=(0.5, 2),
        sigma=(0.5, 2),
        shift=(-2, 3.5),
        latent=(data - 0.06, data + 0.06),
    )


@pytest.mark.parametrize(("mu", "lower"), [(0, np.array([1.0, 2])), (np.array([1.0, 2]), 0)])
def test_declare_bounded_rejects_vector_without_shape(mu, lower):
    with pm.Model() as model, pytest.raises((TypeError, ValueError), match="Vector"):
        declare_bounded("x", pm.Normal, mu, 1, lower=lower)
        model.point_logps()


def test_declare_bounded_keeps_prior_draws():
    model, _ = build_recipe("far_tail_idata = pm.sample")
    idata = pm.sample_prior_predictive(4000, model=model, random_seed=he.seed())
    he.checks.agree(idata.prior, {"limit": stats.gamma(2, scale=1 / 5)})


def test_declare_bounded_supports_with_data_and_log_likelihood():
    model, _ = build_recipe("far_tail_idata = pm.sample", {"2, 5,": "2, 0.2,"})
    compiled = nutpie.compile_pymc_model(model).with_data(data=WAITS / 2)
    idata = nutpie.sample(compiled, draws=2000, chains=4, seed=he.seed(), progress_bar=False)
    exact = he.Grid(
        lambda limit: stats.gamma.logpdf(limit, 2, scale=5) - 10 * np.log(limit),
        limit=np.linspace(4.6, 40, 3000),
    )
    he.checks.agree(idata, exact)
    pm.set_data({"data": WAITS / 2}, model)
    pm.compute_log_likelihood(idata, model=model, progressbar=False)
    expected = -np.log(idata.posterior["limit"].values)
    assert np.allclose(idata.log_likelihood["waits"][..., 0], expected)


def test_declare_bounded_with_smc_and_hierarchical_prior():
    with pm.Model():
        group_mean = pm.Normal("group_mean", 0, 1)
        shift = declare_bounded("shift", pm.Normal, group_mean, 1, upper=WAITS.min())
        pm.Potential("waits", pm.logp(pm.LogNormal.dist(1, 1), WAITS - shift))
        idata = pm.sample_smc(**SMC_OPTIONS)

    def compute_logp(group_mean, shift):
        logp = sum(stats.lognorm.logpdf(y, 1, shift, np.e) for y in WAITS)
        return logp + stats.norm.logpdf(group_mean) + stats.norm.logpdf(shift, group_mean)

    axes = {"group_mean": np.linspace(-5, 5, 200), "shift": np.linspace(-6, 1.2, 400)}
    he.checks.agree(idata, he.Grid(compute_logp, **axes))
