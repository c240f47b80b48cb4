"""Which priors need their mass estimated, and the model that estimates it."""

import pymc as pm
import pytest

from hard_edges.solver.evidence.priors import build_prior_model, list_unnormalized_priors

TRANSFORMS = pm.distributions.transforms


def test_standard_priors_need_no_normalization():
    with pm.Model() as model:
        top = pm.HalfNormal("top")
        pm.Uniform("uniform", 0, top)
        pm.TruncatedNormal("truncated", lower=-1)
        pm.Dirichlet("shares", [1, 2])
        pm.ZeroSumNormal("effects", shape=3)
        pm.LKJCholeskyCov("covariance", n=2, eta=2, sd_dist=pm.HalfNormal.dist())
        pm.Beta("untransformed", 2, 2, default_transform=None)
        pm.CustomDist("derived", dist=lambda size: pm.Normal.dist(size=size).exp())
    assert list_unnormalized_priors(model) == []


@pytest.mark.parametrize(
    "add_prior",
    [
        lambda: pm.Normal("x", shape=2, transform=TRANSFORMS.ordered),
        lambda: pm.HalfNormal("x", shape=2, transform=TRANSFORMS.ordered),
        lambda: pm.Normal("x", transform=TRANSFORMS.log),
        lambda: pm.Uniform("x", -1, 1, default_transform=TRANSFORMS.Interval(0, 1)),
        lambda: pm.CustomDist("x", logp=lambda x: -abs(x)),
    ],
)
def test_truncated_or_custom_prior_needs_normalization(add_prior):
    with pm.Model() as model:
        pm.Normal("child", add_prior())
    assert list_unnormalized_priors(model) == ["x"]


def test_prior_model_keeps_only_free_ancestors():
    with pm.Model() as model:
        measured = pm.Normal("measured", pm.Normal("other"), observed=1.0)
        x = pm.Normal("x", measured, pm.HalfNormal("scale"), transform=TRANSFORMS.log)
        pm.Potential("penalty", -(pm.Normal("child", x) ** 2))
    prior = build_prior_model(model, ["x"])
    assert sorted(rv.name for rv in prior.basic_RVs + prior.potentials) == ["scale", "x"]
