"""Checks for chapter 17."""

import numpy as np

from .assertions import assert_close, label_values, run_cases
from .marking import Function


def check_exercise_1(gap_chances: Function) -> None:
    actual = run_cases(
        gap_chances,
        (3,),
        times=[[0, 1, 4, 4.5]] * 2,
        log_likelihoods=[[-2, -3, -1], [-1001, -1000, -1002]],
    )
    hint = "That gives every interval the same prior. Are they equally long?"
    known_errors = {hint: [[0.24473, 0.090031, 0.66524], [0.24473, 0.66524, 0.090031]]}
    expected = [[0.28879, 0.31871, 0.3925], [0.10708, 0.87322, 0.019696]]
    assert_close(actual, expected, known_errors, atol=0.001)


def check_exercise_2(total_given: Function) -> None:
    actual = run_cases(total_given, (2,), count=[0, 20], rate=[30.0, 25.0], probability=[0.2, 0.6])
    hint = "That is the number that were missed. Some were seen."
    known_errors = {hint: [[24, 4.899], [10, 3.1623]]}
    assert_close(actual, [[24, 4.899], [30, 3.1623]], known_errors, rtol=0.03)


def check_exercise_3(answer: object) -> None:
    known_errors = {"That treats the two alike. How thick is each gate, at a given a?": [0.5, 0.5]}
    actual = label_values(answer, "the mean given the ratio", "the mean given the difference")
    assert_close(actual, [1, 0.5], known_errors, atol=0.05)


def check_exercise_4(summed_over_changes: Function) -> None:
    tables = [-np.random.default_rng(0).integers(20, size=size) / 2 for size in [(4, 2), (100, 9)]]
    actual = run_cases(summed_over_changes, table=tables)
    known_errors = {
        "That is the best segmentation. Add them all up.": [-11, -379.5],
        "That lets the series end in any regime. It must reach the last.": [-10.9151, -376.1208],
    }
    assert_close(actual, [-10.9173, -376.1209], known_errors, atol=0.001)
