"""Sums equal brute force, and the density on an equality is the limit of a narrowing band."""

from itertools import product

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.graph.replace import graph_replace
from scipy import integrate, linalg, optimize, special, stats

import hard_edges as he
from hard_edges.log_density import build_log_density
from hard_edges.solver.conditioning import linear_forms, null_spaces
from hard_edges.solver.conditioning.equations import condition_on_equalities, find_equalities
from hard_edges.solver.ir.density import build_density
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.model_rewrite.cases import build_solved_graph, count_coordinates
from hard_edges.solver.pipeline import analyze_model
from hard_edges.solver.summation.elimination import sum_discrete_variables
from support.case_models import DISCRETE_BUILDERS, RESIDUAL_BUILDERS
from support.constraints import add_constraint

MODE = pytensor.Mode("py", None)
SEEDS = [he.seed(), he.seed() + 1]


def get_name(builder):
    return builder.__name__.removeprefix("add_")


def compile_logp(model, *other_outputs):
    """PyMC's own log density, as a function of the free variables by name."""
    inputs, terms = build_log_density(model)
    replacements = {model[name]: value for name, value in inputs.items()}
    outputs = [graph_replace(output, replacements) for output in other_outputs]
    outputs = [sum(term.sum() for term in terms.values()), *outputs]
    return pm.compile([*inputs.values()], outputs, mode=MODE, on_unused_input="ignore")


def enumerate_cases(model, ranges):
    shapes = {name: model[name].type.shape for name in ranges}
    arrays = [
        [np.reshape(values, shape) for values in product(ranges[name], repeat=int(np.prod(shape)))]
        for name, shape in shapes.items()
    ]
    return [dict(zip(ranges, case, strict=True)) for case in product(*arrays)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("add_variables", DISCRETE_BUILDERS, ids=get_name)
def test_sum_and_draws_match_enumeration(add_variables, seed):
    rng = np.random.default_rng(seed)
    with pm.Model() as model:
        cases = enumerate_cases(model, add_variables(rng))
    summed, reasons = sum_discrete_variables(build_density(model), {})
    assert not reasons
    point = {x: rng.uniform(0.1, 0.9, x.type.shape) for x in summed.continuous}
    point = {x: v / v.sum() if x.name == "weights" else np.asarray(v) for x, v in point.items()}
    compute_logp, values = compile_logp(model), {x.name: value for x, value in point.items()}
    with np.errstate(all="ignore"):
        logps = np.nan_to_num([compute_logp(**values, **case)[0] for case in cases], nan=-np.inf)
    assert Program([summed.logp])(point)[0] == pytest.approx(special.logsumexp(logps), abs=1e-6)

    variables = [summed.original.variables[name] for name in cases[0]]
    program = Program([summed.recovered_variables[x] for x in variables])
    noise, draw_count = [u for rewrite in summed.rewrites for u in rewrite.noise], 400
    indices = {np.concatenate([*c.values()], axis=None).tobytes(): i for i, c in enumerate(cases)}
    drawn = []
    for _ in range(draw_count):
        draw = program(point | {u: rng.normal(size=u.type.shape) for u in noise})
        drawn.append(indices[np.concatenate(draw, axis=None).tobytes()])
    # The draws' ranks by probability are uniform only if their joint distribution is right.
    probabilities, order = special.softmax(logps), np.argsort(logps)
    cumulative = np.cumsum(probabilities[order])[np.argsort(order)]
    ranks = cumulative[drawn] - rng.random(draw_count) * probabilities[drawn]
    assert probabilities[drawn].min() > 0
    assert stats.kstest(ranks, "uniform").pvalue > 1e-5


def estimate_jacobian(function, x, steps):
    return np.transpose(
        [(function(x + h) - function(x - h)) / (2 * h.sum()) for h in np.diag(steps)]
    )


def compute_band_logp(evaluate, x, normals, half_width):
    """The log of the mass within `half_width` of the surface, along `normals`, per unit of band."""

    def compute_residual(offset):
        return evaluate(x + normals @ offset)[1]

    logps, size = [], normals.shape[1]
    for corner in product([-1, 1], repeat=size):  # Gauss's two-point rule
        target = half_width * np.array(corner) / np.sqrt(3)
        offset = optimize.root(lambda t, y=target: compute_residual(t) - y, np.zeros(size)).x
        jacobian = estimate_jacobian(compute_residual, offset, np.full(size, 1e-5))
        logps.append(evaluate(x + normals @ offset)[0] - np.linalg.slogdet(jacobian)[1])
    return special.logsumexp(logps, b=1 / len(logps))


def assert_density_is_limit_of_band(add_residual, seed, unit):
    rng = np.random.default_rng(seed)
    with pm.Model() as model:
        residual = add_residual(rng, unit)
        compute_logp = compile_logp(model, residual)
        add_constraint("equal", pt.eq(residual, 0))
    density = build_density(model)
    reduced = next(condition_on_equalities(density, find_equalities(density)))
    program = Program([reduced.logp, *reduced.recovered_variables.values()])

    def split_vector(variables, flat):
        stops = np.cumsum([density.graph.get_size(x) for x in variables])[:-1]
        parts = zip(variables, np.split(flat, stops), strict=True)
        return {x: part.reshape(x.type.shape) for x, part in parts}

    def evaluate_original(flat):
        point = split_vector(density.continuous, flat)
        return compute_logp(**{x.name: value for x, value in point.items()})

    def compute_original(free):
        return np.concatenate(program(split_vector(reduced.continuous, free))[1:], axis=None)

    start = {x: pm.draw(model[x.name], random_seed=rng, mode=MODE) for x in density.continuous}
    free = np.concatenate([reduced.project_point(start)[x] for x in reduced.continuous], axis=None)
    free += 1e-3 * (free == 0)
    x = compute_original(free)
    scales = np.abs(x)  # in these units the areas are well conditioned
    tangents = estimate_jacobian(compute_original, free, 1e-5 * np.abs(free)) / scales[:, None]
    normals = linalg.null_space(tangents.T / linalg.norm(tangents, axis=0)[:, None])
    log_area = np.linalg.slogdet(np.hstack([tangents, normals]))[1] + np.log(scales).sum()
    normals *= scales[:, None]
    residual_scale = np.abs(evaluate_original(x + 1e-2 * normals.sum(axis=1))[1]).max()
    assert np.abs(evaluate_original(x)[1]).max() < 1e-8 * residual_scale
    wide, narrow = (
        compute_band_logp(evaluate_original, x, normals, width * residual_scale) + log_area
        for width in (1e-2, 1e-4)
    )
    logp = program(split_vector(reduced.continuous, free))[0]
    assert abs(logp - narrow) < 1e-4 + abs(wide - narrow) / 100


@pytest.mark.parametrize(("seed", "unit"), [*zip([*SEEDS, 0], [1.0, 1e-3, 1e4], strict=True)])
@pytest.mark.parametrize("add_residual", RESIDUAL_BUILDERS, ids=get_name)
def test_density_on_equality_is_limit_of_band(add_residual, seed, unit):
    assert_density_is_limit_of_band(add_residual, seed, unit)


@pytest.mark.parametrize("add_residual", RESIDUAL_BUILDERS[:2], ids=get_name)
def test_sparse_solution_of_equality_is_limit_of_band(add_residual, monkeypatch):
    monkeypatch.setattr(null_spaces, "_MAX_DENSE_ENTRIES", 0)
    monkeypatch.setattr(linear_forms, "_MAX_CHEAP_ENTRIES", 0)
    assert_density_is_limit_of_band(add_residual, he.seed(), 1.0)


def integrate_solved_density(model):
    """The evidence of a model with one continuous dimension, from the sampler's own density."""
    analysis = analyze_model(model)
    assert not analysis.is_refused
    size = count_coordinates(analysis)
    coordinates = pt.tensor(shape=(size,))
    program = Program([build_solved_graph(analysis, coordinates).logp])
    z = np.sinh(np.linspace(-7, 7, 1001))
    logps = [program({coordinates: np.pad([each], (0, size - 1))})[0] for each in z]
    return integrate.simpson(np.exp(logps), x=z) * np.sqrt(2 * np.pi) ** (size - 1)


STEP_TIMES = np.array([-1.5, -0.4, 0.1, 0.7, 1.2, 2.0])
WEIGHT_BUILDERS = {
    "either": lambda x, xp: xp.where((x < -1) | (x > 0.5) | (x > 2), 0, -np.inf),
    "magnitude": lambda x, xp: xp.where(abs(x - 0.2) > 0.7, 0, -np.inf),
    "square": lambda x, xp: xp.where((x - 0.2) ** 2 > 0.5, 0, -np.inf),
    "quotient": lambda x, xp: xp.where(1 / (x - 0.5) > -1, 0, -np.inf),
    "branch": lambda x, xp: xp.where(x > 0.1, xp.where(x < 1.2, x, -np.inf), -1.0),
    "modes": lambda x, xp: -(((x**2 - 2) / 0.2) ** 2),
    "change_point": lambda x, xp: xp.where(x < STEP_TIMES, STEP_TIMES, 0.3 * x).sum(),
}


@pytest.mark.parametrize("name", WEIGHT_BUILDERS)
def test_cases_cover_the_whole_mass(name):
    compute_weight = WEIGHT_BUILDERS[name]
    with pm.Model() as model:
        pm.Potential("weight", compute_weight(pm.Normal("x", 0.4, 1.3), pt))
    breaks = np.unique([*STEP_TIMES, -1, -0.5, 0.5, 0.9, *(0.2 + np.sqrt(0.5) * np.array([-1, 1]))])
    expected, _ = integrate.quad(
        lambda x: np.exp(compute_weight(x, np)) * stats.norm.pdf(x, 0.4, 1.3),
        -12,
        12,
        points=breaks,
    )
    assert integrate_solved_density(model) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("detection", "seen"), [(0.8, 2), (0.1, 6), (0.02, 3)])
def test_cap_omits_no_mass(detection, seen):
    with pm.Model() as model:
        total = pm.Poisson("total", pm.Gamma("rate", 2, 0.05))
        pm.Binomial("seen", total, detection, observed=seen)
    expected = stats.nbinom.pmf(seen, 2, 0.05 / (0.05 + detection))
    assert integrate_solved_density(model) == pytest.approx(expected, rel=1e-6)


def test_cap_covers_a_distant_mode():
    with pm.Model() as model:
        total = pm.Poisson("total", pt.switch(pm.Bernoulli("is_large", 0.5), 500.0, 3.0))
        pm.Normal("y", total + pm.Normal("bias"), 300, observed=200)
    totals = np.arange(1000)
    prior = stats.poisson.pmf(totals[:, None], [3, 500]).mean(axis=1)
    expected = prior @ stats.norm.pdf(200, totals, np.hypot(300, 1))
    assert integrate_solved_density(model) == pytest.approx(expected, rel=1e-6)
