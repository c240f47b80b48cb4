"""Each problem set's key, against importance sampling from the model that its question states."""

import numpy as np
import pytest
from scipy import special, stats

import hard_edges as he
from marker.problems import GENERATORS, generate_problem_set

DRAW_COUNT = 400_000


def compute_weighted_mean(values, log_weights):
    return special.softmax(log_weights) @ values


def estimate_part_1(rng, radii, width, distance=None):
    def compute_log_likelihood(a, c):
        is_in_support = (a < radii.min()) & (radii.max() < c) & (c < 100)
        densities = 2 * np.pi * radii[:, None] / np.abs(np.pi * c**2 - np.pi * a**2)
        return np.where(is_in_support, np.log(densities).sum(axis=0), -np.inf)

    a, c = rng.uniform([0, radii.max()], [radii.min(), 100], (DRAW_COUNT, 2)).T
    log_weights = compute_log_likelihood(a, c)
    exceeds_distance = np.sqrt(rng.uniform(a**2, c**2)) > (distance or radii.max())
    return (
        compute_log_likelihood(np.array([radii.min() - 1e-9]), np.array([radii.max() + 1e-9]))[0],
        compute_weighted_mean(a, log_weights),
        compute_weighted_mean(exceeds_distance, log_weights),
        compute_weighted_mean(a, compute_log_likelihood(a, a + width)),
    )


def estimate_part_2(rng, days, prices, scale, day, limit):
    bridge, times = he.Bridge(days, prices, scale=scale), np.arange(0, days[-1] + 0.001, 0.05)
    paths = bridge.sample(times, 12_000, rng=rng)
    # Continuity correction: a grid misses crossings as if the limit were 0.5826 step sds higher.
    has_crossed = paths.max(axis=1) > limit - 0.5826 * scale * 0.05**0.5
    scales = np.abs(rng.normal(0, 3, DRAW_COUNT))
    quadratic_form = prices @ np.linalg.solve(np.minimum.outer(days, days), prices)
    return (
        np.quantile(paths[:, round(day / 0.05)], 0.95),
        np.quantile(bridge.sample(times[::5], 60_000, rng=rng).mean(axis=1), 0.95),
        has_crossed.mean(),
        compute_weighted_mean(scales, -5 * np.log(scales) - quadratic_form / 2 / scales**2),
    )


def estimate_part_3(rng, entry, end, ages, years, delays):
    rates, seal_rates = rng.gamma(2, 1 / 10, DRAW_COUNT), rng.gamma(2, 1 / 2, DRAW_COUNT)
    lifetime, seal = stats.expon(scale=1 / rates), stats.expon(scale=1 / seal_rates)
    log_weights = sum(
        (lifetime.logpdf(age) if age < end else lifetime.logsf(end)) - lifetime.logsf(start)
        for start, age in zip(entry, ages, strict=True)
    )
    shifts = rng.uniform(0, delays.min(), DRAW_COUNT)
    return (
        compute_weighted_mean(rates, log_weights),
        compute_weighted_mean(lifetime.sf(10), log_weights),
        compute_weighted_mean(seal_rates, sum(np.log(seal.sf(k) - seal.sf(k + 1)) for k in years)),
        compute_weighted_mean(shifts, sum(lifetime.logpdf(delay - shifts) for delay in delays)),
    )


def estimate_part_4(rng, weeks, counts):
    def compute_log_likelihood(rates):
        total = stats.poisson.logpmf(counts, np.abs(rates)).sum(axis=1)
        return np.where((rates > 0).all(axis=1), total, -np.inf)

    # For falling counts the posterior of `a` is in its prior's tail, so the proposal is wider.
    a, b = rng.uniform(0, 14, DRAW_COUNT), rng.normal(0, 1, DRAW_COUNT)
    trend_logp = compute_log_likelihood(a[:, None] + b[:, None] * weeks)
    trend_logp += stats.norm.logpdf(a, 0, 2)
    k, (early, late) = rng.integers(1, 10, DRAW_COUNT), rng.exponential(2, (2, DRAW_COUNT))
    step_logp = compute_log_likelihood(np.where(weeks < k[:, None], early[:, None], late[:, None]))
    pair_logp = stats.poisson.logpmf(counts[6], early) + stats.poisson.logpmf(counts[7], late)
    return (
        compute_weighted_mean(a, trend_logp),
        compute_weighted_mean(b, trend_logp),
        compute_weighted_mean(k, step_logp),
        compute_weighted_mean(late, np.where(early < late, pair_logp, -np.inf)),
    )


@pytest.mark.parametrize("student", ["student_a", "student_b"])
@pytest.mark.parametrize("name", GENERATORS)
def test_key_matches_monte_carlo_estimate(name, student):
    problem_set = generate_problem_set(name, "a secret", student)
    estimates = globals()[f"estimate_{name}"](np.random.default_rng(0), **problem_set.data)
    for question, estimate in zip(problem_set.questions, estimates, strict=True):
        assert abs(estimate - question.answer) < question.tolerance, question.text


@pytest.mark.parametrize("name", GENERATORS)
def test_key_rejects_other_students_answers(name):
    sets = [generate_problem_set(name, "a secret", f"student {n}") for n in range(60)]
    keys = [[(q.answer, q.tolerance) for q in problem_set.questions] for problem_set in sets]
    answers, tolerances = np.moveaxis(keys, 2, 0)
    assert np.isfinite(answers).all() and (tolerances > 0).all()
    is_accepted = np.abs(answers[:, None] - answers) <= tolerances
    pass_rates = is_accepted[~np.eye(len(sets), dtype=bool)].mean(axis=0)
    assert (pass_rates < 0.12).all(), pass_rates


def test_data_depend_on_secret_and_normalized_id():
    def generate_radii(secret, student):
        return generate_problem_set("part_1", secret, student).data["radii"].tolist()

    radii = generate_radii("one", "Zo\u00eb")
    assert radii == generate_radii("one", "ZOE\u0308 ") != generate_radii("two", "Zo\u00eb")
