"""Checks for chapter 3. Each allows for the Monte Carlo error at an ESS of 1,000."""

import numpy as np

from .assertions import assert_all, assert_close, convert_to_array, label_values


def check_exercise_2(answer: object) -> None:
    draws = convert_to_array(answer, None).ravel()
    assert_all(draws.size >= 2000, "The check needs at least 2,000 draws of the left edge.")
    fractions = {
        f"the fraction of draws below {x}": np.mean(draws < x) for x in [-1.57, -1.14, -0.79]
    }
    known_errors = {
        "These hug the stars too closely. How often is each star counted?": [
            0.052495,
            0.21062,
            0.7838,
        ],
        "That is the posterior from all eleven stars. We have only five.": [0.085629, 0.40275, 1],
        "That is the bounded prior. What is left to reward a small window?": [
            0.63022,
            0.81972,
            0.97397,
        ],
    }
    assert_close(fractions, [0.24902, 0.49599, 0.89923], known_errors, atol=0.07)


def check_exercise_3(answer: object) -> None:
    known_errors = {"The curtain must be both wide enough and high enough.": [0.68584]}
    assert_close(label_values(answer, "the probability"), [0.44655], known_errors, atol=0.06)


def check_exercise_4(answer: object) -> None:
    known_errors = {"Truncation carries the indicators; what carries the rest?": [-1.9997, 2.0286]}
    actual = label_values(answer, "the mean of left", "the mean of right")
    assert_close(actual, [-1.6989, 1.5875], known_errors, atol=0.04)
