"""Models in which the data bound a parameter."""

import numpy as np
import pymc as pm
from scipy import stats

import hard_edges as he

from .registry import register_solvable


def compute_window_reference():
    x, y = (he.Edges(axis, wall=(-3, 3)) for axis in he.window.our_night())
    return {"left": x.lower, "right": x.upper, "bottom": y.lower, "top": y.upper}


@register_solvable(reference=compute_window_reference)
def build_window_model(rng):
    x, y = he.window.our_night()
    names = "left", "right", "bottom", "top"
    left, right, bottom, top = (pm.Uniform(name, -3, 3) for name in names)
    pm.Uniform("x", left, right, observed=x)
    pm.Uniform("y", bottom, top, observed=y)


@register_solvable()
def build_pareto_in_millions_model(rng):
    claims = 2e6 * (1 + rng.pareto(2.5, 80))
    pm.Pareto("claims", pm.Gamma("alpha", 2, 0.5), pm.HalfNormal("least", 5e6), observed=claims)


@register_solvable()
def build_shifted_gamma_model(rng):
    def build_distribution(shift, shape, size):
        return shift + pm.Gamma.dist(shape, 2, size=size)

    shift, shape = pm.Normal("shift", 0, 10), pm.TruncatedNormal("shape", 3, 1, lower=1)
    pm.CustomDist("y", shift, shape, dist=build_distribution, observed=7 + rng.gamma(3, 0.5, 60))


@register_solvable()
def build_unknown_truncation_model(rng):
    # With far fewer observations, no truncation at all is a second, distant mode.
    y = rng.normal(10, 2, 500)
    untruncated = pm.Normal.dist(pm.Normal("mean", 10, 3), pm.HalfNormal("sd", 3))
    pm.Truncated("y", untruncated, lower=pm.Normal("mesh", 5, 5), observed=y[y > 8.5])


@register_solvable()
def build_triangular_model(rng):
    lower, upper = pm.Normal("low", 0, 3), pm.Normal("high", 5, 3)
    pm.Triangular("y", lower=lower, c=2, upper=upper, observed=rng.triangular(1, 2, 6, 40))


@register_solvable()
def build_rating_curve_model(rng):
    stage = np.linspace(1.5, 5, 12)
    flow = (stage - pm.Normal("datum", 0, 2)) ** pm.Uniform("power", 1, 3)
    pm.Normal("flow", flow, 0.5, observed=(stage - 1.4) ** 1.6 + rng.normal(0, 0.5, 12))


def add_shifted_gamma_mixture(rng):
    """Add a two-component mixture likelihood. Return the data and the two shifts."""

    def build_component(shift, size):
        return shift + pm.Gamma.dist(3, 1, size=size)

    y = np.where(rng.random(150) < 0.6, 5.0, 12.0) + rng.gamma(3, 1, 150)
    weight = pm.Beta("weight", 1, 1)
    shifts = pm.Normal("early", 6, 5), pm.Normal("late", 10, 5)
    components = [pm.CustomDist.dist(shift, dist=build_component) for shift in shifts]
    pm.Mixture("y", pm.math.stack([weight, 1 - weight]), components, observed=y)
    return y, *shifts


@register_solvable(seed=8)
def build_mixture_with_explicit_bound_model(rng):
    y, early, late = add_shifted_gamma_mixture(rng)
    pm.Potential("order", pm.math.switch((early < y.min()) & (early < late), 0, -np.inf))


def simulate_weakly_skewed_data(rng):
    return 5 + rng.lognormal(1, 0.3, 60)


def compute_curved_ridge_reference():
    y = simulate_weakly_skewed_data(np.random.default_rng(2))

    def compute_logp(log_slack, spread):
        """`log_median` is marginalized in closed form."""
        shift = y.min() - np.exp(log_slack)
        log_delays = np.log(y - shift[..., None])
        logp = stats.norm.logpdf(shift, 0, 10) + log_slack + stats.halfnorm.logpdf(spread)
        logp += stats.norm.logpdf(log_delays.mean(-1), 0, np.sqrt(9 + spread**2 / y.size))
        sum_of_squares = y.size * log_delays.var(-1)
        logp = logp - log_delays.sum(-1) - (y.size - 1) * np.log(spread)
        return logp - sum_of_squares / 2 / spread**2

    grid = he.Grid(
        compute_logp, log_slack=np.linspace(-5, 4, 400), spread=np.linspace(0.01, 1.3, 800)
    )
    shift = grid.moments(lambda log_slack, spread: y.min() - np.exp(log_slack))
    return {"shift": shift, "spread": grid["spread"]}


@register_solvable(seed=2, reference=compute_curved_ridge_reference)
def build_shift_on_a_curved_ridge_model(rng):
    delay = pm.LogNormal.dist(pm.Normal("log_median", 0, 3), pm.HalfNormal("spread", 1))
    y = simulate_weakly_skewed_data(rng)
    pm.Potential("y", pm.logp(delay, y - pm.Normal("shift", 0, 10)))
