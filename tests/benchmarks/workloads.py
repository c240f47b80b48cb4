"""Benchmarks of the exact samplers, the shared models and the chapters. Each returns a ratio."""

import logging
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path

import arviz as az
import cmdstanpy
import nbformat
import numpy as np
import nutpie
import pymc as pm
from nbclient import NotebookClient

import hard_edges as he
from hard_edges.window import PUBLISHED_X, PUBLISHED_Y, WALL

from .measuring import (
    MissingDependencyError,
    compute_min_ess,
    measure_peak_bytes,
    measure_seconds,
    measure_time_ratio,
    run_timed,
)

NOTEBOOK_DIRECTORY = Path(he.__file__).parents[1]
PUBLISHED_AXES = PUBLISHED_X, PUBLISHED_Y
GATE_TIMES, GATE_VALUES = [0.25, 0.5, 0.75, 1], [0.05, 0.15, 0.5, 0.3]
GRID = np.linspace(0, 1, 101)
MINIMAL_NOTEBOOK_SOURCE = """
import pymc as pm
with pm.Model():
    pm.Normal("y", pm.Normal("mean"), observed=[0.1, -0.4, 1.2])
    pm.sample(chains=4, progressbar=False)
"""
rng = np.random.default_rng(he.seed())


def sample_exact_edges(axis):
    return he.Edges.from_extremes(*axis, wall=WALL).sample(10**6, rng=rng)


def compare_exact_draws_with_uniforms():
    return measure_time_ratio(
        lambda: sample_exact_edges(PUBLISHED_X), lambda: rng.random((10**6, 2)), 15
    )


def measure_cmdstan_ess_per_second():
    try:
        cmdstanpy.cmdstan_path()
    except ValueError:
        message = "CmdStan was not found; set CMDSTAN to its directory"
        raise MissingDependencyError(message) from None
    logging.getLogger("cmdstanpy").disabled = True
    counts, minima, maxima = np.transpose(PUBLISHED_AXES)
    data = dict(n=int(counts[0]), A=WALL[0], B=WALL[1], smallest=minima, largest=maxima)
    with tempfile.TemporaryDirectory() as build_directory:
        stan_file = shutil.copy(Path(__file__).with_name("window.stan"), build_directory)
        model = cmdstanpy.CmdStanModel(stan_file=stan_file)
        fit = model.sample(data, chains=4, parallel_chains=1, seed=he.seed(), show_progress=False)
        idata = az.from_cmdstanpy(fit)
        csv_text = "".join(Path(path).read_text() for path in fit.csv_files)
    # Stan's own timing excludes process start-up and file input.
    sampling_seconds = sum(map(float, re.findall(r"([\d.]+) seconds \(Total\)", csv_text)))
    marginals = [he.Edges.from_extremes(*axis, wall=WALL).lower for axis in PUBLISHED_AXES]
    expected = [edge.mean() for edge in marginals], [edge.std() for edge in marginals]
    he.checks.agree(idata, {"low": expected})
    return compute_min_ess(idata, ["low", "high"]) / sampling_seconds


def compare_exact_draws_with_cmdstan():
    def sample_both_axes():
        return [sample_exact_edges(axis) for axis in PUBLISHED_AXES]

    stan_rate = measure_cmdstan_ess_per_second()
    return 10**6 / np.median([measure_seconds(sample_both_axes) for _ in range(5)]) / stan_rate


def measure_window_time_scaling():
    def create_workload(star_count):
        x, y = rng.uniform(-1, 1.5, size=(2, star_count))
        return lambda: pm.sample(model=he.models.window(x, y, wall=WALL), **he.sampling())

    return measure_time_ratio(create_workload(10**6), create_workload(10), 3)


def compare_bridge_paths_with_normals():
    return measure_time_ratio(
        lambda: he.Bridge(GATE_TIMES, GATE_VALUES).sample(GRID, 10**5, rng=rng),
        lambda: rng.standard_normal((10**5, GRID.size)),
    )


def compare_spline_with_rejection():
    def sample_by_rejection():
        for _ in range(50):
            paths = (0.1 * rng.standard_normal((10_000, 100))).cumsum(axis=1)
            paths[(np.abs(paths[:, 24::25] - GATE_VALUES) < 0.05).all(axis=1)]

    # The observed count, about a dozen, would be too noisy.
    acceptance_probability = np.exp(he.Gates(GATE_TIMES, GATE_VALUES, 0.05).log_probability)
    expected_accepted_count = 500_000 * acceptance_probability
    compiled = nutpie.compile_pymc_model(he.models.spline(GATE_TIMES, GATE_VALUES, 0.05, grid=GRID))
    sample = partial(nutpie.sample, compiled, chains=4, progress_bar=False, save_warmup=False)
    ratios = []
    for seed in range(5):
        idata, sampling_seconds = run_timed(partial(sample, seed=seed))
        # The path is constant at time 0, where its ESS is undefined.
        idata = idata.isel({idata.posterior["path"].dims[-1]: slice(1, None)})
        nuts_rate = compute_min_ess(idata, ["path"]) / sampling_seconds
        ratios.append(nuts_rate / (expected_accepted_count / measure_seconds(sample_by_rejection)))
    return np.median(ratios)


def create_path_workload(class_name, point_count):
    times = np.arange(1.0, point_count + 1)
    values = np.random.default_rng(0).normal(size=point_count).cumsum()

    def compute_posterior():
        if class_name == "Gates":
            path = he.Gates(times, values, 0.5)
        else:
            path = he.Bridge(times, values, error=0.5)
        return path.mean(times - 0.5), path.std(times - 0.5), path.sample(times, 10, rng=rng)

    return compute_posterior


def measure_path_time_scaling(class_name):
    run_large, run_small = (create_path_workload(class_name, count) for count in (10**4, 10**3))
    return measure_time_ratio(run_large, run_small, 1 if class_name == "Gates" else 5)


def measure_path_memory_scaling(class_name):
    run_large, run_small = (create_path_workload(class_name, count) for count in (10**4, 10**3))
    return measure_peak_bytes(run_large) / measure_peak_bytes(run_small)


def execute_notebook(notebook):
    NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOK_DIRECTORY}}).execute()


def compare_chapter_with_minimal_notebook(path):
    minimal = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(MINIMAL_NOTEBOOK_SOURCE)])
    chapter = nbformat.read(path, as_version=4)
    return measure_time_ratio(
        lambda: execute_notebook(chapter), lambda: execute_notebook(minimal), 1
    )
