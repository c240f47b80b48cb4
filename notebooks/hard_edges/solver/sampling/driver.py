"""Sample an analysed model, and warn of poor diagnostics."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import xarray as xr
from pymc.pytensorf import rvs_in_graph
from pytensor.gradient import NullTypeGradError
from pytensor.graph.replace import graph_replace

from ...checks.diagnostics import problems
from ..calibration.power_tails import shorten_power_tails
from ..model_rewrite.solved_model import rewrite_model
from ..result import AnalysisResult
from .expansion import build_fit
from .posterior import build_default_calibration, compile_posterior

CAUTIOUS_TARGET_ACCEPTS = (0.95, 0.99)


def sample_analysis(
    analysis: AnalysisResult, options: dict[str, Any], report: Callable[[str], None]
) -> xr.DataTree:
    """`options` are `pm.sample`'s. `report` shows a line of progress."""
    density = analysis.leaves[0].density
    if density.discrete or _has_random_deterministic(density.model):
        return _sample_with_pymc(analysis, options)
    report_compilation = partial(report, "Compiling, for the first fit only.")
    try:
        posterior = compile_posterior(analysis, report_compilation)
    except NotImplementedError, NullTypeGradError:
        return _sample_with_pymc(analysis, options)
    options = {name: value for name, value in options.items() if value is not None}
    options["progress_bar"] = options.pop("progressbar")
    raw = posterior.sample_coordinates(**options)
    if (count := _count_divergences(raw)) and analysis.is_unchanged:  # so it has no calibration
        default = build_default_calibration(analysis)
        if (shortened := shorten_power_tails(default)) is not default:
            report(f"{count:,} divergences. Sampling again with shorter tails on the log scale.")
            posterior = compile_posterior(analysis, report_compilation, shortened)
            raw = posterior.sample_coordinates(**options)
    for target_accept in () if "target_accept" in options else CAUTIOUS_TARGET_ACCEPTS:
        if count := _count_divergences(raw):
            report(f"{count:,} divergences. Sampling again at target_accept={target_accept}.")
            raw = posterior.sample_coordinates(**options, target_accept=target_accept)
            raw["sample_stats"].attrs["target_accept"] = target_accept
    return build_fit(density, posterior, raw, np.random.default_rng(options.get("random_seed")))


def warn_of_problems(fit: xr.DataTree, model: pm.Model) -> None:
    """A summed variable is drawn exactly, given the others, and may rightly be constant."""
    is_summed = "accepted" not in fit["sample_stats"] and "diverging" in fit["sample_stats"]
    names = [rv.name for rv in model.free_RVs if "float" in rv.dtype or not is_summed]
    varying = [
        name
        for name in names
        if np.ptp(np.asarray(fit["posterior"][name], float), axis=(0, 1)).any()
    ]
    has_divergences = np.asarray(fit["sample_stats"].get("diverging"), bool).any()
    if (varying or has_divergences) and (findings := problems(fit, varying or names)):
        is_short = all(problem.needs_more_draws for problem in findings)
        summary = "This fit only needs more draws." if is_short else "This fit cannot be trusted."
        lines = [summary, *(f"- {problem}" for problem in findings)]
        warnings.warn("\n".join(lines), stacklevel=3)


def _count_divergences(raw: xr.DataTree) -> int:
    return int(raw["sample_stats"]["diverging"].sum())


def _has_random_deterministic(model: pm.Model) -> bool:
    placeholders = {rv: rv.type() for rv in model.basic_RVs}
    outputs = model.deterministics and graph_replace(
        model.deterministics, placeholders, strict=False
    )
    return bool(outputs and rvs_in_graph(outputs))


def _sample_with_pymc(analysis: AnalysisResult, options: dict[str, Any]) -> xr.DataTree:
    """nutpie needs a gradient, samples no discrete variable, and draws no random Deterministic."""
    original, solved = analysis.density.model, rewrite_model(analysis)
    for name, x in analysis.density.original.variables.items():
        if solved[name] in solved.free_RVs:
            solved.set_initval(solved[name], analysis.density.original.initial_point[x])
    fit = pm.sample(
        model=solved,
        compute_convergence_checks=False,
        quiet=not options["progressbar"],
        **{name: value for name, value in options.items() if value is not None},
    )
    added = [rv.name for rv in solved.free_RVs if rv.name not in original.named_vars]
    axes = [dim for name in added for dim in fit["posterior"][name].dims[2:]]
    fit["posterior"] = fit["posterior"].to_dataset().drop_vars([*added, *axes])
    return fit
