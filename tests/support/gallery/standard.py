"""The standard that a fit of a solved gallery model must meet."""

import arviz as az
import numpy as np
import xarray as xr

import hard_edges as he
from hard_edges.checks.agreement import MAX_Z_SCORE

MAX_DIVERGENCE_COUNT = 2
MAX_DRAWS_PER_EFFECTIVE_DRAW = 10
# An element is constant if its exact sd is below this, relative to the variable's magnitude.
CONSTANT_TOLERANCE = 1e-9
# If fewer draws are expected to differ from an integer's mode, z-scores are far from normal.
MIN_EXPECTED_OFF_MODE_COUNT = 25


def assert_fit_meets_standard(idata, free_names, reference, limit=MAX_Z_SCORE):
    """Check the divergences, the ESS of `free_names`, and agreement with `reference`.

    The reference alone decides which elements are exempt from the ESS and the z-scores, so a stuck
    chain cannot exempt itself.
    """
    assert idata.sample_stats["diverging"].sum() <= MAX_DIVERGENCE_COUNT
    posterior = idata.posterior.to_dataset()
    min_ess = posterior.sizes["chain"] * posterior.sizes["draw"] / MAX_DRAWS_PER_EFFECTIVE_DRAW
    for name in dict.fromkeys([*free_names, *reference]):
        draws, expected = posterior[name], reference.get(name)
        if isinstance(expected, tuple):
            assert_degenerate_elements_match(draws, *expected)
            draws, expected = select_regular_elements(draws, *expected)
        if draws.size == 0:
            continue
        if name in free_names:
            ess = az.ess((draws / draws.std(("chain", "draw"))).to_dataset())[name]
            assert (ess >= min_ess).all(), f"{name} has an ESS of {ess.values.min():.0f}"
        if expected is not None:
            he.checks.agree(draws, {name: expected}, limit=limit)


def flatten_elements(draws, mean, sd):
    """Return `draws` with the axes (chain, draw, element), and one mean and sd for each element."""
    moments = (np.broadcast_to(moment, draws.shape[2:]).ravel() for moment in (mean, sd))
    return draws.values.reshape(*draws.shape[:2], -1), *moments


def compute_constant_tolerance(mean, sd):
    return CONSTANT_TOLERANCE * (np.abs(mean) + sd).max()


def compute_off_mode_probability(mean, sd):
    """Exact for an integer that stays within 1 of its mode, and otherwise an upper bound."""
    return sd**2 + (mean - np.round(mean)) ** 2


def find_degenerate_elements(values, mean, sd):
    """Return masks of the constant elements, and of the integers that rarely leave their mode."""
    is_constant = sd <= compute_constant_tolerance(mean, sd)
    expected_count = compute_off_mode_probability(mean, sd) * values[..., 0].size
    is_rare = np.issubdtype(values.dtype, np.integer) & (
        expected_count < MIN_EXPECTED_OFF_MODE_COUNT
    )
    return is_constant, is_rare & ~is_constant


def assert_degenerate_elements_match(draws, mean, sd):
    values, mean, sd = flatten_elements(draws, mean, sd)
    is_constant, is_rare = find_degenerate_elements(values, mean, sd)
    error = np.abs(values - mean)[..., is_constant].max(initial=0)
    assert error <= compute_constant_tolerance(mean, sd), (
        f"{draws.name} is {error:.3g} from its fixed value"
    )
    # The binomial test needs independent draws, so the chains are thinned.
    is_off_mode = values[:, ::MAX_DRAWS_PER_EFFECTIVE_DRAW] != np.round(mean)
    probability = compute_off_mode_probability(mean, sd)
    for index in np.flatnonzero(is_rare):
        trials = is_off_mode[..., index]
        he.checks.count_agrees(trials.sum(), trials.size, probability[index])


def select_regular_elements(draws, mean, sd):
    """Return the draws and the (mean, sd) of the elements that are not degenerate."""
    values, mean, sd = flatten_elements(draws, mean, sd)
    indices = np.flatnonzero(~np.logical_or(*find_degenerate_elements(values, mean, sd)))
    regular_draws = xr.DataArray(
        values[..., indices], {"element": indices}, ("chain", "draw", "element"), draws.name
    )
    return regular_draws, (mean[indices], sd[indices])
