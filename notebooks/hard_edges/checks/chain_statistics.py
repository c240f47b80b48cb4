"""ESS, R-hat and Pareto k, from ArviZ, for arrays of shape (chain, draw, element)."""

import warnings
from typing import Any

import arviz as az
import numpy as np
import xarray as xr

# Below this ESS, R-hat and the Monte Carlo standard error are unreliable.
MIN_ESS = 400
# A short run of chains that mix can give an R-hat up to this.
MAX_SHORT_RUN_RHAT = 1.05
# With fewer distinct values, the variable is discrete or the sample too small for a tail fit.
_MIN_PARETO_SAMPLE_SIZE = 200


def find_varying_elements(values: np.ndarray) -> np.ndarray:
    """Return a mask of the elements whose range exceeds floating-point rounding error."""
    values = values.astype(float)
    return np.ptp(values, axis=(0, 1)) > 4 * np.spacing(np.abs(values).max(axis=(0, 1)))


def normalize_scale(values: np.ndarray) -> np.ndarray:
    """Rescale varying elements to [-1, 1]. ArviZ treats tiny values as constant, with full ESS."""
    shifted = values.astype(float) - values[0, 0]
    return shifted / np.abs(shifted).max(axis=(0, 1))


def compute_ess(values: np.ndarray, method: str) -> np.ndarray:
    return az.ess(normalize_scale(values), method=method, chain_axis=0, draw_axis=1)


def run_arviz_diagnostics(
    values: np.ndarray, sample_stats: xr.Dataset | None = None
) -> dict[str, Any]:
    """Return the report of `az.diagnose`, plus each element's "R-hat" and "ESS" (bulk or tail)."""
    posterior = xr.Dataset({"x": (("chain", "draw", "element"), normalize_scale(values))})
    groups = {"posterior": posterior.assign_coords(chain=np.arange(len(values)))}
    if sample_stats:
        groups["sample_stats"] = sample_stats
    with (
        az.rc_context({"stats.ci_prob": 0.95}),
        np.errstate(invalid="ignore", divide="ignore"),  # Bernoulli(0.5) has no folded R-hat
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "DataTree.ds is deprecated")  # raised inside ArviZ
        # ArviZ returns values only for variables that fail, so every variable is made to fail.
        _, report = az.diagnose(
            xr.DataTree.from_dict(groups),
            rhat_max=0,
            ess_min_ratio=np.inf,
            show_diagnostics=False,
            return_diagnostics=True,
        )
    missing = np.full(values.shape[2], np.nan)
    report["ESS"] = np.nan_to_num(report["ess"]["ess_values"].get("x", missing), nan=0.0)
    report["R-hat"] = np.nan_to_num(report["rhat"]["rhat_values"].get("x", missing), nan=1.0)
    return report


def _get_distinct_draws(values: np.ndarray, index: int) -> np.ndarray:
    """Rejected proposals repeat a draw, and the repeats would distort a measure of the tail."""
    return np.unique(values[..., index]).astype(float)


def count_variance_draws(values: np.ndarray) -> np.ndarray:
    """Return Kish's effective number of distinct draws, weighted by their squared deviations."""
    counts = np.zeros(values.shape[2])
    for index in np.flatnonzero(find_varying_elements(values)).tolist():
        distinct = _get_distinct_draws(values, index)
        squares = ((distinct - distinct.mean()) / np.ptp(distinct)) ** 2
        counts[index] = squares.sum() ** 2 / (squares**2).sum()
    return counts


def estimate_pareto_k(values: np.ndarray) -> np.ndarray:
    """Return the Pareto shape of each element's heavier tail, or -inf if it cannot be fitted."""
    pareto_k = np.full(values.shape[2], -np.inf)
    for index in range(pareto_k.size):
        distinct = _get_distinct_draws(values, index)
        if distinct.size >= _MIN_PARETO_SAMPLE_SIZE and np.isfinite(distinct).all():
            pooled = xr.DataArray(normalize_scale(distinct[None]), dims=("chain", "draw"))
            pareto_k[index] = pooled.azstats.pareto_khat(r_eff=1, tail="both", log_weights=False)
    return pareto_k
