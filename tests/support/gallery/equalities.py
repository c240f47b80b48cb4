"""Models conditioned on an equality: the limit of `abs(left - right) < eps`, as it is written."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import optimize, special, stats

import hard_edges as he
from support.constraints import add_constraint

from .exact import (
    build_gauss_grid,
    compute_linear_moments,
    compute_moments,
    condition_gaussian,
    stack_results,
)
from .registry import register_solvable

STEP_COUNT = 40
KNOT_INDICES, KNOT_VALUES = np.array([5, 13, 22, 30, 37]), np.array([0.3, -0.2, 0.5, 0.9, 0.4])
# Maps standard normal steps to a Wiener process on (0, 1].
WIENER_FACTOR = np.tri(STEP_COUNT) / np.sqrt(STEP_COUNT)


def compute_exact_spline_reference():
    log_scale, log_weights = build_gauss_grid([-3, 3], node_count=64)
    scale, identity = np.exp(log_scale), np.eye(STEP_COUNT)
    path_matrices = scale[:, None, None] * WIENER_FACTOR
    log_density, *gaussians = stack_results(
        condition_gaussian(np.zeros(STEP_COUNT), identity, matrix[KNOT_INDICES], KNOT_VALUES)
        for matrix in path_matrices
    )
    log_weights += log_density + stats.norm.logpdf(log_scale, 0, 0.5)
    return {
        "scale": compute_moments(log_weights, scale),
        "steps": compute_linear_moments(log_weights, *gaussians, identity),
        "path": compute_linear_moments(log_weights, *gaussians, path_matrices),
    }


@register_solvable(reference=compute_exact_spline_reference)
def build_exact_spline_model(rng):
    scale, steps = pm.LogNormal("scale", 0, 0.5), pm.Normal("steps", shape=STEP_COUNT)
    path = pm.Deterministic("path", scale * steps.cumsum() / np.sqrt(STEP_COUNT))
    add_constraint("knots", pt.all(pt.eq(path[KNOT_INDICES], KNOT_VALUES)))


def load_annual_investment():
    quarters = he.data.load("us_macro_quarterly").query("1989 <= year <= 2008")
    return quarters.groupby("year")["realinv"].sum().to_numpy()


def compute_annual_totals_reference():
    totals = load_annual_investment()
    size = 4 * totals.size
    log_sigma, log_weights = build_gauss_grid([3, 6])
    sigma, identity = np.exp(log_sigma), np.eye(size)
    sum_matrix = np.kron(np.eye(totals.size), np.ones(4))
    factors = [np.tri(size) * np.append(1000, np.full(size - 1, sd)) for sd in sigma]
    log_density, *gaussians = stack_results(
        condition_gaussian(np.full(size, 1000), factor, sum_matrix, totals) for factor in factors
    )
    log_weights += log_density + stats.norm.logpdf(log_sigma, np.log(50), 1)
    step_matrices = np.diff(identity, axis=0) / sigma[:, None, None]
    return {
        "sigma": compute_moments(log_weights, sigma),
        "quarterly": compute_linear_moments(log_weights, *gaussians, identity),
        "standardized_steps": compute_linear_moments(log_weights, *gaussians, step_matrices),
    }


@register_solvable(reference=compute_annual_totals_reference)
def build_annual_totals_model(rng):
    totals = load_annual_investment()
    sigma, first = pm.LogNormal("sigma", np.log(50), 1), pm.Normal.dist(1000, 1000)
    quarterly = pm.GaussianRandomWalk(
        "quarterly", sigma=sigma, init_dist=first, shape=4 * totals.size
    )
    pm.Deterministic("standardized_steps", pt.diff(quarterly) / sigma)
    pm.Deterministic("annual", quarterly.reshape((-1, 4)).sum(axis=1))
    return pm.observe(pm.modelcontext(None), {"annual": totals})


def compute_balanced_flows_reference():
    total, in_share, out_share, log_weights = build_gauss_grid([0, 25], [0, 1], [0, 1])
    inflow, outflow = (
        total[:, None] * np.column_stack([share, 1 - share]) for share in (in_share, out_share)
    )
    log_weights += 2 * np.log(total)  # each pair of flows has the Jacobian `total`
    log_weights += stats.gamma.logpdf(inflow, [2, 3]).sum(1)
    log_weights += stats.expon.logpdf(outflow, scale=[4, 1]).sum(1)
    log_weights += stats.norm.logpdf(2.5, outflow[:, 0], 0.8)
    return {
        "inflow": compute_moments(log_weights, inflow),
        "outflow": compute_moments(log_weights, outflow),
        "share": compute_moments(log_weights, in_share),
    }


@register_solvable(reference=compute_balanced_flows_reference)
def build_balanced_flows_model(rng):
    inflow, outflow = pm.Gamma("inflow", [2, 3], 1), pm.Exponential("outflow", [0.25, 1])
    pm.Normal("meter", outflow[0], 0.8, observed=2.5)
    pm.DiracDelta("balance", inflow.sum() - outflow.sum(), observed=0.0)
    pm.Deterministic("share", inflow[0] / outflow.sum())


DOSE_TIMES, ASSAY_TIMES, ASSAY_VALUES = np.arange(6), np.array([2.5, 6]), np.array([1.9, 1.7])
ASSAY_LAGS = ASSAY_TIMES[:, None] - DOSE_TIMES


def compute_decaying_doses_reference():
    rate, log_weights = build_gauss_grid([0, 2], node_count=96)
    identity = np.eye(DOSE_TIMES.size)
    matrices = np.exp(-rate[:, None, None] * ASSAY_LAGS) * (ASSAY_LAGS > 0)
    log_density, *gaussians = stack_results(
        condition_gaussian(np.ones(DOSE_TIMES.size), 0.5 * identity, matrix, ASSAY_VALUES)
        for matrix in matrices
    )
    log_weights += log_density + stats.gamma.logpdf(rate, 3, scale=1 / 8)
    forecast_matrices = np.exp(-rate[:, None, None] * (np.array([[7], [9]]) - DOSE_TIMES))
    return {
        "rate": compute_moments(log_weights, rate),
        "doses": compute_linear_moments(log_weights, *gaussians, identity),
        "forecast": compute_linear_moments(log_weights, *gaussians, forecast_matrices),
        "assays": (ASSAY_VALUES, 0),
    }


@register_solvable(reference=compute_decaying_doses_reference)
def build_decaying_doses_model(rng):
    rate, doses = pm.Gamma("rate", 3, 8), pm.Normal("doses", 1, 0.5, shape=DOSE_TIMES.size)

    def compute_concentration(times):
        lags = times[:, None] - DOSE_TIMES
        return (pm.math.exp(-rate * lags) * (lags > 0)) @ doses

    assays = pm.Deterministic("assays", compute_concentration(ASSAY_TIMES))
    pm.Potential("measured", pt.where(pt.eq(assays, ASSAY_VALUES), 0.0, -np.inf))
    pm.Deterministic("forecast", compute_concentration(np.array([7, 9])))


EXPOSURES, PREVALENCE = np.linspace(-2, 2, 21), 0.3


def compute_known_prevalence_reference():
    def compute_residual(intercept, slope):
        return special.expit(intercept + slope * EXPOSURES).mean() - PREVALENCE

    slope, log_weights = build_gauss_grid([-8, 10], node_count=200)
    intercept = np.array([optimize.brentq(compute_residual, -30, 30, (value,)) for value in slope])
    risks = special.expit(intercept[:, None] + slope[:, None] * EXPOSURES)
    log_weights -= np.log((risks * (1 - risks)).mean(1))  # the residual's derivative
    log_weights += stats.norm.logpdf(intercept, 0, 2) + stats.norm.logpdf(slope, 1, 1.5)
    exposed_risk = special.expit(intercept + slope)
    log_weights += stats.binom.logpmf(4, 6, exposed_risk)
    return {
        "intercept": compute_moments(log_weights, intercept),
        "slope": compute_moments(log_weights, slope),
        "exposed_risk": compute_moments(log_weights, exposed_risk),
        "prevalence": (PREVALENCE, 0),
    }


@register_solvable(reference=compute_known_prevalence_reference)
def build_known_prevalence_model(rng):
    """The prevalence increases with `intercept`, and has no inverse in closed form."""
    intercept, slope = pm.Normal("intercept", 0, 2), pm.Normal("slope", 1, 1.5)
    exposed_risk = pm.Deterministic("exposed_risk", pm.math.sigmoid(intercept + slope))
    pm.Binomial("cases", 6, exposed_risk, observed=4)
    risks = pm.math.sigmoid(intercept + slope * EXPOSURES)
    prevalence = pm.Deterministic("prevalence", risks.mean())
    pm.Potential("census", pm.math.switch(pm.math.neq(prevalence, PREVALENCE), -np.inf, 0))
