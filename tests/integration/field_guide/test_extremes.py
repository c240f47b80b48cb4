"""The field guide's recipes for the GEV and the generalised Pareto."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats

from support.field_guide import WAITS, build_recipe, find_inline_code, ignore_switch_warnings
from support.posterior_comparison import MODE, assert_same_posterior

pytestmark = ignore_switch_warnings


@pytest.mark.parametrize("shape", [-1.5, -0.3, 0.4])
@pytest.mark.parametrize("location", [-1, 5, 12])
def test_gev_minimum_scale_is_boundary_of_support(shape, location):
    variables = {"pm": pm, "shape": shape, "location": location, "y": WAITS}
    minimum_scale = eval(find_inline_code("pm.math.maximum(0, pm.math.max("), variables).eval(
        mode=MODE
    )
    lower, upper = stats.genextreme.support(-shape, location, minimum_scale + 1e-9)
    assert lower < WAITS.min() and WAITS.max() < upper
    assert minimum_scale == 0 or min(WAITS.min() - lower, upper - WAITS.max()) < 1e-6


@pytest.mark.parametrize("shapes", [(-2.9, -1.1), (-0.9, -0.1), (0.1, 1)])
def test_generalized_pareto_recipe_tracks_set_data(shapes):
    _, namespace = build_recipe("def build_tail_model(")
    model, data = namespace["build_tail_model"](3), np.array([0, 0.3, 0.7, 1.1, 1.1, 1.1])
    pm.set_data({"data": data}, model)

    def compute_logp(shape, scale):
        tail = stats.genpareto(shape, 0, scale)
        logp = np.log(tail.sf(data - 0.05) - tail.sf(data + 0.05)).sum()
        return logp - shape**2 / 2 - scale**2 / 50

    assert_same_posterior(model, compute_logp, shape=shapes, scale=(0.05, 4))
