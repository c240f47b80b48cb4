"""Checks for chapter 2."""

from .assertions import assert_close, run_cases
from .marking import Function


def check_exercise_2(centre_bounds: Function) -> None:
    actual = run_cases(centre_bounds, (2,), stars=[[0.3, -0.4, 1.1], [2.0]], width=[2.0, 0.5])
    known_errors = {
        "The lowest centre should come first.": [[0.6, 0.1], [2.25, 1.75]],
        "At these bounds the window leaves a star outside. Which star limits which side?": [
            [-1.4, 2.1],
            [1.75, 2.25],
        ],
    }
    assert_close(actual, [[0.1, 0.6], [1.75, 2.25]], known_errors, atol=0.001)


def check_exercise_3(radius_bound: Function) -> None:
    actual = run_cases(
        radius_bound, x=[[0.3, -1.5, 1.1], [-1.2, 0.4, 0.9]], y=[[1.6, 0.2, -1.4], [-1.3, 1.7, 0.1]]
    )
    known_errors = {
        "That is the faulty bound still. A star can be far out on a diagonal.": [1.6, 1.7],
        "A smaller porthole would do. Is there a star at the box's corner?": [2.1932, 2.0809],
    }
    assert_close(actual, [1.7804, 1.7692], known_errors, atol=0.001)


def check_exercise_4(chance_outside: Function) -> None:
    known_errors = {
        "That is one axis. A star has two.": [0.5, 0.16667, 0.04878],
        "That is the probability of falling inside.": [0.25, 0.69444, 0.90482],
        "That is the probability of being outside on both axes. One is enough.": [
            0.25,
            0.027778,
            0.0023795,
        ],
        "That counts twice a star that is outside on both axes.": [1, 0.33333, 0.097561],
    }
    actual = run_cases(chance_outside, n=[3, 11, 40])
    assert_close(actual, [0.75, 0.30556, 0.095181], known_errors, atol=0.02)
