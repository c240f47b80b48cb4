"""The remedies in the field guide's table of refusals that have no recipe of their own."""

import numpy as np
import pymc as pm
import pytest
from scipy import special, stats

import hard_edges as he
from support.field_guide import (
    PROSE,
    SMC_OPTIONS,
    WAITS,
    declare_bounded,
    find_inline_code,
    ignore_switch_warnings,
)
from support.posterior_comparison import MODE, assert_same_posterior

pytestmark = ignore_switch_warnings


def test_modes_remedy_orders_relabeled_components():
    y = np.array([-3.4, -2.9, -2.2, 2.5, 3.1, 3.3, 3.9])
    with pm.Model():
        means = pm.Normal("means", 0, 5, shape=2, transform=pm.distributions.transforms.ordered)
        pm.NormalMixture("y", [0.5, 0.5], means, 1, observed=y)
        idata = pm.sample(2000, initvals={"means": np.array([-1.0, 1])}, **he.sampling())
    first, second = np.meshgrid(*[np.linspace(-12, 12, 500)] * 2)
    logp = sum(np.logaddexp(stats.norm.logpdf(v, first), stats.norm.logpdf(v, second)) for v in y)
    mass = special.softmax(logp - (first**2 + second**2) / 50).ravel()
    values = np.sort([first.ravel(), second.ravel()], axis=0)
    mean = values @ mass
    he.checks.agree(idata, {"means": (mean, np.sqrt(values**2 @ mass - mean**2))})


@pytest.mark.parametrize("remedy", ["bound", "smc"])
def test_modes_remedy_matches_quadrature(remedy):
    """Only the square of `root` is observed, so there are modes at -2 and 2, of unequal mass."""
    lower = 0 if remedy == "bound" else None
    with pm.Model():
        if remedy == "bound":
            root = declare_bounded("root", pm.Normal, 1, 2, lower=lower)
        else:
            root = pm.Normal("root", 1, 2)
        pm.Normal("square", root**2, 0.3, observed=4)
        idata = pm.sample_smc(**SMC_OPTIONS) if remedy == "smc" else pm.sample(**he.sampling())
    exact = he.Grid(
        lambda root: stats.norm.logpdf(root, 1, 2) + stats.norm.logpdf(4, root**2, 0.3),
        root=np.linspace(-3 if lower is None else lower, 3, 2000),
    )
    he.checks.agree(idata, exact)


def test_discrete_remedy_matches_enumeration():
    assert "`pm.DiscreteUniform` count" in PROSE
    with pm.Model():
        total = pm.Deterministic("total", 14 + pm.DiscreteUniform("unseen", 0, 60))
        pm.Potential("total_prior", pm.logp(pm.Poisson.dist(10), total))
        pm.Binomial("seen", total, 0.5, observed=14)
        idata = pm.sample(5000, cores=1, **he.sampling())
    he.checks.agree(idata, {"total": (14 + 5, np.sqrt(5))})


def test_slice_remedy_samples_jump():
    with pm.Model():
        left, right = pm.Normal("left"), pm.Normal("right")
        pm.Potential("jump", pm.math.switch(left < right, np.log(3), 0))
        pm.Deterministic("difference", right - left)
        step = eval(find_inline_code("step=pm.Slice").removeprefix("step="))
        idata = pm.sample(2000, step=step, cores=1, **he.sampling())
    mean = 1 / np.sqrt(np.pi)
    he.checks.agree(idata, {"difference": (mean, np.sqrt(2 - mean**2))})


def test_stated_bound_is_solved_and_keeps_density():
    with pm.Model() as model:
        lag = pm.Normal("lag", 0, 2)
        eval(find_inline_code('pm.Potential("bound"'), {"pm": pm, "lag": lag, "times": WAITS})

    def compute_logp(lag):
        return stats.norm.logpdf(lag, 0, 2) if lag < WAITS.min() else -np.inf

    assert_same_posterior(he.solve(model), compute_logp, lag=(-4, 3))


@pytest.mark.parametrize("family", ["LKJCholeskyCov", "LKJCorr"])
def test_matrix_remedy_gives_valid_cholesky_factor(family):
    with pm.Model() as model:
        if family == "LKJCorr":
            chol = pm.LKJCorr("factor", n=3, eta=1)
        else:
            chol, *_ = pm.LKJCholeskyCov("factor", n=3, eta=1, sd_dist=pm.HalfNormal.dist(1))
        pm.MvNormal("y", np.zeros(3), chol=chol, observed=WAITS[:3])
    outputs = [*model.replace_rvs_by_values([chol]), model.datalogp]
    [value] = model.initial_point().values()
    point = np.random.default_rng(0).normal(size=value.shape)
    factor, logp = pm.compile(model.value_vars, outputs, mode=MODE)(point)
    covariance = factor @ factor.T
    assert logp == pytest.approx(stats.multivariate_normal.logpdf(WAITS[:3], cov=covariance))
    assert np.allclose(covariance.diagonal(), 1) == (family == "LKJCorr")
