"""Checks for chapter 5."""

import numpy as np
from scipy import stats

from ..window import WALL
from .assertions import assert_all, assert_close, convert_to_array
from .marking import Function


def check_exercise_2(gap_p_value: Function) -> None:
    actual = {}
    for n, gap in [(8, 0.4), (20, 0.2), (50, 0.1)]:
        stars = 3 + 2 * np.append(np.linspace(0, 1 - gap, n - 1), 1)
        case = f"{n} stars in no order, whose widest gap is {gap} of their range"
        actual[case] = convert_to_array(gap_p_value(np.random.default_rng(0).permutation(stars)))
    known_errors = {
        "That is the probability for one particular gap. Any might be the widest.": [
            0.046656,
            0.018014,
            0.0063627,
        ],
        "That is the probability of a narrower gap.": [0.67475, 0.67503, 0.71378],
    }
    assert_close(actual, [0.32525, 0.32497, 0.28622], known_errors, atol=0.07)


def check_exercise_3(draw_truth: Function) -> None:
    rng = np.random.default_rng(0)
    left, right = np.transpose([convert_to_array(draw_truth(rng), (2,)) for _ in range(3000)])
    lower, upper = WALL
    hint = "Each window must fit the wall."
    assert_all((lower <= left) & (left < right) & (right <= upper), hint)
    # Under the flat prior the three spacings are Dirichlet(1, 1, 1), so each is Beta(1, 2).
    spacings = {"left edges": left - lower, "widths": right - left, "right edges": upper - right}
    for name, spacing in spacings.items():
        p_value = stats.kstest(spacing / (upper - lower), stats.beta(1, 2).cdf).pvalue
        assert_all(p_value > 1e-6, f"The {name} of 3,000 windows are not from the flat prior.")


def check_exercise_4(telltale: Function) -> None:
    rng = np.random.default_rng(0)
    ranks = []
    for _ in range(400):
        left, right = np.sort(rng.uniform(*WALL, size=(2, 100)), axis=0)
        stars = rng.uniform(left[0], right[0], size=5)  # index 0 holds the true values
        values = convert_to_array(telltale(left, right, stars), (100,))
        ranks.append(np.mean(values < values[0]) + rng.random() * np.mean(values == values[0]))
    hint = "The lazy program passes with this quantity, on 400 data sets of five stars."
    assert_all(stats.kstest(ranks, "uniform").pvalue < 1e-6, hint)
