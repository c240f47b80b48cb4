"""Checks for chapter 6."""

import numpy as np

from ..paths import Bridge
from .assertions import assert_close, run_cases
from .marking import Function
from .path_assertions import (
    TIMES,
    VALUES,
    assert_correlations,
    assert_marginals,
    assert_path_distribution,
)


def check_exercise_1(distance: Function) -> None:
    known_errors = {
        "That gives an increment over 1/k an sd of 1/k. That is its variance.": [0.79788] * 3,
        "That gives every increment an sd of 1, whatever its time step.": [
            0.79788,
            12.7662,
            319.1538,
        ],
        "That adds up the sds. How large is an increment on average?": [1, 4, 20],
    }
    actual = run_cases(distance, k=[1, 16, 400])
    assert_close(actual, [0.79788, 3.1915, 15.9577], known_errors, rtol=0.04)


def check_exercise_2(simulate: Function) -> None:
    assert_path_distribution(simulate, Bridge(0, 0), np.array([0.3, 0.35, 1.0, 4.0]))


def check_exercise_3(forecast: Function) -> None:
    actual = run_cases(
        forecast, t=[TIMES, [0.4, 0.5, 2.0]], y=[VALUES, [-0.6, -0.3, 1.0]], tolerance=[0.005] * 2
    )
    known_errors = {
        "That is the colleague's forecast still.": [6.5131e-10, 4.5563e-08],
        "The increments have the right sds. Once a path has passed one gate, where is it?": [
            1.9531e-09,
            7.5514e-08,
        ],
    }
    assert_close(actual, [2.8557e-09, 5.9998e-08], known_errors, rtol=0.02)


def check_exercise_4(answer: object) -> None:
    hint = "That is a hard gate. A path's acceptance probability should follow its likelihood."
    known_errors = {hint: [0.053138, 0.16151, 0.47332, 0.30902, 0.11306, 0.1128, 0.11132, 0.11409]}
    assert_marginals(answer, Bridge(TIMES, VALUES, error=0.2), known_errors)
    assert_correlations(answer, [0.1221, 0.015, 0.002, 0.1231, 0.016, 0.1303])
