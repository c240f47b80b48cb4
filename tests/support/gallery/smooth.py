"""Models with no cliff, which the solver must leave unchanged."""

import numpy as np
import pymc as pm
import pytensor.sparse
from scipy import sparse

from .registry import register_smooth


@register_smooth
def build_censored_weibull_model(rng):
    x = rng.normal(size=150)
    months = np.minimum(np.exp(2.4 + 0.3 * x) * rng.weibull(3, 150), 12.0)
    intercept, slope = pm.Normal("base", 0, 2), pm.Normal("slope", 0, 1)
    lifetime = pm.Weibull.dist(pm.HalfNormal("shape", 5), pm.math.exp(intercept + slope * x))
    pm.Censored("months", lifetime, lower=None, upper=12.0, observed=months)


@register_smooth
def build_hierarchical_counts_model(rng):
    effect = pm.Normal("effect", pm.Normal("mean"), pm.HalfCauchy("sd", 1), shape=5)
    mean = pm.math.exp(effect[np.arange(40) % 5])
    pm.NegativeBinomial("y", mu=mean, alpha=pm.Exponential("alpha", 1), observed=rng.poisson(3, 40))


@register_smooth
def build_ordinal_model(rng):
    cutpoints = pm.Normal("cuts", [-1, 0, 1], 2, transform=pm.distributions.transforms.ordered)
    eta = pm.Normal("slope") * rng.normal(size=30)
    pm.OrderedLogistic("y", eta, cutpoints, observed=rng.integers(4, size=30), compute_p=False)


@register_smooth
def build_normal_mixture_model(rng):
    weights, sd = pm.Dirichlet("weights", np.ones(2)), pm.HalfNormal("sd", shape=2)
    pm.NormalMixture("y", weights, pm.Normal("mean", [-1, 1]), sd, observed=rng.normal(size=40))


@register_smooth
def build_correlated_pair_model(rng):
    chol, *_ = pm.LKJCholeskyCov("chol", n=2, eta=2, sd_dist=pm.Exponential.dist(1))
    mean = pm.ZeroSumNormal("mean", shape=2)
    pm.MvNormal("y", mean, chol=chol, observed=rng.normal(size=(20, 2)))


@register_smooth
def build_student_t_by_class_model(rng):
    sd = pm.HalfNormal("sd", shape=2)[rng.integers(2, size=10)]
    pm.StudentT("y", nu=pm.Gamma("nu", 2, 0.1), sigma=sd, observed=rng.normal(size=10))


@register_smooth
def build_piecewise_linear_model(rng):
    x, knot = np.linspace(0, 1, 30), pm.Uniform("knot", 0, 1)
    line = pm.math.switch(x < knot, 0, pm.Normal("slope") * (x - knot))
    pm.Beta("y", mu=pm.math.sigmoid(line), nu=pm.HalfNormal("nu", 9), observed=rng.beta(3, 3, 30))


@register_smooth
def build_bound_already_declared_model(rng):
    y = rng.uniform(0, 2, 10)
    pm.Uniform("y", 0, pm.Pareto("top", 1, y.max()), observed=y)


@register_smooth
def build_logistic_with_outlier_model(rng):
    dose = np.r_[rng.normal(size=200), 60.0]
    is_cured = np.r_[dose[:-1] + rng.logistic(size=200) / 4 > 0, False]
    pm.Bernoulli("cured", logit_p=pm.Normal("slope", 3, 0.1) * dose, observed=is_cured)


@register_smooth
def build_sparse_design_model(rng):
    design = sparse.csr_matrix(np.eye(6)[rng.integers(6, size=30)])
    mean = pytensor.sparse.dot(design, pm.Normal("effect", shape=6))
    pm.Normal("y", mean, pm.HalfNormal("sd"), observed=rng.normal(size=30))


@register_smooth
def build_gaussian_process_model(rng):
    times = rng.uniform(0, 5, (25, 1))
    kernel = pm.HalfNormal("amplitude") ** 2 * pm.gp.cov.Matern32(1, pm.Gamma("length", 3, 2))
    process = pm.gp.Marginal(cov_func=kernel)
    process.marginal_likelihood("y", times, rng.normal(size=25), sigma=pm.HalfNormal("sd"))
