"""Benchmarks of the solver on polytopes, on many scalar variables, and past a size limit."""

import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pymc as pm

import hard_edges as he
from hard_edges.solver.ir.density import build_density
from support.constraints import add_constraint

from .measuring import MissingDependencyError, compute_min_ess, measure_seconds, measure_time_ratio
from .polytopes import DEGREES_OF_FREEDOM, simulate_problem
from .samplers import run_nuts

HOPSY_VARIABLE = "HARD_EDGES_HOPSY_PYTHON"


def build_polytope_model(dimension, has_data):
    problem = simulate_problem(dimension)
    with pm.Model() as model:
        x = pm.Flat("x", shape=dimension)
        add_constraint("inside", problem.matrix @ x < problem.limits)
        if has_data:
            pm.StudentT("y", nu=DEGREES_OF_FREEDOM, mu=problem.design @ x, observed=problem.y)
    return model


def measure_hopsy_rate(dimension, has_data):
    if not (python := os.environ.get(HOPSY_VARIABLE)):
        raise MissingDependencyError(f"set {HOPSY_VARIABLE} to a Python that has hopsy 1.7")
    command = [python, "-m", "benchmarks.hopsy_rates", str(dimension), str(int(has_data))]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    output = subprocess.check_output(command, env=environment, text=True)
    proposal, rate = output.splitlines()[-1].split()
    print(f"<!-- hopsy's best: {proposal}, {float(rate):.3g} effective draws a second -->")
    return float(rate)


def compare_with_hopsy(dimension, has_data):
    hopsy_rate = measure_hopsy_rate(dimension, has_data)
    solved = he.solve(build_polytope_model(dimension, has_data))
    idata, run = run_nuts(solved, partial(compute_min_ess, names=["x"]))
    print(f"<!-- ESS {run.ess:.0f}, {idata.sample_stats['diverging'].values.sum()} divergences -->")
    return run.sampling_rate / hopsy_rate


def build_scalars_model(count):
    rng = np.random.default_rng(0)
    with pm.Model() as model:
        for index in range(count):
            upper = pm.HalfNormal(f"upper_{index}", 5)
            pm.Uniform(f"x_{index}", 0, upper, observed=rng.uniform(0, 2, 5))
    return model


def measure_scalar_scaling():
    solve_large, solve_small = (partial(he.solve, build_scalars_model(n)) for n in (100, 10))
    solve_small()  # warm the caches
    return measure_seconds(solve_large) / measure_seconds(solve_small)


def measure_refusal_ratio():
    rng = np.random.default_rng(0)
    with pm.Model() as model:
        rows = rng.normal(size=(10**6, 30)) @ pm.Normal("x", shape=30)
        add_constraint("inside", rows < rng.uniform(0.5, 1.5, 10**6))

    def solve_until_refused():
        try:
            he.solve(model)
        except ValueError as error:
            if "(size)" in str(error):
                return
            raise
        raise AssertionError("`model` was not refused for its size.")

    return measure_time_ratio(solve_until_refused, partial(build_density, model), 3)
