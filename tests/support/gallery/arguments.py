"""Models in which a distribution's argument must stay in its domain."""

import numpy as np
import pandas as pd
import pymc as pm

import hard_edges as he

from .registry import register_solvable


def get_heart_attacks_reference():
    means = [-4.010, 1.085, 1.905, 0.699, 1.355, 0.060, 0.172, 0.053, 0.463]
    return {"beta": (means, [0.088, 0.088, 0.092, 0.070, 0.089, 0.069, 0.079, 0.180, 0.090])}


@register_solvable(reference=get_heart_attacks_reference)
def build_heart_attacks_model(rng):
    table = he.data.load("heart_attacks")
    X = pd.get_dummies(table.iloc[:, 2:].astype(str), drop_first=True).to_numpy(float)
    X = np.column_stack([np.ones(len(X)), X])
    beta = pm.Normal("beta", [-3] + [0] * 8, [2] + [1] * 8)
    pm.Binomial("deaths", table["patients"], pm.math.exp(X @ beta), observed=table["deaths"])


def get_crabs_reference():
    return {"a": (0.645, 0.369), "b": ([0.462, -0.549, 0.190], [0.054, 0.261, 0.245])}


@register_solvable(reference=get_crabs_reference)
def build_crabs_model(rng):
    table = he.data.load("horseshoe_crabs")
    X = np.column_stack(
        [table["width_cm"] - 21, table["dark"] == "yes", table["good_spine"] == "yes"]
    )
    mean = pm.Normal("a", 0, 2) + pm.math.dot(pm.Data("X", X), pm.Normal("b", 0, 2, shape=3))
    pm.Poisson("satellites", mean, observed=table["satellites"])


@register_solvable()
def build_linear_rate_model(rng):
    dose = rng.uniform(0, 4, 25)
    rate = pm.Normal("a", 1, 2) + pm.Normal("b", 0, 1) * dose
    pm.Exponential("wait", rate, observed=rng.exponential(1 / (2.1 - 0.5 * dose)))


@register_solvable()
def build_linear_sd_model(rng):
    x = np.repeat([0.0, 1, 2, 3], 6)
    sd = pm.Normal("a", 0, 1) + pm.Normal("b", 0, 1) * x
    pm.Normal("y", pm.Normal("mean"), sd, observed=rng.normal(0, 0.3 + 0.4 * x))


@register_solvable()
def build_linear_probability_model(rng):
    x = rng.uniform(-1, 1, 60)
    probability = pm.Normal("a", 0.5, 1) + pm.Normal("b", 0, 1) * x
    pm.Bernoulli("y", probability, observed=rng.random(60) < 0.5 + 0.48 * x)
