"""Part IV: four models of one series of counts."""

import numpy as np
from scipy import integrate, special, stats

import hard_edges as he

from .schema import ProblemSet, Question, compute_mean_and_tolerance, compute_tolerance


def _draw_counts(rng: np.random.Generator, weeks: np.ndarray, version: int) -> np.ndarray:
    if version == 1:
        counts = rng.poisson(0.3 + rng.uniform(0.15, 0.7) * weeks)
        counts[0] = 0
        return counts
    # The size, time and direction of the change all vary, so that students' answers differ.
    ramp = special.expit((weeks - rng.uniform(1.5, 7.5)) / 0.7)
    counts = rng.poisson(0.7 + rng.uniform(3, 9) * ramp)
    counts[0] = 0  # keeps the posterior against the constraint that the rates are positive
    return counts[::-1] if rng.random() < 0.5 else counts


def generate_problems(rng: np.random.Generator, version: int) -> ProblemSet:
    weeks = np.arange(10)
    counts = _draw_counts(rng, weeks, version)

    def compute_trend_logp(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        slope = (last - first) / 9
        rates = (first + slope * week for week in weeks)
        terms = (special.xlogy(n, rate) - rate for n, rate in zip(counts, rates, strict=True))
        return sum(terms) - first**2 / 8 - slope**2 / 2

    first_grid = np.linspace(0, 8 if version == 1 else 16, 401)
    trend_posterior = he.Grid(compute_trend_logp, first=first_grid, last=np.linspace(0, 24, 401))
    slope_mean, slope_sd = trend_posterior.moments(lambda first, last: (last - first) / 9)
    counts_before, change_points = counts.cumsum()[:-1], weeks[1:]
    counts_after = counts.sum() - counts_before
    probabilities = special.softmax(
        special.gammaln(1 + counts_before)
        - (1 + counts_before) * np.log(0.5 + change_points)
        + special.gammaln(1 + counts_after)
        - (1 + counts_after) * np.log(10.5 - change_points)
    )
    change_mean = probabilities @ change_points
    change_sd = np.sqrt(probabilities @ change_points**2 - change_mean**2)
    lower, upper = (stats.gamma(1 + counts[week], scale=1 / 1.5) for week in (6, 7))
    rate_grid = np.linspace(0, 60, 12_001)
    density = upper.pdf(rate_grid) * lower.cdf(rate_grid)
    moments = [integrate.simpson(rate_grid**n * density, x=rate_grid) for n in range(3)]
    upper_mean = moments[1] / moments[0]
    return ProblemSet(
        "Problem set IV: complaints",
        "A shop received `counts` complaints in the `weeks` 0 to 9. Each count is Poisson. "
        "Questions 1 and 2 share a model, and each of the others has its own.",
        {"weeks": weeks, "counts": counts},
        [
            Question(
                "The rate in week $t$ is $a + bt$. The priors are normal with mean 0, and sd 2 "
                "for $a$ and 1 for $b$, wherever all ten rates are positive. Find the posterior "
                "mean of $a$.",
                *compute_mean_and_tolerance(trend_posterior["first"]),
                "Only the first and last weeks bind, so $a > \\max(0, -9b)$.",
            ),
            Question(
                "Find the posterior mean of $b$.",
                slope_mean,
                compute_tolerance(slope_sd),
                "From the same fit.",
            ),
            Question(
                "The rate has one value in the first $k$ weeks and another afterwards. Each is "
                "exponential with mean 2, and $k$ is uniform on 1 to 9. Find the posterior mean of "
                "$k$.",
                float(change_mean),
                max(compute_tolerance(change_sd), 0.05),
                "Sum over $k$. Each segment's rate integrates to a gamma function.",
            ),
            Question(
                "Use only weeks 6 and 7. Each has its own rate. The prior is a product of two "
                "exponential densities of mean 2, wherever the later rate is the higher. Find the "
                "posterior mean of the later rate.",
                upper_mean,
                compute_tolerance(np.sqrt(moments[2] / moments[0] - upper_mean**2)),
                "Two gamma posteriors, restricted to their order. An exponential prior on their "
                "difference is another model.",
            ),
        ],
        "Suppose that the change of question 3 is written with a continuous change point and a "
        "`switch`. Compare what NUTS would do on it with what it would do on the unrepaired model "
        "of question 1. Why can a change of variables mend only one of them, and how would you "
        "fit the other?",
        "One mark each: the line has a cliff, and diverges; the change point has finite jumps, "
        "and is slow with no divergence; only a condition that makes the whole density zero is a "
        "bound; the jump is marginalised out instead.",
    )
