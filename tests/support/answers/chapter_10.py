import numpy as np
from scipy import special, stats

LIFETIMES = np.array([0.08, 0.21, 0.27, 0.44, 0.52, 0.69, 0.91, 1, 1, 1, 1, 1])


def estimate_rate_by_importance_sampling():
    rates = np.random.default_rng(0).gamma(2, 1 / 2, size=20_000)
    lifetime = stats.expon(scale=1 / rates)
    log_weights = sum(lifetime.logpdf(y) if y < 1 else lifetime.logsf(1) for y in LIFETIMES)
    return special.softmax(log_weights) @ rates


def compute_factorized_log_likelihood(width, seen, hidden):
    return stats.binom.logpmf(seen, seen + hidden, width / 6) - seen * np.log(width)


def integrate_narrow_width_probability(n):
    boundaries = np.r_[np.linspace(0, 1, 200), np.geomspace(1, 1e4, 2000)[1:]]
    width = (boundaries[1:] + boundaries[:-1]) / 2
    left = np.linspace(-width, 1, 4001)
    overlap = np.clip(np.minimum(left + width, 1) - np.maximum(left, 0), 0, None)
    mass = np.trapezoid((overlap / width) ** n, left, axis=0) * np.diff(boundaries)
    return mass[width < 1].sum() / mass.sum()


WRONG = {
    "10.1": (lambda: ["truncated", "truncated", "rounded", "censored", "truncated"], "record 1"),
    "10.2": (lambda: 14 / (2 + LIFETIMES.sum()), "twelve failures"),
    "10.3": (
        lambda: lambda width, seen, hidden: hidden * np.log(1 - width / 6) - seen * np.log(width),
        "still divide",
    ),
    "10.4": (lambda: lambda n: 1 / 2 + 1 / (n + 1), "Normalise"),
}
RIGHT = {
    "10.1": lambda: ("Censored", "Truncated", "Rounded", "Truncated", "Censored"),
    "10.2": estimate_rate_by_importance_sampling,
    "10.3": lambda: compute_factorized_log_likelihood,
    "10.4": lambda: integrate_narrow_width_probability,
}
