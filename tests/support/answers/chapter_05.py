import numpy as np


def compute_max_spacing(stars):
    return np.diff(np.sort(stars)).max() / np.ptp(stars)


def simulate_spacing_p_value(stars):
    spacings = np.random.default_rng(7).dirichlet(np.ones(stars.size - 1), size=1000)
    return np.mean(spacings.max(axis=1) >= compute_max_spacing(stars))


def sample_prior_by_rejection(rng):
    left, right = rng.uniform(-3, 3, size=2)
    return (left, right) if left < right else sample_prior_by_rejection(rng)


def sample_prior_sequentially(rng):
    right = rng.uniform(-3, 3)
    return rng.uniform(-3, right), right


WRONG = {
    "5.2": (lambda: lambda x: (1 - compute_max_spacing(x)) ** (x.size - 2), "one particular gap"),
    "5.3": (lambda: sample_prior_sequentially, "not from the flat prior"),
    "5.4": (lambda: lambda left, right, stars: (left + right) / 2, "lazy program passes"),
}
RIGHT = {
    "5.2": lambda: simulate_spacing_p_value,
    "5.3": lambda: sample_prior_by_rejection,
    "5.4": lambda: lambda left, right, stars: abs(left - stars.min()),
}
