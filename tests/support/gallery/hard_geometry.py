"""Models that sample badly under a naive transform: many faces, funnels and heavy tails."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import special, stats

from support.constraints import add_constraint

from .exact import build_gauss_grid, compute_moments
from .registry import register_solvable

CUBE_DIMENSION, CUBE_TOTAL = 24, 9


def draw_ill_conditioned_matrix(size, rng):
    return (np.eye(size) + rng.normal(size=(size, size))) * rng.lognormal(size=size)


def compute_cut_cube_reference():
    share, log_weights = build_gauss_grid([0, 1])
    log_weights += stats.irwinhall.logcdf(CUBE_TOTAL - share, CUBE_DIMENSION - 1)
    return {"share": compute_moments(log_weights, share)}


@register_solvable(reference=compute_cut_cube_reference)
def build_cut_cube_model(rng):
    """The density is uniform on a thin, oblique polytope."""
    matrix = draw_ill_conditioned_matrix(CUBE_DIMENSION, rng)
    share = pm.Deterministic("share", matrix @ pm.Flat("x", shape=CUBE_DIMENSION))
    add_constraint("inside", (share > 0) & (share < 1))
    add_constraint("total", share.sum() < CUBE_TOTAL)


def simulate_contrast_frontier(rng):
    """Each of 15 contrasts has three outputs at +1 and three at -1."""
    contrasts = np.repeat(np.vstack([np.eye(15), -np.eye(15)]), 3, axis=0)
    return contrasts, 1 + contrasts @ rng.normal(0, 0.5, 15) - rng.exponential(0.5, 90)


def compute_contrast_frontier_reference():
    """Given the intercept, each effect is uniform on an interval, and the rate is a Gamma."""
    _, y = simulate_contrast_frontier(np.random.default_rng(0))
    midpoints = y.reshape(2, 15, 3).max(axis=2).mean(axis=0)
    intercept, log_weights = build_gauss_grid(midpoints.max() + np.array([0, 1, 10]))
    shape, rate = 2 + y.size, 1 + y.size * intercept - y.sum()
    log_weights += np.log(intercept[:, None] - midpoints).sum(axis=1) - shape * np.log(rate)
    return {
        "intercept": compute_moments(log_weights, intercept),
        "rate": compute_moments(log_weights, shape / rate, shape / rate**2),
    }


@register_solvable(reference=compute_contrast_frontier_reference)
def build_contrast_frontier_model(rng):
    """The intercept's limit is a maximum over every row, so the mode is a vertex."""
    contrasts, y = simulate_contrast_frontier(rng)
    design = contrasts @ draw_ill_conditioned_matrix(15, rng)
    frontier = pm.Flat("intercept") + design @ pm.Flat("beta", shape=15)
    pm.Potential("y", pm.logp(pm.Exponential.dist(pm.Gamma("rate", 2, 1)), frontier - y))


def get_crossed_effects_reference():
    """A flat `baseline` leaves each mean effect at its prior. The rate's conditional is a Gamma."""
    return {"runner_score": (0, 1), "course_score": (0, 1), "scaled_rate": (72, np.sqrt(72))}


@register_solvable(reference=get_crossed_effects_reference)
def build_crossed_effects_model(rng):
    runner, course = np.divmod(np.arange(70), 7)
    y = 5 + rng.normal(0, 1, 10)[runner] + rng.normal(0, 0.6, 7)[course] + rng.exponential(0.4, 70)
    best_time = pm.Flat("baseline")
    for name, index in [("runner", runner), ("course", course)]:
        count, sd = int(index.max()) + 1, pm.HalfNormal(f"{name}_sd", 2)
        effect = pm.Normal(f"{name}_effect", 0, sd, shape=count)
        pm.Deterministic(f"{name}_score", np.sqrt(count) * effect.mean() / sd)
        best_time += effect[index]
    rate = pm.Gamma("rate", 2, 1)
    pm.Deterministic("scaled_rate", rate * (1 + (y - best_time).sum()))
    pm.Potential("y", pm.logp(pm.Exponential.dist(rate), y - best_time))


def simulate_site_counts(rng):
    exposure = rng.uniform(0, 2, (12, 6))
    return exposure, rng.poisson(rng.gamma(3, 0.2, (12, 1)) + 0.9 * exposure)


def compute_site_rates_reference(seed=0):
    """Each site's background is marginalized by the midpoint rule."""
    mean, sd, log_weights = build_gauss_grid([-0.5, 2.2], [0, 2])
    log_weights += stats.norm.logpdf(mean, 1) + stats.halfnorm.logpdf(sd, 0, 0.5)
    slope, slope_log_weights = build_gauss_grid([-0.5, 2.5])
    logp = log_weights[:, None] + slope_log_weights + stats.norm.logpdf(slope, 1)
    edges = np.linspace(-2, 5, 1401)
    centers = (edges[1:] + edges[:-1]) / 2
    masses = np.diff(special.ndtr((edges - mean[:, None]) / sd[:, None]))
    for exposure, counts in zip(*simulate_site_counts(np.random.default_rng(seed)), strict=True):
        rate = np.maximum(centers[:, None, None] + slope[:, None] * exposure, 0)
        likelihood = np.exp((special.xlogy(counts, rate) - rate).sum(-1)) * rate.all(-1)
        logp += np.log(masses @ likelihood + 1e-300)
    return {
        name: compute_moments(special.logsumexp(logp, axis=axis), values)
        for name, values, axis in [("mean", mean, 1), ("sd", sd, 1), ("slope", slope, 0)]
    }


@register_solvable(reference=compute_site_rates_reference)
def build_site_rates_model(rng):
    """The hierarchy is centred, its limits move with `slope`, and the data allow `sd` to be 0."""
    exposure, counts = simulate_site_counts(rng)
    background = pm.Normal("background", pm.Normal("mean", 1), pm.HalfNormal("sd", 0.5), shape=12)
    pm.Poisson("counts", background[:, None] + pm.Normal("slope", 1) * exposure, observed=counts)


def compute_gamma_power_moments(shape, rate, upper, power):
    """The (mean, sd) of `x ** power`, where `x` is a Gamma variable truncated at `upper`."""
    shapes = shape + power * np.arange(3)
    integrals = special.gamma(shapes) * special.gammainc(shapes, rate * upper) / rate**shapes
    _, mean, mean_square = integrals / integrals[0]
    return mean, np.sqrt(mean_square - mean**2)


def compute_no_failures_reference():
    return {
        name: compute_gamma_power_moments(0.01, 3.01, 0.5, power)
        for name, power in [("fifth_root", 0.2), ("hundredth_root", 0.01)]
    }


@register_solvable(reference=compute_no_failures_reference)
def build_no_failures_model(rng):
    """The posterior spans hundreds of orders of magnitude, and part of it underflows."""
    rate = pm.Gamma("rate", 0.01, 0.01)
    pm.Deterministic("fifth_root", rate**0.2)
    pm.Deterministic("hundredth_root", rate**0.01)
    add_constraint("certified", rate < 0.5)
    pm.Poisson("failures", rate, observed=[0, 0, 0])


def compute_one_small_claim_reference():
    log_cap, log_weights = build_gauss_grid(np.log([0.02, 1e3, 1e6, 1e14]))
    log_weights += stats.halfcauchy.logpdf(np.exp(log_cap), 0, 3e4)
    return {"log_cap": compute_moments(log_weights, log_cap)}


@register_solvable(reference=compute_one_small_claim_reference)
def build_one_small_claim_model(rng):
    """The posterior is log-uniform over six orders of magnitude."""
    cap = pm.HalfCauchy("cap", 3e4)
    pm.Deterministic("log_cap", pt.log(cap))
    pm.Uniform("claim", 0, cap, observed=[0.02])


@register_solvable()
def build_shaft_in_bore_model(rng):
    """Data fix both diameters, so the strains must take the bound."""
    diameter = pm.LogNormal("diameter", np.log([20, 26]), 0.3, shape=2)
    strain = pm.Beta("strain", 1, 4, shape=2)
    add_constraint("clearance", diameter[0] * (1 + strain[0]) < diameter[1] * (1 - strain[1]))
    pm.Normal("gauged", diameter, 0.2, observed=[20.1, 26.2])
    pm.Normal("estimated", strain, 0.1, observed=[0.18, 0.15])
