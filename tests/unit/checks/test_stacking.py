"""Run the checks on draws stacked by `az.extract`."""

import arviz as az
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import hard_edges as he
from hard_edges.checks import CheckFailed
from support.synthetic_fits import build_jax_fit, get_causes, simulate_ar1_chains

EXACT = {"x": (0, 1), "v": (0, 1)}


def build_ar1_fit(rng, correlation=0.0, first_chain_offset=0.0):
    """Build AR(1) chains of a scalar `x` and a vector `v`, with standard normal marginals."""
    values = simulate_ar1_chains(rng, correlation, (4, 1000, 4))
    values[0] += first_chain_offset
    posterior = {"x": values[..., 0], "v": values[..., 1:]}
    return az.from_dict({"posterior": posterior}, coords={"k": list("abc")}, dims={"v": ["k"]})


STACKED_FORMS = {
    "extract": az.extract,
    "shuffled": lambda fit: az.extract(fit, num_samples=4000, random_seed=he.seed()),
    "uncombined": lambda fit: az.extract(fit, combined=False),
    "shuffled within chains": lambda fit: az.extract(
        fit, sample_dims="draw", num_samples=1000, random_seed=he.seed()
    ),
    "draw-major": lambda fit: fit.posterior.to_dataset().stack(pooled=("draw", "chain")),
    "no index": lambda fit: az.extract(fit).reset_index("sample"),
    "tree": lambda fit: xr.DataTree.from_dict({"posterior": az.extract(fit)}),
    "mapping": lambda fit: dict(az.extract(fit).data_vars),
}


@pytest.mark.parametrize("form", STACKED_FORMS)
@pytest.mark.parametrize(
    ("options", "expected_cause"),
    [({}, None), ({"correlation": 0.97}, "bulk ESS"), ({"first_chain_offset": 1}, "R-hat")],
)
def test_stacked_draws_give_the_same_results_as_the_fit(rng, form, options, expected_cause):
    fit = build_ar1_fit(rng, **options)
    stacked = STACKED_FORMS[form](fit)
    assert he.checks.problems(stacked) == he.checks.problems(fit)
    pd.testing.assert_frame_equal(he.checks.compare(stacked, EXACT), he.checks.compare(fit, EXACT))
    if expected_cause is None:
        he.checks.diagnose(stacked)
        assert list(he.checks.agree(stacked, EXACT).index) == ["x", "v[a]", "v[b]", "v[c]"]
    else:
        assert (expected_cause, "x") in get_causes(stacked)
        with pytest.raises(CheckFailed, match="too poor to judge"):
            he.checks.agree(stacked, EXACT)


@pytest.mark.parametrize("name", EXACT)
def test_single_variable_extract_is_accepted(rng, name):
    fit = build_ar1_fit(rng, first_chain_offset=1)
    extract, exact = az.extract(fit, var_names=name), {name: EXACT[name]}
    assert he.checks.problems(extract) == he.checks.problems(fit, [name]) != []
    pd.testing.assert_frame_equal(he.checks.compare(extract, exact), he.checks.compare(fit, exact))
    with pytest.raises(ValueError, match="no name"):
        he.checks.diagnose(extract.rename(None))


def test_series_indexed_by_chain_and_draw_keeps_its_chains(rng):
    fit, exact = build_ar1_fit(rng, correlation=0.9), {"x": EXACT["x"]}
    table = he.checks.compare({"x": az.extract(fit)["x"].to_series()}, exact)
    pd.testing.assert_frame_equal(table, he.checks.compare(fit, exact))


def test_evenly_thinned_extract_equals_the_thinned_fit(rng):
    fit, every_fifth = build_ar1_fit(rng, correlation=0.97), slice(None, None, 5)
    expected = he.checks.problems(fit.isel(draw=every_fifth))
    assert he.checks.problems(az.extract(fit).isel(sample=every_fifth)) == expected != []


def test_diagnose_reports_that_extract_has_no_sampler_statistics(rng, capsys):
    fit = build_jax_fit(rng, [1, 3, 3, 7])
    for draws, is_expected in [(fit, False), (az.extract(fit), True)]:
        he.checks.diagnose(draws)
        assert ("were not checked" in capsys.readouterr().out) == is_expected


def test_stacked_sample_stats_are_checked(rng):
    fit = build_jax_fit(rng, [1023])
    stacked = xr.DataTree.from_dict({group: az.extract(fit, group) for group in fit.children})
    assert get_causes(stacked) == {("tree depth", "sampler")}


INVALID_FORMS = {
    "subsampled": (lambda fit: az.extract(fit, num_samples=3000, random_seed=1), "subsampled"),
    "resampled": (
        lambda fit: az.extract(fit, num_samples=4000, weights=np.arange(4000), random_seed=1),
        "resampled",
    ),
    "filtered": (lambda fit: az.extract(fit).where(lambda d: d.x > 0, drop=True), "filtered"),
    "no coordinates": (
        lambda fit: az.extract(fit).drop_vars(["sample", "chain", "draw"]),
        "lacks a `chain` or `draw` coordinate",
    ),
    "repeated draws": (lambda fit: fit.isel(draw=np.arange(1000) // 2), "duplicate values"),
}


@pytest.mark.parametrize("form", INVALID_FORMS)
def test_draws_that_do_not_form_chains_are_rejected(rng, form):
    transform, message = INVALID_FORMS[form]
    draws = transform(build_ar1_fit(rng))
    for check in (he.checks.diagnose, he.checks.problems):
        with pytest.raises(ValueError, match=message):
            check(draws)
    for check in (he.checks.agree, he.checks.compare):
        with pytest.raises(ValueError, match=message):
            check(draws, EXACT)


@pytest.mark.parametrize("sample_count", [3, 200])  # 3 is also the length of `v`
def test_calibration_ranks_accepts_a_subsampled_extract(rng, sample_count):
    fit = build_ar1_fit(rng)
    fit.posterior["v"].values += [-100, 100, -100]
    extract = az.extract(fit, num_samples=sample_count, random_seed=rng)
    ranks = he.checks.calibration_ranks(
        lambda _: ({"v": np.zeros(3)}, extract), 1, rng=rng, draws=sample_count
    )
    assert np.floor(ranks.iloc[0] * (sample_count + 1)).tolist() == [sample_count, 0, sample_count]
