"""Test that, given the extremes, the other stars are uniform between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from ...settings import seed
from ...window import RoundedExtremes
from ..multiple_testing import apply_bonferroni_threshold
from .loading import Axis

DENSITY_CHECK, GAP_CHECK = "uneven density from {} to {}", "an empty stretch from {} to {}"


def uniformity(axes: Sequence[Axis]) -> pd.DataFrame:
    """Run the uniformity tests that the sample size allows, and tabulate their p-values."""
    p_values = {}
    if axes[0].x.size > 2:
        for axis in axes:
            if (interior := normalize_interior_positions(axis)).size:
                ks_test = stats.kstest(interior, "uniform")
                p_values[DENSITY_CHECK.format(*axis.edge_names)] = ks_test.pvalue
                p_values[GAP_CHECK.format(*axis.edge_names)] = _compute_max_gap_p_value(interior)
        if len(axes) == 2:
            p_values |= _compute_independence_p_values(axes[0].x, axes[1].x)
    return apply_bonferroni_threshold(p_values)


def normalize_interior_positions(axis: Axis) -> np.ndarray:
    """Return the sorted positions between the extremes, scaled to [0, 1]."""
    if not axis.is_rounded:
        ordered = np.sort(axis.x)
        return (ordered[1:-1] - ordered[0]) / (ordered[-1] - ordered[0])
    # Jitter breaks the ties. The outer cells are only partly covered, so they are excluded.
    rng = np.random.default_rng([seed(), *axis.edge_names[0].encode()])
    jittered = axis.x + axis.steps * rng.uniform(-0.5, 0.5, axis.x.size)
    lower, upper = RoundedExtremes.from_positions(axis.x, axis.outer_steps).inner_bounds
    interior = jittered[(lower < axis.x) & (axis.x < upper)]
    return np.clip((np.sort(interior) - lower) / (upper - lower or 1), 0, 1)


def find_rows_beyond_widest_gap(axis: Axis) -> list[int]:
    """Return the row numbers on the side of the widest gap that has fewer stars."""
    ordered = np.sort(axis.x)
    is_below = axis.x <= ordered[np.diff(ordered).argmax()]
    return axis.row_numbers[is_below if is_below.mean() < 0.5 else ~is_below].tolist()


def _compute_max_gap_p_value(interior: np.ndarray) -> float:
    """Return the union bound for the maximum spacing, which is tight when it is small."""
    gaps = np.diff(interior, prepend=0, append=1)
    return min(1.0, gaps.size * (1 - gaps.max()) ** interior.size)


def _compute_independence_p_values(x: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """Test for dependence, since a tilted or chequered pattern can have uniform marginals."""
    p_values = {"a tilt": stats.kendalltau(x, y).pvalue}
    bin_count = min(10, int(np.sqrt(x.size / 5)))  # an expected count of at least five per cell
    if bin_count > 1:
        # Binning the ranks equalizes the marginal counts.
        counts = np.histogram2d(stats.rankdata(x), stats.rankdata(y), bin_count)[0]
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        p_values["patches"] = stats.chi2_contingency(counts).pvalue
    return p_values
