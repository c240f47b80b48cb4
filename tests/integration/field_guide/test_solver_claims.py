"""What the field guide says that the solver does, and refuses to do."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from scipy import special, stats

import hard_edges as he
from support.constraints import add_constraint
from support.field_guide import build_recipe, ignore_switch_warnings, parse_table_row

pytestmark = ignore_switch_warnings


@pytest.mark.parametrize("kind", ["equality", "jump", "unsolved"])
def test_refusal_table_example_is_refused_as_its_kind(kind):
    _, [example], _ = parse_table_row(f"`{kind}` |")
    times = np.arange(30)
    with pm.Model() as model:
        variables = {"a": pm.Normal("a", 8, 3), "b": pm.Normal("b", 8, 3), "times": times}
        sides = [eval(side, {"sin": pt.sin, **variables}) for side in example.split(" == ")]
        condition = pt.eq(*sides) if kind == "equality" else sides[0]
        if kind == "jump":
            pm.Normal("y", pt.switch(condition, 0, 1), observed=times > 15)
        else:
            add_constraint("condition", condition)
    assert [(cliff.kind, cliff.solvable) for cliff in he.cliffs(model)] == [(kind, False)]


def test_solver_treats_zero_sum_as_imposed_by_data():
    measured = np.array([1.3, -0.4, -0.8])
    with pm.Model():
        effects = pm.Normal("effects", 0, pm.LogNormal("scale", 0, 0.5), shape=3)
        add_constraint("cancel", pt.eq(effects.sum(), 0))
        pm.Normal("measured", effects, 0.1, observed=measured)
        idata = he.sample(**he.sampling())

    def compute_logp(scale):
        variance = scale**2 + 0.1**2  # of each of the two contrasts
        logp = -np.log(variance) - 3 * measured.var() / (2 * variance)
        return logp + stats.lognorm.logpdf(scale, 0.5) + stats.norm.logpdf(0, 0, scale)

    he.checks.agree(idata, he.Grid(compute_logp, scale=np.geomspace(0.05, 30, 1000)))


@pytest.mark.parametrize("visit_count", [1, 4])
def test_solver_marginalizes_totals(visit_count):
    counts = np.array([[14, 12, 15, 13], [9, 7, 11, 8], [3, 5, 2, 4]])[:, :visit_count]
    p_detection = np.array([[0.8], [0.5], [0.2]])
    with pm.Model():
        total = pm.Poisson("total", pm.Gamma("rate", 2, 0.2), shape=3)
        pm.Binomial("counts", total[:, None], p_detection, observed=counts)
        idata = he.sample(**he.sampling())

    totals, rates = np.arange(120), np.linspace(0.1, 60, 600)
    likelihood = stats.binom.pmf(counts, totals[:, None, None], p_detection).prod(-1)
    joint = stats.poisson.pmf(totals, rates[:, None])[..., None] * likelihood  # rate, total, site
    weights = stats.gamma.pdf(rates, 2, scale=5) * joint.sum(1).prod(-1)
    mass = np.average(joint / joint.sum(1, keepdims=True), axis=0, weights=weights)
    mean = totals @ mass
    he.checks.agree(idata, {"total": (mean, np.sqrt(totals**2 @ mass - mean**2))})


def test_solver_marginalizes_change_point_for_each_row():
    _, namespace = build_recipe("change_idata = ")
    time, counts, midpoints = (namespace[name] for name in ("time", "counts", "midpoints"))
    with pm.Model():
        before, after = pm.Exponential("before", 0.5), pm.Exponential("after", 0.5)
        change = pm.Uniform("change", 2, 9, shape=2)
        pm.Poisson("counts", pt.switch(time < change[:, None], before, after), observed=counts)
        idata = he.sample(**he.sampling())

    def compute_logp(before, after):
        is_early = time < midpoints[:, None]
        rate = np.where(is_early, before[..., None, None], after[..., None, None])
        terms = [stats.poisson.logpmf(row, rate).sum(-1) for row in counts]
        return special.logsumexp(terms, axis=-1).sum(0) - (before + after) / 2

    axes = {"before": np.linspace(0, 4, 100), "after": np.linspace(1, 10, 100)}
    he.checks.agree(idata, he.Grid(compute_logp, **axes))


def test_solver_weights_separate_regions():
    with pm.Model():
        effect = pm.Normal("effect", 0.5, 1)
        pm.Potential("large", pm.math.log((effect < -1) | (effect > 1)))
        idata = he.sample(**he.sampling())
    lower_mass, upper_mass = stats.norm.cdf(-1.5), stats.norm.sf(0.5)
    expected = stats.bernoulli(lower_mass / (lower_mass + upper_mass))
    he.checks.agree({"is_lower": idata.posterior["effect"] < 0}, {"is_lower": expected})
