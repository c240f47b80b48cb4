"""Quadrature and Gaussian conditioning for the exact references, in NumPy and SciPy alone."""

import numpy as np
from scipy import linalg, special, stats


def compute_gauss_nodes(lower, upper, node_count):
    """Return Gauss-Legendre nodes and log weights on [`lower`, `upper`], along a new last axis."""
    nodes, weights = special.roots_legendre(node_count)
    lower, upper = np.expand_dims(lower, -1), np.expand_dims(upper, -1)
    half_width = (upper - lower) / 2
    return lower + half_width * (nodes + 1), np.log(half_width * weights)


def build_gauss_grid(*axes, node_count=48):
    """Return the coordinates and the log weights of a product rule, as flat arrays.

    Each of `axes` lists its limits and, between them, the integrand's discontinuities.
    """
    rules = [compute_gauss_nodes(edges[:-1], edges[1:], node_count) for edges in axes]
    nodes, log_weights = (np.meshgrid(*arrays) for arrays in zip(*rules, strict=True))
    return *(array.ravel() for array in nodes), sum(log_weights).ravel()


def compute_moments(log_weights, mean, variance=0):
    """Return the (mean, sd) of a mixture whose components lie along the first axis.

    `log_weights` need not be normalised. `mean` and `variance` are conditional on the component.
    """
    weights = special.softmax(log_weights)
    total_mean = np.tensordot(weights, mean, 1)
    return total_mean, np.sqrt(np.tensordot(weights, (mean - total_mean) ** 2 + variance, 1))


def marginalize_last_axis(logp, values):
    """Sum `exp(logp)` over its last axis. Return the log sum, and `values`' mean and variance."""
    probabilities = special.softmax(logp, axis=-1)
    mean = (probabilities * values).sum(-1)
    variance = (probabilities * (values - mean[..., None]) ** 2).sum(-1)
    return special.logsumexp(logp, axis=-1), mean, variance


def condition_gaussian(mean, factor, matrix, values):
    """Condition `x = mean + factor @ z`, for standard normal `z`, on `matrix @ x == values`.

    Return the log density of `matrix @ x` at `values`, and the conditional mean and factor.
    """
    projected = matrix @ factor
    log_density = stats.multivariate_normal.logpdf(values, matrix @ mean, projected @ projected.T)
    conditional_mean = mean + factor @ linalg.lstsq(projected, values - matrix @ mean)[0]
    return log_density, conditional_mean, factor @ linalg.null_space(projected)


def compute_linear_moments(log_weights, means, factors, matrices):
    """Return the (mean, sd) of `matrices @ x` for a mixture of Gaussians `x`."""
    variances = ((matrices @ factors) ** 2).sum(-1)
    return compute_moments(log_weights, np.matvec(matrices, means), variances)


def stack_results(results):
    """Convert an iterable of tuples to one stacked array for each field."""
    return [np.array(field) for field in zip(*results, strict=True)]
