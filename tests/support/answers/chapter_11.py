import numpy as np
from scipy import integrate, optimize, special, stats


def simulate_outside_fraction(width, error):
    rng = np.random.default_rng(0)
    x = rng.normal(rng.uniform(0, width, 1_000_000), error)
    return np.mean((x < 0) | (x > width))


def integrate_normalizer(width, softness):
    def compute_soft_indicator(x):
        return special.expit(x / softness) * special.expit((width - x) / softness)

    return integrate.quad(compute_soft_indicator, -20, 20, points=[0, width])[0]


def compute_outlier_probability(x, left, right, weight, error):
    inlier_density = integrate.quad(stats.norm(x, error).pdf, left, right)[0] / (right - left)
    return weight / 6 / (weight / 6 + (1 - weight) * inlier_density)


def find_break_even_gap(n, width, weight):
    def compute_log_likelihood(right, last):
        x = np.append(np.full(n, width / 2), last)
        return np.log((1 - weight) * stats.uniform.pdf(x, 0, right) + weight / 6).sum()

    return optimize.brentq(
        lambda gap: (
            compute_log_likelihood(width, width + gap)
            - compute_log_likelihood(width + gap, width + gap)
        ),
        1e-6,
        3,
    )


WRONG = {
    "11.1": (lambda: lambda width, error: 0.4 * error / width, "two edges"),
    "11.2": (lambda: lambda width, softness: width, "steps overlap"),
    "11.3": (
        lambda: lambda *arguments: compute_outlier_probability(*map(np.mean, arguments)),
        "averaged the parameters",
    ),
    "11.4": (lambda: lambda n, width, weight: width / n, "For n = 30, width = 2.4"),
}
RIGHT = {
    "11.1": lambda: simulate_outside_fraction,
    "11.2": lambda: integrate_normalizer,
    "11.3": lambda: lambda *arguments: np.vectorize(compute_outlier_probability)(*arguments).mean(),
    "11.4": lambda: find_break_even_gap,
}
