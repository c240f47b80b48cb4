"""The solver does no harm to any of PyMC's distributions, and evaluates each as PyMC does."""

import numpy as np
import pymc as pm
import pytensor
import pytest
from pytensor.compile.mode import Mode

import hard_edges as he
from hard_edges.log_density import build_log_density
from hard_edges.solver.ir.density import build_density
from hard_edges.solver.ir.interpreter import Program
from support.distributions import OTHERS, UNIVARIATE, build_arguments, list_distribution_names

PYTHON_MODE = Mode(linker="py", optimizer="fast_compile")
ROLES = ["prior", "likelihood"]
CONTINUOUS_VALUES, CONTINUOUS_LIMITS = np.array([0.2, 0.35, 0.5, 0.8]), (0.2, 0.8)
DISCRETE_VALUES, DISCRETE_LIMITS = np.array([1, 2, 2, 1]), (1, 2)
# These need a package that the project does not install, or have a random density.
UNEVALUABLE = {"PolyaGamma", "Simulator"}
NO_CDF = {
    "AsymmetricLaplace",
    "HalfStudentT",
    "Interpolated",
    "Rice",
    "SkewNormal",
    "VonMises",
    "DensityDist",
}
SCALAR_CDF = {"BetaBinomial", "HyperGeometric"}
# PyMC gives the first no transform, and makes the others continuous variables.
PRIORS_WITH_EDGE = {("LogitNormal", None), ("Bernoulli", "Truncated"), ("Geometric", "Truncated")}
IMPROPER = {"Flat", "HalfFlat"}
MIXTURES = {name for name in UNIVARIATE if name.startswith(("Hurdle", "ZeroInflated"))}
UNWRAPPABLE = {
    "Truncated": {
        *NO_CDF,
        *IMPROPER,
        *MIXTURES,
        "CustomDist",
        "DiracDelta",
        "Mixture",
        "NormalMixture",
    },
    "Censored": {*NO_CDF, *IMPROPER, "CustomDist"},
}
CASES = [(name, None) for name in UNIVARIATE | OTHERS if name not in UNEVALUABLE] + [
    (name, wrapper)
    for wrapper, excluded in UNWRAPPABLE.items()
    for name in UNIVARIATE
    if name not in excluded | UNEVALUABLE
]


@pytest.fixture(autouse=True)
def _avoid_compiling():
    with pytensor.config.change_flags(mode="FAST_COMPILE", cxx=""):
        yield


def draw_observations(name):
    with pm.Model():
        args, arguments = build_arguments(name)
        x = getattr(pm, name)("x", *args, **arguments)
    if name in OTHERS:
        return np.array([0.3, -0.5, 0.2]) if name == "ICAR" else pm.draw(x, random_seed=0)
    if name in SCALAR_CDF:
        return DISCRETE_VALUES[0]
    if x.dtype == "float64":
        return CONTINUOUS_VALUES
    return np.ones(4, int) if name in ("Bernoulli", "DiracDelta") else DISCRETE_VALUES


def build_model(name, role, wrapper=None):
    values = draw_observations(name) if role == "likelihood" else None
    with pm.Model() as model:
        args, arguments = build_arguments(name)
        pm.Normal("other")  # some distributions have no continuous parameter
        if wrapper is None:
            getattr(pm, name)("x", *args, **arguments, observed=values)
        else:
            arguments.pop("compute_p", None)
            base = getattr(pm, name).dist(*args, **arguments)
            lower, upper = CONTINUOUS_LIMITS if base.dtype == "float64" else DISCRETE_LIMITS
            if (wrapper, role) == ("Truncated", "prior") and base.dtype != "float64":
                lower = 0  # PyMC may start at (upper - lower) / 2, which must be in the support
            getattr(pm, wrapper)("x", base, lower=lower, upper=upper, observed=values)
    return model


def assert_terms_match_pymc(model):
    density, (inputs, terms) = build_density(model), build_log_density(model)
    point = density.initial_point
    function = pytensor.function(
        [*inputs.values()], [*terms.values()], mode=PYTHON_MODE, on_unused_input="ignore"
    )
    expected = function(*(point[density.variables[name]] for name in inputs))
    assert all(np.isfinite(term).all() for term in expected)
    results = Program([density.terms[name] for name in terms])(point)
    for result, term in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, term, rtol=1e-6, atol=1e-7)


def test_every_distribution_has_arguments():
    assert list_distribution_names() == sorted({*UNIVARIATE, *OTHERS, *UNEVALUABLE})


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize(("name", "wrapper"), CASES)
def test_distribution_is_unharmed(name, wrapper, role, monkeypatch):
    if wrapper:  # the search for a smooth model's modes is tested on the plain distributions
        monkeypatch.setattr("hard_edges.solver.refinement._MAX_SMOOTH_SIZE", 0)
    model = build_model(name, role, wrapper)
    if name in SCALAR_CDF and (wrapper, role) == ("Censored", "prior"):
        with pytest.raises(ValueError, match=r"term x .* `arange` depends on x"):
            he.cliffs(model)  # a limitation: every shape must be fixed
        return
    assert_terms_match_pymc(model)
    cliffs = he.cliffs(model)
    assert "unknown" not in [cliff.kind for cliff in cliffs]
    is_continuous_prior = role == "prior" and model["x"].dtype == "float64"
    if is_continuous_prior and (wrapper == "Censored" or name.startswith("Hurdle")):
        assert cliffs  # a point mass, which NUTS cannot sample, has an edge beside it
    elif model.discrete_value_vars or (role == "prior" and (name, wrapper) in PRIORS_WITH_EDGE):
        assert all(cliff.solvable for cliff in cliffs), cliffs
    else:
        assert not cliffs


def test_missing_optional_package_is_value_error():
    with pytest.raises(ValueError, match="polyagamma package"):
        he.cliffs(build_model("PolyaGamma", "prior"))


def test_simulator_is_value_error():
    with pm.Model() as model:
        pm.Simulator(
            "x", lambda rng, mu, size: rng.normal(mu, size=size), pm.Normal("mu"), observed=[1.0]
        )
    with pytest.raises(ValueError, match=r"term x .* is random"):
        he.cliffs(model)
