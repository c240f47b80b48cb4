"""Checks for chapter 11."""

from typing import Any

from .assertions import assert_close, run_cases
from .marking import Function


def check_exercise_1(fraction_outside: Function) -> None:
    actual = run_cases(fraction_outside, width=[2.5, 1.0], error=[0.1, 0.03])
    known_errors = {"A window has two edges.": [0.015958, 0.011968]}
    assert_close(actual, [0.031915, 0.023937], known_errors, rtol=0.08)


def check_exercise_2(divisor: Function) -> None:
    actual = run_cases(divisor, width=[2.5, 0.3], softness=[0.1, 0.5])
    hint = "That serves for a wide window. In a narrow one the two steps overlap."
    known_errors = {hint: [2.5, 0.3]}
    assert_close(actual, [2.5, 0.66491], known_errors, rtol=0.001)


def check_exercise_3(stray_probability: Function) -> None:
    draws = {"left": [-1.1, -0.9, -1.0], "right": [1.2, 1.9, 1.4], "weight": [0.02, 0.1, 0.06]}
    repeated_draws: dict[str, Any] = {name: [values] * 2 for name, values in draws.items()}
    actual = run_cases(stray_probability, (), x=[1.8, 0.0], **repeated_draws, error=[0.2] * 2)
    hint = "You averaged the parameters. Average the probability over the draws."
    known_errors = {hint: [0.28474, 0.025907]}
    assert_close(actual, [0.4838, 0.027318], known_errors, rtol=0.001)


def check_exercise_4(break_even_gap: Function) -> None:
    actual = run_cases(break_even_gap, n=[30, 8], width=[2.4, 1.0], weight=[0.05, 0.2])
    hint = "That forgets that a point inside the window may be an outlier too."
    known_errors = {hint: [0.3183, 0.4235]}
    assert_close(actual, [0.32779, 0.45605], known_errors, rtol=0.005)
