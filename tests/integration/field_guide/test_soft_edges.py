"""The field guide's recipes for measurement error, outliers and kinks."""

import numpy as np
import pytest
from scipy import special, stats

from support.field_guide import WAITS, build_recipe, ignore_switch_warnings, parse_table_row
from support.posterior_comparison import assert_same_posterior

pytestmark = ignore_switch_warnings


@pytest.mark.parametrize(("sample_size", "error"), [(10, 0.1), (10_000, 0.1), (1000, 0.002)])
def test_slack_bound_cuts_off_negligible_mass(sample_size, error):
    rng = np.random.default_rng(0)
    y = rng.uniform(0, 3, sample_size) + rng.normal(0, error, sample_size)
    _, [expression], _ = parse_table_row("measured with error")
    bound = eval(expression, {"y": y, "error": error})
    left = np.linspace(y.min() - 1, y.min() + 12 * error, 2000)
    logp = [
        np.log((special.ndtr((y - x) / error) - special.ndtr((y - 3) / error)) / (3 - x)).sum()
        for x in left
    ]
    assert special.softmax(logp)[left > bound].sum() < 1e-6


def test_outlier_recipe_with_shift_by_subject_and_unknown_scale():
    subject = np.arange(60) % 2
    model, namespace = build_recipe(
        "outlier_idata = ",
        {
            '"shift", 0, 0.5)': '"shift", 0, 0.5, shape=2)',
            "seconds - shift": "seconds - shift[subject]",
            "dist(-1.2, 0.5)": 'dist(pm.Normal("mu"), pm.LogNormal("sigma"))',
        },
        subject=subject,
    )

    def compute_logp(shift, outlier_probability, mu, sigma):
        density = stats.lognorm.pdf(namespace["seconds"], sigma, shift[subject], np.exp(mu))
        logp = np.log((1 - outlier_probability) * density + outlier_probability / 2).sum()
        logp += stats.beta.logpdf(outlier_probability, 1, 19)
        return logp + stats.norm.logpdf(mu) + stats.lognorm.logpdf(sigma, 1)

    ranges = {
        "shift": (0, 0.5),
        "outlier_probability": (0.01, 0.3),
        "mu": (-2, 0),
        "sigma": (0.3, 1),
    }
    assert_same_posterior(model, compute_logp, **ranges)


def test_kink_recipe_with_vector_threshold_and_unknown_scale():
    level, flow = np.arange(10.0)[:, None], WAITS[:, None] * np.array([1, 0.5])
    replacements = {"0, 9)": "0, 9, shape=2)", "flow, 1,": 'flow, pm.LogNormal("sigma"),'}
    model, _ = build_recipe("weir_idata = ", replacements, level=level, flow=flow)

    def compute_logp(crest, sigma):
        logp = stats.norm.logpdf(flow, np.clip(level - crest, 0, None) ** 1.5, sigma).sum()
        return logp + stats.lognorm.logpdf(sigma, 1)

    assert_same_posterior(model, compute_logp, crest=(0, 9), sigma=(0.5, 3))
