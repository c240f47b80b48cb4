"""Apply thresholds to ArviZ's convergence diagnostics, and explain each failure."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from .chain_statistics import (
    MAX_SHORT_RUN_RHAT,
    MIN_ESS,
    compute_ess,
    estimate_pareto_k,
    find_varying_elements,
    run_arviz_diagnostics,
)
from .draws import Fit, flatten_variable, get_labels, get_posterior
from .failure import CheckFailed
from .stacking import restore_chains
from .tree_depth import find_saturation

# The maximum of many R-hat values exceeds 1.01 by chance, so a vector has a higher threshold.
_MAX_RHAT_SCALAR, _MAX_RHAT_VECTOR = 1.01, 1.02
_HEAVY_TAIL_PARETO_K = 0.5

_ADVICE = {
    "divergences": "Look for a hard edge or a funnel, and reparameterise it.",
    "tree depth": "Rescale or decorrelate the parameters, or raise `max_treedepth`.",
    "energy": "Look for a funnel or a very long tail, and reparameterise it.",
    "not finite": "Find the operation that overflows, or is undefined, at those draws.",
    "frozen chain": "Look for an equality or an edge that rejects every move.",
    "constant variable": (
        "It is either certain or stuck. Start the chains at different values to find out, or sum "
        "it out. If it is a constant, leave it out of `var_names`."
    ),
    "mixing": "Plot the chains, and look for separate modes, a jump or a narrow ridge.",
    "single chain": "Sample again with `chains=4`.",
}


class Problem(NamedTuple):
    """One failed diagnostic, as returned by ``problems``.

    Attributes
    ----------
    cause : str
        One of "divergences", "tree depth", "energy", "not finite", "frozen chain", "R-hat",
        "bulk ESS" and "tail ESS".
    variable : str
        The label of the worst element, or "sampler", or "all variables".
    detail : str
        The measured value.
    advice : str
        What to do about it.
    needs_more_draws : bool
        Whether a longer run is all that is needed.

    Examples
    --------
    >>> import arviz as az
    >>> import numpy as np
    >>> import hard_edges as he
    >>> fit = az.from_dict({"posterior": {"x": np.ones((4, 1000))}})
    >>> (problem,) = he.checks.problems(fit)
    >>> problem.cause, problem.variable, problem.detail
    ('frozen chain', 'x', 'every draw is the same')
    """

    cause: str
    variable: str
    detail: str
    advice: str
    needs_more_draws: bool = False

    def __str__(self) -> str:
        return f"{self.cause} ({self.variable}): {self.detail}. {self.advice}".strip()


def diagnose(
    fit: Fit,
    var_names: Sequence[str] | None = None,
    *,
    min_ess: float = MIN_ESS,
    max_treedepth: int | None = None,
) -> None:
    """Check the convergence diagnostics of a fit, and print a summary if they pass.

    A fit passes if it has no divergence, no transition truncated at the maximum tree depth, no
    frozen chain and no non-finite draw; an E-BFMI of at least 0.3; an R-hat of at most 1.01, or
    1.02 for a vector; and sufficient bulk and tail ESS. A heavy tail is reported, but passes.

    Parameters
    ----------
    fit : DataTree, Dataset or DataArray
        The result of ``pm.sample`` for any model, ``fit.posterior``, or ``az.extract(fit)`` unless
        it is subsampled. An extract has no sampler statistics, so its divergences, tree depth and
        energy are not checked.
    var_names : sequence of str, optional
        The variables to check. The default is all of them.
    min_ess : float, default 400
        The smallest accepted bulk and tail effective sample size.
    max_treedepth : int, optional
        The maximum tree depth given to NumPyro or BlackJAX, which do not record it. Pass it if
        you changed it. The default is 10, or the largest depth in the fit if that is greater.

    Raises
    ------
    CheckFailed
        If a diagnostic fails. The message names each variable and cause, says what to do, and
        says if a longer run is all that is needed.
    ValueError
        If ``fit`` has no variables, stacked draws do not form complete chains, or
        ``max_treedepth`` is not a positive integer or is below a depth in the fit.

    Examples
    --------
    >>> import arviz as az
    >>> import numpy as np
    >>> import hard_edges as he
    >>> draws = np.random.default_rng(0).normal(size=(4, 1000))
    >>> sample_stats = {"diverging": np.zeros((4, 1000), dtype=bool)}
    >>> fit = az.from_dict({"posterior": {"x": draws}, "sample_stats": sample_stats})
    >>> he.checks.diagnose(fit)  # doctest: +ELLIPSIS
    No divergences and no other alarms. ESS ... or more, R-hat 1.00...
    """
    findings, summary = _run_diagnostics(fit, var_names, min_ess, max_treedepth)
    if not findings:
        print("\n".join(summary))
        return
    is_short_run = all(problem.needs_more_draws for problem in findings)
    lines = ["this fit only needs more draws." if is_short_run else "this fit cannot be trusted."]
    for index, problem in enumerate(findings):
        is_repeated = any(problem.advice == earlier.advice for earlier in findings[:index])
        lines.append(f"- {problem._replace(advice='') if is_repeated else problem}")
    raise CheckFailed("\n".join(lines))


def problems(
    fit: Fit,
    var_names: Sequence[str] | None = None,
    *,
    min_ess: float = MIN_ESS,
    max_treedepth: int | None = None,
) -> list[Problem]:
    """Return the findings of ``diagnose`` without raising ``CheckFailed``.

    Parameters
    ----------
    fit, var_names, min_ess, max_treedepth
        As for ``diagnose``.

    Returns
    -------
    list of Problem
        The sampler's problems, then those of each variable. It is empty if the fit passes.

    Raises
    ------
    ValueError
        As for ``diagnose``.

    Examples
    --------
    >>> import arviz as az
    >>> import numpy as np
    >>> import hard_edges as he
    >>> draws = np.random.default_rng(0).normal(size=(4, 1000))
    >>> draws[0] += 3
    >>> fit = az.from_dict({"posterior": {"x": draws}})
    >>> [problem.cause for problem in he.checks.problems(fit)]
    ['R-hat', 'bulk ESS']
    """
    return _run_diagnostics(fit, var_names, min_ess, max_treedepth)[0]


def _run_diagnostics(
    fit: Fit, var_names: Sequence[str] | None, min_ess: float, max_treedepth: int | None
) -> tuple[list[Problem], list[str]]:
    """Return the problems, and the summary lines to print if there are none."""
    posterior, sample_stats = get_posterior(fit), _get_sample_stats(fit)
    depth_assumption = ""
    if saturation := find_saturation(sample_stats, max_treedepth):
        # ArviZ reads only this name.
        sample_stats = sample_stats.assign(reached_max_treedepth=saturation.truncated)
        depth_assumption = saturation.assumption
    names = [var_names] if isinstance(var_names, str) else list(var_names or posterior)
    variables = [flatten_variable(name, posterior[name]) for name in names]
    if not variables:
        raise ValueError("`fit` has no posterior variables. Pass the result of `pm.sample`.")
    posterior_varies = any(
        find_varying_elements(flatten_variable(name, posterior[name]).values).any()
        for name in posterior
    )

    degenerate_problems, varying = [], []
    for variable in variables:
        if problem := _find_degenerate_draws(variable, sample_stats, posterior_varies):
            degenerate_problems.append(problem)
        elif (is_varying := find_varying_elements(variable.values)).any():
            varying.append(variable[..., is_varying])
    # ArviZ needs a varying posterior even to read `sample_stats`.
    placeholder = np.indices((*variables[0].shape[:2], 1))[1]
    values = np.concatenate([variable.values for variable in varying] or [placeholder], axis=2)
    report = run_arviz_diagnostics(values, sample_stats)
    findings = [*_find_sampler_problems(report, depth_assumption), *degenerate_problems]
    if not varying:
        return findings, ["These variables are constants."]
    findings += _find_mixing_problems(varying, report, min_ess, has_other_problems=bool(findings))
    if findings:
        return findings, []
    summary = _format_summary(varying, report)
    if not sample_stats:
        summary[0] += " Divergences and tree depth were not checked: there is no `sample_stats`."
    return [], [*summary, depth_assumption] if depth_assumption else summary


def _get_sample_stats(fit: Fit) -> xr.Dataset:
    groups = fit.root.children if isinstance(fit, xr.DataTree) else {}
    sample_stats = groups["sample_stats"].to_dataset() if "sample_stats" in groups else xr.Dataset()
    sample_stats = restore_chains(sample_stats, "`sample_stats`")
    if "energy" in sample_stats and not (sample_stats["energy"].std("draw") > 0).all():
        return sample_stats.drop_vars("energy")  # E-BFMI is undefined
    return sample_stats


def _find_sampler_problems(report: dict[str, Any], depth_assumption: str) -> Iterator[Problem]:
    for cause, report_key, count_key, event, note in [
        ("divergences", "divergent", "n_divergent", "diverged", ""),
        ("tree depth", "treedepth", "n_max", "were cut off at the maximum depth", depth_assumption),
    ]:
        if (section := report.get(report_key)) and section[count_key]:
            detail = f"{section[count_key]:,} of {section['total_samples']:,} transitions {event}"
            yield Problem(cause, "sampler", detail, f"{_ADVICE[cause]} {note}".strip())
    if (section := report.get("bfmi")) and section["failed_chains"]:
        detail = f"E-BFMI is {section['bfmi_values'].min():.2f}, below {section['threshold']}"
        yield Problem("energy", "sampler", detail, _ADVICE["energy"])


def _find_degenerate_draws(
    variable: xr.DataArray, sample_stats: xr.Dataset, posterior_varies: bool
) -> Problem | None:
    """Detect non-finite draws and frozen chains, for which R-hat and the ESS are undefined."""
    values, labels = variable.values, get_labels(variable)
    if not (is_finite := np.isfinite(values).all(axis=(0, 1))).all():
        detail = "some draws are NaN or infinite"
        return Problem("not finite", labels[is_finite.argmin()], detail, _ADVICE["not finite"])

    is_varying = find_varying_elements(values)
    # NUTS updates all its variables jointly, so one that is fixed while others vary is a constant.
    is_updated_separately = (
        values.dtype.kind != "f" or "accepted" in sample_stats or "nstep_in" in sample_stats
    )
    is_updated_jointly = is_varying.any() or "diverging" in sample_stats
    allows_constants = posterior_varies and is_updated_jointly and not is_updated_separately
    if not (is_varying.all() or allows_constants):
        detail = "every draw is the same"
        advice = _ADVICE["constant variable" if posterior_varies else "frozen chain"]
        return Problem("frozen chain", labels[is_varying.argmin()], detail, advice)

    change_counts = (values[:, 1:] != values[:, :-1]).sum(axis=1)
    # A chain may stay at the median by chance if chains average fewer than 10 excursions from it.
    starts_at_median = values[:, 0] == np.median(values.astype(float), axis=(0, 1))
    excursion_count = change_counts.mean(axis=0) / 2
    is_plausible = starts_at_median & (excursion_count > 0) & (excursion_count < 10)
    if (is_frozen := (change_counts == 0) & is_varying & ~is_plausible).any():
        chain, element = np.argwhere(is_frozen)[0]
        detail = f"chain {chain} never moves"
        return Problem("frozen chain", labels[element], detail, _ADVICE["frozen chain"])
    return None


def _find_mixing_problems(
    variables: list[xr.DataArray], report: dict[str, Any], min_ess: float, has_other_problems: bool
) -> Iterator[Problem]:
    is_short_run = not has_other_problems and bool(report["R-hat"].max() <= MAX_SHORT_RUN_RHAT)
    advice = _ADVICE["mixing"]
    if is_short_run:
        factor = max(2, math.ceil(1.5 * min_ess / max(report["ESS"].min(), 1)))
        advice = f"Sample again with {factor:,} times as many draws."
    if variables[0].sizes["chain"] < 2:
        detail = "one chain has nothing to be compared with"
        yield Problem("R-hat", "all variables", detail, _ADVICE["single chain"], is_short_run)

    offsets = np.cumsum([variable.sizes["element"] for variable in variables])[:-1]
    for variable, rhat, ess in zip(
        variables, np.split(report["R-hat"], offsets), np.split(report["ESS"], offsets), strict=True
    ):
        labels = get_labels(variable)
        max_rhat = _MAX_RHAT_SCALAR if len(labels) == 1 else _MAX_RHAT_VECTOR
        if rhat.max() > max_rhat:
            detail = f"{rhat.max():.3f} is above {max_rhat}"
            yield Problem("R-hat", labels[rhat.argmax()], detail, advice, is_short_run)
        if ess.min() < min_ess:
            bulk_ess = compute_ess(variable.values[..., ess.argmin()], "bulk")
            cause, size = ("bulk ESS", bulk_ess) if bulk_ess < min_ess else ("tail ESS", ess.min())
            detail = f"{size:,.0f} effective draws, fewer than {min_ess:,.0f}"
            yield Problem(cause, labels[ess.argmin()], detail, advice, is_short_run)


def _format_summary(variables: list[xr.DataArray], report: dict[str, Any]) -> list[str]:
    status = "No divergences and no other alarms." if "divergent" in report else "No alarms."
    lines = [f"{status} ESS {report['ESS'].min():,.0f} or more, R-hat {report['R-hat'].max():.3f}."]
    for variable in variables:
        if (pareto_k := estimate_pareto_k(variable.values)).max() > _HEAVY_TAIL_PARETO_K:
            lines.append(
                f"{get_labels(variable)[pareto_k.argmax()]} has a long tail, so its mean and sd "
                "settle slowly: report its quantiles."
            )
    return lines
