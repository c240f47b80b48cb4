import numpy as np
import pymc as pm
import pytest
from pymc.distributions.transforms import Interval

import hard_edges as he
from hard_edges.checks import CheckFailed


def build_model(distribution, *arguments, cutoff=None, **options):
    with pm.Model() as model:
        x = distribution("x", *arguments, **options)
        if cutoff:
            pm.Potential("cutoff", pm.math.switch(x < cutoff, 0, -np.inf))
    return model


def test_same_density_detects_different_prior_or_variables():
    x = [0.0, 0.5, 1.0]
    model = he.models.window(x, wall=(-3, 3))
    he.checks.same_density(model, he.models.window(x[::-1], wall=[(-3, 3)]))
    with pytest.raises(CheckFailed, match="densities differ"):
        he.checks.same_density(model, he.models.window(x, wall=(-3, 3), prior="sequential"))
    with pytest.raises(CheckFailed, match="variables differ"):
        he.checks.same_density(model, he.models.window(x, x, wall=(-3, 3)))


def test_same_density_compares_constrained_values_on_both_supports():
    normal, uniform = build_model(pm.Normal), build_model(pm.Uniform, 0, 1)
    for pair in [
        (uniform, build_model(pm.Uniform, 50, 100)),
        (uniform, build_model(pm.Uniform, 0.01, 1.01)),
        (normal, build_model(pm.Normal, cutoff=3)),
        (normal, build_model(pm.Normal, default_transform=Interval(None, 3))),
    ]:
        for first, second in (pair, pair[::-1]):
            with pytest.raises(CheckFailed, match="densities differ.* at x = "):
                he.checks.same_density(first, second)
    he.checks.same_density(uniform, build_model(pm.Beta, 1, 1, initval=0.2))
    he.checks.same_density(uniform, build_model(pm.Uniform, 0, 1, default_transform=None))
