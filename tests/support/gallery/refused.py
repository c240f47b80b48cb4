"""Models that the solver must refuse, each with the expected `Cliff.kind`."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from support.constraints import add_constraint

from .data_bounds import add_shifted_gamma_mixture
from .groups import add_reaction_time_likelihood
from .registry import register_refused


@register_refused("penalty", seed=3)
def build_penalized_reaction_times_model(rng):
    add_reaction_time_likelihood(rng, has_outliers=True)


@register_refused("penalty")
def build_large_penalty_model(rng):
    x = pm.Normal("x", shape=8)
    pm.Potential("order", pm.math.switch(pt.all(pt.diff(x) > 0), 0, -1e10))


@register_refused("mixture", seed=8)
def build_two_shifted_gammas_model(rng):
    add_shifted_gamma_mixture(rng)


@register_refused("mixture", seed=8)
def build_discontinuous_mixture_model(rng):
    y = np.where(rng.random(60) < 0.6, 5.0, 9.0) + rng.exponential(2, 60)
    early, late = pm.Normal("early", 6, 5), pm.Normal("late", 10, 5)
    component_logps = [pm.logp(pm.Exponential.dist(0.5), y - shift) for shift in (early, late)]
    pm.Potential("y", pm.math.logaddexp(*component_logps))
    add_constraint("order", (early < y.min()) & (early < late))


@register_refused("jump")
def build_sloping_step_model(rng):
    x, y = rng.normal(size=(2, 30))
    is_above = y > pm.Normal("intercept") + pm.Normal("slope") * x
    pm.Bernoulli("label", pm.math.switch(is_above, 0.8, 0.2), observed=y > 0.5 * x)


@register_refused("jump")
def build_rounded_parameter_model(rng):
    pm.Normal("y", pt.floor(pm.Normal("x", 0, 3)), 1, observed=[1.2, 2.1])


@register_refused("discrete")
def build_pooled_counts_model(rng):
    counts = pm.Poisson("counts", pm.Gamma("rate", 2, 0.2), shape=30)
    pm.Binomial("seen", counts.sum(), 0.9, observed=400)


@register_refused("equality")
def build_periodic_equality_model(rng):
    add_constraint("phase", pt.eq(pt.sin(pm.Normal("a")) + pt.sin(pm.Normal("b")), 0.5))


@register_refused("either")
def build_many_disjunctions_model(rng):
    x = pm.Normal("x", shape=12)
    add_constraint("apart", (pt.diff(x) < -1) | (pt.diff(x) > 1))


@register_refused("unsolved")
def build_periodic_inequality_model(rng):
    a, b = pm.Normal("a"), pm.Normal("b")
    add_constraint("ahead", a + pt.sin(a) > b + pt.sin(b))


@register_refused("no room")
def build_circle_within_tolerance_model(rng):
    points = (2 + rng.uniform(-0.1, 0.1, 12)) * np.exp(2j * np.pi * np.arange(12) / 12)
    x, y, radius = pm.Normal("x"), pm.Normal("y"), pm.Normal("radius", 2)
    distance = pm.math.sqrt((points.real - x) ** 2 + (points.imag - y) ** 2)
    add_constraint("close", abs(distance - radius) < 0.1)


@register_refused("branch")
def build_edges_in_many_branches_model(rng):
    a, b = pm.Normal("a", shape=12), pm.Normal("b", shape=12)
    pm.Potential("p", pm.math.switch(a > b, pm.math.switch(a + b > 0, 0, -np.inf), 0))


@register_refused("conflict")
def build_prior_below_the_data_model(rng):
    pm.Uniform("y", 0, pm.Uniform("top", 0, 2), observed=[1, 3])


@register_refused("conflict")
def build_cyclic_order_model(rng):
    x = pm.Normal("x", shape=3)
    add_constraint("order", x > x[[1, 2, 0]] + 0.1)


@register_refused("conflict")
def build_data_outside_the_support_model(rng):
    pm.Exponential("y", pm.HalfNormal("rate"), observed=[1, -1])


@register_refused("modes")
def build_clustered_cauchy_model(rng):
    location = pm.Normal("location", 0, 10)
    add_constraint("limit", location < 11)
    pm.Cauchy("y", location, 0.02, observed=[-10, -6, -2, 2, 6, 10])


@register_refused("not finite")
def build_undefined_term_model(rng):
    x = pm.Normal("x")
    add_constraint("positive", x > 0)
    pm.Potential("overflow", pt.exp(1000 + x) - pt.exp(1000 + 2 * x))


@register_refused("ties")
def build_tied_window_model(rng):
    pm.Uniform("x", pm.Uniform("left", -3, 3), pm.Uniform("right", -3, 3), observed=[1.0] * 5)


@register_refused("matrix")
def build_elementwise_correlations_model(rng):
    y = rng.multivariate_normal([0] * 3, [[1, 0.8, 0.7], [0.8, 1, 0.2], [0.7, 0.2, 1]], 8)
    a, b, c = pm.Uniform("r", -1, 1, shape=3)
    correlations = pt.stacklists([[1.0, a, b], [a, 1.0, c], [b, c, 1.0]])
    pm.MvNormal("y", np.zeros(3), correlations, observed=y)
