"""Part III: one set of lifetimes, recorded in several ways."""

import numpy as np
from scipy import stats

import hard_edges as he

from .schema import ProblemSet, Question, compute_mean_and_tolerance


def generate_problems(rng: np.random.Generator, version: int) -> ProblemSet:
    mean_lifetime = rng.uniform(4, 14)
    entry = rng.integers(0, 9, 12)
    end = int(9 + np.ceil(mean_lifetime))
    ages = np.minimum(entry + 0.01 + rng.exponential(mean_lifetime, 12), end).round(2)
    failure_count, exposure = np.sum(ages < end), np.sum(ages - entry)
    shape, rate = 2 + failure_count, 10 + exposure
    years = np.floor(rng.exponential(rng.uniform(0.5, 2), 10)).astype(int)

    def compute_seal_logp(eta: np.ndarray) -> np.ndarray:
        log_prior = stats.gamma.logpdf(eta, 2, scale=0.5)
        return log_prior - eta * years.sum() + 10 * np.log(-np.expm1(-eta))

    seal_rate_posterior = he.Grid(compute_seal_logp, eta=np.linspace(0, 12, 3000))["eta"]
    delays = (rng.uniform(5, 30) + rng.exponential(rng.uniform(2, 6), 5)).round(2)
    shift_posterior = he.Grid(
        lambda s: -7 * np.log(10 + delays.sum() - 5 * s), s=np.linspace(0, delays.min(), 3000)
    )["s"]
    return ProblemSet(
        "Problem set III: pumps",
        "A pump's life, in years, is exponential with rate $\\eta$, and your prior is gamma with "
        "shape 2 and rate 10. Twelve pumps were bought second-hand, still working, at the ages "
        "`entry`. Each was run until it failed or reached the age `end`, and `ages` holds its age "
        "at that moment.",
        {"entry": entry, "end": end, "ages": ages, "years": years, "delays": delays},
        [
            Question(
                "Find the posterior mean of $\\eta$.",
                *compute_mean_and_tolerance(stats.gamma(shape, scale=1 / rate)),
                "Each life is truncated at its entry and censored at the end. The posterior is "
                "gamma, with 2 plus the failures, and 10 plus the time spent under observation.",
            ),
            Question(
                "What is the probability that a new pump lasts more than 10 years?",
                float((rate / (rate + 10)) ** shape),
                0.015,
                "Average $e^{-10\\eta}$ over the posterior. Putting in the mean rate comes out "
                "low.",
            ),
            Question(
                "Ten seals have exponential lives too, with a rate whose prior is gamma with "
                "shape 2 and rate 2. `years` holds the number of *whole* years that each lasted. "
                "Find the posterior mean of their rate.",
                *compute_mean_and_tolerance(seal_rate_posterior),
                "A record $k$ has probability $e^{-k\\eta}(1 - e^{-\\eta})$. It is rounded down.",
            ),
            Question(
                "A spare takes a fixed time $s$ to come, plus an exponential wait whose rate, per "
                "day, has a gamma prior with shape 2 and rate 10. Five took `delays` days. With a "
                "flat prior on positive $s$, find its posterior mean.",
                *compute_mean_and_tolerance(shift_posterior),
                "Integrating the rate out leaves $(10 + \\sum_i (y_i - s))^{-7}$ below the "
                "minimum.",
            ),
        ],
        "One of the five delays may have been mistyped as far too small. Explain what that would "
        "do to your last answer, and why. Propose a model that allows for it, and say how you "
        "would fit that model.",
        "One mark each: the minimum alone sets the bound; a mixture with a component for outliers; "
        "its indicators no longer collapse to a bound; its density jumps, so a grid or a slice "
        "sampler is needed, or smoothing.",
    )
