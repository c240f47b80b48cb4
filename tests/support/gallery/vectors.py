"""Models with linear inequalities on a vector."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters

import hard_edges as he
from support.constraints import add_constraint

from .registry import register_solvable

GATE_TIMES, GATE_VALUES = [0.25, 0.5, 0.75, 1], np.array([0.05, 0.15, 0.5, 0.3])


def compute_gates_reference():
    gates = he.Gates(GATE_TIMES, GATE_VALUES, 0.05)
    return {
        "height": (gates.mean(GATE_TIMES), gates.std(GATE_TIMES)),
        "early": (gates.mean(0.1), gates.std(0.1)),
    }


@register_solvable(reference=compute_gates_reference)
def build_gates_model(rng):
    increments = pm.Normal("increments", 0, 0.1, shape=100)
    height = pm.Deterministic("height", increments.cumsum()[24::25])
    pm.Deterministic("early", increments[:10].sum())
    add_constraint("gates", pm.math.all(abs(height - GATE_VALUES) < 0.05))


def estimate_order_statistic_moments(sample):
    draws = np.sort(sample(np.random.default_rng(1), (400_000, 15)), axis=1)
    return {"level": (draws.mean(axis=0), draws.std(axis=0))}


def estimate_ordered_normals_reference():
    return estimate_order_statistic_moments(lambda rng, shape: rng.normal(size=shape))


@register_solvable(reference=estimate_ordered_normals_reference)
def build_ordered_normals_model(rng):
    add_constraint("order", pt.diff(pm.Normal("level", shape=15)) > 0)


def estimate_ordered_uniforms_reference():
    return estimate_order_statistic_moments(lambda rng, shape: rng.uniform(2, 3, shape))


@register_solvable(reference=estimate_ordered_uniforms_reference)
def build_ordered_uniforms_model(rng):
    level = pm.Uniform("level", 2, 3, shape=15)
    pm.Potential("order", pm.math.switch(pt.any(level[1:] < level[:-1]), -np.inf, 0))


@register_solvable()
def build_monotone_doses_model(rng):
    dose = np.repeat(np.arange(5), 4)
    level = pm.HalfNormal("level", 3, shape=5)
    pm.Potential("rising", check_parameters(pt.zeros(()), level[1:] >= level[:-1]))
    y = rng.normal(np.array([0, 0.2, 0.2, 1, 1.1])[dose], 0.5)
    pm.Normal("y", level[dose], 0.5, observed=y)


def get_seven_inequalities_reference():
    means = [0.6337, -0.4889, 0.0938, 0.0879, -0.0885, 0.3613, -0.1284, -0.1201, -0.0612]
    sds = [0.0610, 0.0521, 0.0533, 0.0626, 0.0488, 0.0587, 0.0589, 0.0687, 0.0444]
    return {"beta": (means, sds), "sigma": (0.4994, 0.0503)}


@register_solvable(seed=13, reference=get_seven_inequalities_reference)
def build_seven_inequalities_model(rng):
    X = rng.normal(size=(60, 9))
    y = X @ np.array([0.5, -0.5, 0.05, 0.0, -0.05, 0.3, -0.2, -0.1, 0.0]) + rng.normal(0, 0.5, 60)
    A = np.zeros((7, 9))
    A[0, :2] = A[1, 2] = A[3, 2:5] = A[4, 5] = A[6, 5:] = 1
    A[2, 4] = A[5, 8] = -1
    beta, sigma = pm.Normal("beta", 0, 1, shape=9), pm.HalfNormal("sigma", 1)
    pm.Potential("signs", pm.math.log(pm.math.switch(A @ beta >= 0, 1.0, 0.0)))
    pm.Normal("y", X @ beta, sigma, observed=y)


@register_solvable()
def build_unordered_cutpoints_model(rng):
    x = rng.normal(size=40)
    grade = np.digitize(x + rng.logistic(size=40), [-1, 0, 1.5])
    cutpoints = pm.Normal("cuts", 0, 2, shape=3)
    pm.OrderedLogistic("grade", pm.Normal("slope") * x, cutpoints, observed=grade, compute_p=False)


def estimate_ordered_simplex_reference():
    draws = np.random.default_rng(1).dirichlet([16, 5, 9, 4], 4_000_000)
    accepted = draws[(np.diff(draws) < 0).all(axis=1)]
    return {"share": (accepted.mean(axis=0), accepted.std(axis=0))}


@register_solvable(reference=estimate_ordered_simplex_reference)
def build_ordered_simplex_model(rng):
    proportions = pm.Dirichlet("share", np.ones(4))
    add_constraint("order", pt.diff(proportions) < 0)
    pm.Multinomial("counts", 30, proportions, observed=[15, 4, 8, 3])
