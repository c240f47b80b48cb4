import arviz as az
import numpy as np
from scipy import integrate, special, stats

import hard_edges as he

CLAIMS = np.array([12.6, 4.3, 48.0, 21.7])


def estimate_support_probability():
    y = he.data.load("oxford_temperature")["max_temp_f"].to_numpy()[:, None]
    proposal = stats.norm([83.7, 4.3, -0.24], [0.8, 0.55, 0.11])
    draws = proposal.rvs((40_000, 3), random_state=0)
    location, scale, shape = draws.T
    log_weights = stats.genextreme.logpdf(y, -shape, location, scale).sum(axis=0)
    log_prior = stats.norm.logpdf(draws, [85, 0, 0], [5, 10, 0.2])
    log_weights += (log_prior - proposal.logpdf(draws)).sum(axis=1)
    return special.softmax(log_weights) @ (stats.genextreme.sf(99, -shape, location, scale) > 0)


def build_idata(thresholds):
    return az.from_dict({"posterior": {"threshold": thresholds[None]}})


def sample_thresholds_by_resampling():
    rng = np.random.default_rng(0)
    threshold, alpha = rng.uniform(0, 10, 400_000), rng.gamma(2, size=400_000)
    log_weights = stats.pareto.logpdf(CLAIMS[:, None], alpha, scale=threshold).sum(axis=0)
    return build_idata(rng.choice(threshold, 4000, p=special.softmax(log_weights)))


def compute_min_scale(y, location, shape):
    extreme = y.max() if shape < 0 else y.min()
    return np.clip(shape * (location - extreme), 0, None)


def compute_log_integral(density, lower, upper):
    return np.log(integrate.quad(density, lower, upper)[0])


WRONG = {
    "13.1": (lambda: 0.0, "Some draws allow"),
    "13.2": (lambda: lambda y, location, shape: shape * (location - y.max()), "lower bound"),
    "13.3": (lambda: build_idata(np.linspace(0.001, 4.3, 4000)), "not the whole model"),
    "13.4": (lambda: lambda lowest, highest: np.log(highest - lowest), "Jacobian already"),
    "13.5": (
        lambda: (
            lambda y, location, scale, shape: stats.genextreme.logpdf(y, -shape, location, scale)
        ),
        "whole interval",
    ),
}
RIGHT = {
    "13.1": estimate_support_probability,
    "13.2": lambda: compute_min_scale,
    "13.3": sample_thresholds_by_resampling,
    "13.4": lambda: lambda *bounds: compute_log_integral(lambda x: np.exp(-x * x / 0.08), *bounds),
    "13.5": lambda: (
        lambda y, location, scale, shape: compute_log_integral(
            stats.genextreme(-shape, location, scale).pdf, y - 0.5, y + 0.5
        )
    ),
}
