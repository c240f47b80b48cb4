"""Part II: a Brownian path through unevenly spaced readings."""

import numpy as np
from scipy import stats

import hard_edges as he

from .schema import ProblemSet, Question, compute_mean_and_tolerance


def generate_problems(rng: np.random.Generator, version: int) -> ProblemSet:
    days = rng.integers(3, 13, 5).cumsum()
    durations = np.diff(days, prepend=0)
    scale = round(rng.uniform(1, 4), 1)
    prices = rng.normal(0, scale * np.sqrt(durations)).cumsum().round(1)
    path = np.r_[0, prices]
    limit = round(path.max() + scale * rng.uniform(0.4, 1.5), 1)
    day = round(days[1] + rng.uniform(0.2, 0.8) * durations[2], 1)
    increments, margins = np.diff(path), limit - path

    def compute_logp(sigma: np.ndarray) -> np.ndarray:
        sds = sigma[:, None] * np.sqrt(durations)
        return stats.norm.logpdf(increments, 0, sds).sum(1) - sigma**2 / 18

    scale_posterior = he.Grid(compute_logp, sigma=np.linspace(0, 15, 3000))["sigma"]
    area_quantile = np.trapezoid(path, np.r_[0, days])
    area_quantile += stats.norm.ppf(0.95) * scale * np.sqrt(np.sum(durations**3) / 12)
    survival_probabilities = -np.expm1(-2 * margins[:-1] * margins[1:] / (scale**2 * durations))
    return ProblemSet(
        "Problem set II: a price between readings",
        "A price, less its value on day 0, follows Brownian motion from $(0, 0)$. It was read "
        "exactly on the `days`, giving `prices`. Until question 4, its scale is `scale` per root "
        "day.",
        {"days": days, "prices": prices, "scale": scale, "day": day, "limit": limit},
        [
            Question(
                "Give the 95th percentile of the posterior of the price on `day`.",
                float(he.Bridge(days, prices, scale=scale).ppf(0.95, day)),
                round(0.15 * scale, 2),
                "The bridge between the second and third readings: its mean plus 1.645 sds.",
            ),
            Question(
                "Give the 95th percentile of the average price, in continuous time, from day 0 to "
                "the last reading.",
                float(area_quantile / days[-1]),
                round(0.05 * scale, 2),
                "The area is normal, with the trapezoid rule for its mean and the variance "
                "$\\sigma^2 \\sum \\Delta_i^3/12$. Divide by the last day.",
            ),
            Question(
                "What is the probability that the price touched `limit` before the last reading?",
                float(1 - np.prod(survival_probabilities)),
                0.02,
                "An interval has a crossing with probability $\\exp\\{-2(L - f_{i-1})(L - "
                "f_i)/(\\sigma^2\\Delta_i)\\}$, independently of the others. Counting on a coarse "
                "grid comes out low.",
            ),
            Question(
                "Now give the scale a half-normal prior of scale 3. Find its posterior mean.",
                *compute_mean_and_tolerance(scale_posterior),
                "The five increments, the first included, are independent normals with sd "
                "$\\sigma\\sqrt{\\Delta_i}$.",
            ),
        ],
        "The readings turn out to have been rounded to the nearest 5. Say how you would fit the "
        "path in PyMC now, and why a `Potential` that tests a running total of steps would fail. "
        "Would the posterior mean and mode still be the same curve?",
        "One mark each: gates of tolerance 2.5; the heights as bounded parameters, with the "
        "Brownian prior on them; the cliff that a test of a sum makes; the mode as a taut string, "
        "which the mean is not.",
    )
