"""Models with discrete unknowns."""

import numpy as np
import pymc as pm
from scipy import special, stats

import hard_edges as he

from .exact import build_gauss_grid, compute_moments, marginalize_last_axis
from .registry import register_solvable


def compute_hare_population_reference():
    histories = he.data.load("snowshoe_hares").to_numpy()
    (seen_count, occasion_count), capture_count = histories.shape, histories.sum()
    size = np.arange(seen_count, 501)
    alpha, beta = 1 + capture_count, 1 + occasion_count * size - capture_count
    log_weights = special.gammaln(size + 1) - special.gammaln(size - seen_count + 1)
    log_weights += special.betaln(alpha, beta)
    mean, variance = stats.beta.stats(alpha, beta)
    return {
        "population": compute_moments(log_weights, size),
        "p": compute_moments(log_weights, mean, variance),
        "expected_catch": compute_moments(log_weights, size * mean, size**2 * variance),
    }


@register_solvable(reference=compute_hare_population_reference)
def build_hare_population_model(rng):
    histories = he.data.load("snowshoe_hares").to_numpy()
    seen_count, occasion_count = histories.shape
    population, p = pm.DiscreteUniform("population", 0, 500), pm.Uniform("p")
    p_seen = 1 - (1 - p) ** occasion_count
    pm.Binomial("seen", population, p_seen, observed=seen_count)
    pm.Bernoulli("histories", p, observed=histories)
    pm.Potential("given_seen", -seen_count * pm.math.log(p_seen))
    pm.Deterministic("expected_catch", population * p)


def simulate_detections():
    rng = np.random.default_rng(0)
    return rng.binomial(1, 0.35 * rng.binomial(1, 0.6, (50, 1)), (50, 4))


def compute_occupancy_reference():
    detections = simulate_detections()
    psi, p, log_weights = build_gauss_grid([0, 1], [0, 1], node_count=64)
    hit_counts, visit_count = detections.sum(1), detections.shape[1]
    present = psi[:, None] * p[:, None] ** hit_counts
    present *= (1 - p[:, None]) ** (visit_count - hit_counts)
    site_likelihood = present + (1 - psi[:, None]) * (hit_counts == 0)
    log_weights += np.log(site_likelihood).sum(1) + stats.beta.logpdf(psi, 2, 2)
    mean = present / site_likelihood
    variance = mean * (1 - mean)
    return {
        "psi": compute_moments(log_weights, psi),
        "p": compute_moments(log_weights, p),
        "occupied": compute_moments(log_weights, mean, variance),
        "expected_detections": compute_moments(
            log_weights, p * mean.sum(1), p**2 * variance.sum(1)
        ),
    }


@register_solvable(reference=compute_occupancy_reference)
def build_occupancy_model(rng):
    detections = simulate_detections()
    psi, p = pm.Beta("psi", 2, 2), pm.Uniform("p")
    occupied = pm.Bernoulli("occupied", psi, shape=len(detections))
    pm.Bernoulli("detections", occupied[:, None] * p, observed=detections)
    pm.Deterministic("expected_detections", occupied.sum() * p)


def load_mallard_counts():
    """Return the site index and the count of each visit that has a count."""
    visits = he.data.load("mallard_counts").dropna(subset="count")
    return visits["site"].factorize()[0], visits["count"].to_numpy(int)


def compute_mallard_abundance_reference():
    site_index, counts = load_mallard_counts()
    rate, p, log_weights = build_gauss_grid([0.1, 0.7], [0.35, 0.9], node_count=32)
    abundance = np.arange(30)
    # Axes: grid point, site, abundance.
    coefficients = np.ones((site_index.max() + 1, abundance.size))
    np.multiply.at(coefficients, site_index, special.comb(abundance, counts[:, None]))
    visit_counts, hit_counts = np.bincount(site_index), np.bincount(site_index, counts)
    miss_counts = visit_counts[:, None] * abundance - hit_counts[:, None]
    with np.errstate(divide="ignore"):
        logp = np.log(coefficients) + np.multiply.outer(np.log1p(-p), miss_counts)
    logp += np.multiply.outer(np.log(p), hit_counts[:, None])
    logp += stats.poisson.logpmf(abundance, rate[:, None, None])
    site_logp, mean, variance = marginalize_last_axis(logp, abundance)
    log_weights += site_logp.sum(1) - rate
    return {
        "rate": compute_moments(log_weights, rate),
        "p": compute_moments(log_weights, p),
        "abundance": compute_moments(log_weights, mean, variance),
        "total": compute_moments(log_weights, mean.sum(1), variance.sum(1)),
        "expected_count": compute_moments(log_weights, p * mean.sum(1), p**2 * variance.sum(1)),
    }


@register_solvable(reference=compute_mallard_abundance_reference)
def build_mallard_abundance_model(rng):
    site_index, counts = load_mallard_counts()
    rate, p = pm.Exponential("rate", 1), pm.Uniform("p")
    abundance = pm.Poisson("abundance", rate, shape=np.unique(site_index).size)
    pm.Binomial("counts", abundance[site_index], p, observed=counts)
    total = pm.Deterministic("total", abundance.sum())
    pm.Deterministic("expected_count", total * p)


MAX_EGG_COUNT, CHICK_COUNTS = 14, np.array([4, 5, 3])


def compute_clutch_reference():
    good_year, eggs, hatched = np.indices((2, MAX_EGG_COUNT + 1, MAX_EGG_COUNT + 1)).reshape(3, -1)
    good_year, eggs, hatched = (array[hatched <= eggs] for array in (good_year, eggs, hatched))
    log_weights = stats.bernoulli.logpmf(good_year, 0.4)
    log_weights += stats.binom.logpmf(eggs, MAX_EGG_COUNT, np.where(good_year, 0.8, 0.5))
    log_weights += stats.betabinom.logpmf(hatched, eggs, 4, 2)
    log_weights += stats.binom.logpmf(CHICK_COUNTS, hatched[:, None], 0.6).sum(1)
    mean, variance = stats.beta.stats(4 + hatched, 2 + eggs - hatched)
    return {
        "good_year": compute_moments(log_weights, good_year),
        "eggs": compute_moments(log_weights, eggs),
        "hatched": compute_moments(log_weights, hatched),
        "hatch_rate": compute_moments(log_weights, mean, variance),
        "unhatched": compute_moments(log_weights, eggs - hatched),
        "expected_hatched": compute_moments(log_weights, eggs * mean, eggs**2 * variance),
    }


@register_solvable(reference=compute_clutch_reference)
def build_clutch_model(rng):
    good_year, hatch_rate = pm.Bernoulli("good_year", 0.4), pm.Beta("hatch_rate", 4, 2)
    eggs = pm.Binomial("eggs", MAX_EGG_COUNT, pm.math.switch(good_year, 0.8, 0.5))
    hatched = pm.Binomial("hatched", eggs, hatch_rate)
    pm.Binomial("chicks", hatched, 0.6, observed=CHICK_COUNTS)
    pm.Deterministic("unhatched", eggs - hatched)
    pm.Deterministic("expected_hatched", eggs * hatch_rate)


CLASS_PROBABILITIES, CLASS_PRIOR_MEANS = np.array([0.3, 0.5, 0.2]), np.array([-3.0, 0.0, 3.0])


def simulate_class_measurements():
    rng = np.random.default_rng(0)
    return rng.normal(rng.choice([-2.5, 0.3, 3], 24, p=CLASS_PROBABILITIES))


def compute_ordered_classes_reference():
    y = simulate_class_measurements()
    middle, lower_gap, upper_gap, log_weights = build_gauss_grid(
        [-3.5, 4], [0, 7.5], [0, 8], node_count=36
    )
    means = np.column_stack([middle - lower_gap, middle, middle + upper_gap])
    # Axes: grid point, observation, class.
    logp = np.log(CLASS_PROBABILITIES) - (y[:, None] - means[:, None]) ** 2 / 2
    observation_logp, *label_moments = marginalize_last_axis(logp, np.arange(3))
    _, fitted_mean, fitted_variance = marginalize_last_axis(logp, means[:, None])
    log_weights += observation_logp.sum(1) + stats.norm.logpdf(means, CLASS_PRIOR_MEANS).sum(1)
    return {
        "means": compute_moments(log_weights, means),
        "label": compute_moments(log_weights, *label_moments),
        "fitted_total": compute_moments(log_weights, fitted_mean.sum(1), fitted_variance.sum(1)),
    }


@register_solvable(reference=compute_ordered_classes_reference)
def build_ordered_classes_model(rng):
    y = simulate_class_measurements()
    means = pm.Normal("means", CLASS_PRIOR_MEANS, transform=pm.distributions.transforms.ordered)
    label = pm.Categorical("label", CLASS_PROBABILITIES, shape=y.size)
    pm.Normal("y", means[label], observed=y)
    pm.Deterministic("fitted_total", means[label].sum())
