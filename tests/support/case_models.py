"""Seeded models with discrete variables, equalities or regions, small enough for brute force."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt

TIMES = np.arange(7)


def add_occupancy(rng):
    occupied = pm.Bernoulli("occupied", pm.Beta("psi", 2, 2), shape=5)
    seen = rng.binomial(3, 0.4, 5) * rng.binomial(1, 0.6, 5)
    pm.Binomial("seen", 3, occupied * pm.Beta("detection", 2, 2), observed=seen)
    return {"occupied": range(2)}


def add_repeated_counts(rng):
    total = pm.Binomial("total", 6, pm.Beta("survival", 2, 2), shape=3)
    seen = rng.binomial(3, 0.5, (3, 2))
    pm.Binomial("seen", total[:, None], pm.Beta("detection", 2, 2), observed=seen)
    return {"total": range(7)}


def add_group_labels(rng):
    label = pm.Categorical("label", pm.Dirichlet("weights", np.ones(3)), shape=3)
    means = pm.Normal("means", shape=(2, 3))[:, label[rng.integers(3, size=8)]]
    pm.Potential("y", 0.5 * pm.logp(pm.Normal.dist(means), rng.normal(size=(2, 8))).sum())
    return {"label": range(3)}


def add_inclusion_indicators(rng):
    included, design = pm.Bernoulli("included", 0.4, shape=4), rng.normal(size=(6, 4))
    pm.Normal("y", design @ (included * pm.Normal("beta", shape=4)), observed=rng.normal(size=6))
    return {"included": range(2)}


def add_markov_chain(rng):
    transitions, states = pt.as_tensor(rng.dirichlet([1] * 3, 3)), [pm.Bernoulli("state0", 0.3)]
    for index in range(1, 4):
        states.append(pm.Categorical(f"state{index}", transitions[states[-1]]))
    pm.Normal("y", pm.Normal("means", shape=3)[pt.stack(states)], observed=rng.normal(size=4))
    return {state.name: range(3) for state in states[1:]} | {"state0": range(2)}


def add_nested_indicators(rng):
    season = pm.Bernoulli("season", 0.5)
    site = pm.Bernoulli("site", pt.switch(season, 0.8, pm.Beta("psi", 2, 2)), shape=2)
    sample = pm.Bernoulli("sample", 0.7 * site[:, None], shape=(2, 2))
    pm.Poisson("y", 0.2 + sample * pm.Exponential("rate", 1), observed=rng.poisson(1, (2, 2)))
    return dict.fromkeys(["season", "site", "sample"], range(2))


def add_group_change_points(rng):
    onset, group = pm.DiscreteUniform("onset", [0, 2], [7, 6]), rng.integers(2, size=12)
    is_late = rng.integers(7, size=12) - onset[group] >= 0
    scale = pt.switch(is_late, pm.HalfNormal("late"), pm.HalfNormal("early"))
    pm.Normal("y", 0, scale, observed=rng.normal(size=12))
    return {"onset": range(8)}


def add_change_point_with_impossible_cases(rng):
    onset, counts = pm.DiscreteUniform("onset", 0, 7), rng.poisson(2, 7) * (TIMES > 3)
    pm.Poisson("y", pm.Exponential("rate", 1) * (7 - onset > 6 - TIMES), observed=counts)
    return {"onset": range(8)}


def add_ordered_change_points(rng):
    first = pm.DiscreteUniform("first", 0, 4)
    second = pm.DiscreteUniform("second", first + rng.integers(2), 5)
    third = pm.DiscreteUniform("third", second, 7)
    regime = pt.switch(first > TIMES, 0, pt.switch(second > TIMES, 1, 2 + (third <= TIMES)))
    pm.Normal("y", pm.Normal("levels", shape=4)[regime], observed=rng.normal(size=7))
    return {"first": range(5), "second": range(6), "third": range(8)}


def add_change_point_vector(rng):
    points, times = pm.DiscreteUniform("points", 0, 10, shape=3), np.arange(10)
    if rng.random() < 0.5:
        pm.Potential("order", pt.log(pt.all(pt.diff(points) > 0)))
    regime = (times[:, None] >= points).sum(axis=1)
    pm.Normal("y", pm.Normal("levels", shape=4)[regime], observed=rng.normal(size=10))
    return {"points": range(11)}


# Each adds its variables to the current model, and returns a range that covers each discrete one.
def add_sliced_likelihood(rng):
    onset, counts = pm.DiscreteUniform("onset", -2, 8), pt.as_tensor(rng.poisson(2, 7))
    early, late = (pm.Poisson.dist(pm.Exponential(name, 1)) for name in ("early", "late"))
    pm.Potential("before", pm.logp(early, counts[:onset]))
    pm.Potential("after", pm.logp(late, counts[onset:]).sum())
    return {"onset": range(-2, 9)}


def add_slice_statistics(rng):
    start, stop = pm.DiscreteUniform("start", 0, 2), pm.DiscreteUniform("stop", 3, 6)
    design, slopes = pt.as_tensor(rng.normal(size=(7, 2))), pm.Normal("slopes", shape=2)
    segment = design[start:stop] @ slopes
    pm.Normal("y", segment.mean() + design[:start].size, observed=rng.normal())
    return {"start": range(3), "stop": range(3, 7)}


def add_boolean_selection(rng):
    flags, y = pm.Bernoulli("flags", 0.4, shape=4), pt.as_tensor(rng.normal(size=4))
    pm.Potential("y", pm.logp(pm.Normal.dist(pm.Normal("mean")), y[pt.eq(flags, 1)]).sum())
    return {"flags": range(2)}


def add_concatenated_runs(rng):
    onset, rates = pm.DiscreteUniform("onset", 0, 7), pm.Exponential("rates", 1, shape=2)
    spellings = {
        "filled": pt.concatenate([pt.ones(onset) * rates[0], pt.full(7 - onset, rates[1])]),
        "repeated": pt.concatenate([pt.repeat(rates[0], onset), pt.repeat(rates[1], 7 - onset)]),
        "assigned": pt.full(7, rates[0])[onset:].inc((rates[1] * TIMES)[onset:]),
        "overwritten": pt.full(7, rates[0])[onset:].set(rates[1]),
        "incremented": (rates[0] + TIMES)[:onset].inc(rates[1]),
        "counted": pt.repeat(rates, pt.stack([onset, 7 - onset])),
        "sliced": pt.concatenate([(rates[0] + TIMES)[:onset], pt.exp((rates[1] * TIMES)[onset:])]),
    }
    for name, rate in spellings.items():
        pm.Poisson(name, rate, observed=rng.poisson(2, 7))
    return {"onset": range(8)}


DISCRETE_BUILDERS = [
    add_occupancy,
    add_repeated_counts,
    add_group_labels,
    add_inclusion_indicators,
    add_markov_chain,
    add_nested_indicators,
    add_group_change_points,
    add_change_point_with_impossible_cases,
    add_ordered_change_points,
    add_change_point_vector,
    add_sliced_likelihood,
    add_slice_statistics,
    add_boolean_selection,
    add_concatenated_runs,
]


def add_constant_matrix(rng, unit):
    x, y = pm.Normal("x", 0, pm.LogNormal("scale"), shape=5), pm.Normal("y", 0, unit)
    return rng.normal(size=(2, 5)) @ x + y / unit - rng.normal(size=2)


def add_scaled_path(rng, unit):
    steps = pm.LogNormal("scale", np.log(unit)) * pm.Normal("steps", shape=9)
    path = pm.Normal("start", 0, unit) + steps.cumsum()
    return path.reshape((3, 3)).sum(axis=1) - unit * rng.normal(size=3)


def add_moving_row(rng, unit):
    weights = pt.sin(pm.Normal("angle") * rng.uniform(1, 3, 3) + np.arange(3))
    return (weights @ pm.Normal("x", 0, unit, shape=3) - unit)[None]


def add_moving_matrix(rng, unit):
    matrix = pt.exp(pm.Normal("rate", 0, 0.3) * rng.normal(size=(2, 4)))
    return matrix @ pm.Normal("x", 0, unit, shape=4) - unit * rng.normal(size=2)


def add_positive_weighted_sum(rng, unit):
    weights = pt.exp(-pm.LogNormal("rate") * rng.uniform(size=3))
    return (weights @ pm.Exponential("x", 1 / unit, shape=3) - 20 * unit)[None]


def add_cubic(rng, unit):
    x, y = pm.Normal("x", 0, unit, shape=2) / unit, pm.Normal("y")
    return x + pt.exp(y) * x**3 + pt.sin(y) - rng.normal(size=2)


def add_logarithms(rng, unit):
    x = pm.LogNormal("x", np.log(unit), shape=3)
    return (rng.uniform(0.5, 2, 3) @ pt.log(x / unit) - 1)[None]


def add_two_curves(rng, unit):
    a, b, c = (pm.Normal(name, 0, unit) / unit for name in "abc")
    return pt.stack([pt.sinh(a) + pt.cos(c) - rng.normal(), pt.exp(a) * b + c**2 - 1])


# Each adds variables of about the size `unit`, and returns a vector that must be zero.
RESIDUAL_BUILDERS = [
    add_constant_matrix,
    add_scaled_path,
    add_moving_row,
    add_moving_matrix,
    add_positive_weighted_sum,
    add_cubic,
    add_logarithms,
    add_two_curves,
]
