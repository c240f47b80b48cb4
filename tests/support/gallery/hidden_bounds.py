"""Models whose bounds are written nowhere as a plain comparison."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.distributions.transforms import ordered
from scipy import stats

from .registry import register_solvable


@register_solvable()
def build_binned_window_model(rng):
    left_edges = 50 * np.floor(rng.uniform(2.3, 7.4, 15))
    window = pm.Uniform.dist(pm.Normal("start", 100, 100), pm.Normal("stop", 400, 100))
    log_cdfs = (pm.logcdf(window, edges) for edges in (left_edges + 50, left_edges))
    pm.Potential("bins", pm.math.logdiffexp(*log_cdfs))


@register_solvable()
def build_pareto_below_detection_limit_model(rng):
    sizes = np.maximum(1e-3 * (1 + rng.pareto(2, 20)), 1.3e-3)
    pareto = pm.Pareto.dist(pm.Gamma("shape", 4, 2), pm.HalfNormal("minimum", 2e-3))
    pm.Censored("sizes", pareto, lower=1.3e-3, upper=None, observed=sizes)


@register_solvable()
def build_ordered_fractions_model(rng):
    ends = pm.Beta("ends", 2, 2, shape=2, transform=ordered)
    pm.Uniform("fractions", ends[0], ends[1], observed=rng.uniform(0.3, 0.7, 6))


@register_solvable()
def build_two_decays_with_one_delay_model(rng):
    times = 20 + rng.exponential(rng.choice([2, 15], 25))
    elapsed = times - pm.Normal("delay", 15, 10)
    weight = pm.Beta("weight", 3, 3)
    fast, slow = (pm.logp(pm.Exponential.dist(scale=scale), elapsed) for scale in (2, 15))
    pm.Potential("times", pt.logaddexp(pt.log(weight) + fast, pt.log1p(-weight) + slow))


@register_solvable()
def build_binomial_variance_model(rng):
    x = np.linspace(0, 1, 8)
    share = pm.Normal("intercept", 0.5, 1) + pm.Normal("slope", 0, 1) * x
    sd = pt.sqrt(share * (1 - share) / 6)
    pm.Normal("shares", share, sd, observed=0.15 + 0.6 * x + rng.uniform(-0.1, 0.1, 8))


@register_solvable()
def build_hinged_decay_model(rng):
    age = np.arange(10.0)
    excess = pt.maximum(age - pm.Normal("onset", 4, 1), 0)
    rate = pm.Normal("peak", 0, 2) * pt.exp(-0.3 * excess)
    pm.Poisson("counts", rate, observed=rng.poisson(0.6 * np.exp(-0.3 * np.maximum(age - 4, 0))))


def get_vague_rate_reference():
    """The posterior is Gamma(0.15, scale=1 / 30.01), truncated at 0.05."""
    shape, scale = 0.15, 1 / 30.01
    mass, first, second = stats.gamma.cdf(0.05, shape + np.arange(3), scale=scale)
    mean = shape * scale * first / mass
    return {"rate": (mean, np.sqrt(shape * (shape + 1) * scale**2 * second / mass - mean**2))}


@register_solvable(reference=get_vague_rate_reference)
def build_vague_rate_model(rng):
    rate = pm.Gamma("rate", 0.15, 0.01)
    pm.Potential("limit", pytensor.ifelse(rate < 0.05, np.float64(0), np.float64(-np.inf)))
    pm.Poisson("failures", rate * np.array([10, 20]), observed=[0, 0])


@register_solvable()
def build_sorted_descending_model(rng):
    means = pm.Normal("means", 0, 100, shape=3)
    pm.Potential("order", pt.log(pt.eq(means, pt.sort(means)[::-1]).all()))
    pm.Normal("y", means, 30, observed=[40, 55, -20])
