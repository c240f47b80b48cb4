"""The field guide's recipes for equality constraints."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats

from support.field_guide import build_recipe, ignore_switch_warnings
from support.posterior_comparison import assert_same_posterior

pytestmark = ignore_switch_warnings


@pytest.mark.parametrize(("source", "power"), [("data", 1), ("prior", 0)])
def test_sum_recipe_is_zero_sum_normal_only_when_imposed_by_prior(source, power):
    model, namespace = build_recipe("sum_idata = {}", {'("data", "prior")': f'["{source}"]'})

    def compute_logp(scale, free):
        effects = np.append(free, -free.sum())
        logp = pm.logp(pm.ZeroSumNormal.dist(float(scale), shape=3), effects)
        logp = logp.eval(mode="FAST_COMPILE") + stats.lognorm.logpdf(scale, 0.5)
        return (
            logp
            + stats.norm.logpdf(namespace["measured"], effects, 0.1).sum()
            - power * np.log(scale)
        )

    assert_same_posterior(model, compute_logp, scale=(0.3, 3), free=(-1, 1))


def test_equality_recipe_is_limit_of_narrow_likelihood():
    replacements = {'"up", 0, 1)': '"up", 0, 1, shape=2)', "(0, 2)": '(0, pm.LogNormal("sigma"))'}
    model, _ = build_recipe("equality_idata = pm.sample", replacements)

    def compute_logp(up, sigma):
        # With down integrated out, a sum observed with error 1e-6 is normal about up.
        logp = stats.norm.logpdf(0, up, np.hypot(sigma, 1e-6)) + stats.norm.logpdf(up)
        return logp.sum() + stats.lognorm.logpdf(sigma, 1)

    assert_same_posterior(model, compute_logp, up=(-2, 2), sigma=(0.3, 3))
