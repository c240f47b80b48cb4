"""Run `hard_edges.checks` on the output of real samplers."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats

import hard_edges as he
from support.synthetic_fits import get_causes


def test_problems_flags_frozen_variable_but_not_constant_deterministic():
    with pm.Model():
        difference = pm.Bernoulli("a", 0.5) - pm.Bernoulli("b", 0.5)
        pm.Normal("difference", difference, 0.1, observed=0)
        pm.Deterministic("constant", 0 * pm.Normal("mu") + 1)
        fit = pm.sample(cores=1, **he.sampling())
    assert get_causes(fit) == {("frozen chain", "a"), ("frozen chain", "b")}


def test_checks_accept_default_fit_and_its_posterior(capsys):
    with pm.Model():
        pm.Normal("y", pm.Normal("mu"), observed=[1.0])
        fit = pm.sample(**he.sampling() | {"chains": 2})
    for draws in (fit, fit.posterior, fit.posterior.to_dataset()):
        he.checks.diagnose(draws)
        he.checks.agree(draws, {"mu": stats.Normal(mu=0.5, sigma=0.5**0.5)})
    summaries = [line.split(".")[0] for line in capsys.readouterr().out.splitlines()]
    assert summaries == ["No divergences and no other alarms"] * 2 + ["No alarms"]


@pytest.mark.parametrize("sampler", ["nutpie", "pymc"])
def test_problems_flags_divergences_and_tree_depth(sampler):
    with pm.Model():
        x = pm.Normal("x", initval=1)
        pm.Potential("constraint", pm.math.switch(x > 0, 0, -np.inf))
        options = {"nuts_sampler": sampler, "nuts": {"max_treedepth": 1}, "cores": 1}
        fit = pm.sample(200, tune=200, **options, **he.sampling())
    assert {("divergences", "sampler"), ("tree depth", "sampler")} <= get_causes(fit)
