"""Compare solved models with other samplers and with manual reparameterisations."""

import warnings
from functools import cache, partial

import numpy as np
import pymc as pm
import pytensor
from pymc.pytensorf import join_nonshared_inputs

import hard_edges as he
from support.gallery import INEQUALITY_MODULES, SOLVABLE, select_solvable_ids
from support.gallery.moving_bounds import add_gev_likelihood, load_oxford_temperatures
from support.gallery.registry import build_seeded_model
from support.gallery.vectors import GATE_TIMES, GATE_VALUES

from .measuring import (
    compute_min_ess,
    measure_peak_bytes,
    measure_seconds,
    measure_time_ratio,
    run_timed_warm,
)
from .samplers import get_last_draw, run_nuts, run_step_method


def compile_gradient(model, point):
    """Return a function of no arguments that evaluates logp and its gradient at `point`."""
    [logp], flat_input = join_nonshared_inputs(point, [model.logp()], model.value_vars)
    function = pm.compile([flat_input], [logp, pytensor.grad(logp, flat_input)], trust_input=True)
    return partial(function, np.concatenate([np.ravel(point[v.name]) for v in model.value_vars]))


def measure_gradient_ratio(model, solved, initial_values):
    feasible_point = pm.initial_point.make_initial_point_fn(model=model, overrides=initial_values)(
        0
    )
    solved_gradient = compile_gradient(solved, solved.initial_point())
    original_gradient = compile_gradient(model, feasible_point)
    call_count = max(3, int(0.01 / min(measure_seconds(solved_gradient) for _ in range(3))))

    def call_repeatedly(function):
        return [function() for _ in range(call_count)]

    return measure_time_ratio(
        partial(call_repeatedly, solved_gradient), partial(call_repeatedly, original_gradient), 9
    )


@cache
def measure_gallery_ratios(case_id):
    model = SOLVABLE[case_id].build_model()
    compute_ess = partial(compute_min_ess, names=[rv.name for rv in model.free_RVs])
    solved, solve_seconds = run_timed_warm(lambda: he.solve(model))
    idata, solved_run = run_nuts(solved, compute_ess)
    initial_values = get_last_draw(idata, model)
    with warnings.catch_warnings(action="ignore"):  # the original model's logp reaches -inf
        gradient_free_runs = [
            run_step_method(
                model, compute_ess, step, initial_values, draws=count, tune=count // 2, chains=2
            )
            for step, count in [(pm.Slice, 300), (pm.DEMetropolisZ, 4000)]
        ]
        _, nuts_run = run_nuts(model, compute_ess, initial_points=initial_values, jitter_rvs=set())
    best_end_to_end_rate = max(run.compute_end_to_end_rate() for run in gradient_free_runs)
    best_sampling_rate = max(run.sampling_rate for run in gradient_free_runs)
    ratios = {
        "end_to_end_speedup": solved_run.compute_end_to_end_rate(solve_seconds)
        / best_end_to_end_rate,
        "solve_time": solve_seconds / nuts_run.compile_seconds,
        "sampling_speedup": solved_run.sampling_rate / best_sampling_rate,
        "speedup_over_nuts": solved_run.sampling_rate / nuts_run.sampling_rate,
        "gradient_time": measure_gradient_ratio(model, solved, initial_values),
    }
    summary = ", ".join(f"{metric} {ratio:.3g}" for metric, ratio in ratios.items())
    print(f"<!-- {case_id}: {summary} -->", flush=True)
    return ratios


def aggregate_gallery_ratios(metric, aggregate):
    case_ids = select_solvable_ids(INEQUALITY_MODULES)
    return aggregate([measure_gallery_ratios(case_id)[metric] for case_id in case_ids])


def build_manual_gev_model(rng):
    """Chapter 13's reparameterisation of the gallery's `oxford_gev`."""
    y = load_oxford_temperatures()
    scale = pm.HalfNormal("scale", 10)
    location = pm.Deterministic("location", y.min() + scale * pm.Flat("offset"))
    lower = -1 / pm.math.maximum((y.max() - location) / scale, 1 / 0.6)
    upper = 1 / pm.math.maximum((location - y.min()) / scale, 1 / 0.6)
    shape = pm.Deterministic("shape", lower + pm.Uniform("fraction") * (upper - lower))
    log_prior = pm.logp(pm.Normal.dist(85, 5), location) + pm.logp(pm.Normal.dist(0, 0.2), shape)
    pm.Potential("priors", log_prior + pm.math.log(scale * (upper - lower)))
    add_gev_likelihood(y, location, scale, shape)


# Gallery id: the builder of its manual reparameterisation, and the variables to compare.
MANUAL_MODELS = {
    "window": (
        lambda: he.models.window(*he.window.our_night(), wall=(-3, 3)),
        ["left", "right", "bottom", "top"],
    ),
    "gates": (
        lambda: he.models.spline(GATE_TIMES, GATE_VALUES, 0.05, grid=np.linspace(0, 1, 101)),
        ["height"],
    ),
    "oxford_gev": (
        lambda: build_seeded_model(build_manual_gev_model),
        ["location", "scale", "shape"],
    ),
}


def compare_with_manual_model(case_id):
    build_manual_model, names = MANUAL_MODELS[case_id]
    models = he.solve(SOLVABLE[case_id].build_model()), build_manual_model()
    compute_ess = partial(compute_min_ess, names=names)
    solved_run, manual_run = (run_nuts(model, compute_ess)[1] for model in models)
    return solved_run.sampling_rate / manual_run.sampling_rate


def build_large_frontier_model(size, rng):
    x = rng.uniform(1, 5, size)
    frontier = pm.Normal("a", 0, 5) + pm.Normal("b", 0, 2) * x
    inefficiency = pm.Exponential.dist(pm.HalfNormal("rate", 5))
    y = 1 + 0.6 * x - rng.exponential(0.5, size)
    pm.Potential("y", pm.logp(inefficiency, frontier - y))


def build_large_pareto_model(size, rng):
    alpha, minimum = pm.Gamma("alpha", 2, 0.5), pm.HalfNormal("least", 5)
    pm.Pareto("y", alpha, minimum, observed=2 * (1 + rng.pareto(2.5, size)))


def build_large_hierarchical_model(size, rng):
    group_index = np.repeat(np.arange(size), rng.geometric(0.05, size))
    age = rng.normal(size=group_index.size)
    y = rng.normal(5, 1, size)[group_index] + 0.2 * age + rng.gamma(3, 0.2, group_index.size)
    shift = pm.Normal("shift", pm.Normal("mean", 0, 10), pm.HalfNormal("sd", 2), shape=size)
    delay = pm.Gamma.dist(3, pm.HalfNormal("rate", 10))
    pm.Potential("y", pm.logp(delay, y - shift[group_index] - pm.Normal("slope") * age))


LARGE_MODELS = {
    "a frontier of 1e6 points": (build_large_frontier_model, 10**6),
    "a Pareto of 1e6 claims": (build_large_pareto_model, 10**6),
    "1,000 groups": (build_large_hierarchical_model, 1000),
}


def measure_solve_scaling(builder, full_size, resource):
    def solve_and_differentiate(size):
        solved = he.solve(build_seeded_model(partial(builder, size)))
        compile_gradient(solved, solved.initial_point())()

    run_large = partial(solve_and_differentiate, full_size)
    run_small = partial(solve_and_differentiate, full_size // 10)
    run_large(), run_small()  # warm the compiler's cache
    measure_cost = measure_seconds if resource == "time" else measure_peak_bytes
    return measure_cost(run_large) / measure_cost(run_small)


def measure_large_gradient_ratio(name):
    builder, size = LARGE_MODELS[name]
    model = build_seeded_model(partial(builder, size))
    solved = he.solve(model)
    variables = solved.replace_rvs_by_values([solved[rv.name] for rv in model.free_RVs])
    values = solved.compile_fn(variables, inputs=solved.value_vars)(solved.initial_point())
    return measure_gradient_ratio(model, solved, dict(zip(model.free_RVs, values, strict=True)))
