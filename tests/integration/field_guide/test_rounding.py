"""The field guide's recipes for tied, rounded and censored data."""

import re

import numpy as np
import pymc as pm
import pytensor
import pytest
from scipy import stats

from support.field_guide import (
    PROSE,
    WAITS,
    build_recipe,
    compute_rounded_logp,
    ignore_switch_warnings,
    parse_table_row,
)
from support.posterior_comparison import MODE, assert_same_posterior

pytestmark = ignore_switch_warnings


def compute_interval_logp(dist, low, high):
    """Return log Pr(low < x < high), from the tail of `dist` in which it does not cancel."""
    by_survival, by_cdf = dist.sf(low) - dist.sf(high), dist.cdf(high) - dist.cdf(low)
    return np.log(np.where(low > dist.median(), by_survival, by_cdf))


@pytest.mark.parametrize("tie_count", [2, 3, 6])
@pytest.mark.parametrize("family", ["genpareto", "gamma", "weibull_min"])
def test_tied_density_is_nonintegrable_from_stated_shape(family, tie_count):
    formula = r"-k/\(k - 1\)" if family == "genpareto" else "1 - 1/k"
    shape = eval(re.search(rf"\$({formula})\$", PROSE)[1], {"k": tie_count})
    slacks = np.array([1e-6, 1e-8])
    if family == "genpareto":
        logp = stats.genpareto.logpdf(1, shape, 0, slacks - shape)
    else:
        logp = getattr(stats, family).logpdf(slacks, shape)
    # slack ** power is integrable at 0 if and only if power > -1.
    [power] = tie_count * np.diff(logp) / np.diff(np.log(slacks))
    assert power == pytest.approx(-1, abs=1e-3)


@pytest.mark.parametrize(
    ("build_dist", "exact", "values"),
    [
        (lambda s: pm.Gamma.dist(2, 1 / s), stats.gamma(2), [0, 1, 20, 21, 22, 45, 600]),
        (lambda s: pm.Gamma.dist(0.3, 1 / s), stats.gamma(0.3), [0, 0.4, 3, 45]),
        (lambda s: pm.Normal.dist(0, s), stats.norm(), [-30, -6, 0, 6, 7, 30]),
        (lambda s: pm.Normal.dist(0, s / 10), stats.norm(0, 0.1), [-2, -1, 0, 1, 1.2, 2]),
        (lambda s: pm.Weibull.dist(1.5, s), stats.weibull_min(1.5), [0, 2, 8, 60]),
        (lambda s: pm.LogNormal.dist(pm.math.log(s), 0.5), stats.lognorm(0.5), [0, 2, 20, 500]),
        (lambda s: pm.HalfNormal.dist(s), stats.halfnorm(), [0, 2, 7, 30]),
        (lambda s: pm.StudentT.dist(4, sigma=s), stats.t(4), [-1e4, 0, 3, 1e4]),
        (lambda s: pm.Uniform.dist(0, 3.501 * s), stats.uniform(0, 3.501), [0, 2, 4]),
    ],
    ids=lambda value: getattr(getattr(value, "dist", None), "name", ""),
)
def test_rounded_logp_is_accurate_in_both_tails(build_dist, exact, values):
    y = np.array(values, dtype=float)
    scale, unit = pytensor.tensor.scalars("scale", "unit")
    _, [call], _ = parse_table_row("rounded to within")
    variables = {"dist": build_dist(scale), "y": unit * y, "h": unit / 2}
    logp = eval(call, {"compute_rounded_logp": compute_rounded_logp, **variables})
    function = pm.compile([scale, unit], [logp, pytensor.grad(logp.sum(), scale)], mode=MODE)

    def compute_exact(factor):
        return compute_interval_logp(exact, (y - 0.5) / factor, (y + 0.5) / factor)

    expected_gradient = (compute_exact(1 + 1e-6) - compute_exact(1 - 1e-6)).sum() / 2e-6
    for factor in (1e-3, 1.0, 3600.0):
        actual, gradient = function(factor, factor)
        assert actual == pytest.approx(compute_exact(1), abs=1e-3)
        assert factor * gradient == pytest.approx(expected_gradient, rel=1e-3)


def test_rounded_logp_broadcasts_and_allows_narrow_intervals():
    y, means, h = WAITS.reshape(5, 2), np.array([3.0, 7.0]), np.array([1e-12, 1e-4])
    logp = compute_rounded_logp(pm.Normal.dist(means, 2), y, h).eval(mode=MODE)
    assert logp == pytest.approx(stats.norm.logpdf(y, means, 2) + np.log(2 * h), abs=1e-6)


@pytest.mark.parametrize("family", ["Weibull", "Gamma", "LogNormal"])
def test_ties_recipe_with_hierarchical_prior_tracks_set_data(family):
    arguments, exact_family = {
        "Weibull": ("{shape}, {scale}", stats.weibull_min),
        "Gamma": ("{shape}, 1 / {scale}", stats.gamma),
        "LogNormal": ("pm.math.log({scale}), {shape}", stats.lognorm),
    }[family]
    shape, scale = 'pm.LogNormal("shape", 0, 0.5)', 'pm.LogNormal("scale")'
    model, _ = build_recipe(
        "rounded_idata = ",
        {
            "pm.Weibull": f"pm.{family}",
            f"{shape}, 3": arguments.format(shape=shape, scale=scale),
            "pm.Normal, 2, 1,": 'pm.Normal, pm.Normal("mu"), 1,',
        },
    )
    data = np.array([5.0, 5, 5, 6, 8])
    pm.set_data({"data": data}, model)

    def compute_logp(mu, shift, shape, scale):
        time = exact_family(shape, shift, scale)
        logp = stats.norm.logpdf([mu, shift - mu]).sum()
        logp += stats.lognorm.logpdf([shape, scale], [0.5, 1]).sum()
        return logp + compute_interval_logp(time, data - 0.5, data + 0.5).sum()

    ranges = {"mu": (0, 4), "shift": (2, 6), "shape": (0.2, 2), "scale": (1, 3)}
    assert_same_posterior(model, compute_logp, **ranges)


def test_censoring_row_with_vector_limit_and_unknown_scale():
    limit = np.repeat([7.0, 5.0], 5)
    y = np.minimum(WAITS, limit)
    _, [call], _ = parse_table_row("clipped at")
    with pm.Model() as model:
        dist = pm.Normal.dist(pm.Normal("mu", 5, 3), pm.LogNormal("sigma"))
        eval(call, {"pm": pm, "dist": dist, "limit": limit, "y": y})

    def compute_logp(mu, sigma):
        terms = np.where(y < limit, stats.norm.logpdf(y, mu, sigma), stats.norm.logsf(y, mu, sigma))
        return terms.sum() + stats.norm.logpdf(mu, 5, 3) + stats.lognorm.logpdf(sigma, 1)

    assert_same_posterior(model, compute_logp, mu=(2, 9), sigma=(0.5, 4))


def test_detection_limit_recipe_with_unknown_scale():
    readings = np.array([1.9, 0.0, 0.8, 3.4, 0.0])
    replacements = {"(log_median, 1)": '(log_median, pm.LogNormal("sigma"))'}
    model, _ = build_recipe("censored_idata = ", replacements, readings=readings)

    def compute_logp(log_median, sigma):
        exact = stats.lognorm(sigma, scale=np.exp(log_median))
        logp = np.where(readings > 0, exact.logpdf(readings), exact.logcdf(0.5)).sum()
        return logp + stats.norm.logpdf(log_median, 0, 2) + stats.lognorm.logpdf(sigma, 1)

    assert_same_posterior(model, compute_logp, log_median=(-2, 2), sigma=(0.3, 3))
