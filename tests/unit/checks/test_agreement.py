import numpy as np
import pytest
from scipy import stats

import hard_edges as he
from hard_edges.checks import CheckFailed
from support.synthetic_fits import build_fit, build_step_distribution, simulate_ar1_chains

SHAPE = (4, 2000)


@pytest.mark.parametrize(
    ("bias", "sd", "message"), [(0.15, 1, "mean of x"), (0, 1.1, "sd of x"), (0, 0, "sd of x")]
)
def test_agree_rejects_wrong_mean_or_sd(rng, bias, sd, message):
    draws = rng.normal(bias, sd, SHAPE)
    for source in (build_fit(x=draws), {"x": draws.ravel()}):
        with pytest.raises(CheckFailed, match=message):
            he.checks.agree(source, {"x": stats.norm()})


@pytest.mark.parametrize("exact", [(np.nan, 1), (0, np.nan), (0, 0), (0, np.inf)])
def test_agree_rejects_invalid_exact_moments(rng, exact):
    with pytest.raises(CheckFailed):
        he.checks.agree({"x": rng.normal(size=1000)}, {"x": exact})


def test_heavy_tail_passes_diagnose_and_requires_cdf_in_agree(rng, capsys):
    fit = build_fit(x=rng.standard_cauchy(SHAPE), y=rng.exponential(size=SHAPE))
    he.checks.diagnose(fit)
    assert capsys.readouterr().out.splitlines()[1:] == [
        "x has a long tail, so its mean and sd settle slowly: report its quantiles."
    ]
    with pytest.raises(CheckFailed, match="too poor to judge.*\n- x: a few draws decide"):
        he.checks.agree(fit, {"x": (0, 100)})
    he.checks.agree(fit, {"x": stats.cauchy()})
    with pytest.raises(CheckFailed, match="disagree"):
        he.checks.agree(fit, {"x": stats.cauchy(0, 1.3)})


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_agree_judges_step_shaped_density_by_its_moments(rng, unit):
    exact = build_step_distribution(unit)
    draws = {"x": exact.rvs(size=4000, random_state=rng)}
    he.checks.agree(draws, {"x": (exact.mean(), exact.std())})
    with pytest.raises(CheckFailed, match="disagree"):
        he.checks.agree(draws, {"x": (exact.mean() + 0.2 * exact.std(), exact.std())})


def test_agree_rejects_scalar_draws():
    with pytest.raises(ValueError, match="`x` must be an array of draws, got the scalar 1.5"):
        he.checks.agree({"x": 1.5}, {"x": (0, 1)})


def test_agree_rejects_draws_with_outliers(rng):
    draws = rng.normal(size=4000)
    draws[:20] *= 1000
    for exact in [(0, 1), stats.norm()]:
        with pytest.raises(CheckFailed):
            he.checks.agree({"x": draws}, {"x": exact})


def test_compare_z_scores_have_unit_sd_for_autocorrelated_chains(rng):
    draws = np.dstack([simulate_ar1_chains(rng, 0.8, SHAPE) for _ in range(300)])
    table = he.checks.compare(build_fit(x=draws), {"x": (0, 1)})
    assert table[["z mean", "z sd"]].std().to_list() == pytest.approx([1, 1], abs=0.2)


def test_count_agrees_rejects_only_implausible_count():
    he.checks.count_agrees(412, 10**6, 4.409805e-4)
    with pytest.raises(CheckFailed, match="441"):
        he.checks.count_agrees(330, 10**6, 4.409805e-4)
