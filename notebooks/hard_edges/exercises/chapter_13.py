"""Checks for chapter 13."""

from typing import Any

import numpy as np
import xarray as xr

from .assertions import (
    assert_all,
    assert_close,
    convert_to_array,
    label_values,
    run_cases,
    subtract_first_case,
)
from .marking import Function


def check_exercise_1(answer: object) -> None:
    known_errors = {
        "That is the probability that 99 °F is forbidden.": [0.29136],
        "Some draws allow 99 °F and some do not. We ask whether it can happen, not how often.": [0],
    }
    assert_close(label_values(answer, "the probability"), [0.70864], known_errors, atol=0.04)


def check_exercise_2(least_scale: Function) -> None:
    actual = run_cases(
        least_scale,
        y=[[3, 1, 7, 4]] * 4,
        location=[3.5, 3.5, 9.0, -1.0],
        shape=[-0.4, 0.3, -0.2, 0.5],
    )
    known_errors = {
        "That looks only at the largest value. A positive shape gives a lower bound.": [
            1.4,
            -1.05,
            -0.4,
            -4,
        ],
        "When no observation binds, the scale must still be positive.": [1.4, 0.75, -0.4, -1],
    }
    assert_close(actual, [1.4, 0.75, 0, 0], known_errors, atol=0.001)


def check_exercise_3(answer: Any) -> None:
    is_fit = isinstance(answer, xr.DataTree) and "posterior" in answer
    assert_all(is_fit, "Give the check the whole fit that pm.sample returns.")
    assert_all("threshold" in answer["posterior"], "Name the variable `threshold` in your model.")
    assert_all(
        "sample_stats" not in answer or not np.any(answer["sample_stats"].get("diverging", False)),
        "This fit has divergences. Can the sampler still propose a threshold that is impossible?",
    )
    draws = convert_to_array(answer["posterior"]["threshold"], None).ravel()
    assert_all(draws.size >= 2000, "Give the check at least 2,000 draws of the threshold.")
    assert_all((draws > 0) & (draws <= 4.3), "Some of your thresholds are impossible.")
    fractions = {f"the fraction of draws below {x}": np.mean(draws < x) for x in (2, 3.2, 4)}
    hint = "These are uniform below the bound. The bound is not the whole model."
    known_errors = {hint: [0.46512, 0.74419, 0.93023]}
    assert_close(fractions, [0.054224, 0.29309, 0.72939], known_errors, atol=0.07)


def check_exercise_4(payment: Function) -> None:
    actual = run_cases(payment, lowest=[-0.6, -0.1, -0.3, -0.02], highest=[0.6, 0.6, 0.05, 0.2])
    known_errors = {
        "That repeats the truncation's factor. Cancel it.": [0.3682, 0.6286, 0.9618],
        "A Potential is added to the log density.": [-0.30719, -0.4654, -0.61613],
        "Nearly. What is the prior's standard deviation?": [-0.53067, -1.1864, -1.6439],
        "PyMC has supplied the Jacobian already. What does a truncated density divide by?": [
            -0.539,
            -1.2321,
            -1.6964,
        ],
    }
    assert_close(subtract_first_case(actual), [-0.3682, -0.6286, -0.9618], known_errors, atol=0.001)


def check_exercise_5(log_probability: Function) -> None:
    actual = run_cases(
        log_probability, value=[85.0, 97.0], location=[84.0] * 2, scale=[4.0] * 2, shape=[-0.3] * 2
    )
    known_errors = {
        "Nearly. Is SciPy's shape parameter the same as ours?": [-2.4863, -4.4378],
        "That is a density. A recorded value stands for a whole interval.": [-2.3394, -9.9937],
    }
    assert_close(actual, [-2.3416, -9.242], known_errors, atol=0.001)
