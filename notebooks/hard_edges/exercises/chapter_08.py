"""Checks for chapter 8."""

import numpy as np

from ..paths import Gates
from .assertions import assert_all, assert_close, convert_to_array, label_values
from .marking import Function, WrongAnswer
from .path_assertions import TIMES, VALUES, assert_correlations, assert_marginals

_CORRELATIONS = [0.251, 0.06, 0.017, 0.242, 0.062, 0.254]  # of the heights, at a tolerance of 0.5


def check_exercise_1(answer: object) -> None:
    labels = [f"the height at time {time:g}" for time in TIMES]
    actual = label_values(answer, *labels, "the tolerance")
    hint = "The string is right. The zero path must pass every gate, and not only the last."
    known_errors = {hint: [0.1, 0.2, 0.3, 0.3, 0.3]}
    assert_close(actual, [0.1, 0.2, 0.3, 0.3, 0.5], known_errors, atol=0.002)


def check_exercise_2(answer: object) -> None:
    hint = "That is the colleague's model. Does a height feel the gate that comes after it?"
    known_errors = {hint: [0.035389, 0.11762, 0.39638, 0.32668, 0.26945, 0.27428, 0.26424, 0.27407]}
    assert_marginals(answer, Gates(TIMES, VALUES, 0.5), known_errors)
    assert_correlations(answer, _CORRELATIONS)


def check_exercise_3(answer: object) -> None:
    hint = "That is the mean for exact values. The heights are free within their gates."
    known_errors = {hint: [0.56466]}
    assert_close(label_values(answer, "the mean scale"), [0.47764], known_errors, atol=0.02)


def check_exercise_4(draw: Function) -> None:
    for tolerance in (0.5, 0.2, 1e-4):
        draws = convert_to_array(draw(tolerance, 20_000, np.random.default_rng(0)), (20_000, 4))
        hint = f"At a tolerance of {tolerance}, some heights are outside their gates."
        assert_all(np.abs(draws - VALUES) <= tolerance + 1e-12, hint)
        hint = "These are uniform in the gates. Which heights does the prior favour?"
        known_errors = {hint: [*VALUES, *[tolerance / 3**0.5] * 4]} if tolerance == 0.5 else {}
        try:  # the draws are independent, so the standard error of a mean is 0.007 sd
            assert_marginals(draws, Gates(TIMES, VALUES, tolerance), known_errors, tolerance=0.032)
            if tolerance == 0.5:
                assert_correlations(draws, _CORRELATIONS)
        except WrongAnswer as error:
            raise WrongAnswer(f"{error} The tolerance was {tolerance}.") from None
