"""Time nutpie and PyMC's step methods. Compiling is always timed with a warm cache."""

import time
from functools import partial

import pymc as pm
from pymc.sampling.mcmc import assign_step_methods, instantiate_steppers

import hard_edges as he

from .measuring import run_timed_warm
from .nuts import SamplerRun, run_seeded_nuts

run_nuts = partial(run_seeded_nuts, seed=he.seed())


def get_last_draw(idata, model):
    return {rv.name: idata.posterior[rv.name].values[0, -1] for rv in model.free_RVs}


def create_default_step(model):
    """Return the step methods that `pm.sample` assigns to a model with discrete variables."""
    return pm.CompoundStep(instantiate_steppers(model, *assign_step_methods(model)))


def compile_step(model, create_step, initial_values=None):
    """Return `create_step(model=model)` after one iteration, since numba compiles on first use."""
    step = create_step(model=model)
    step.step(pm.initial_point.make_initial_point_fn(model=model, overrides=initial_values)(0))
    return step


def run_step_method(model, compute_ess, create_step, initial_values, **sample_options):
    step, compile_seconds = run_timed_warm(lambda: compile_step(model, create_step, initial_values))
    options = he.sampling() | {"cores": 1, "compute_convergence_checks": False} | sample_options
    # `sampling_time` would include compiling the function that records the first draw.
    timestamps = []
    options["callback"] = lambda trace, draw: timestamps.append(time.perf_counter())
    idata = pm.sample(step=step, initvals=initial_values, model=model, **options)
    return SamplerRun(compute_ess(idata), timestamps[-1] - timestamps[0], compile_seconds)
