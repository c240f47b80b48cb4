import numpy as np
from scipy import special, stats


def compute_interval_probabilities(times, log_likelihoods):
    weights = np.diff(times) * np.exp(log_likelihoods - log_likelihoods.mean())
    return weights / weights.sum()


def compute_total_moments(count, rate, probability):
    totals = np.arange(200)
    weights = stats.poisson.pmf(totals, rate) * stats.binom.pmf(count, totals, probability)
    return np.average(totals, weights=weights), np.sqrt(np.cov(totals, aweights=weights, ddof=0))


def run_forward_recursion(table, reduction=np.logaddexp):
    """`forward[t]` combines the segmentations whose current regime ends at `t`."""
    cumulative = table.cumsum(axis=0)
    forward = cumulative[:, 0]
    for column in cumulative.T[1:]:
        forward = column + np.r_[-np.inf, reduction.accumulate(forward - column)[:-1]]
    return forward[-1]


WRONG = {
    "17.1": (
        lambda: lambda times, log_likelihoods: special.softmax(log_likelihoods),
        "equally long",
    ),
    "17.2": (
        lambda: lambda count, rate, p: stats.poisson(rate * (1 - p)).stats() ** np.r_[1, 0.5],
        "were missed",
    ),
    "17.3": (lambda: (0.5, 0.5), "the two alike"),
    "17.4": (lambda: lambda table: run_forward_recursion(table, np.maximum), "best segmentation"),
}
RIGHT = {
    "17.1": lambda: compute_interval_probabilities,
    "17.2": lambda: compute_total_moments,
    "17.3": lambda: (stats.gamma(2, scale=0.5).mean(), stats.expon(scale=0.5).mean()),
    "17.4": lambda: run_forward_recursion,
}
