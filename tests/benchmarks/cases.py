"""Benchmarks of the solver on discrete variables, change points, equalities and smooth models."""

import os
import subprocess
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from scipy import linalg

import hard_edges as he
from support.constraints import add_constraint
from support.gallery import SMOOTH, SOLVABLE, change_points, discrete, select_solvable_ids
from support.gallery.equalities import (
    KNOT_INDICES,
    KNOT_VALUES,
    WIENER_FACTOR,
    load_annual_investment,
)
from support.gallery.registry import build_seeded_model
from support.gallery.standard import select_regular_elements

from .marginalized import build_change_point_model, compute_rate_ess, create_change_point_model
from .measuring import MissingDependencyError, compute_min_draws_ess, measure_time_ratio
from .samplers import compile_step, create_default_step, get_last_draw, run_nuts, run_step_method

EXTRAS_VARIABLE = "HARD_EDGES_EXTRAS_PYTHON"


def create_ess_function(case_id):
    """Return a function for a fit's least ESS, over free elements that vary in the reference."""
    case = SOLVABLE[case_id]
    names, reference = [rv.name for rv in case.build_model().free_RVs], case.get_reference()

    def compute_ess(idata):
        selections = (select_regular_elements(idata.posterior[n], *reference[n])[0] for n in names)
        return min(compute_min_draws_ess(draws.to_dataset()) for draws in selections if draws.size)

    return compute_ess


def measure_default_sampler_rate(model, compute_ess, initial_values, **sample_options):
    with warnings.catch_warnings(action="ignore"):  # the original model's logp reaches -inf
        run = run_step_method(
            model, compute_ess, create_default_step, initial_values, **sample_options
        )
    return run.sampling_rate


@cache
def compare_with_default_sampler(case_id):
    model, compute_ess = SOLVABLE[case_id].build_model(), create_ess_function(case_id)
    idata, solved_run = run_nuts(he.solve(model), compute_ess)
    default_rate = measure_default_sampler_rate(model, compute_ess, get_last_draw(idata, model))
    ratio = solved_run.sampling_rate / default_rate
    print(f"<!-- {case_id}: sampling_speedup {ratio:.3g} -->", flush=True)
    return ratio


def select_discrete_ids():
    case_ids = select_solvable_ids([discrete, change_points])
    return [case_id for case_id in case_ids if SOLVABLE[case_id].build_model().discrete_value_vars]


def aggregate_discrete_speedups(aggregate):
    return aggregate([compare_with_default_sampler(case_id) for case_id in select_discrete_ids()])


def measure_marginalized_rate(candidate_count):
    if not (python := os.environ.get(EXTRAS_VARIABLE)):
        message = f"set {EXTRAS_VARIABLE} to a Python that has pymc-extras 0.16 and nutpie"
        raise MissingDependencyError(message)
    # The cost is quadratic in `candidate_count`. Shorter chains would raise the share of tuning.
    chain_count = 4 if candidate_count <= 100 else 1
    arguments = map(str, (candidate_count, chain_count, he.seed()))
    output = subprocess.check_output(
        [python, "-m", "benchmarks.marginalized", *arguments],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        text=True,
    )
    return float(output.splitlines()[-1])


def compare_with_marginalize(candidate_count):
    marginalized_rate = measure_marginalized_rate(candidate_count)
    solved = he.solve(create_change_point_model(candidate_count))
    return run_nuts(solved, compute_rate_ess)[1].sampling_rate / marginalized_rate


def build_null_space_spline_model(rng):
    """`scale` is a common factor of the coefficients, so the null space is constant."""
    matrix = WIENER_FACTOR[KNOT_INDICES]
    basis, scale = linalg.null_space(matrix), pm.LogNormal("scale", 0, 0.5)
    particular = linalg.pinv(matrix) @ KNOT_VALUES / scale
    coordinates = pm.Normal("coordinates", shape=basis.shape[1])
    steps = pm.Deterministic("steps", particular + basis @ coordinates)
    pm.Deterministic("path", scale * steps.cumsum() / np.sqrt(len(basis)))
    pm.Potential("knots", -(particular**2).sum() / 2 - KNOT_VALUES.size * pt.log(scale))


def build_null_space_totals_model(rng):
    totals, basis = load_annual_investment(), linalg.null_space(np.ones((1, 4)))
    sigma = pm.LogNormal("sigma", np.log(50), 1)
    coordinates = pm.Flat("coordinates", shape=(totals.size, 3))
    quarterly = pm.Deterministic("quarterly", (totals[:, None] / 4 + coordinates @ basis.T).ravel())
    pm.Deterministic("standardized_steps", pt.diff(quarterly) / sigma)
    pm.Potential("first", pm.logp(pm.Normal.dist(1000, 1000), quarterly[0]))
    pm.Potential("steps", pm.logp(pm.Normal.dist(0, sigma), pt.diff(quarterly)))


# Gallery id: the builder of its manual reparameterisation.
NULL_SPACE_MODELS = {
    "exact_spline": build_null_space_spline_model,
    "annual_totals": build_null_space_totals_model,
}


def compare_with_null_space_model(case_id):
    solved = he.solve(SOLVABLE[case_id].build_model())
    models = solved, build_seeded_model(NULL_SPACE_MODELS[case_id])
    compute_ess = create_ess_function(case_id)
    solved_run, manual_run = (run_nuts(model, compute_ess)[1] for model in models)
    return solved_run.sampling_rate / manual_run.sampling_rate


def build_large_n_mixture_model(site_count, rng):
    counts = rng.binomial(rng.poisson(4, (site_count, 1)), 0.5, (site_count, 3))
    abundance = pm.Poisson("abundance", pm.Gamma("rate", 2, 0.5), shape=site_count)
    pm.Binomial("counts", abundance[:, None], pm.Uniform("p"), observed=counts)


def build_large_spline_model(step_count, rng):
    path = pm.LogNormal("scale", 0, 0.5) * pm.Normal("steps", shape=step_count).cumsum()
    add_constraint("knots", pt.eq(path[9::10], rng.normal(size=step_count).cumsum()[9::10]))


def build_large_totals_model(step_count, rng):
    totals = rng.normal(size=step_count).cumsum().reshape(-1, 4).sum(axis=1)
    sigma, first = pm.LogNormal("sigma", 0, 1), pm.Normal.dist(0, 10)
    path = pm.GaussianRandomWalk("path", sigma=sigma, init_dist=first, shape=step_count)
    pm.Deterministic("totals", path.reshape((-1, 4)).sum(axis=1))
    return pm.observe(pm.modelcontext(None), {"totals": totals})


LARGE_MODELS = {
    "an N-mixture of 10,000 sites": (build_large_n_mixture_model, 10_000),
    "a change point among 10,000": (build_change_point_model, 10_000),
    "a path of 10,000 steps through 1,000 points": (build_large_spline_model, 10_000),
    "a path of 10,000 steps with sums over periods of four": (build_large_totals_model, 10_000),
}


def compile_plain_model(model):
    """Compile what `pm.sample` would: nutpie does not sample discrete variables."""
    if model.discrete_value_vars:
        return compile_step(model, create_default_step)
    return nutpie.compile_pymc_model(model)


def compare_smooth_solve_with_compile(case_id):
    model = SMOOTH[case_id].build_model()
    ratio = measure_time_ratio(partial(he.solve, model), partial(compile_plain_model, model), 3)
    print(f"<!-- {case_id}: solve_time {ratio:.3g} -->", flush=True)
    return ratio


def measure_worst_smooth_solve_ratio():
    return max(map(compare_smooth_solve_with_compile, SMOOTH))
