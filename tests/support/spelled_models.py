"""One model for each adversarial spelling, which alone decides whether it is solved or refused.

In `generated_models` the outcome also depends on the random priors and bounds. Here those are
fixed, and the seed chooses only the units and the data.
"""

import numpy as np

from support.generated_models import (
    DIMENSION,
    NON_CONJUNCTIONS,
    PRIORS,
    GeneratedModel,
    Inequality,
    draw_units,
    log_indicator,
)

# Each condition that is summed or refused is followed by one that a single map solves, as None.
CONDITIONS = {
    "product": (lambda xp, a, b, v: a * b > 0.1, "summed"),
    "product_with_sign": (lambda xp, a, b, v: (a * b > 0.1) & (a > 0), None),
    "abs_above": (lambda xp, a, b, v: abs(v) > 0.2, "summed"),
    "abs_below": (lambda xp, a, b, v: abs(v) < 0.9, None),
    "square_above": (lambda xp, a, b, v: (v + b) ** 2 > 0.3, "summed"),
    "square_below": (lambda xp, a, b, v: (v - b) ** 2 < 0.3, None),
    "reciprocal": (lambda xp, a, b, v: 1 / (a - 0.3) > -2, "summed"),
    "reciprocal_with_sign": (lambda xp, a, b, v: (1 / (a - 0.3) > 2) & (a > 0.3), None),
    "maximum_above": (lambda xp, a, b, v: xp.maximum(v, b) > 0.3, "summed"),
    "maximum_below": (lambda xp, a, b, v: xp.maximum(v, b) < 0.8, None),
    "min_below": (lambda xp, a, b, v: v.min() < 0.7, "summed"),
    "min_above": (lambda xp, a, b, v: v.min() > 0.2, None),
    "clip_above": (lambda xp, a, b, v: xp.clip(v, -0.3, 0.4) > 0.1, None),
    "roots_between": (lambda xp, a, b, v: (a - b + 0.5) * (a - b - 0.5) < 0, None),
    "hinged_factor": (lambda xp, a, b, v: a * xp.exp(xp.maximum(v, 0)) >= 0, None),
    "log_below": (lambda xp, a, b, v: xp.log(a + 0.5) < 0.3, None),
}
OUTCOME_BY_SPELLING = {name: outcome for name, (_, outcome) in CONDITIONS.items()}
OUTCOME_BY_SPELLING |= {name: kind and "summed" for name, (_, kind) in NON_CONJUNCTIONS.items()}


def generate_spelled_model(name, seed):
    def compute_constraint_term(xp, a, b, v):
        if name in CONDITIONS:
            return log_indicator(xp, CONDITIONS[name][0](xp, a, b, v))
        return NON_CONJUNCTIONS[name][0](xp, Inequality(v, 0.3, size=3), Inequality(a, 0.2))

    rng = np.random.default_rng([seed, *name.encode()])
    units, anchor = draw_units(rng), rng.uniform(0.4, 0.6, DIMENSION)
    priors = [PRIORS["normal"]] * 3
    return GeneratedModel(units, anchor, priors, compute_constraint_term, OUTCOME_BY_SPELLING[name])
