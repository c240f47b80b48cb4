"""Checks for chapter 7."""

from functools import partial
from typing import Any

import numpy as np

from ..paths import Bridge
from .assertions import assert_close, label_values
from .marking import Function
from .path_assertions import assert_path_distribution


def check_exercise_1(answer: object) -> None:
    known_errors = {
        "Somewhere is less certain than that. Is the path tied at both ends everywhere?": [
            0.6,
            0.3873,
        ],
        "That is a variance, and we asked for an sd.": [1.1, 0.2],
    }
    actual = label_values(answer, "the time", "the sd")
    assert_close(actual, [1.1, 0.44721], known_errors, atol=0.01)


def check_exercise_2(draw_bridge: Function) -> None:
    # The scale differs from the chapter's, so an answer that ignores its `moments` argument fails.
    def compute_moments(t: Any, s: Any, a: Any, u: Any, c: Any) -> tuple:
        return a + (t - s) / (u - s) * (c - a), 2.3**2 * (t - s) * (u - t) / (u - s)

    t = np.array([0.1, 0.45, 0.5, 0.9])
    assert_path_distribution(partial(draw_bridge, compute_moments), Bridge(1, 1, scale=2.3), t)


def check_exercise_3(answer: object) -> None:
    known_errors = {
        "For independent gaps, which adds: the sd or the variance?": [0.2125, 0.14434],
        "That is the area's variance, and we asked for its sd.": [0.2125, 0.0052083],
        "That is the sd for one gap. There are four.": [0.2125, 0.036084],
        "The mean leaves out the first gap.": [0.20625, 0.072169],
    }
    actual = label_values(answer, "the mean", "the sd")
    assert_close(actual, [0.2125, 0.072169], known_errors, atol=0.004)


def check_exercise_4(answer: object) -> None:
    known_errors = {
        "That counts only the grid's times. A path can cross between them.": [0.58238],
        "That counts twice a path that crosses in two gaps.": [1.0256],
        "That is the probability of staying below.": [0.25395],
    }
    assert_close(label_values(answer, "the probability"), [0.74605], known_errors, atol=0.005)
