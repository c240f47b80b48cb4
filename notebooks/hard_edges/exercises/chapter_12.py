"""Checks for chapter 12."""

from .assertions import assert_close, label_values, run_cases
from .marking import Function


def check_exercise_1(answer: object) -> None:
    known_errors = {
        "That is where the p-value reaches 0.05. Start from the Bayes factor.": [78.2455],
        "That is where the odds are 0.05. Which odds give that probability?": [145.6504],
        "Give the observation period, in years after 1915.": [2058.2224],
    }
    assert_close(label_values(answer, "the period"), [143.2224], known_errors, atol=1)


def check_exercise_2(answer: object) -> None:
    hint = "That is what your colleague believes. Is the lower bound prior knowledge, or data?"
    known_errors = {hint: [0.5]}
    assert_close(label_values(answer, "the probability"), [0.34188], known_errors, atol=0.02)


def check_exercise_4(fading_survival: Function) -> None:
    hint = "Your density allows sightings after observation has stopped."
    known_errors = {hint: [0.098448, 0.42551, 0.70422]}
    actual = run_cases(fading_survival, power=[0, 1, 2])
    assert_close(actual, [0.27241, 0.51738, 0.7351], known_errors, atol=0.03)
