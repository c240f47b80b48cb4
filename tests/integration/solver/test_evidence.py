"""`compute_log_evidence`, and the constants of the solved density that it integrates."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from scipy import special, stats

import hard_edges as he
from hard_edges.solver.evidence.driver import _require_integrable
from hard_edges.solver.model_rewrite.cases import build_solved_graph, count_coordinates
from hard_edges.solver.pipeline import analyze_model
from hard_edges.solver.sampling.expansion import evaluate_rows
from support.evidence_models import CASES, DATA, ORDERED, require_condition


def assert_covers(evidence, expected):
    assert evidence.standard_error < 0.02
    assert evidence.log_evidence == pytest.approx(expected, abs=4 * evidence.standard_error + 1e-9)


@pytest.mark.parametrize("name", CASES)
def test_solved_density_integrates_to_evidence(name):
    """Quasi-Monte Carlo in the interpreter needs no compilation, and no bridge sampling."""
    model, expected = CASES[name]()
    analysis = analyze_model(model)
    assert not analysis.is_refused
    _require_integrable(analysis)
    coordinates, proposal = pt.tensor(shape=(count_coordinates(analysis),)), stats.t(4)
    points = proposal.ppf(stats.qmc.Sobol(coordinates.type.shape[0], rng=0).random(2**11))
    graph = build_solved_graph(analysis, coordinates)
    (logp,) = evaluate_rows([graph.logp], {coordinates: points}, batch_size=len(points))
    log_weights = np.where(np.isnan(logp), -np.inf, logp) - proposal.logpdf(points).sum(axis=1)
    assert special.logsumexp(log_weights) - np.log(len(points)) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    "name", ["smooth_normal", "discrete_vector", "separate_modes", "equality_that_fixes_everything"]
)
def test_log_evidence_matches_closed_form(name):
    model, expected = CASES[name]()
    assert_covers(he.compute_log_evidence(model, random_seed=0), expected)


def test_log_evidence_follows_data_and_covers_at_nominal_rate():
    with pm.Model() as model:
        pm.Uniform("y", 0, pm.Pareto("top", 3, 0.4), observed=pm.Data("data", DATA))
    rng, scores = np.random.default_rng(0), []
    for _ in range(20):
        data = rng.uniform(0.5, 3, rng.integers(3, 9))
        model.set_data("data", data)
        log_evidence, standard_error = he.compute_log_evidence(model, random_seed=rng)
        expected = np.log(3 * 0.4**3 / (3 + data.size)) - (3 + data.size) * np.log(data.max())
        scores.append((log_evidence - expected) / standard_error)
    assert 0.0005 < stats.chi2(20).cdf(np.square(scores).sum()) < 0.9995


def test_log_evidence_is_reproducible_inside_model_context():
    with CASES["smooth_normal"]()[0]:
        assert he.compute_log_evidence(random_seed=3) == he.compute_log_evidence(random_seed=3)


def test_log_evidence_normalizes_ordered_prior():
    with pm.Model(coords={"rank": ["low", "high"]}) as model:
        means = pm.Data("means", [0.0, 1.0], dims="rank") + pm.Normal("offset")
        x = pm.Normal("x", means, transform=ORDERED, initval=[0, 1], dims="rank")
        pm.Normal("y", x[1] - x[0], observed=0.5)
    posterior_gap = stats.norm(2 / 3, np.sqrt(2 / 3))
    expected = stats.norm(1, np.sqrt(3)).logpdf(0.5) + posterior_gap.logsf(0)
    expected -= stats.norm(1, np.sqrt(2)).logsf(0)
    assert_covers(he.compute_log_evidence(model, random_seed=0), expected)


def test_log_evidence_normalizes_custom_prior():
    with pm.Model() as model:
        pm.Normal("y", pm.CustomDist("x", logp=lambda x: -(x**2) / 2), observed=0.5)
    assert_covers(he.compute_log_evidence(model, random_seed=0), stats.norm(0, 2**0.5).logpdf(0.5))


def test_log_evidence_integrates_angle_over_one_period():
    with pm.Model() as model:
        pm.VonMises("y", pm.VonMises("angle", 1, 0.3), 0.4, observed=1.0)
    expected = np.log(special.i0(0.7) / (2 * np.pi * special.i0(0.3) * special.i0(0.4)))
    assert_covers(he.compute_log_evidence(model, random_seed=0), expected)


@pytest.mark.parametrize(
    ("add_prior", "message"),
    [
        (lambda: pm.Flat("x"), r"x has an improper prior \(Flat\)"),
        (lambda: pm.HalfFlat("x"), r"x has an improper prior \(HalfFlat\)"),
        (lambda: pm.GaussianRandomWalk("x", init_dist=pm.Flat.dist(), steps=2), "x has an impro"),
        (lambda: pm.Mixture("x", [0.5, 0.5], [pm.Flat.dist(), pm.Normal.dist()]), "x has an impro"),
        (lambda: pm.CustomDist("x", dist=lambda size: pm.Flat.dist(size=size)), "x has an impro"),
        (lambda: pm.ICAR("x", W=1 - np.eye(3, dtype=int)), r"improper prior \(ICAR\)"),
        (lambda: pm.CAR("x", np.zeros(3), 1 - np.eye(3), 0.5, 1), "omits its normalising"),
        (lambda: pm.CustomDist("x", logp=pt.zeros_like), "if the prior is improper"),
    ],
)
def test_log_evidence_refuses_improper_prior(add_prior, message):
    with pm.Model() as model:
        pm.Normal("y", add_prior().sum(), observed=0.5)
    with pytest.raises(ValueError, match=message):
        he.compute_log_evidence(model, random_seed=0)


def test_log_evidence_refuses_unsummed_discrete_variable():
    with pm.Model() as model:
        included = pm.Bernoulli("included", 0.5, shape=30)
        pm.Normal("y", pt.dot(np.linspace(0, 1, 30), included), observed=7.0)
    with pytest.raises(ValueError, match="summed out, and included is not"):
        he.compute_log_evidence(model)


def test_log_evidence_refuses_redundant_equality():
    with pm.Model() as model:
        x = pm.Normal("x", shape=3)
        require_condition(pt.eq(pt.dot([[1, 1, 0], [2, 2, 0]], x), [1, 2]))
    with pytest.raises(ValueError, match="redundant"):
        he.compute_log_evidence(model)


def test_log_evidence_refuses_modes_that_are_not_summed():
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("x", shape=3) ** 2, 0.3, observed=[4, 4, 4])
    with pytest.raises(ValueError, match="too many to sum over"):
        he.compute_log_evidence(model)


def test_log_evidence_refuses_fit_that_fails_diagnostics():
    with pm.Model() as model:
        pm.Normal("x", 0, pm.LogNormal("scale", 0, 3), shape=9)
    with pytest.raises(ValueError, match="needs a fit that passes the diagnostics"):
        he.compute_log_evidence(model, draws=500, random_seed=0)


@pytest.mark.parametrize("draws", [199, 1000.0, "many"])
def test_log_evidence_rejects_invalid_draws(draws):
    with pytest.raises(ValueError, match="`draws` must be an integer of at least 200"):
        he.compute_log_evidence(pm.Model(), draws)


def test_log_evidence_rejects_other_than_model():
    with pytest.raises(TypeError, match=r"must be a pm\.Model, got list"):
        he.compute_log_evidence([])
