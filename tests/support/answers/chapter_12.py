import numpy as np
from scipy import integrate, optimize

TIMES = np.array([7, 17, 33, 37])


def find_observation_period():
    def compute_survival_probability(period):
        extinct = integrate.quad(lambda end: end**-4 / period, 37, period)[0]
        return period**-4 / (period**-4 + extinct)

    return optimize.brentq(lambda period: compute_survival_probability(period) - 0.05, 40, 1000)


def estimate_survival_by_importance_sampling(power, period=77):
    extinction_times = np.random.default_rng(0).uniform(37, 154, 20_000)
    grid = np.linspace(0, np.minimum(extinction_times, period), 50)
    total_rate = integrate.trapezoid((1 - grid / extinction_times) ** power, grid, axis=0)
    weights = ((1 - TIMES[:, None] / extinction_times) ** power / total_rate).prod(axis=0)
    return np.average(extinction_times > 77, weights=weights)


WRONG = {
    "12.1": (lambda: 37 * 20**0.25, "p-value"),
    "12.2": (lambda: 0.5, "prior knowledge, or data"),
    "12.4": (
        lambda: lambda power: estimate_survival_by_importance_sampling(power, np.inf),
        "after observation",
    ),
}
RIGHT = {
    "12.1": find_observation_period,
    "12.2": lambda: np.mean(np.random.default_rng(0).uniform(0, 117, 1_000_000) > 77),
    "12.4": lambda: estimate_survival_by_importance_sampling,
}
