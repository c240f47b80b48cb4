"""Test for Brownian motion, under which the standardized residuals are i.i.d. standard normal."""

import numpy as np
import pandas as pd
from scipy import stats

from ...distribution import Seed
from ...paths.posterior import PathPosterior
from ..multiple_testing import apply_bonferroni_threshold
from .drift import whiten_increments
from .outliers import compute_outlier_p_value
from .series import Series

OUTLIER_CHECK = "a jump or an outlier"
ROUGHNESS_CHECK, DRIFT_CHECK = "growing or fading roughness", "a steady drift"


def surprises(series: Series, posterior: PathPosterior, *, rng: Seed = None) -> pd.Series:
    """Return the standardized one-step-ahead residuals, indexed by elapsed time.

    Under a tolerance the forecast is not normal, so one posterior draw of the path replaces the
    values. If the model is right, that draw is Brownian too.
    """
    times, values, scale = series.times, series.values, posterior.scale
    if not series.error:
        times, values, _ = series.merged()
    if series.tolerance:
        rng = np.random.default_rng(rng)
        scale = float(posterior.scales.ppf(rng.random())) if posterior.scales else scale
        (values,) = series.build_posterior(scale).sample(times, 1, rng=rng)
    z, regressor = whiten_increments(times, values, scale, series.error)
    if not series.is_drift_unknown:
        return pd.Series(z, index=times[1:])
    # Recursive residuals: each forecast uses the drift that the earlier values give.
    precisions, scores = np.cumsum(regressor**2)[:-1], np.cumsum(regressor * z)[:-1]
    has_estimate = precisions > 0
    z, regressor = z[1:][has_estimate], regressor[1:][has_estimate]
    precisions, scores = precisions[has_estimate], scores[has_estimate]
    residuals = (z - regressor * scores / precisions) / np.sqrt(1 + regressor**2 / precisions)
    return pd.Series(residuals, index=times[2:][has_estimate])


def brownian_checks(residuals: pd.Series) -> pd.DataFrame:
    """Run the tests of `residuals` that the sample size allows, and tabulate their p-values."""
    z, n = residuals.to_numpy(), residuals.size
    chi_squared = stats.chi2(n)
    # An outlier inflates an estimated scale, so a scale-free test accompanies this one.
    max_residual_p_value = 2 * n * stats.norm.sf(np.abs(z).max())
    p_values = {
        "steps too large or too small": 2 * min(chi_squared.cdf(z @ z), chi_squared.sf(z @ z)),
        OUTLIER_CHECK: min(1.0, 2 * min(max_residual_p_value, compute_outlier_p_value(z))),
    }
    if n >= 5 and np.ptp(np.abs(z)) > 0:
        p_values[ROUGHNESS_CHECK] = stats.kendalltau(np.arange(n), np.abs(z)).pvalue
    if n >= 5 and z.any():
        p_values[DRIFT_CHECK] = _compute_zero_mean_p_value(z)
        p_values["steps that depend on the last"] = _compute_zero_mean_p_value(z[1:] * z[:-1])
    return apply_bonferroni_threshold(p_values)


def _compute_zero_mean_p_value(terms: np.ndarray) -> float:
    """Test the self-normalized sum of `terms`, which a wrong scale does not affect."""
    return 2 * stats.norm.sf(abs(terms.sum()) / np.linalg.norm(terms)) if terms.any() else 1.0
