"""Models whose log evidence is known, from a closed form or from SciPy's quadrature.

Each function adds its variables to the enclosing model, and returns the log of the integral of the
model's density as written.
"""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import integrate, special, stats

CASES = {}
DATA = np.array([0.2, 1.1, 0.4, 0.9, 0.7])
ORDERED = pm.distributions.transforms.ordered


def register_case(add_variables):
    def build_case():
        with pm.Model() as model:
            return model, float(add_variables())

    CASES[add_variables.__name__.removeprefix("add_")] = build_case
    return add_variables


def require_condition(condition, name="constraint"):
    pm.Potential(name, pt.switch(condition, 0.0, -np.inf))


def integrate_log(function, *limits):
    return np.log(integrate.nquad(function, limits)[0])


@register_case
def add_smooth_normal():
    pm.Normal("y", pm.Normal("mean", 1, 2), 0.5, observed=DATA)
    return stats.multivariate_normal(np.ones(5), 4 + 0.25 * np.eye(5)).logpdf(DATA)


@register_case
def add_bound_from_data():
    pm.Uniform("y", 0, pm.Pareto("top", 3, 0.5), observed=DATA)
    return np.log(3 * 0.5**3 / (8 * 1.1**8))


@register_case
def add_bound_in_other_units():
    pm.Uniform("y", 0, pm.Pareto("top", 3, 0.5e6), observed=1e6 * DATA)
    return np.log(3 * 0.5**3 / (8 * 1.1**8)) - 5 * np.log(1e6)


@register_case
def add_moving_bound():
    center, radius = pm.Uniform("center", -50, 50), pm.Uniform("radius", 0, 10)
    pm.Uniform("y", center - radius, center + radius, observed=DATA)
    return integrate_log(lambda r: (2 * r - 0.9) / (2 * r) ** 5 / 1000, (0.45, 10))


@register_case
def add_bound_for_each_group():
    tops = pm.Pareto("tops", 3, 0.5, shape=2)
    pm.Uniform("y", 0, tops[[0, 0, 1, 1, 1]], observed=DATA)
    return np.log(3 * 0.5**3 / (5 * 1.1**5)) + np.log(3 * 0.5**3 / (6 * 0.9**6))


@register_case
def add_order_in_potential():
    require_condition(pt.diff(pm.Normal("x", 0, 3, shape=3)) > 0)
    return -np.log(6)


@register_case
def add_polytope():
    normals = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    require_condition(pt.dot(normals, pm.Normal("x", 0, 2, shape=2)) < 1)
    return 2 * np.log(special.erf(1 / 4))


@register_case
def add_ball():
    require_condition((pm.Normal("x", shape=2) ** 2).sum() < 1.5)
    return stats.chi2(2).logcdf(1.5)


@register_case
def add_simplex():
    counts = np.array([3, 1, 6])
    pm.Multinomial("y", 10, pm.Dirichlet("shares", [1.0, 2.0, 3.0]), observed=counts)
    return stats.dirichlet_multinomial([1, 2, 3], 10).logpmf(counts)


@register_case
def add_bounded_simplex():
    require_condition(pm.Dirichlet("shares", [1.0, 2.0, 3.0])[2] < 0.4)
    return stats.beta(3, 3).logcdf(0.4)


@register_case
def add_simplex_with_equality():
    require_condition(pt.eq(pm.Dirichlet("shares", [1.0, 2.0, 3.0])[2], 0.4))
    return stats.beta(3, 3).logpdf(0.4)


@register_case
def add_zero_sum():
    pm.Normal("y", pm.ZeroSumNormal("x", 2, shape=3), observed=DATA[:3])
    return stats.multivariate_normal(cov=5 * np.eye(3) - 4 / 3).logpdf(DATA[:3])


@register_case
def add_bounded_zero_sum():
    require_condition(pm.ZeroSumNormal("x", 2, shape=3)[0] > 1)
    return stats.norm(0, np.sqrt(8 / 3)).logsf(1)


@register_case
def add_zero_sum_with_equality():
    require_condition(pt.eq(pm.ZeroSumNormal("x", 2, shape=3)[0], 1))
    return stats.norm(0, np.sqrt(8 / 3)).logpdf(1)


@register_case
def add_ordered_transform():
    pm.Normal("x", [0, 1], transform=ORDERED, initval=[0, 1])
    return stats.norm(1, np.sqrt(2)).logsf(0)


@register_case
def add_bounded_ordered_transform():
    require_condition(pm.Normal("x", shape=3, transform=ORDERED, initval=[-1, 0, 1])[2] < 0.5)
    return 3 * stats.norm.logcdf(0.5) - np.log(6)


@register_case
def add_correlation_matrix():
    pm.LKJCorr("correlation", n=3, eta=2)
    return 0


@register_case
def add_covariance_matrix():
    pm.LKJCholeskyCov("covariance", n=2, eta=2, sd_dist=pm.LogNormal.dist(0, 0.5))
    return 0


@register_case
def add_linear_equality():
    require_condition(pt.eq(pt.dot([1, 20, 3], pm.Normal("x", 1, 2, shape=3)), 30))
    return stats.norm(24, 2 * np.sqrt(410)).logpdf(30)


@register_case
def add_equality_with_bounds():
    require_condition(pt.eq(pm.Gamma("x", 2, 3, shape=3).sum(), 2.5))
    return stats.gamma(6, scale=1 / 3).logpdf(2.5)


@register_case
def add_equality_with_unknown_scale():
    scale = pt.sqrt(pm.InverseGamma("variance", 3, 3))
    require_condition(pt.eq(scale * pm.Normal("x", shape=2).sum(), 1.5))
    return stats.t(6, scale=np.sqrt(2)).logpdf(1.5)


@register_case
def add_nonlinear_equality():
    require_condition(pt.eq(pt.exp(pm.Normal("a") + pm.Normal("b")), 3))
    return stats.lognorm(np.sqrt(2)).logpdf(3)


@register_case
def add_equality_that_fixes_everything():
    require_condition(pt.eq(4 * pm.Normal("x"), 3))
    return stats.norm(0, 4).logpdf(3)


@register_case
def add_unbounded_count():
    total = pm.Poisson("total", pm.Gamma("rate", 4, 0.5))
    pm.Binomial("y", total, 0.3, observed=5)
    return stats.nbinom(4, 0.5 / 0.8).logpmf(5)


@register_case
def add_discrete_vector():
    pm.Normal("y", pm.Bernoulli("label", 0.3, shape=5), 0.5, observed=DATA)
    return np.log(0.7 * stats.norm(0, 0.5).pdf(DATA) + 0.3 * stats.norm(1, 0.5).pdf(DATA)).sum()


@register_case
def add_change_point():
    times, counts = np.arange(1, 10), np.array([4, 6, 3, 5, 1, 0, 2, 0, 1])
    change, rate = pm.Uniform("change", 0, 10), pm.Exponential("rate", 1)
    pm.Poisson("y", pt.switch(times < change, 4.0, rate), observed=counts)
    table = [
        stats.poisson(4).logpmf(early).sum()
        + special.gammaln(late.sum() + 1)
        - (late.sum() + 1) * np.log(late.size + 1)
        - special.gammaln(late + 1).sum()
        for early, late in (np.split(counts, [index]) for index in range(10))
    ]
    return special.logsumexp(table) - np.log(10)


@register_case
def add_regions():
    require_condition(pm.Normal("a", 0.5) * pm.Normal("b", -1) > 0)
    return np.log(stats.norm.cdf([0.5, -1]).prod() + stats.norm.sf([0.5, -1]).prod())


@register_case
def add_separate_modes():
    pm.Normal("y", pm.Normal("x", 0.3) ** 2, 0.3, observed=4)
    return integrate_log(lambda x: stats.norm.pdf(x, 0.3) * stats.norm.pdf(4, x**2, 0.3), (-3, 3))
