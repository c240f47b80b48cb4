import arviz as az
import numpy as np
import pytest

import hard_edges as he
from hard_edges.checks import CheckFailed
from support.synthetic_fits import build_fit, get_causes, simulate_ar1_chains

SHAPE = (4, 2000)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-20, 0), (1e20, 0), (1, 1.7e9)])
def test_diagnose_and_agree_accept_valid_fit_at_any_scale(rng, scale, offset, capsys):
    path = np.dstack([np.zeros(SHAPE), rng.normal(size=(*SHAPE, 3))]) * scale + offset
    fit = build_fit(
        {"diverging": np.zeros(SHAPE, bool)}, path=path, indicator=rng.integers(2, size=SHAPE)
    )
    he.checks.diagnose(fit)
    assert "No divergences" in capsys.readouterr().out
    assert len(he.checks.agree(fit, {"path": (offset, np.array([0, 1, 1, 1]) * scale)})) == 4


@pytest.mark.parametrize("scale", [1, 1e-20])
def test_problems_flags_low_bulk_ess(rng, scale):
    causes = get_causes(
        build_fit(
            valid=rng.normal(size=SHAPE), correlated=simulate_ar1_chains(rng, 0.97, SHAPE) * scale
        )
    )
    assert ("bulk ESS", "correlated") in causes
    assert all(variable == "correlated" for _, variable in causes)


def test_problems_flags_low_tail_ess_only(rng):
    draws = rng.normal(size=(4, 4000))
    for chain in draws:  # group each chain's 200 largest draws into two runs
        top_indices = np.argsort(chain)[-200:]
        remainder = np.delete(chain, top_indices)
        chain[:] = np.insert(
            remainder, np.repeat([900, 2900], 100), rng.permutation(chain[top_indices])
        )
    causes = get_causes(build_fit(x=draws), min_ess=400)
    assert ("tail ESS", "x") in causes
    assert ("bulk ESS", "x") not in causes


def test_diagnose_names_element_with_high_rhat(rng):
    draws = rng.normal(size=(*SHAPE, 3))
    draws[0, :, 2] += 1
    with pytest.raises(CheckFailed, match=r"R-hat \(path\[2\]\)"):
        he.checks.diagnose(build_fit(path=draws))


def test_problems_flags_frozen_chains(rng):
    draws = rng.normal(size=SHAPE)
    draws[2] = 0.1
    assert get_causes(build_fit(x=draws)) == {("frozen chain", "x")}
    assert get_causes(build_fit(x=np.ones(SHAPE))) == {("frozen chain", "x")}


def test_problems_flags_chain_that_never_visits_frequent_value(rng):
    draws = rng.random(SHAPE) < 0.1
    draws[1] = False
    assert get_causes(build_fit(x=draws)) == {("frozen chain", "x")}


def test_problems_flags_single_chain_and_nan(rng):
    draws = rng.normal(size=SHAPE)
    assert get_causes(build_fit(x=draws[:1])) == {("R-hat", "all variables")}
    draws[1, 7] = np.nan
    assert get_causes(build_fit(x=draws)) == {("not finite", "x")}


def test_problems_flags_low_bfmi(rng):
    fit = build_fit({"energy": simulate_ar1_chains(rng, 0.95, SHAPE)}, x=rng.normal(size=SHAPE))
    assert get_causes(fit) == {("energy", "sampler")}


def test_problems_reads_sample_stats_from_parent_of_posterior(rng):
    fit = build_fit({"diverging": rng.random(SHAPE) < 0.1}, x=rng.normal(size=SHAPE))
    assert get_causes(fit.posterior) == {("divergences", "sampler")}


def test_diagnose_distinguishes_short_run_from_nonconvergence(rng):
    with pytest.raises(CheckFailed, match=r"(?s)only needs more draws.*\d times as many"):
        he.checks.diagnose(build_fit(x=simulate_ar1_chains(rng, 0.8, SHAPE)), min_ess=2000)
    with pytest.raises(CheckFailed, match="(?s)cannot be trusted.*separate modes") as failure:
        he.checks.diagnose(build_fit(x=rng.normal(size=SHAPE) + [[3], [0], [0], [0]]))
    assert "as many" not in str(failure.value)


def test_problems_and_compare_label_elements_by_coordinate(rng):
    draws = rng.normal(size=(*SHAPE, 2))
    draws[0, :, 1] += 1
    coords = {"site": ["Oxford", "Port Pirie"]}
    fit = az.from_dict({"posterior": {"mu": draws}}, coords=coords, dims={"mu": ["site"]})
    assert ("R-hat", "mu[Port Pirie]") in get_causes(fit)
    assert list(he.checks.compare(fit, {"mu": (0, 1)}).index) == ["mu[Oxford]", "mu[Port Pirie]"]
