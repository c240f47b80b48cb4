"""Models in which a parameter's bound depends on other parameters."""

import numpy as np
import pymc as pm
from scipy import stats

import hard_edges as he
from support.constraints import add_constraint

from .registry import register_solvable


def add_gev_likelihood(y, location, scale, shape):
    z = (y - location) / scale
    gumbel_variate = pm.math.log1p(shape * z) / shape
    logp = -pm.math.log(scale) - (1 + shape) * gumbel_variate - pm.math.exp(-gumbel_variate)
    pm.Potential("maxima", pm.math.switch(1 + shape * z > 0, logp, -np.inf))


def add_generalised_pareto_likelihood(y, scale, shape):
    """There is no switch: outside the support the logarithm is NaN."""
    pm.Potential("y", -pm.math.log(scale) - (1 + 1 / shape) * pm.math.log1p(shape * y / scale))


def load_oxford_temperatures():
    return he.data.load("oxford_temperature").iloc[:, 1].to_numpy(float)


@register_solvable()
def build_oxford_gev_model(rng):
    location, scale = pm.Normal("location", 85, 5), pm.HalfNormal("scale", 10)
    shape = pm.TruncatedNormal("shape", 0, 0.2, lower=-0.6, upper=0.6)
    add_gev_likelihood(load_oxford_temperatures(), location, scale, shape)


def get_steep_gev_reference():
    return {"location": (9.8838, 0.1876), "scale": (3.0842, 0.2675), "shape": (-1.4588, 0.0668)}


@register_solvable(seed=1, reference=get_steep_gev_reference)
def build_steep_gev_model(rng):
    y = stats.genextreme.rvs(1.5, 10, 3, size=300, random_state=rng)
    location, scale = pm.Normal("location", 10, 5), pm.HalfNormal("scale", 5)
    add_gev_likelihood(y, location, scale, pm.TruncatedNormal("shape", 0, 1, lower=-3, upper=3))


@register_solvable()
def build_gev_with_a_trend_model(rng):
    year = np.arange(1950, 2020)
    y = stats.genextreme.rvs(0.3, 20 + 0.03 * (year - 1950), 1.5, random_state=rng)
    location = pm.Normal("base", 20, 10) + pm.Normal("trend", 0, 0.1) * (year - 1950)
    add_gev_likelihood(y, location, pm.math.exp(pm.Normal("log_scale")), pm.Normal("shape", 0, 0.3))


@register_solvable()
def build_generalised_pareto_model(rng):
    y = stats.genpareto.rvs(-0.4, 0, 2, size=100, random_state=rng)
    add_generalised_pareto_likelihood(y, pm.HalfNormal("scale", 5), pm.Normal("shape", 0, 0.5))


@register_solvable()
def build_frontier_model(rng):
    x = rng.uniform(1, 5, 60)
    y = 1 + 0.6 * x - np.abs(rng.normal(0, 0.5, 60))
    frontier = pm.Normal("a", 0, 5) + pm.Normal("b", 0, 2) * x
    pm.Potential("y", pm.logp(pm.HalfNormal.dist(pm.HalfNormal("waste", 1)), frontier - y))


@register_solvable()
def build_unknown_half_width_model(rng):
    x = rng.normal(size=40)
    line, width = pm.Normal("a", 0, 5) + pm.Normal("b", 0, 5) * x, pm.Uniform("width", 0, 10)
    pm.Uniform("y", line - width, line + width, observed=2 - x + rng.uniform(-0.7, 0.7, 40))


@register_solvable()
def build_unknown_radius_model(rng):
    angle, distance = rng.uniform(0, 2 * np.pi, 30), 2 * np.sqrt(rng.random(30))
    points = np.column_stack([1 + distance * np.cos(angle), distance * np.sin(angle) - 2])
    centre, radius = pm.Normal("centre", 0, 5, shape=2), pm.HalfNormal("radius", 5)
    is_outside = ((points - centre) ** 2).sum(axis=1) > radius**2
    pm.Potential("disc", pm.math.where(is_outside, -np.inf, -2 * pm.math.log(radius)))


@register_solvable()
def build_two_proportions_model(rng):
    a, b = pm.Beta("a", 2, 2), pm.Uniform("b", 0, 1)
    pm.Potential("room", pm.math.log(a + b < 1))
    pm.Binomial("seen", 20, pm.math.stack([a, b]), observed=[12, 9])


@register_solvable()
def build_sum_in_an_interval_model(rng):
    summands = pm.Normal("parts", [1, 2, 3, 4], [0.5, 1, 1, 2])
    add_constraint("total", (summands.sum() > 11.9) & (summands.sum() < 12.1))


@register_solvable()
def build_sensitivity_and_specificity_model(rng):
    sensitivity, specificity = pm.Beta("sensitivity", 2, 1), pm.Beta("specificity", 1, 1)
    add_constraint("useful", sensitivity + specificity > 1)
    pm.Binomial("right", 12, pm.math.stack([sensitivity, specificity]), observed=[7, 6])


@register_solvable()
def build_beta_with_unknown_support_model(rng):
    lower, upper = pm.Normal("low", 0, 3), pm.Normal("high", 12, 4)
    fraction = (2 + 7 * rng.beta(2, 3, 25) - lower) / (upper - lower)
    pm.Potential("y", pm.logp(pm.Beta.dist(2, 3), fraction) - pm.math.log(upper - lower))


@register_solvable()
def build_point_in_a_ball_model(rng):
    point = pm.Normal("point", shape=3)
    add_constraint("ball", point @ point < 1)
    pm.Normal("y", point, 0.3, observed=[0.7, 0.6, 0.2])
