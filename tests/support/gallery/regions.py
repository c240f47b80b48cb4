"""Models whose posterior occupies a union of regions, or has separate modes."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import stats

from support.constraints import add_constraint

from .exact import build_gauss_grid, compute_moments
from .registry import register_solvable


def compute_region_moments(log_weights, is_feasible, **values):
    """Return the (mean, sd) of each of `values` over the grid points where `is_feasible`."""
    log_weights = np.where(is_feasible, log_weights, -np.inf)
    return {name: compute_moments(log_weights, value) for name, value in values.items()}


def compute_either_alarm_reference():
    heat, smoke, log_weights = build_gauss_grid([-8, 1, 8], [-8, 0.5, 8])
    log_weights += stats.norm.logpdf(heat) + stats.norm.logpdf(smoke)
    log_weights += stats.norm.logpdf(1.5, heat + smoke)
    is_feasible = (heat > 1) | (smoke > 0.5)
    return compute_region_moments(
        log_weights, is_feasible, heat=heat, smoke=smoke, interaction=heat * smoke
    )


@register_solvable(reference=compute_either_alarm_reference)
def build_either_alarm_model(rng):
    heat, smoke = pm.Normal("heat"), pm.Normal("smoke")
    pm.Normal("reading", heat + smoke, observed=1.5)
    add_constraint("alarm", (heat > 1) | (smoke > 0.5))
    pm.Deterministic("interaction", heat * smoke)


DIFFERENCES = np.array([0.9, -1.1, 0.4, 1.6, -0.7, 0.1, -0.5, 0.6])


def compute_minimum_effect_reference():
    effect, sd, log_weights = build_gauss_grid([-6, -0.5, 0.5, 6], [0, 7], node_count=80)
    log_weights += stats.norm.logpdf(effect) + stats.halfnorm.logpdf(sd)
    log_weights += stats.norm.logpdf(DIFFERENCES[:, None], effect, sd).sum(0)
    return compute_region_moments(
        log_weights, abs(effect) > 0.5, effect=effect, sd=sd, effect_size=effect / sd
    )


@register_solvable(reference=compute_minimum_effect_reference)
def build_minimum_effect_model(rng):
    effect, sd = pm.Normal("effect"), pm.HalfNormal("sd")
    pm.Normal("differences", effect, sd, observed=DIFFERENCES)
    pm.Potential("relevant", pt.where(abs(effect) <= 0.5, -np.inf, 0))
    pm.Deterministic("effect_size", effect / sd)


def compute_same_sign_reference():
    direct, indirect, log_weights = build_gauss_grid([-6, 0, 6], [-6, 0, 6])
    log_weights += stats.norm.logpdf(direct) + stats.norm.logpdf(indirect)
    log_weights += stats.norm.logpdf(0.5, direct + indirect, 0.8)
    log_weights += stats.norm.logpdf(-0.1, indirect, 0.6)
    product = direct * indirect
    return compute_region_moments(
        log_weights, product > 0, direct=direct, indirect=indirect, product=product
    )


@register_solvable(reference=compute_same_sign_reference)
def build_same_sign_model(rng):
    direct, indirect = pm.Normal("direct"), pm.Normal("indirect")
    pm.Normal("total_estimate", direct + indirect, 0.8, observed=0.5)
    pm.Normal("indirect_estimate", indirect, 0.6, observed=-0.1)
    product = pm.Deterministic("product", direct * indirect)
    pm.Potential("consistent", pm.math.log(product > 0))


STOCK_TIMES, STOCK_LEVELS = np.array([-1.5, -1, -0.5, 0]), np.array([0.2, 0.9, 0.1, 0.8])


def compute_capped_growth_reference():
    trend, forecast, log_weights = build_gauss_grid([-5, 0, 5], [-8, 1, 8], node_count=64)
    level = forecast - trend
    log_weights += stats.norm.logpdf(trend) + stats.norm.logpdf(level)
    fitted = level + trend * STOCK_TIMES[:, None]
    log_weights += stats.norm.logpdf(STOCK_LEVELS[:, None], fitted, 0.7).sum(0)
    is_feasible = (trend <= 0) | (forecast < 1)
    return compute_region_moments(
        log_weights, is_feasible, trend=trend, level=level, forecast=forecast
    )


@register_solvable(reference=compute_capped_growth_reference)
def build_capped_growth_model(rng):
    trend, level = pm.Normal("trend"), pm.Normal("level")
    pm.Normal("stock", level + trend * STOCK_TIMES, 0.7, observed=STOCK_LEVELS)
    forecast = pm.Deterministic("forecast", level + trend)
    below_capacity = pm.math.switch(forecast < 1, 0, -np.inf)
    pm.Potential("capacity", pm.math.switch(trend > 0, below_capacity, 0))


RANGES = np.array([3.1, 2.8, 3.2, 2.9])


def compute_mirror_positions_reference():
    position, bias, log_weights = build_gauss_grid([-6, 0, 6], [-1.5, 1.5], node_count=160)
    log_weights += stats.norm.logpdf(position, 0.8, 2) + stats.norm.logpdf(bias, 0, 0.2)
    log_weights += stats.norm.logpdf(RANGES[:, None], np.hypot(position, 1) + bias, 0.25).sum(0)
    return compute_region_moments(
        log_weights, True, position=position, bias=bias, interaction=position * bias
    )


@register_solvable(reference=compute_mirror_positions_reference)
def build_mirror_positions_model(rng):
    """The ranges do not identify the sign of `position`, and its prior favours one sign."""
    position, bias = pm.Normal("position", 0.8, 2), pm.Normal("bias", 0, 0.2)
    pm.Normal("ranges", pm.math.sqrt(position**2 + 1) + bias, 0.25, observed=RANGES)
    pm.Deterministic("interaction", position * bias)
