"""Models whose support is a polyhedron with more faces than dimensions."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from support.constraints import add_constraint

from .registry import register_solvable


@register_solvable()
def build_curve_within_tolerance_model(rng):
    x = np.linspace(0, 10, 40)
    y = 1 + 0.5 * x - 0.08 * x**2 + rng.uniform(-0.2, 0.2, 40)
    curve = pm.Normal("a", 0, 10) + pm.Normal("b", 0, 10) * x + pm.Normal("c", 0, 10) * x**2
    pm.Uniform("y", curve - 0.2, curve + 0.2, observed=y)


@register_solvable()
def build_rounded_clock_in_microseconds_model(rng):
    tick = np.arange(30)
    y = np.round(5.3 + 1.37 * tick) * 1e-6
    fitted = np.column_stack([np.ones(30), tick]) @ pm.Normal("beta", 0, 1e-5, shape=2)
    add_constraint("rounding", abs(y - fitted) <= 0.5e-6)


@register_solvable()
def build_feasible_diets_model(rng):
    amounts = pm.Uniform("amounts", 0, 1, shape=4)
    nutrients = rng.uniform(0.1, 1, (6, 4))
    slack = pm.math.concatenate([nutrients @ amounts - 0.8, 1.6 - nutrients @ amounts])
    pm.Potential("diet", pm.math.log(pm.math.maximum(slack, 0)))


@register_solvable()
def build_isotonic_table_model(rng):
    cell = pm.Normal("cell", 0, 2, shape=(2, 3))
    add_constraint("rows", cell[1:] > cell[:-1])
    add_constraint("columns", cell[:, 1:] > cell[:, :-1])
    pm.Normal("y", cell, 0.5, observed=[[0, 0.4, 0.3], [0.1, 0.9, 1.5]])


@register_solvable()
def build_convex_prices_model(rng):
    """The support is a simplex of slopes times a half-line, with redundant inequalities."""
    price = pm.Normal("price", 3, 5, shape=6)
    slope = pt.diff(price)
    add_constraint("convex", pt.diff(slope) >= 0)
    add_constraint("falling", (slope <= 0) & (slope >= -1))
    add_constraint("positive", price[-1] > 0)
    pm.Normal("quote", price, 0.2, observed=rng.normal([3, 2.1, 1.2, 0.6, 0.2, 0.1], 0.2))


@register_solvable()
def build_narrow_cone_model(rng):
    """The recession direction is within 0.01 radians of each of the four faces."""
    effect = pm.Normal("effect", 0, 1, shape=3)
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    normals = np.array([[1, 0, 0.01], [-1, 0, 0.01], [0, 1, 0.01], [0.2, -1, 0.01]]) @ rotation
    add_constraint("balance", normals @ effect > -0.3)
    pm.Normal("y", effect, 0.7, observed=[0.2, 0.6, -0.1])


@register_solvable()
def build_small_coefficient_model(rng):
    """Solving the last column for `strength` would make the density steep in `margin`."""
    margin, strength = pm.Normal("margin", 0.5, 0.7), pm.Normal("strength", 0.5, 0.7, shape=3)
    add_constraint("capped", margin < 1)
    coefficients = np.array([1.2, 0.5, 0.004])
    add_constraint("holds", strength[:, None] * coefficients + margin > [0.1, 0.3, 0.2])
