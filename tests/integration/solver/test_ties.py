"""Ties at a bound are refused exactly when the priors allow a non-integrable singularity."""

import numpy as np
import pymc as pm
import pytest

import hard_edges as he
from support.constraints import find_refusal_kinds, find_refusals
from support.gallery.moving_bounds import add_generalised_pareto_likelihood, add_gev_likelihood


def tie_smallest_values(values, tie_count):
    values = np.sort(values)
    values[:tie_count] = values[0]
    return values


def build_shifted_model(distribution, tie_count, min_shape, unit=1.0, is_bound_declared=False):
    y = unit * tie_smallest_values(5 + np.random.default_rng(0).gamma(3, 1, 60), tie_count)
    with pm.Model() as model:
        shift = pm.Uniform("shift", 0, y.min() if is_bound_declared else 10 * unit)
        shape = pm.TruncatedNormal("shape", 3, 1, lower=min_shape)
        scale = pm.LogNormal("scale", np.log(unit), 1)
        delays = {
            "gamma": pm.Gamma.dist(shape, 1 / scale),
            "weibull": pm.Weibull.dist(shape, scale),
        }
        pm.Potential("y", pm.logp(delays[distribution], y - shift))
    return model


@pytest.mark.parametrize(
    ("distribution", "tie_count", "min_shape", "unit"),
    [
        ("gamma", 1, 0, 1),
        ("gamma", 2, 0, 1e6),
        ("gamma", 2, 0.45, 1e-6),
        ("gamma", 2, 0.55, 1),
        ("gamma", 5, 0.75, 1),
        ("gamma", 5, 0.85, 1e6),
        ("weibull", 1, 0, 1),
        ("weibull", 2, 0.3, 1),
        ("weibull", 3, 0.7, 1e-6),
    ],
)
def test_shifted_density_is_refused_below_the_critical_shape(
    distribution, tie_count, min_shape, unit
):
    is_improper = min_shape < 1 - 1 / tie_count
    model = build_shifted_model(distribution, tie_count, min_shape, unit)
    assert find_refusal_kinds(model) == ["ties"] * is_improper


def test_refusal_names_the_ties_and_the_remedy_when_the_bound_is_declared():
    with pytest.raises(ValueError, match="ties") as error:
        he.solve(build_shifted_model("gamma", 2, 0, is_bound_declared=True))
    message = " ".join(str(error.value).split())
    assert "2 tied values (y[0], y[1])" in message
    assert "likelihood for rounded data" in message


@pytest.mark.parametrize("family", ["pareto", "gev"])
@pytest.mark.parametrize(("tie_count", "min_shape"), [(1, -4), (2, -1.8), (2, -2.3), (4, -1.5)])
def test_extreme_value_model_is_refused_beyond_the_critical_shape(family, tie_count, min_shape):
    y = -tie_smallest_values(-np.random.default_rng(1).beta(1, 2.5, 80) * 5, tie_count)
    with pm.Model() as model:
        scale = pm.HalfNormal("scale", 5)
        shape = pm.TruncatedNormal("shape", 0, 0.5, lower=min_shape)
        if family == "gev":
            add_gev_likelihood(y, pm.Normal("location", 1, 2), scale, shape)
        else:
            add_generalised_pareto_likelihood(y, scale, shape)
    is_improper = tie_count * (1 + 1 / min_shape) > 1
    assert find_refusal_kinds(model) == ["ties"] * is_improper


@pytest.mark.parametrize(("tie_count", "prior_sd"), [(2, 0.5), (2, 1), (2, 3), (6, 0.3), (6, 1)])
def test_shifted_log_normal_is_refused_if_the_prior_cannot_offset_the_ties(tie_count, prior_sd):
    """Integrated over the shift, the ties give exp(growth_rate * sigma**2 / 2) for large sigma."""
    y = tie_smallest_values(5 + np.random.default_rng(2).lognormal(0, 0.5, 60), tie_count)
    with pm.Model() as model:
        delay = pm.LogNormal.dist(pm.Normal("mu", 0, 3), pm.HalfNormal("sigma", prior_sd))
        pm.Potential("y", pm.logp(delay, y - pm.Normal("shift", 0, 10)))
    growth_rate = (tie_count - 1) ** 2 / tie_count
    assert find_refusal_kinds(model) == ["ties"] * (growth_rate > prior_sd**-2)


def test_cliffs_finds_ties_in_one_of_many_groups():
    rng, group_index = np.random.default_rng(3), np.repeat(np.arange(30), 8)
    y = rng.normal(5, 1, 30)[group_index] + rng.gamma(3, 1, group_index.size)
    y[group_index == 17] = tie_smallest_values(y[group_index == 17], 2)
    with pm.Model() as model:
        delay = pm.Gamma.dist(pm.LogNormal("shape", 1, 0.5), 1)
        pm.Potential("y", pm.logp(delay, y - pm.Normal("shift", 5, 1, shape=30)[group_index]))
    (cliff,) = find_refusals(model)
    assert "(y[136], y[137])" in cliff.remedy


@pytest.mark.parametrize(("values", "expected"), [([1, 1], ["ties"]), ([1, 1, 2, 2], [])])
def test_window_is_refused_only_if_its_width_can_be_zero(values, expected):
    with pm.Model() as model:
        pm.Uniform("x", pm.Uniform("left", -3, 3), pm.Uniform("right", -3, 3), observed=values)
    assert find_refusal_kinds(model) == expected
