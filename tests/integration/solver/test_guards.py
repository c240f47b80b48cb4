"""Each operation on a solved model either gives a correct result or raises."""

import copy

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytest
from scipy import stats

import hard_edges as he

VALUES = np.array([1.0, 2.0, 3.0])
STALE_DATA_PATTERN = "has changed since he.solve.*solve again"
SHORT_RUN_OPTIONS = {"draws": 100, "tune": 100, "chains": 1, "progressbar": False}


def build_model(wrap_data=lambda values: pm.Data("values", values), **options):
    with pm.Model(**options) as model:
        upper = pm.HalfNormal("upper", 5)
        limit = pm.Deterministic("limit", upper * pm.Data("factor", 1.0))
        pm.Uniform("x", 0, limit, observed=wrap_data(VALUES))
    return model


@pytest.fixture(scope="module")
def solved():
    return he.solve(build_model())


def evaluate_logp(model):
    return float(model.compile_logp(mode="FAST_COMPILE")({"free": np.zeros(1)}))


def set_data_on_copy(model, data, copy_model=pm.Model.copy):
    pm.set_data(data, model=(copied := copy_model(model)))
    return copied


MUTATIONS = {
    "copy": lambda model: set_data_on_copy(model, {"values": VALUES / 10}),
    "deepcopy": lambda model: set_data_on_copy(model, {"values": VALUES / 10}, copy.deepcopy),
    "shorter": lambda model: set_data_on_copy(model, {"values": VALUES[:2]}),
    "single": lambda model: set_data_on_copy(model, {"values": VALUES[:1]}),
    "longer": lambda model: set_data_on_copy(model, {"values": np.append(VALUES, 0.5)}),
    "covariate": lambda model: set_data_on_copy(model, {"factor": 10.0}),
    "observe": lambda model: pm.observe(model, {"x": VALUES / 10}),
    "do on data": lambda model: pm.do(model, {"factor": 10.0}),
    "do on a parameter": lambda model: pm.do(model, {"upper": 4.0}),
    "do on a Deterministic": lambda model: pm.do(model, {"limit": 4.0}),
}


@pytest.mark.parametrize("mutate", MUTATIONS.values(), ids=MUTATIONS)
def test_logp_raises_after_mutation(solved, mutate):
    with pytest.raises(ValueError, match=STALE_DATA_PATTERN):
        evaluate_logp(mutate(solved))


def test_unchanged_copies_preserve_logp(solved):
    copies = [
        solved.copy(),
        pm.observe(solved, {"x": VALUES}),
        set_data_on_copy(solved, {"values": VALUES}),
    ]
    assert [evaluate_logp(model) for model in copies] == pytest.approx([evaluate_logp(solved)] * 3)


@pytest.mark.parametrize("sampler", ["nutpie", "pymc"])
@pytest.mark.parametrize("mutation", ["copy", "observe"])
def test_sampling_raises_after_mutation(solved, mutation, sampler):
    with pytest.raises(ValueError, match=STALE_DATA_PATTERN):
        pm.sample(model=MUTATIONS[mutation](solved), nuts_sampler=sampler, **SHORT_RUN_OPTIONS)


def test_observe_raises_with_constant_data_and_no_bound_checks():
    solved = he.solve(build_model(np.asarray, check_bounds=False))
    with pytest.raises(ValueError, match=STALE_DATA_PATTERN):
        pm.observe(solved, {"x": VALUES / 10}).compile_logp()({"free": np.zeros(1)})


def test_unnamed_shared_variable_is_checked_in_a_compiled_function():
    values = pytensor.shared(VALUES)
    compute_logp = he.solve(build_model(lambda _: values)).compile_logp()
    assert np.isfinite(compute_logp({"free": np.zeros(1)}))
    values.set_value(VALUES / 10)
    with pytest.raises(ValueError, match=STALE_DATA_PATTERN):
        compute_logp({"free": np.zeros(1)})


def test_nutpie_with_data_samples_only_the_solved_data(solved):
    compiled = nutpie.compile_pymc_model(solved)
    options = {"chains": 1, "progress_bar": False, "seed": he.seed()}
    assert nutpie.sample(compiled.with_data(values=VALUES), **options).posterior["upper"].min() > 3
    with pytest.raises(RuntimeError, match="initialization"):
        nutpie.sample(compiled.with_data(values=VALUES / 10), **options)


def test_nan_in_unchanged_data_passes_the_check():
    with build_model() as model:
        offsets = pm.Data("offsets", np.array([1.0, 0.0]))
        pm.Normal("y", model["upper"] + offsets[0], observed=5.0)
    offsets.set_value(np.array([1.0, np.nan]))
    assert np.isfinite(evaluate_logp(he.solve(model)))


@pytest.mark.parametrize("has_bound", [True, False])
def test_solve_preserves_names_of_aliases(has_bound):
    with pm.Model() as model:
        upper, values = pm.HalfNormal("upper", 5), pm.Data("values", VALUES)
        pm.Deterministic("second_alias", pm.Deterministic("alias", upper))
        pm.Deterministic("double_alias", pm.Deterministic("double", 2 * upper))
        pm.Deterministic("values_alias", values)
        pm.Potential("potential_alias", pm.Deterministic("penalty", -upper))
        (pm.Uniform if has_bound else pm.Normal)("x", 0, upper, observed=values)
    solved = he.solve(model)
    for result in (solved, solved.copy()):
        assert set(result.named_vars) >= set(model.named_vars)
        assert all(x.name == name for name, x in result.named_vars.items())
    idata = pm.sample(model=solved, **SHORT_RUN_OPTIONS)
    np.testing.assert_array_equal(idata.posterior["second_alias"], idata.posterior["upper"])
    np.testing.assert_array_equal(idata.posterior["double_alias"], 2 * idata.posterior["alias"])


@pytest.mark.parametrize("sampler", ["nutpie", "pymc"])
def test_initvals_for_a_solved_variable_raise(solved, sampler):
    for model, key in [
        (solved, "upper"),
        (solved.copy(), "upper_log__"),
        (solved, solved["upper"]),
    ]:
        with pytest.raises(ValueError, match="`initvals` names upper.*`initval` in the original"):
            pm.sample(model=model, initvals={key: 4.0}, nuts_sampler=sampler, **SHORT_RUN_OPTIONS)


def test_initvals_for_sampled_variables_are_used(solved):
    for model, name, value in [(solved, "free", [0.5]), (build_model(), "upper", 4.0)]:
        compute_initial_point = pm.initial_point.make_initial_point_fn(
            model=model, overrides={name: value}, return_transformed=False
        )
        assert compute_initial_point(0)[name] == pytest.approx(value)


def test_compute_log_prior_requires_original_model(solved):
    idata = pm.sample(model=solved, **SHORT_RUN_OPTIONS)
    with solved.copy(), pytest.raises(ValueError, match="model=original"):
        pm.stats.compute_log_prior(idata)
    pm.stats.compute_log_prior(idata, model=build_model(), progressbar=False)
    expected = stats.halfnorm.logpdf(idata.posterior["upper"], 0, 5)
    np.testing.assert_allclose(idata.log_prior["upper"], expected)


@pytest.mark.filterwarnings("ignore:The effect of Potentials", "ignore:Numba will use object mode")
def test_prior_sampling_error_refers_to_original_model(solved):
    with pytest.raises(ValueError, match="Pass the original model"):
        pm.sample_prior_predictive(model=solved)


def test_data_dependent_transform_of_copy_reads_copied_data():
    def build_declared_model(values):
        with pm.Model() as model:
            data = pm.Data("values", values)
            transform = pm.distributions.transforms.Interval(
                bounds_fn=lambda *_: (data.max(), None)
            )
            pm.Uniform(
                "x", 0, pm.HalfNormal("upper", 5, default_transform=transform), observed=data
            )
        return model

    copied = he.solve(original := build_declared_model(VALUES))
    pm.set_data({"values": VALUES / 10}, model=copied)
    actual, expected = (
        model.compile_logp(mode="FAST_COMPILE")({"upper_interval__": 0.0})
        for model in (copied, build_declared_model(VALUES / 10))
    )
    assert actual == pytest.approx(expected)
    np.testing.assert_array_equal(original["values"].get_value(), VALUES)
