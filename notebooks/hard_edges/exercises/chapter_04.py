"""Checks for chapter 4."""

from .assertions import assert_all, assert_close, label_values, run_cases
from .marking import Function


def check_exercise_2(chance_wider: Function) -> None:
    actual = run_cases(chance_wider, ratio=[1.5, 1.2, 3.0], n=[5, 10, 4])
    hint = "That counts each width once. How far can a window of width w slide?"
    known_errors = {hint: [0.19753, 0.19381, 0.037037]}
    assert_close(actual, [0.59259, 0.54266, 0.25926], known_errors, atol=0.02)


def check_exercise_3(answer: object) -> None:
    actual = label_values(answer, "the probability")
    hint = "That is the answer for a distant wall. Ours is not far."
    assert_all(actual["the probability"] != 0.2, hint)
    known_errors = {
        "That is the probability of falling inside.": [0.80176],
        "That is the rate over repeated data sets. Average over this one's posterior.": [0.18182],
    }
    assert_close(actual, [0.19824], known_errors, atol=0.004)


def check_exercise_4(answer: object) -> None:
    known_errors = {
        "That is the faulty model's mean. What does each Uniform divide by?": [1.9272],
        "That corrects for each bound twice.": [2.3401],
    }
    assert_close(label_values(answer, "the mean side"), [2.0983], known_errors, atol=0.025)
