"""Compare a PyMC fit with the exact posterior, and report a failure without raising."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import xarray as xr

from .. import checks


class CrossCheck(NamedTuple):
    """The `outcome` of the comparison, and in `words` a message that explains it."""

    outcome: Literal["agrees", "disagrees", "inconclusive"]
    words: str


def cross_check(
    fit: xr.DataTree, draws: Mapping[str, xr.DataArray], exact: Mapping[str, Any]
) -> CrossCheck:
    """Run the sampler diagnostics on `fit`, then compare `draws`, derived from it, with `exact`."""
    if problems := checks.problems(fit, list(draws), min_ess=1000):
        details = "; ".join(f"{p.cause} ({p.variable}): {p.detail}" for p in problems[:3])
        return CrossCheck(
            "inconclusive",
            "The PyMC cross-check is inconclusive, because the sampler had trouble: "
            f"{details}. The summary does not use its draws.",
        )
    try:
        comparison = checks.agree(draws, exact)
    except checks.CheckFailed as failure:
        return CrossCheck(
            "disagrees",
            f"PyMC sampled cleanly, yet {failure} Run again with another HARD_EDGES_SEED. If the "
            "gap stays, one of the two routes is wrong: do not rely on the summary.",
        )
    max_z_score = comparison[["z mean", "z sd"]].abs().max(axis=None)
    return CrossCheck(
        "agrees",
        "PyMC agrees with the exact answer. It sampled with no divergence and no other alarm, and "
        f"the largest gap is {max_z_score:.1f} Monte Carlo errors, where chance allows "
        f"{checks.agreement.MAX_Z_SCORE}.",
    )
