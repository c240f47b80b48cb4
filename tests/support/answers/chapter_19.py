import numpy as np
from scipy import special, stats

import hard_edges as he

ABUNDANCES = np.arange(600)


def compute_joint_pmf(rate, p, site_counts):
    likelihood = stats.binom.pmf(np.c_[site_counts], ABUNDANCES, p).prod(axis=0)
    return stats.poisson.pmf(ABUNDANCES, rate) * likelihood


def compute_occupancy(rate, p, visit_count):
    joint = compute_joint_pmf(rate, p, np.zeros(visit_count))
    return joint[1:].sum() / joint.sum()


def compute_renormalized_logp(rate, p, site_counts):
    joint = compute_joint_pmf(rate, p, site_counts)
    return np.log(joint.sum()) - stats.poisson.logsf(site_counts.max() - 1, rate)


def estimate_mean_total(cap):
    """Estimate the total's mean by importance sampling, with log-uniform rates."""
    visits = he.data.load("mallard_counts").dropna(subset="count")
    patterns = visits.groupby("site")["count"].agg(lambda site: tuple(sorted(site))).value_counts()
    points = stats.qmc.Halton(2, scramble=False).random(1025)[1:]
    rate, p = 0.1 * 40 ** points[:, :1], 0.8 * points[:, 1:]
    log_weights, totals = np.log(rate[:, 0]) - rate[:, 0], 0
    for counts, site_count in patterns.items():
        n = max(counts) + np.arange(cap + 1)
        terms = stats.nbinom.logpmf(n, 0.1, 0.1 / (0.1 + rate))
        terms += np.log(special.comb(n, np.c_[list(counts)])).sum(axis=0)
        terms += sum(counts) * special.logit(p) + len(counts) * n * np.log1p(-p)
        log_weights += site_count * special.logsumexp(terms, axis=1)
        totals += site_count * special.softmax(terms, axis=1) @ n
    return special.softmax(log_weights) @ totals


WRONG = {
    "19.1": (lambda: lambda rate, p, _: compute_occupancy(rate, p, 1), "one visit"),
    "19.2": (lambda: compute_renormalized_logp, "renormalises the prior"),
    "19.4": (lambda: estimate_mean_total(cap=15), "cap of about 15"),
}
RIGHT = {
    "19.1": lambda: compute_occupancy,
    "19.2": lambda: lambda *arguments: np.log(compute_joint_pmf(*arguments).sum()),
    "19.4": lambda: estimate_mean_total(cap=120),
}
