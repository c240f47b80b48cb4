"""Simulation-based calibration, which tests an inference procedure without an exact answer."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import stats

from ..distribution import Seed
from .draws import flatten_variable, get_labels
from .failure import CheckFailed
from .stacking import find_stacked_dimension

type Values = Mapping[str, ArrayLike]
type Trial = Callable[[np.random.Generator], tuple[Values, Values]]


def calibration_ranks(
    trial: Trial, trials: int, *, rng: Seed = None, draws: int = 99
) -> pd.DataFrame:
    """Run simulation-based calibration, as in chapter 5, and return the fractional ranks.

    Parameters
    ----------
    trial : callable
        ``trial(rng)`` draws parameters from the prior, simulates data and fits them. It returns
        two mappings by name: the true values and the posterior draws. A value may be a number or
        a vector, whose own axes come last in its draws.
    trials : int
        The number of times to call ``trial``.
    rng : int or Generator, optional
        A seed or a NumPy generator.
    draws : int, default 99
        The number of draws kept by even thinning. It should not exceed the effective sample size.

    Returns
    -------
    DataFrame
        The rank of each true value among its draws, with a row for each trial and a column for
        each element. For a correct procedure the ranks are uniform on (0, 1).

    Raises
    ------
    ValueError
        If ``trial`` returns NaN, fewer than ``draws`` draws, or draws of the wrong shape.

    Examples
    --------
    >>> import hard_edges as he
    >>> def run_trial(rng):
    ...     mu = rng.normal()
    ...     y = rng.normal(mu)
    ...     return {"mu": mu}, {"mu": rng.normal(y / 2, 0.5**0.5, size=99)}
    >>> ranks = he.checks.calibration_ranks(run_trial, 100, rng=0)
    >>> ranks.shape
    (100, 1)
    >>> he.checks.calibrated(ranks).index.tolist()
    ['mu']
    """
    rows, rng = [], np.random.default_rng(rng)
    for _ in range(trials):
        true_values, posterior = trial(rng)
        row: dict[str, float] = {}
        for name in true_values:
            row |= _compute_ranks(name, np.asarray(true_values[name]), posterior[name], draws, rng)
        rows.append(row)
    return pd.DataFrame(rows)


def calibration_p_values(ranks: pd.DataFrame) -> pd.Series:
    """Test each column of ranks for uniformity, without raising.

    Two Kolmogorov-Smirnov tests, of the ranks and of the folded ranks, detect a bias and a wrong
    dispersion. The smaller p-value is returned, with the Sidak correction.

    Parameters
    ----------
    ranks : DataFrame
        The result of ``calibration_ranks``.

    Returns
    -------
    Series
        A p-value for each column.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import hard_edges as he
    >>> uniform = np.linspace(0, 1, 200)
    >>> ranks = pd.DataFrame({"unbiased": uniform, "biased": uniform**2})
    >>> he.checks.calibration_p_values(ranks).round(3).to_dict()
    {'unbiased': 1.0, 'biased': 0.0}
    """
    return ranks.apply(_compute_uniformity_p_value).rename("p-value")


def calibrated(ranks: pd.DataFrame, *, false_alarm: float = 0.0005) -> pd.Series:
    """Check that the ranks from simulation-based calibration are uniform.

    Parameters
    ----------
    ranks : DataFrame
        The result of ``calibration_ranks``.
    false_alarm : float, default 0.0005
        The family-wise false positive rate, divided among the columns by Bonferroni's correction.

    Returns
    -------
    Series
        A p-value for each column, from ``calibration_p_values``.

    Raises
    ------
    CheckFailed
        If the ranks in a column are not uniform.
    ValueError
        If ``ranks`` is empty.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import hard_edges as he
    >>> ranks = pd.DataFrame({"mu": np.linspace(0, 1, 200)})
    >>> he.checks.calibrated(ranks).round(3).to_dict()
    {'mu': 1.0}
    >>> with he.checks.must_fail():
    ...     he.checks.calibrated(ranks**2)
    CheckFailed: the ranks are not uniform.
    - mu: p = 2e-11
    """
    if ranks.empty:
        raise ValueError(f"`ranks` must not be empty, got shape {ranks.shape}.")
    p_values = calibration_p_values(ranks)
    rejected = p_values[~(p_values >= false_alarm / len(p_values))]  # includes NaN
    if len(rejected):
        lines = [f"- {name}: p = {p_value:.1g}" for name, p_value in rejected.items()]
        raise CheckFailed("the ranks are not uniform.\n" + "\n".join(lines))
    return p_values


def _compute_ranks(
    name: str, true_value: np.ndarray, draws: ArrayLike, draw_count: int, rng: np.random.Generator
) -> dict[str, float]:
    if isinstance(draws, xr.DataArray) and (dimension := find_stacked_dimension(draws)):
        # Ranks need no chains, so a subsampled extract is valid here.
        draws = draws.transpose(dimension, ...).values
    if not (isinstance(draws, xr.DataArray) and "draw" in draws.dims):
        draws = np.asarray(draws)
        if draws.shape[draws.ndim - true_value.ndim :] == true_value.shape:
            draws = draws.reshape(-1, *true_value.shape)
    variable = flatten_variable(name, draws)
    if variable.attrs["shape"] != true_value.shape:
        raise ValueError(
            f"`trial` returned a true value of shape {true_value.shape} for `{name}`, but draws "
            f"of shape {np.shape(draws)}."
        )
    values, true_value = variable.values.reshape(-1, true_value.size), true_value.ravel()
    if len(values) < draw_count:
        raise ValueError(
            f"`trial` must return at least {draw_count} draws of `{name}`, got {len(values)}."
        )
    if np.isnan(true_value).any() or np.isnan(values).any():
        raise ValueError(f"`trial` returned NaN for `{name}`.")
    thinned = values[np.linspace(0, len(values) - 1, draw_count).astype(int)]
    lower_count, tie_count = (thinned < true_value).sum(axis=0), (thinned == true_value).sum(axis=0)
    # Uniform jitter makes the integer rank continuous, and breaks ties at random.
    ranks = (lower_count + rng.random(true_value.size) * (tie_count + 1)) / (draw_count + 1)
    return dict(zip(get_labels(variable), ranks.tolist(), strict=True))


def _compute_uniformity_p_value(ranks: pd.Series) -> float:
    folded_ranks = np.abs(2 * ranks - 1)
    p_value = min(stats.kstest(sample, "uniform").pvalue for sample in (ranks, folded_ranks))
    return p_value * (2 - p_value)
