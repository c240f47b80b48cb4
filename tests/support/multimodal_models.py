"""Seeded models with a hard edge and several modes, whose masses are known by quadrature.

In each, a scalar `x` in a random unit separates the modes. Each `add_*_likelihood` returns a grid
of `x`, its unnormalized log marginal on the grid, and optionally the boundaries between the modes.
"""

from typing import NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import signal, special, stats

from support.constraints import add_constraint

MIN_BARRIER_HEIGHT = 3.0  # in log density


class MultimodalModel(NamedTuple):
    """`masses[i]` is the posterior probability of `bin_edges[i] < x <= bin_edges[i + 1]`."""

    model: pm.Model
    bin_edges: np.ndarray
    masses: np.ndarray


def add_mixture_likelihood(rng, unit):
    """Two or three Student-t components of unequal width and weight, in 1 to 10 dimensions."""
    dimension, component_count = int(rng.choice([1, 2, 5, 10])), rng.integers(2, 4)
    centres = rng.normal(size=(component_count, dimension))
    widths = 10 ** rng.uniform(-2, -1.3, (component_count, 1))
    log_weights = rng.uniform(-8, 0, component_count)
    x = pm.Normal("x", 0, unit) / unit
    point = pt.concatenate([x[None], pm.Normal("others", shape=dimension)[1:]])
    add_constraint("limit", x > -3.5)
    component_logps = pm.logp(pm.StudentT.dist(8, centres, sigma=widths), point).sum(axis=1)
    pm.Potential("likelihood", pm.math.logsumexp(log_weights + component_logps))
    grid = np.linspace(-3.5, 6, 40_001)
    log_factors = stats.t.logpdf(grid, 8, centres[..., None], widths[..., None])
    log_factors += stats.norm.logpdf(grid)
    # Every coordinate but `x` is marginalized into the component's weight.
    marginal_log_weights = log_weights + special.logsumexp(log_factors[:, 1:], axis=-1).sum(axis=1)
    return grid, special.logsumexp(log_factors[:, 0] + marginal_log_weights[:, None], axis=0)


def add_sinusoid_likelihood(rng, unit):
    """An unknown frequency, with a second one in the data."""
    times = np.sort(rng.uniform(0, rng.choice([20, 60, 200]), 60))
    amplitudes = [1, rng.uniform(0.6, 1)]
    y = np.sin(np.outer(times, rng.uniform(0.4, 2.8, 2))) @ amplitudes + rng.normal(0, 0.5, 60)
    frequency = pm.Uniform("x", 0.2 * unit, 3 * unit) / unit
    amplitude = pm.Normal("amplitude", 0, 2)
    add_constraint("positive", amplitude > 0)
    pm.Normal("y", amplitude * pt.sin(frequency * times), 0.7, observed=y)
    grid = np.linspace(0.2, 3, 40_001)
    basis = np.sin(np.outer(grid, times))
    precision = (basis**2).sum(axis=1) / 0.49 + 1 / 4
    score = basis @ y / 0.49 / np.sqrt(precision)
    return grid, score**2 / 2 - np.log(precision) / 2 + special.log_ndtr(score)


def add_cauchy_likelihood(rng, unit):
    """A robust location, with the data in clusters."""
    y = np.repeat(rng.uniform(-15, 15, 3), rng.integers(2, 5, 3))
    y += rng.normal(0, 0.2, y.size)
    x = pm.Normal("x", 0, 10 * unit) / unit
    add_constraint("limit", x < 16)
    pm.Cauchy("y", x, 0.2, observed=y)
    grid = np.linspace(-40, 16, 20_001)
    return grid, stats.norm.logpdf(grid, 0, 10) + stats.cauchy.logpdf(y, grid[:, None], 0.2).sum(1)


def add_label_likelihood(rng, unit):
    """Two means with known, unequal weights, so label switching gives unequal modes."""
    weight, means = rng.uniform(0.5, 0.68), rng.uniform(-4, 4) + np.array([-2.5, 2.5])
    y = rng.normal(rng.permutation(means)[(rng.random(40) > weight).astype(int)])
    x, other = pm.Normal("x", 0, 5 * unit) / unit, pm.Normal("other", 0, 5)
    add_constraint("limit", x > -9)
    pm.NormalMixture("y", [weight, 1 - weight], pt.stack([x, other]), 1, observed=y)
    grid = np.linspace(-9, 10, 501)
    densities = stats.norm.pdf(y, grid[:, None])
    log_joint = np.log(weight * densities[:, None] + (1 - weight) * densities).sum(axis=-1)
    log_prior = stats.norm.logpdf(grid, 0, 5)
    return grid, log_prior + special.logsumexp(log_joint + log_prior, axis=1)


def add_range_likelihood(rng, unit):
    """A position from its distances to three beacons that are nearly collinear."""
    beacons = rng.uniform(-2, 2) + rng.normal(0, 0.04, 3) + 1j * np.array([-3, 0, 3])
    position = beacons.real.mean() + rng.choice([-1, 1]) * rng.uniform(1.5, 3) + 1j * rng.normal()
    y = rng.normal(np.abs(position - beacons), 0.05)
    x, height = pm.Normal("x", 0, 3 * unit) / unit, pm.Normal("height", 0, 3)
    add_constraint("limit", height > -5)
    pm.Normal(
        "y", pt.sqrt((x - beacons.real) ** 2 + (height - beacons.imag) ** 2), 0.05, observed=y
    )
    grid, heights = np.linspace(-7, 7, 1401), np.linspace(-5, 5, 801)
    distances = np.abs((grid[:, None] + 1j * heights)[..., None] - beacons)
    log_joint = stats.norm.logpdf(y, distances, 0.05).sum(axis=-1) + stats.norm.logpdf(
        heights, 0, 3
    )
    return grid, stats.norm.logpdf(grid, 0, 3) + special.logsumexp(log_joint, axis=1)


def add_plateau_likelihood(rng, unit):
    """An observation that may be an outlier: a narrow mode on a plateau as wide as the prior."""
    width, y = 10 ** rng.uniform(-2, -1), rng.normal(0, 8)
    weight = special.expit(rng.uniform(-2, 5))
    x = pm.Normal("x", 0, 100 * unit) / unit
    add_constraint("limit", x > -50)
    components = [pm.Normal.dist(x, width), pm.Normal.dist(0, 10)]
    pm.Mixture("y", [weight, 1 - weight], components, observed=[y])
    grid = np.linspace(-50, 450, 200_001)
    density = weight * stats.norm.pdf(y, grid, width) + (1 - weight) * stats.norm.pdf(y, 0, 10)
    log_marginal = stats.norm.logpdf(grid, 0, 100) + np.log(density)
    return grid, log_marginal, y + 5 * width * np.array([-1, 1])


def add_hierarchical_likelihood(rng, unit):
    """Centred group effects (a funnel) with mean `x**2`, which leaves the sign unidentified."""
    group_count, prior_mean = int(rng.choice([8, 20, 50])), rng.uniform(-3, 3)
    y = rng.normal(rng.uniform(4, 9), np.hypot(1, rng.uniform(0.5, 1.5)), group_count)
    x, sd = pm.Normal("x", prior_mean * unit, 2 * unit) / unit, pm.HalfNormal("sd", 2)
    add_constraint("limit", x > -4)
    pm.Normal("y", pm.Normal("effect", x**2, sd, shape=group_count), 1, observed=y)
    grid, sds = np.linspace(-4, 5, 901), np.linspace(0.005, 6, 300)
    log_joint = stats.norm.logpdf(y, grid[:, None, None] ** 2, np.hypot(1, sds)[:, None]).sum(
        axis=-1
    )
    log_joint += stats.halfnorm.logpdf(sds, 0, 2)
    return grid, stats.norm.logpdf(grid, prior_mean, 2) + special.logsumexp(log_joint, axis=1)


FAMILIES = {
    "mixture": add_mixture_likelihood,
    "sinusoid": add_sinusoid_likelihood,
    "cauchy": add_cauchy_likelihood,
    "labels": add_label_likelihood,
    "ranges": add_range_likelihood,
    "plateau": add_plateau_likelihood,
    "hierarchy": add_hierarchical_likelihood,
}


def build_multimodal_model(family, seed):
    rng = np.random.default_rng([list(FAMILIES).index(family), seed])
    unit = 10.0 ** rng.choice([-3, 0, 0, 3])
    with pm.Model() as model:
        grid, log_marginal, *explicit_boundaries = FAMILIES[family](rng, unit)
    minima = grid[signal.find_peaks(-log_marginal, prominence=MIN_BARRIER_HEIGHT)[0]]
    boundaries = explicit_boundaries[0] if explicit_boundaries else minima
    bin_edges = np.concatenate([[-np.inf], boundaries, [np.inf]])
    bin_index = bin_edges.searchsorted(grid) - 1
    masses = np.bincount(bin_index, special.softmax(log_marginal), bin_edges.size - 1)
    return MultimodalModel(model, unit * bin_edges, masses)
