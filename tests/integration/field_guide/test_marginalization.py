"""The field guide's recipes that sum out a count, a change point or a mixture's labels."""

import numpy as np
import pymc as pm
import pytest
from scipy import integrate, stats

import hard_edges as he
from support.field_guide import (
    WAITS,
    build_recipe,
    find_cell_source,
    find_inline_code,
    ignore_switch_warnings,
)
from support.posterior_comparison import assert_same_posterior

pytestmark = ignore_switch_warnings


def test_thinning_recipe_and_recovered_totals_match_enumeration():
    model, namespace = build_recipe(
        "thinned_idata = ",
        seen=(seen := np.array([14, 9, 3])),
        p_detection=np.array([0.8, 0.5, 0.2]),
    )
    p_detection, totals = namespace["p_detection"], np.arange(200)[:, None]

    def compute_joint(rate):
        return stats.poisson.pmf(totals, rate) * stats.binom.pmf(seen, totals, p_detection)

    def compute_logp(rate):
        return np.log(compute_joint(rate).sum(0)).sum() + stats.gamma.logpdf(rate, 2, scale=5)

    assert_same_posterior(model, compute_logp, rate=(3, 40))
    unseen_mean = eval(find_inline_code("rate * (1"), {"rate": 17, "p_detection": p_detection})
    expected = compute_joint(17) / compute_joint(17).sum(0)
    assert np.allclose(stats.poisson.pmf(totals - seen, unseen_mean), expected)


def test_repeated_counts_recipe_with_unknown_detection_tracks_set_data():
    replacements = {
        "p_detection[:, None]": 'pm.Beta("p", 2, 2)',
        "2, 0.2)": '2, pm.Exponential("beta", 1), shape=3)',
    }
    model, _ = build_recipe("visits_idata = ", replacements)
    visits = np.array([[3, 5], [0, 0], [21, 17]])
    pm.set_data({"data": visits}, model)

    def compute_logp(rate, beta, p):
        totals = np.arange(300)[:, None]
        joint = stats.binom.pmf(visits, totals[..., None], p).prod(-1)
        logp = np.log((joint * stats.poisson.pmf(totals, rate)).sum(0)).sum()
        logp += stats.gamma.logpdf(rate, 2, scale=1 / beta).sum()
        return logp - beta + stats.beta.logpdf(p, 2, 2)

    assert_same_posterior(model, compute_logp, rate=(2, 25), beta=(0.1, 1), p=(0.2, 0.9))


def test_repeated_counts_recipe_reports_truncated_sum():
    source = find_cell_source("visits_idata = ")
    variables = {"np": np, "pm": pm, "SAMPLING": he.sampling(), "p_detection": np.full(3, 0.1)}
    with pytest.raises(AssertionError, match="Sum more totals"):
        exec(source, variables)


def test_change_point_recipe_matches_integral_over_change():
    replacements = {'"after", 0.5)': '"after", pm.LogNormal("beta"))'}
    model, namespace = build_recipe("change_idata = ", replacements)

    def compute_logp(before, after, beta):
        def compute_likelihood(change, row):
            return stats.poisson.pmf(row, np.where(np.arange(12) < change, before, after)).prod()

        integrals = [
            integrate.quad(compute_likelihood, 2, 9, (row,), points=range(3, 9), epsabs=0)[0]
            for row in namespace["counts"]
        ]
        logp = stats.expon.logpdf([before, after], scale=[2, 1 / beta]).sum()
        return logp + stats.lognorm.logpdf(beta, 1) + np.log(integrals).sum()

    assert_same_posterior(model, compute_logp, before=(0.3, 3), after=(2, 7), beta=(0.3, 2))


@pytest.mark.parametrize("form", ["potential", "mixture"])
def test_mixture_recipe_with_unknown_scale_tracks_set_data(form):
    replacements = {
        "    logps = ": '    rate = pm.LogNormal("rate")\n    logps = ',
        "3, 1), d": "3, rate), d",
    }
    if form == "mixture":
        replacements['pm.Potential("hours", pm.math.logaddexp(*logps))'] = (
            'pm.Mixture("hours", [0.5, 0.5], [pm.CustomDist.dist(s, rate, dist=shift_gamma) '
            "for s in (fast, slow)], observed=data)"
        )
    model, _ = build_recipe(
        "as mixture_model:",
        replacements,
        shift_gamma=lambda shift, rate, size: shift + pm.Gamma.dist(3, rate, size=size),
    )
    hours = WAITS + 6
    pm.set_data({"data": hours}, model)

    def compute_logp(fast, slow, rate):
        densities = stats.gamma.pdf(hours[:, None], 3, [fast, slow], 1 / rate)
        logp = stats.norm.logpdf([fast, slow], 8, 5).sum() + stats.lognorm.logpdf(rate, 1)
        return logp + np.log(densities.sum(1)).sum() if fast < slow else -np.inf

    ranges = {"fast": (3, 9), "slow": (2, 14), "rate": (0.5, 2)}
    assert_same_posterior(he.solve(model), compute_logp, **ranges)
