"""Harder posteriors meet the gallery's standard, if need be because `sample` repeats a run."""

import re

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
import xarray as xr
from scipy import special, stats

import hard_edges as he
from support.constraints import add_constraint
from support.gallery.exact import build_gauss_grid, compute_moments
from support.gallery.hard_geometry import compute_site_rates_reference, simulate_site_counts
from support.gallery.standard import assert_fit_meets_standard


@pytest.mark.parametrize(("target_accept", "expected"), [(None, ["0.95", "0.99"]), (0.8, [])])
def test_divergent_run_is_repeated_unless_target_accept_is_given(target_accept, expected, capsys):
    with pm.Model() as model:
        pm.Normal("effect", 0, pt.exp(pm.Normal("log_sd", 0, 10)))
    with pytest.warns(UserWarning, match="This fit cannot be trusted"):
        idata = he.sample(model, target_accept=target_accept, random_seed=he.seed())
    assert re.findall(r"again at target_accept=(0\.\d+)", capsys.readouterr().out) == expected
    assert idata.sample_stats.attrs.get("target_accept") == (0.99 if expected else None)


def test_threshold_dose_model_meets_standard():
    """Where `threshold` passes a dose with deaths, `1 - top` is a second, steep barrier."""
    dose, survivors = np.arange(1.0, 9), np.array([25, 25, 25, 21, 13, 8, 6, 2])
    with pm.Model() as model:
        top, decay = pm.Normal("top", 1, 0.3), pm.HalfNormal("decay")
        excess = pt.maximum(dose - pm.Uniform("threshold", 2, 6), 0)
        pm.Binomial("survivors", 25, top * pt.exp(-decay * excess), observed=survivors)

    def compute_logp(top, decay, threshold):
        logp = stats.norm.logpdf(top, 1, 0.3) + stats.halfnorm.logpdf(decay)
        for level, count in zip(dose, survivors, strict=True):
            probability = top * np.exp(-decay * np.maximum(level - threshold, 0))
            logp = (
                logp + special.xlogy(count, probability) + special.xlog1py(25 - count, -probability)
            )
        return logp

    limits = {"top": (0.85, 1), "decay": (0.15, 1), "threshold": (2, 6)}
    grid = he.Grid(compute_logp, **{name: np.linspace(*x, 161) for name, x in limits.items()})
    reference = {name: grid[name] for name in limits}
    assert_fit_meets_standard(he.sample(model, **he.sampling()), list(limits), reference)


@pytest.mark.parametrize("has_limit", [False, True])
def test_vague_gamma_prior_with_zero_counts_meets_standard(has_limit):
    """Half of the first rate's posterior is below the smallest float. `ceiling` barely matters."""
    exposure, shape = np.array([[150.0], [200]]), np.array([0.001, 4.001])
    with pm.Model() as model:
        rate = pm.Gamma("rate", 0.001, 0.001, shape=2)
        if has_limit:
            add_constraint("limit", rate < pm.HalfNormal("ceiling", 100))
        pm.Poisson("counts", rate * exposure, observed=[[0, 3], [0, 1]])
    idata = he.sample(model, **he.sampling())
    thresholds = np.array([[1e-300, 0.005], [1e-30, 0.01], [1e-9, 0.02]])
    probability = stats.gamma.cdf(thresholds, shape, scale=1 / (0.001 + exposure.sum()))
    is_below = idata.posterior["rate"] < xr.DataArray(thresholds, dims=("level", "rate_dim_0"))
    idata.posterior["is_below"] = is_below.transpose(..., "level", "rate_dim_0").astype(float)
    reference = {"is_below": (probability, np.sqrt(probability * (1 - probability)))}
    assert_fit_meets_standard(idata, ["rate"], reference)


def compute_linear_rates_moments(years, counts):
    """Each site's baseline and trend are marginalized by the midpoint rule."""
    edges = np.linspace(-3, 7, 401)
    centers = (edges[1:] + edges[:-1]) / 2
    mean, sd, log_weights = build_gauss_grid([-0.7, 2.8], [0, 2.6], node_count=36)
    log_weights += stats.norm.logpdf(mean, 1) + stats.halfnorm.logpdf(sd)
    masses = np.diff(special.ndtr((edges - mean[:, None]) / sd[:, None]))
    logp = log_weights[:, None] + log_weights
    for site_years, site_counts in zip(years, counts, strict=True):
        rate = np.maximum(centers[:, None, None] + centers[:, None] * site_years, 0)
        likelihood = np.exp((special.xlogy(site_counts, rate) - rate).sum(-1)) * rate.all(-1)
        logp += np.log(masses @ likelihood @ masses.T + 1e-300)
    return {
        f"{name}_{statistic}": compute_moments(special.logsumexp(logp, axis=axis), values)
        for name, axis in [("baseline", 1), ("trend", 0)]
        for statistic, values in [("mean", mean), ("sd", sd)]
    }


def test_bound_that_joins_two_hierarchies_meets_standard():
    """Two sites count almost nothing. As `baseline_sd` goes to 0, their trends meet a bound."""
    rng = np.random.default_rng(0)
    years = rng.uniform(0, 3, (12, 6))
    true_baseline, true_trend = rng.gamma(6, 0.1, (12, 1)), rng.gamma(2, 0.6, (12, 1))
    true_trend[:2] = -0.3 * true_baseline[:2]
    counts = rng.poisson(true_baseline + true_trend * years)
    with pm.Model() as model:
        baseline, trend = (
            pm.Normal(name, pm.Normal(f"{name}_mean", 1), pm.HalfNormal(f"{name}_sd"), shape=12)
            for name in ("baseline", "trend")
        )
        pm.Poisson("counts", baseline[:, None] + trend[:, None] * years, observed=counts)
    idata, names = he.sample(model, **he.sampling()), [rv.name for rv in model.free_RVs]
    assert_fit_meets_standard(idata, names, compute_linear_rates_moments(years, counts))


def add_group_effects(is_centered, mean, sd, group_count):
    if is_centered:
        return pm.Normal("effect", mean, sd, shape=group_count)
    return mean + sd * pm.Normal("effect", shape=group_count)


def assert_single_run_meets_standard(model, reference):
    """`he.sample` would hide divergences, by repeating the run with smaller steps."""
    idata = pm.sample(2000, model=he.solve(model), **he.sampling())
    assert_fit_meets_standard(idata, [rv.name for rv in model.free_RVs], reference)


@pytest.mark.parametrize("is_centered", [True, False])
def test_hierarchical_mean_near_moving_lower_bound_meets_standard(is_centered):
    """With these counts `mean` is within two sds of 0, where a small `sd` makes a steep barrier."""
    exposure, counts = simulate_site_counts(np.random.default_rng(1))
    with pm.Model() as model:
        mean, sd = pm.Normal("mean", 1), pm.HalfNormal("sd", 0.5)
        background = add_group_effects(is_centered, mean, sd, 12)
        rate = background[:, None] + pm.Normal("slope", 1) * exposure
        pm.Poisson("counts", rate, observed=counts)
    assert_single_run_meets_standard(model, compute_site_rates_reference(seed=1))


@pytest.mark.parametrize("is_centered", [True, False])
def test_hierarchical_mean_near_upper_bounds_meets_standard(is_centered):
    """The groups share one shift, in small units. Each group's integral is a normal tail."""
    unit, rng = 1e-3, np.random.default_rng(0)
    y = 5 + rng.exponential(size=(8, 6))
    with pm.Model() as model:
        mean, sd = pm.Normal("mean", 5 * unit, 2 * unit), pm.Exponential("sd", 1 / unit)
        shift = add_group_effects(is_centered, mean, sd, 8)
        pm.Potential("y", pm.logp(pm.Exponential.dist(1 / unit), y * unit - shift[:, None]))

    def compute_logp(mean, sd):
        mean, sd, count = mean / unit, sd / unit, y.shape[1]
        logp = stats.norm.logpdf(mean, 5, 2) - sd
        for smallest in y.min(axis=1):
            log_tail = special.log_ndtr((smallest - mean) / sd - count * sd)
            logp = logp + count * mean + (count * sd) ** 2 / 2 + log_tail
        return logp

    axes = {"mean": np.linspace(3, 7, 1601) * unit, "sd": np.linspace(1e-4, 2, 1601) * unit}
    grid = he.Grid(compute_logp, **axes)
    assert_single_run_meets_standard(model, {name: grid[name] for name in axes})
