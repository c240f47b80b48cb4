"""Find the NUTS transitions that the maximum tree depth truncated, whichever sampler made them.

PyMC records `reached_max_treedepth`, and nutpie `maxdepth_reached`. NumPyro and BlackJAX record
`tree_depth` and `n_steps`, but neither a flag nor the limit that they ran with.
"""

from numbers import Integral
from typing import NamedTuple

import xarray as xr

DEFAULT_MAX_TREEDEPTH = 10  # in PyMC, nutpie, NumPyro, BlackJAX and Stan
_FLAG_NAMES = ("reached_max_treedepth", "maxdepth_reached")


class Saturation(NamedTuple):
    """Which transitions were truncated, and what was assumed about the limit, if it matters."""

    truncated: xr.DataArray
    assumption: str = ""


def find_saturation(sample_stats: xr.Dataset, max_treedepth: int | None) -> Saturation | None:
    """Return the truncated transitions, or None if `sample_stats` records no tree depth."""
    if max_treedepth is not None and not (
        isinstance(max_treedepth, Integral) and max_treedepth > 0
    ):
        raise ValueError(f"`max_treedepth` must be a positive integer, got {max_treedepth!r}.")
    for name in _FLAG_NAMES:
        if name in sample_stats:
            return Saturation(sample_stats[name])
    if "tree_depth" not in sample_stats:
        return None

    observed_depth = int(sample_stats["tree_depth"].max())
    if max_treedepth is not None:
        if observed_depth > max_treedepth:
            raise ValueError(
                f"`max_treedepth` is {max_treedepth}, but `tree_depth` reaches {observed_depth}."
            )
        return Saturation(_find_complete_trees(sample_stats, max_treedepth))

    # A deeper tree proves that the limit was raised, and is a lower bound on it.
    limit = max(DEFAULT_MAX_TREEDEPTH, observed_depth)
    truncated = _find_complete_trees(sample_stats, limit)
    # A lowered limit looks the same as a valid fit whose trajectories all turn at one depth.
    limit_may_be_lower = _find_complete_trees(sample_stats, observed_depth).mean() > 0.5
    if not (truncated.any() or limit_may_be_lower):
        return Saturation(truncated)
    return Saturation(
        truncated,
        f"The fit does not record its maximum tree depth, so {limit} was assumed; its deepest "
        f"tree has depth {observed_depth}. If you set NumPyro's `max_tree_depth` or BlackJAX's "
        "`max_num_doublings`, pass that value to this check as `max_treedepth`.",
    )


def _find_complete_trees(sample_stats: xr.Dataset, depth: int) -> xr.DataArray:
    """Mask the trees of 2**depth - 1 steps. A U-turn or divergence in a doubling leaves fewer."""
    is_complete = sample_stats["tree_depth"] >= depth
    if "n_steps" in sample_stats:
        is_complete &= sample_stats["n_steps"] >= 2.0**depth - 1
    return is_complete
