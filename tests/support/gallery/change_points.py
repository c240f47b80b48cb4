"""Models with discrete or continuous change points."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import special, stats

import hard_edges as he

from .exact import (
    build_gauss_grid,
    compute_gauss_nodes,
    compute_linear_moments,
    compute_moments,
    condition_gaussian,
    marginalize_last_axis,
    stack_results,
)
from .registry import register_solvable


def marginalize_poisson_rates(counts, segment_index, alpha, beta):
    """Integrate out one Gamma(`alpha`, `beta`) rate for each segment.

    `segment_index` has one row for each case. Return each case's log likelihood up to a constant,
    and the rates' conditional means and variances.
    """
    is_member = segment_index[:, None] == np.arange(segment_index.max() + 1)[:, None]
    alpha, beta = alpha + is_member @ counts, beta + is_member.sum(-1)
    return (special.gammaln(alpha) - alpha * np.log(beta)).sum(1), alpha / beta, alpha / beta**2


def condition_regression(design, prior_sd, noise_sd, y):
    """Return the log evidence, and the coefficients' conditional mean and factor."""
    row_count, column_count = design.shape
    factor = np.diag(np.repeat([prior_sd, noise_sd], [column_count, row_count]))
    matrix = np.hstack([design, np.eye(row_count)])
    log_evidence, mean, factor = condition_gaussian(np.zeros(len(factor)), factor, matrix, y)
    return log_evidence, mean[:column_count], factor[:column_count]


COAL_YEARS = np.arange(1851, 1963)


def load_coal_counts():
    years = he.data.load("coal_disaster_dates")["date"].to_numpy().astype(int)
    return np.bincount(years - COAL_YEARS[0], minlength=COAL_YEARS.size)


def compute_coal_disasters_reference():
    year = COAL_YEARS[1:]
    log_weights, mean, variance = marginalize_poisson_rates(
        load_coal_counts(), year[:, None] <= COAL_YEARS, 1, 1
    )
    duration = year - COAL_YEARS[0]
    return {
        "year": compute_moments(log_weights, year),
        "early_rate": compute_moments(log_weights, mean[:, 0], variance[:, 0]),
        "late_rate": compute_moments(log_weights, mean[:, 1], variance[:, 1]),
        "early_total": compute_moments(
            log_weights, duration * mean[:, 0], duration**2 * variance[:, 0]
        ),
    }


@register_solvable(reference=compute_coal_disasters_reference)
def build_coal_disasters_model(rng):
    year = pm.DiscreteUniform("year", COAL_YEARS[1], COAL_YEARS[-1])
    early_rate, late_rate = pm.Exponential("early_rate", 1), pm.Exponential("late_rate", 1)
    rate = pm.math.switch(year > COAL_YEARS, early_rate, late_rate)
    pm.Poisson("disasters", rate, observed=load_coal_counts())
    pm.Deterministic("early_total", early_rate * (year - COAL_YEARS[0]))


def simulate_level_shift():
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 20, 16))
    return times, rng.normal(0.5 + 1.5 * (times > 9))


def compute_level_shift_reference():
    times, y = simulate_level_shift()
    onset, log_weights = build_gauss_grid([0, *times, 60], node_count=16)
    log_evidence, means, factors = stack_results(
        condition_regression(np.column_stack([np.ones(y.size), times > value]), 2, 1, y)
        for value in onset
    )
    log_weights += log_evidence + stats.gamma.logpdf(onset, 16, scale=1 / 2)
    variances = (factors**2).sum(-1)
    duration = 20 - onset
    return {
        "onset": compute_moments(log_weights, onset),
        "baseline": compute_moments(log_weights, means[:, 0], variances[:, 0]),
        "shift": compute_moments(log_weights, means[:, 1], variances[:, 1]),
        "excess": compute_moments(
            log_weights, duration * means[:, 1], duration**2 * variances[:, 1]
        ),
    }


@register_solvable(reference=compute_level_shift_reference)
def build_level_shift_model(rng):
    times, y = simulate_level_shift()
    onset = pm.Gamma("onset", 16, 2)
    baseline, shift = pm.Normal("baseline", 0, 2), pm.Normal("shift", 0, 2)
    pm.Normal("y", baseline + shift * (times > onset), observed=y)
    pm.Deterministic("excess", shift * (20 - onset))


WEEKS = np.arange(36)


def simulate_outbreak_counts():
    return np.random.default_rng(0).poisson(np.repeat([2, 7, 3], [12, 10, 14]))


def compute_outbreak_reference():
    start, end = (index + 1 for index in np.triu_indices(WEEKS.size - 1, 1))
    segment_index = (start[:, None] <= WEEKS).astype(int) + (end[:, None] <= WEEKS)
    log_weights, mean, variance = marginalize_poisson_rates(
        simulate_outbreak_counts(), segment_index, 2, 0.5
    )
    log_weights -= np.log(WEEKS[-1] - start)  # the prior of `end`, given `start`
    duration = end - start
    return {
        "start": compute_moments(log_weights, start),
        "end": compute_moments(log_weights, end),
        "rates": compute_moments(log_weights, mean, variance),
        "outbreak_total": compute_moments(
            log_weights, duration * mean[:, 1], duration**2 * variance[:, 1]
        ),
    }


@register_solvable(reference=compute_outbreak_reference)
def build_outbreak_model(rng):
    start = pm.DiscreteUniform("start", 1, WEEKS[-2])
    end = pm.DiscreteUniform("end", start + 1, WEEKS[-1])
    rates = pm.Gamma("rates", 2, 0.5, shape=3)
    rate = pt.where(start > WEEKS, rates[0], pt.where(end > WEEKS, rates[1], rates[2]))
    pm.Poisson("cases", rate, observed=simulate_outbreak_counts())
    pm.Deterministic("outbreak_total", rates[1] * (end - start))


DEPTHS, BOUNDARY_PRIOR_MEANS = np.arange(1.0, 30, 1.5), np.array([10.0, 20.0])


def simulate_layer_readings():
    return np.random.default_rng(0).normal(np.repeat([-1, 1.5, -0.5], [6, 7, 7]))


def compute_layers_reference():
    y, edges = simulate_layer_readings(), np.array([-15, *DEPTHS, 45])
    # A case is a pair of intervals between `edges`, which may be the same interval.
    top_index, bottom_index = np.triu_indices(edges.size - 1)
    top, top_log_weights = compute_gauss_nodes(edges[top_index], edges[top_index + 1], 16)
    bottom, node_log_weights = compute_gauss_nodes(
        np.maximum(top, edges[bottom_index, None]), edges[bottom_index + 1, None], 16
    )
    boundaries = np.stack(np.broadcast_arrays(top[..., None], bottom), axis=-1)
    node_log_weights += top_log_weights[..., None]
    node_log_weights += stats.norm.logpdf(boundaries, BOUNDARY_PRIOR_MEANS, 4).sum(-1)
    designs = [np.eye(3)[(DEPTHS[:, None] > pair).sum(1)] for pair in boundaries[:, 0, 0]]
    log_evidence, means, factors = stack_results(
        condition_regression(design, 2, 1, y) for design in designs
    )
    log_weights = node_log_weights + log_evidence[:, None, None]
    thickness = bottom - top[..., None]
    content_mean = thickness * means[:, 1, None, None]
    content_variance = thickness**2 * (factors[:, 1] ** 2).sum(-1)[:, None, None]
    case_log_weights = special.logsumexp(log_weights, axis=(1, 2))
    return {
        "boundaries": compute_moments(log_weights.ravel(), boundaries.reshape(-1, 2)),
        "levels": compute_linear_moments(case_log_weights, means, factors, np.eye(3)),
        "middle_content": compute_moments(
            log_weights.ravel(), content_mean.ravel(), content_variance.ravel()
        ),
    }


@register_solvable(reference=compute_layers_reference)
def build_layers_model(rng):
    ordered = pm.distributions.transforms.ordered
    boundaries = pm.Normal("boundaries", BOUNDARY_PRIOR_MEANS, 4, transform=ordered)
    levels = pm.Normal("levels", 0, 2, shape=3)
    pm.Normal("y", levels[pt.searchsorted(boundaries, DEPTHS)], observed=simulate_layer_readings())
    pm.Deterministic("middle_content", levels[1] * (boundaries[1] - boundaries[0]))


SESSIONS, TRIAL_COUNT = np.arange(15), 6


def simulate_learning_scores():
    """Return the number of correct trials for each session (row) and subject (column)."""
    has_learned = SESSIONS[:, None] >= np.array([3, 5, 7, 8, 11])
    return np.random.default_rng(0).binomial(TRIAL_COUNT, np.where(has_learned, 0.7, 0.35))


def compute_learning_onsets_reference():
    scores, onset = simulate_learning_scores(), SESSIONS[1:]
    before, after, log_weights = build_gauss_grid([0, 1], [0, 1], node_count=80)
    before_logp, after_logp = (
        stats.binom.logpmf(scores.T, TRIAL_COUNT, p[:, None, None]) for p in (before, after)
    )
    has_learned = SESSIONS[:, None] >= onset
    # Axes: grid point, subject, onset.
    logp = before_logp @ ~has_learned + after_logp @ has_learned
    subject_logp, mean, variance = marginalize_last_axis(logp, onset)
    log_weights += subject_logp.sum(1)
    log_weights += stats.beta.logpdf(before, 2, 4) + stats.beta.logpdf(after, 4, 2)
    gain = after - before
    return {
        "before": compute_moments(log_weights, before),
        "after": compute_moments(log_weights, after),
        "onset": compute_moments(log_weights, mean, variance),
        "total_gain": compute_moments(
            log_weights, gain * (SESSIONS.size - mean).sum(1), gain**2 * variance.sum(1)
        ),
    }


@register_solvable(reference=compute_learning_onsets_reference)
def build_learning_onsets_model(rng):
    pm.modelcontext(None).add_coords({"session": SESSIONS, "subject": list("ABCDE")})
    session = pm.Data("session_number", SESSIONS, dims="session")
    before, after = pm.Beta("before", 2, 4), pm.Beta("after", 4, 2)
    onset = pm.DiscreteUniform("onset", 1, SESSIONS[-1], dims="subject")
    p = pm.math.switch(pm.math.ge(session[:, None], onset), after, before)
    scores = simulate_learning_scores()
    pm.Binomial("scores", TRIAL_COUNT, p, observed=scores, dims=("session", "subject"))
    pm.Deterministic("total_gain", (p - before).sum())
