"""Measure time, memory and effective sample size."""

import time
import tracemalloc

import arviz as az
import numpy as np


class MissingDependencyError(Exception):
    """A benchmark needs a program that is not installed."""


def run_timed(function):
    """Return the result of `function` and its duration in seconds."""
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def run_timed_warm(function):
    """Like `run_timed`, after an untimed call that warms the compiler's cache."""
    function()
    return run_timed(function)


def measure_seconds(function):
    return run_timed(function)[1]


def measure_time_ratio(function, baseline, repeat_count=5):
    """Return the ratio of median durations. Runs are interleaved, so both see the same load."""
    function(), baseline()  # warm the caches
    durations = [
        (measure_seconds(function), measure_seconds(baseline)) for _ in range(repeat_count)
    ]
    median, baseline_median = np.median(durations, axis=0)
    return median / baseline_median


def measure_peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def compute_min_ess(idata, names):
    return compute_min_draws_ess(idata.posterior.to_dataset()[names])


def compute_min_draws_ess(draws):
    """Return the least ESS in the Dataset `draws`. A stuck element counts as one draw."""
    with np.errstate(all="ignore"):
        ess = az.ess(draws.map(lambda x: x / x.std(("chain", "draw"))))
    return min(float(ess[name].fillna(1).min()) for name in draws)
