"""The field guide's recipes for inequalities between parameters."""

import numpy as np
import pymc as pm
import pytest
from pymc.exceptions import ImplicitFreezeWarning
from scipy import stats

import hard_edges as he
from support.field_guide import (
    build_recipe,
    declare_bounded,
    find_inline_code,
    ignore_switch_warnings,
    parse_table_row,
)
from support.posterior_comparison import assert_same_posterior

pytestmark = ignore_switch_warnings


def declare_table_row(prefix, **variables):
    """Add a row of the table of linear constraints to the current model."""
    _, [declaration], additions = parse_table_row(prefix)
    namespace = {"np": np, "pm": pm, **variables}
    exec(declaration, namespace)
    for index, addition in enumerate(additions):
        pm.Potential(f"addition_{index}", eval(addition, namespace))
    if namespace["b"].name != "b":
        pm.Deterministic("b", namespace["b"])


def build_hierarchical_priors(kind, shape):
    """Add `mu` and `sigma` to the current model. Return b's prior and its SciPy log density."""
    mu, sigma = pm.Normal("mu"), pm.HalfNormal("sigma")
    if kind == "independent":
        return pm.Normal.dist(mu, sigma), lambda b, mu, sigma: stats.norm.logpdf(b, mu, sigma).sum()
    matrix = (np.eye(shape) + 1) / 2
    return (
        pm.MvNormal.dist(mu * np.ones(shape), chol=sigma * np.linalg.cholesky(matrix)),
        lambda b, mu, sigma: stats.multivariate_normal.logpdf(b - mu, cov=sigma**2 * matrix),
    )


@pytest.mark.parametrize(
    ("kind", "shape", "offset"),
    [
        ("independent", (), 0),
        ("independent", 3, 0),
        ("multivariate", 3, 0),
        ("multivariate", 3, np.array([0, 0.2, -0.3])),
    ],
    ids=["scalar", "scalar_bounds", "multivariate_prior", "vector_bounds"],
)
@pytest.mark.parametrize("row", ["`low < b < high`", "the same, with", "`a < b`"])
def test_interval_row_keeps_joint_density(row, kind, shape, offset):
    with pm.Model() as model:
        prior, compute_prior_logp = build_hierarchical_priors(kind, shape)
        a = pm.Normal("a")
        low, high = a + offset, a + offset + 1 + model["sigma"]
        declare_table_row(row, a=low, low=low, high=high, k=shape, prior=prior)

    def compute_logp(mu, sigma, a, b):
        width = np.inf if row == "`a < b`" else 1 + sigma
        if not np.all((a + offset < b) & (b < a + offset + width)):
            return -np.inf
        logp = stats.norm.logpdf([mu, a]).sum() + stats.halfnorm.logpdf(sigma)
        return logp + (0 if row == "`low < b < high`" else compute_prior_logp(b, mu, sigma))

    assert_same_posterior(model, compute_logp, mu=(-1, 1), sigma=(0.3, 2), a=(-1, 1), b=(-2, 4))


@pytest.mark.parametrize("kind", ["independent", "multivariate"])
def test_matrix_row_keeps_joint_density(kind):
    matrix = np.array([[2.0, 0, 1], [-1, 3, 0], [0, -1, 0.5]])
    with pm.Model() as model:
        prior, compute_prior_logp = build_hierarchical_priors(kind, 3)
        declare_table_row("`C @ b > 0`", C=matrix, k=3, prior=prior)

    def compute_logp(mu, sigma, b):
        logp = (
            stats.norm.logpdf(mu) + stats.halfnorm.logpdf(sigma) + compute_prior_logp(b, mu, sigma)
        )
        return logp if np.all(matrix @ b > 0) else -np.inf

    assert_same_posterior(model, compute_logp, mu=(-1, 1), sigma=(0.3, 2), b=(-3, 3))


def test_simplex_row_has_uniform_density():
    with pm.Model() as model:
        declare_table_row("`k` positive shares", k=3)
    assert_same_posterior(
        model, lambda b: 0 if b.min() > 0 and b.sum() < 1 else -np.inf, b=(-0.1, 1)
    )


def test_vote_shares_recipe_keeps_joint_density():
    model, _ = build_recipe("def build_share_model(", supporters=np.array([13, 9]))

    def compute_logp(a, b):
        return stats.binom.logpmf([13, 9], 20, [a, b]).sum() if a + b < 1 else -np.inf

    assert_same_posterior(model, compute_logp, a=(0.01, 1), b=(0.01, 1))


@pytest.mark.parametrize("unit", [1, 1000])
def test_rate_recipe_with_hierarchical_prior_tracks_set_data(unit):
    prior = 'pm.Normal, pm.Normal("mu"), pm.HalfNormal("sigma"), lower'
    model, _ = build_recipe("linear_idata = pm.sample", {"pm.Normal, 0, 2, lower": prior})
    x, y = unit * np.array([-1.0, 0.5, 2, 4]), np.array([0, 2, 1, 6])
    pm.set_data({"x": x, "y": y}, model)

    def compute_logp(slope, mu, sigma, intercept):
        logp = stats.norm.logpdf([slope, mu, intercept], [0, 0, mu], [2, 1, sigma]).sum()
        return logp - sigma**2 / 2 + stats.poisson.logpmf(y, intercept + slope * x).sum()

    ranges = {"slope": (-1 / unit, 2 / unit), "mu": (-1, 1), "sigma": (0.5, 2)}
    assert_same_posterior(model, compute_logp, intercept=(-1, 4), **ranges)


def test_rate_recipe_keeps_fitted_intercept_when_predicting():
    model, _ = build_recipe("linear_idata = pm.sample")
    draws = [{"slope": np.array(1.0), "intercept": np.array(2.5)}] * 2000
    pm.set_data({"x": np.array([10.0, 20]), "y": np.array([0, 0])}, model)
    with pytest.warns(ImplicitFreezeWarning, match="intercept"):
        predictions = pm.sample_posterior_predictive(
            draws, model, random_seed=he.seed(), progressbar=False
        )
    means = np.array([12.5, 22.5])
    he.checks.agree(predictions.posterior_predictive, {"events": (means, np.sqrt(means))})


def test_log_link_upper_bound_is_boundary_of_support():
    X, y = np.array([[0.0, 1], [1, -2], [2, 0.5], [-1, 1]]), np.array([1, 3, 4, 2])
    with pm.Model() as model:
        b = pm.Normal("b", 0, 1, shape=2)
        upper_bound = eval(find_inline_code("-pm.math.max(X"), {"pm": pm, "X": X, "b": b})
        a = declare_bounded("a", pm.Normal, 0, 2, upper=upper_bound)
        pm.Binomial("y", 5, pm.math.exp(a + X @ b), observed=y)

    def compute_logp(a, b):
        logp = stats.norm.logpdf(a, 0, 2) + stats.norm.logpdf(b).sum()
        return logp + stats.binom.logpmf(y, 5, np.exp(a + X @ b)).sum()

    assert_same_posterior(model, compute_logp, a=(-4, 1), b=(-1, 1))


def test_ordered_recipe_with_hierarchical_prior():
    replacements = {"0, 1, shape": 'pm.Normal("mu"), pm.HalfNormal("sigma"), shape'}
    model, _ = build_recipe("as ordered_model:", replacements)

    def compute_logp(mu, sigma, cutpoints):
        logp = stats.norm.logpdf(cutpoints, mu, sigma).sum() - (mu**2 + sigma**2) / 2
        return logp if np.all(np.diff(cutpoints) > 0) else -np.inf

    assert_same_posterior(model, compute_logp, mu=(-1, 1), sigma=(0.5, 2), cutpoints=(-3, 3))
