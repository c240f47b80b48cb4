"""Compare Monte Carlo estimates with exact values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats

from .chain_statistics import (
    MAX_SHORT_RUN_RHAT,
    MIN_ESS,
    compute_ess,
    count_variance_draws,
    estimate_pareto_k,
    find_varying_elements,
    run_arviz_diagnostics,
)
from .draws import Draws, flatten_variable, get_labels, get_posterior
from .failure import CheckFailed

# The two-sided tail probability is 7e-6, so 100 comparisons give a false positive rate below 1e-3.
MAX_Z_SCORE = 4.5
# Above these Pareto shapes, the standard error of the sd, and then of the mean, is unreliable.
_MAX_PARETO_K_FOR_SD, _MAX_PARETO_K_FOR_MEAN = 0.25, 0.7
# A step in the density also gives a high Pareto shape. In a true heavy tail, fewer draws than this
# make up the variance.
_MIN_VARIANCE_DRAWS = 50
_MAX_REPORTED_FAILURES = 4
_COLUMNS = ["mean", "exact mean", "z mean", "sd", "exact sd", "z sd"]


def compare(draws: Draws, exact: Mapping[str, Any]) -> pd.DataFrame:
    """Tabulate the means and standard deviations of draws beside their exact values.

    This returns the table of ``agree`` without applying its thresholds.

    Parameters
    ----------
    draws : DataTree, Dataset, DataArray or mapping
        A fit, ``fit.posterior``, ``az.extract(fit)`` unless it is subsampled, or a mapping from
        names to xarray chains or to arrays with one independent draw in each row.
    exact : mapping
        Maps each name to a SciPy distribution, one of the book's, or a pair (mean, sd).

    Returns
    -------
    DataFrame
        One row for each element, with the columns ``mean``, ``exact mean``, ``z mean``, ``sd``,
        ``exact sd`` and ``z sd``. Each ``z`` is a difference in Monte Carlo standard errors. For
        heavy-tailed draws it is computed from normal scores, if the distribution has a ``cdf``.

    Raises
    ------
    ValueError
        If ``exact`` is empty, or stacked draws do not form complete chains.

    Examples
    --------
    >>> import numpy as np
    >>> import hard_edges as he
    >>> draws = {"x": np.random.default_rng(0).normal(0.5, 1, 4000)}
    >>> he.checks.compare(draws, {"x": (0, 1)}).round(1)[["mean", "exact mean", "z mean"]]
       mean  exact mean  z mean
    x   0.5         0.0    30.7
    """
    return _build_table(draws, exact)[_COLUMNS]


def agree(
    draws: Draws, exact: Mapping[str, Any], *, limit: float = MAX_Z_SCORE, min_ess: float = MIN_ESS
) -> pd.DataFrame:
    """Check that means and standard deviations match exact values within Monte Carlo error.

    Parameters
    ----------
    draws : DataTree, Dataset, DataArray or mapping
        A fit, ``fit.posterior``, ``az.extract(fit)`` unless it is subsampled, or a mapping from
        names to xarray chains or to arrays with one independent draw in each row.
    exact : mapping
        Maps each name to a SciPy distribution, one of the book's, or a pair (mean, sd).
    limit : float, default 4.5
        The largest accepted difference, in Monte Carlo standard errors.
    min_ess : float, default 400
        The smallest accepted effective sample size.

    Returns
    -------
    DataFrame
        The table that ``compare`` returns.

    Raises
    ------
    CheckFailed
        If a difference exceeds ``limit``, or if the draws are too poor to judge: the ESS is below
        ``min_ess``, R-hat is above 1.05, or ``exact`` supplies no ``cdf`` and the tail is heavy,
        with a Pareto shape above 0.7 and fewer than 50 draws making up the variance.
    ValueError
        If ``exact`` is empty, or stacked draws do not form complete chains.

    Examples
    --------
    >>> import hard_edges as he
    >>> edges = he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3))
    >>> left, right = edges.sample(4000, rng=1).T
    >>> table = he.checks.agree(
    ...     {"left": left, "right": right}, {"left": edges.lower, "right": edges.upper}
    ... )
    >>> table["mean"].round(1).to_dict()
    {'left': -1.4, 'right': 1.7}
    """
    table = _build_table(draws, exact)
    if lines := _describe_unreliable_elements(table, min_ess):
        heading = "these draws are too poor to judge."
    elif lines := _describe_disagreements(table, limit):
        heading = "the draws disagree with the exact answer."
    else:
        return table[_COLUMNS]
    raise CheckFailed("\n".join([heading, *lines[:_MAX_REPORTED_FAILURES]]))


def count_agrees(count: int, trials: int, probability: float) -> None:
    """Check a simulated count against its probability, with an exact binomial test.

    Parameters
    ----------
    count : int
        The number of successes.
    trials : int
        The number of independent trials.
    probability : float
        The exact probability of success.

    Raises
    ------
    CheckFailed
        If the two-sided p-value is below 7e-6, the default significance level of ``agree``.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.checks.count_agrees(520, 1000, 0.5)
    >>> with he.checks.must_fail():
    ...     he.checks.count_agrees(600, 1000, 0.5)
    CheckFailed: a count of 600 disagrees with the 500.0 expected in 1,000 trials (p = 3e-10).
    """
    p_value = stats.binomtest(int(count), int(trials), float(probability)).pvalue
    if p_value < 2 * stats.norm.sf(MAX_Z_SCORE):
        raise CheckFailed(
            f"a count of {count:,} disagrees with the {trials * probability:,.1f} expected in "
            f"{trials:,} trials (p = {p_value:.1g})."
        )


def _describe_unreliable_elements(table: pd.DataFrame, min_ess: float) -> list[str]:
    """List the elements whose standard errors are too large or unreliable to detect a bias."""
    lines = []
    for label, (ess, rhat, has_heavy_tail) in table[["ESS", "R-hat", "heavy tail"]].iterrows():
        if rhat > MAX_SHORT_RUN_RHAT:
            lines.append(f"- {label}: R-hat is {rhat:.2f}. Fix what `diagnose` finds first.")
        elif ess < min_ess:
            lines.append(f"- {label}: {ess:,.0f} effective draws, not {min_ess:,.0f}. Draw more.")
        elif has_heavy_tail:
            lines.append(
                f"- {label}: a few draws decide its mean and sd. Compare its logarithm, or give "
                "a distribution that has a `cdf`."
            )
    return lines


def _describe_disagreements(table: pd.DataFrame, limit: float) -> list[str]:
    """List the moments whose absolute z-score exceeds `limit`, largest first."""
    z_scores = table[["z mean", "z sd"]].abs().fillna(np.inf).to_numpy()
    lines = []
    for row, column in sorted(np.argwhere(z_scores > limit), key=lambda ij: -z_scores[tuple(ij)]):
        moment, entry = ("mean", "sd")[column], table.iloc[row]
        lines.append(
            f"- {moment} of {entry.name}: {entry[moment]:.5g}, not {entry[f'exact {moment}']:.5g}: "
            f"{z_scores[row, column]:.1f} Monte Carlo errors off"
        )
    return lines


def _build_table(draws: Draws, exact: Mapping[str, Any]) -> pd.DataFrame:
    if not exact:
        raise ValueError("`exact` must name at least one variable, got an empty mapping.")
    posterior = get_posterior(draws)
    return pd.concat([_compare_variable(name, posterior[name], exact[name]) for name in exact])


def _compare_variable(name: str, draws: ArrayLike, exact: Any) -> pd.DataFrame:
    variable = flatten_variable(name, draws)
    values = variable.values.astype(float)
    shape, is_markov = variable.attrs["shape"], variable.attrs["is_markov"]
    exact_mean, exact_sd = (np.broadcast_to(m, shape).ravel() for m in _get_moments(exact))
    is_integer = (values == np.round(values)).all(axis=(0, 1)) & (exact_sd > 0)
    z_mean, z_sd = _compute_z_scores(values, exact_mean, exact_sd, is_markov, is_integer)

    pareto_k = estimate_pareto_k(values)
    is_heavy = (pareto_k > _MAX_PARETO_K_FOR_SD) & ~is_integer
    if hasattr(exact, "cdf") and is_heavy.any():
        # The probability integral transform gives normal scores, whose moments are well behaved.
        uniforms = np.reshape(exact.cdf(values.reshape(-1, *shape)), values.shape)[..., is_heavy]
        scores = np.clip(special.ndtri(uniforms), -8, 8)
        mean_ess, square_ess = (_compute_mean_ess(s, is_markov) for s in (scores, scores**2))
        z_mean[is_heavy] = scores.mean(axis=(0, 1)) * np.sqrt(mean_ess)
        z_sd[is_heavy] = np.log(scores.std(axis=(0, 1))) * np.sqrt(2 * square_ess)
        pareto_k[is_heavy] = 0
    has_heavy_tail = pareto_k > _MAX_PARETO_K_FOR_MEAN
    if has_heavy_tail.any():
        has_heavy_tail[has_heavy_tail] = (
            count_variance_draws(values[..., has_heavy_tail]) < _MIN_VARIANCE_DRAWS
        )

    is_varying = find_varying_elements(values)
    ess, rhat = np.where(exact_sd == 0, np.inf, values[..., 0].size), np.ones(is_varying.size)
    if is_markov and is_varying.any():
        report = run_arviz_diagnostics(values[..., is_varying])
        ess[is_varying], rhat[is_varying] = report["ESS"], report["R-hat"]
    mean = values[0, 0] + (values - values[0, 0]).mean(axis=(0, 1))
    columns = [mean, exact_mean, z_mean, (values - mean).std(axis=(0, 1), ddof=1), exact_sd, z_sd]
    table = pd.DataFrame(np.transpose(columns), get_labels(variable), _COLUMNS)
    return table.assign(**{"ESS": ess, "R-hat": rhat, "heavy tail": has_heavy_tail})


def _get_moments(exact: Any) -> tuple[ArrayLike, ArrayLike]:
    if isinstance(exact, tuple | list):
        return exact[0], exact[1]
    return exact.mean(), exact.std() if hasattr(exact, "std") else exact.standard_deviation()


def _compute_z_scores(
    values: np.ndarray, mean: np.ndarray, sd: np.ndarray, is_markov: bool, is_integer: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each element's error from `mean` and from `sd`, in Monte Carlo standard errors."""
    # For a constant element, rounding error replaces the Monte Carlo standard error (MCSE).
    rounding_error = 16 * np.spacing(np.abs(values).max() + np.abs(mean))
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = np.maximum(sd, rounding_error)
        standardized = (values - mean) / scale
        bias = standardized.mean(axis=(0, 1))
        squares = (standardized - bias) ** 2
        variance, square_variance = squares.mean(axis=(0, 1)), squares.var(axis=(0, 1))
        square_ess = _compute_mean_ess(squares, is_markov)
        # A sample that misses a tail underestimates its MCSE, so use the larger variance.
        mean_mcse = np.sqrt(np.maximum(variance, 1) / _compute_mean_ess(standardized, is_markov))
        # The squares of Bernoulli(0.5) are nearly constant, and vary only with the mean's error.
        min_mcse = MAX_Z_SCORE * mean_mcse**2
        # The error of the variance is nearer to normal on the log scale.
        z_sd = np.log(variance) * variance / (np.sqrt(square_variance / square_ess) + min_mcse)
        z_sd[variance == 0] = -np.inf
        # With rare values or a kurtosis above 4, a low variance may be due to an unsampled tail.
        max_square = np.maximum(squares.max(axis=(0, 1)), is_integer / scale**2)
        inflated_mcse = np.sqrt((square_variance + (1 - variance) * max_square) / square_ess)
        may_lack_tail = (variance < 1) & (is_integer | (square_variance > 3 * variance**2))
        z_sd = np.where(may_lack_tail, (variance - 1) / (inflated_mcse + min_mcse), z_sd)
        z_sd[np.abs(np.sqrt(variance) * scale - sd) <= rounding_error] = 0.0
        z_sd[~np.isfinite(sd)] = np.nan
        return bias / np.maximum(mean_mcse, rounding_error / scale), z_sd


def _compute_mean_ess(values: np.ndarray, is_markov: bool) -> np.ndarray:
    """Return the effective sample size of each element's mean."""
    ess = np.full(values.shape[2], values[..., 0].size, dtype=float)
    if is_markov and (is_varying := find_varying_elements(values)).any():
        ess[is_varying] = compute_ess(values[..., is_varying], "mean")
    return ess
