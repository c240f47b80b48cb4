"""Time `he.sample` from call to result, against emcee and against `pm.sample`."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import arviz as az
import emcee
import numpy as np
import pymc as pm
import pytensor.tensor as pt

import hard_edges as he
from hard_edges.solver.sampling import compilation

from .measuring import compute_min_ess, measure_time_ratio, run_timed
from .samplers import get_last_draw

DATA_SIZES = (45, 80, 120)  # after a first fit to 60 values
STEPS_PER_PARAMETER = 600


class RefitCase(NamedTuple):
    """`compute_logp` takes a row of parameters for each walker, in the model's order."""

    simulate_data: Callable
    add_variables: Callable
    compute_logp: Callable


def compute_normal_logp(x, mean, sd):
    return -0.5 * ((x - mean) / sd) ** 2


def add_weibull(y):
    shift, shape = pm.Normal("shift", 0, 5), pm.TruncatedNormal("shape", 2, 1, lower=1)
    pm.Potential("y", pm.logp(pm.Weibull.dist(shape, pm.HalfNormal("scale", 5)), y - shift))


def compute_weibull_logp(rows, y):
    shift, shape, scale = rows.T[..., None]
    z = (y - shift) / scale
    logp = (np.log(shape / scale) + (shape - 1) * np.log(z) - z**shape).sum(axis=1)
    prior = compute_normal_logp(rows, [0, 2, 0], [5, 1, 5]).sum(axis=1)
    return np.where(rows[:, 1] > 1, logp + prior, -np.inf)


def add_gev(y):
    location, scale = pm.Normal("location", 0, 5), pm.HalfNormal("scale", 5)
    shape = pm.Normal("shape", 0, 0.2)
    log_z = pt.log(1 + shape * (y - location) / scale)
    pm.Potential("y", -pt.log(scale) - (1 + 1 / shape) * log_z - pt.exp(-log_z / shape))


def compute_gev_logp(rows, y):
    location, scale, shape = rows.T[..., None]
    log_z = np.log1p(shape * (y - location) / scale)
    logp = (-np.log(scale) - (1 + 1 / shape) * log_z - np.exp(-log_z / shape)).sum(axis=1)
    return logp + compute_normal_logp(rows, 0, [5, 5, 0.2]).sum(axis=1)


def add_window(points):
    lower, upper = pm.Normal("lower", 0, 3, shape=2), pm.Normal("upper", 0, 3, shape=2)
    pm.Uniform("points", lower, upper, observed=points)


def compute_window_logp(rows, points):
    lower, upper = rows[:, :2], rows[:, 2:]
    is_inside = ((lower < points.min(axis=0)) & (upper > points.max(axis=0))).all(axis=1)
    logp = -len(points) * np.log(upper - lower).sum(axis=1)
    return np.where(is_inside, logp + compute_normal_logp(rows, 0, 3).sum(axis=1), -np.inf)


def simulate_counts(rng, size):
    design = rng.uniform(size=(size, 5))
    return design, rng.poisson(0.3 + design @ [3, 0, 1, 0.2, 2])


def add_linear_rate(data):
    intercept, slopes = pm.Normal("intercept", 0, 3), pm.Normal("slopes", 0, 3, shape=5)
    pm.Poisson("counts", intercept + data[0] @ slopes, observed=data[1])


def compute_linear_rate_logp(rows, data):
    rate = rows[:, :1] + rows[:, 1:] @ data[0].T
    return (data[1] * np.log(rate) - rate).sum(axis=1) + compute_normal_logp(rows, 0, 3).sum(axis=1)


def simulate_ranks(rng, size):
    group = np.arange(size) % 10
    return group, rng.normal(0.2 * group)


def add_ordered_means(data):
    means = pm.Normal("means", 0, 3, shape=10)
    pm.Potential("order", pt.switch(pt.diff(means) > 0, 0, -np.inf))
    pm.Normal("y", means[data[0]], pm.HalfNormal("sd", 3), observed=data[1])


def compute_ordered_means_logp(rows, data):
    means, sd = rows[:, :-1], rows[:, -1:]
    logp = (compute_normal_logp(data[1], means[:, data[0]], sd) - np.log(sd)).sum(axis=1)
    is_ordered = (np.diff(means) > 0).all(axis=1)
    return np.where(is_ordered, logp + compute_normal_logp(rows, 0, 3).sum(axis=1), -np.inf)


def simulate_delays(rng, size):
    group = np.arange(size) % 17
    return group, rng.normal(5, 1, 17)[group] + rng.exponential(0.5, size)


def add_group_shifts(data):
    mean, sd, rate = pm.Normal("mean", 0, 10), pm.HalfNormal("sd", 10), pm.HalfNormal("rate", 10)
    shift = pm.Normal("shift", mean, sd, shape=17)
    pm.Potential("y", pm.logp(pm.Exponential.dist(rate), data[1] - shift[data[0]]))


def compute_group_shifts_logp(rows, data):
    (mean, sd, rate), shift = rows.T[:3, :, None], rows[:, 3:]
    delay = data[1] - shift[:, data[0]]
    logp = (np.log(rate) - rate * delay).sum(axis=1)
    logp += (compute_normal_logp(shift, mean, sd) - np.log(sd)).sum(axis=1)
    logp += compute_normal_logp(rows[:, :3], 0, 10).sum(axis=1)
    return np.where((delay > 0).all(axis=1), logp, -np.inf)


REFIT_CASES = {
    "weibull": RefitCase(
        lambda rng, n: 2 + 3 * rng.weibull(2.2, n), add_weibull, compute_weibull_logp
    ),
    "gev": RefitCase(lambda rng, n: rng.gumbel(3, 1, n), add_gev, compute_gev_logp),
    "window": RefitCase(lambda rng, n: rng.uniform(-1, 2, (n, 2)), add_window, compute_window_logp),
    "linear_rate": RefitCase(simulate_counts, add_linear_rate, compute_linear_rate_logp),
    "ordered_means": RefitCase(simulate_ranks, add_ordered_means, compute_ordered_means_logp),
    "group_shifts": RefitCase(simulate_delays, add_group_shifts, compute_group_shifts_logp),
}


def build_model(case, data):
    with pm.Model() as model:
        case.add_variables(data)
    return model


def sample_model(model):
    return he.sample(model, cores=1, **he.sampling())


def run_emcee(case, data, start):
    """Return the least ESS, with the walkers taken for chains and the first tenth discarded."""

    def compute_logp(rows):
        with np.errstate(all="ignore"):
            logp = case.compute_logp(rows, data)
        return np.where(np.isnan(logp), -np.inf, logp)

    sampler = emcee.EnsembleSampler(*start.shape, compute_logp, vectorize=True)
    sampler.random_state = np.random.RandomState(he.seed()).get_state()
    step_count = STEPS_PER_PARAMETER * start.shape[1]
    _, seconds = run_timed(lambda: sampler.run_mcmc(start, step_count))
    draws = sampler.get_chain(discard=step_count // 10)
    return az.ess(draws, chain_axis=1, draw_axis=0).min(), seconds


@cache
def compare_refit_with_emcee(name):
    """Our time includes building the model. emcee's walkers start at draws from the posterior."""
    case, rng = REFIT_CASES[name], np.random.default_rng(he.seed())
    sample_model(build_model(case, case.simulate_data(rng, 60)))
    totals = np.zeros((2, 2))
    for data in (case.simulate_data(rng, size) for size in DATA_SIZES):
        idata, seconds = run_timed(lambda: sample_model(build_model(case, data)))  # noqa: B023
        names = [rv.name for rv in build_model(case, data).free_RVs]
        draws = np.hstack([idata.posterior[name].values[0].reshape(1000, -1) for name in names])
        start = draws[::10][: max(32, 4 * draws.shape[1])]
        totals += [(compute_min_ess(idata, names), seconds), run_emcee(case, data, start)]
    ours, theirs = totals[:, 0] / totals[:, 1]
    print(f"<!-- {name}: refit {ours / theirs:.3g}, in {totals[0, 1] / 3:.2f} s -->", flush=True)
    return ours / theirs


@cache
def compare_first_fit_with_plain(name):
    case = REFIT_CASES[name]
    model = build_model(case, case.simulate_data(np.random.default_rng(he.seed()), 60))
    start = get_last_draw(sample_model(model), model)

    def fit_first():
        compilation._cache.clear()
        sample_model(model)

    def fit_plain():
        with warnings.catch_warnings(action="ignore"):  # its logp reaches -inf
            pm.sample(model=model, initvals=start, cores=1, **he.sampling())

    try:
        ratio = measure_time_ratio(fit_first, fit_plain, 1)
    except RuntimeError:  # no jittered start was feasible
        return np.nan
    print(f"<!-- {name}: first fit {ratio:.3g} -->", flush=True)
    return ratio


def aggregate_ratios(compare, aggregate):
    ratios = np.array([*map(compare, REFIT_CASES)])
    return aggregate(ratios[~np.isnan(ratios)])


aggregate_refit_ratios = partial(aggregate_ratios, compare_refit_with_emcee)
aggregate_first_fit_ratios = partial(aggregate_ratios, compare_first_fit_with_plain)
