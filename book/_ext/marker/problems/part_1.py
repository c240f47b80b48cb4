"""Part I: a window model whose density is not uniform."""

import numpy as np

import hard_edges as he

from .schema import ProblemSet, Question, compute_mean_and_tolerance


def generate_problems(rng: np.random.Generator, version: int) -> ProblemSet:
    true_inner = rng.uniform(5, 45)
    true_outer = true_inner + rng.uniform(15, 40)
    radii = np.sqrt(rng.uniform(true_inner**2, true_outer**2, 6)).round(2)
    width = float(np.ceil(np.ptp(radii) * rng.uniform(1.2, 1.6)))
    posterior = he.Grid(
        lambda inner, outer: -6 * np.log(outer**2 - inner**2),
        inner=np.linspace(0, radii.min(), 700),
        outer=np.linspace(radii.max(), 100, 700),
    )
    data = {"radii": radii, "width": width}
    if version == 1:  # the answer is 0.15 for nearly any data
        distance, threshold_text, symbol = radii.max(), "all six", "M"
    else:
        distance = round(float(np.sqrt(rng.uniform(radii.min() ** 2, radii.max() ** 2))), 2)
        data["distance"], threshold_text, symbol = distance, "`distance`", "d"
    exceedance_probability, _ = posterior.moments(
        lambda inner, outer: (outer**2 - distance**2) / (outer**2 - inner**2)
    )
    fixed_width_posterior = he.Grid(
        lambda inner: -6 * np.log(2 * inner + width),
        inner=np.linspace(max(radii.max() - width, 0), min(radii.min(), 100 - width), 1000),
    )
    return ProblemSet(
        "Problem set I: a ring of mushrooms",
        "Mushrooms grow uniformly over the area of a ring around a known centre, between an inner "
        "radius $a$ and an outer radius $c$. You have found six, at the distances `radii`, in "
        "centimetres. Your prior is flat over $0 < a < c < 100$.",
        data,
        [
            Question(
                "What is the greatest value of the log likelihood of the six distances?",
                float(np.log(2 * radii / np.ptp(radii**2)).sum()),
                0.01,
                "The density is $2x/(c^2 - a^2)$ between the radii, and the likelihood is greatest "
                "when they touch the extremes. A likely error is the window's $1/(c - a)$.",
            ),
            Question(
                "Find the posterior mean of $a$.",
                *compute_mean_and_tolerance(posterior["inner"]),
                "The posterior is $(c^2 - a^2)^{-6}$ on $0 < a < m$ and $M < c < 100$.",
            ),
            Question(
                "What is the probability that the next mushroom is further out than "
                f"{threshold_text}?",
                exceedance_probability,
                0.02,
                f"With ${symbol}$ for that distance, average $(c^2 - {symbol}^2)/(c^2 - a^2)$ over "
                "the posterior.",
            ),
            Question(
                "You now learn that $c - a$ is exactly `width`, and take a flat prior over the "
                "$a$ that fit. Find the posterior mean of $a$.",
                *compute_mean_and_tolerance(fixed_width_posterior["inner"]),
                "With $w$ for the width, $a$ lies between $\\max(M - w, 0)$ and "
                "$\\min(m, 100 - w)$, with density $(2a + w)^{-6}$. It is not flat.",
            ),
        ],
        "A friend declares `a` uniform on (0, 100) and `c` uniform on (`a`, 100), and adds the "
        "likelihood as a `Potential` with a `switch`. Name two separate things that go wrong, say "
        "which of them the diagnostics will show, and give the repairs.",
        "One mark each: the cliffs at the extremes, which give divergences; bounds from the data "
        "as the repair; the prior's uncorrected normalising constant $1/(100 - a)$, which no "
        "diagnostic shows; and its repair.",
    )
