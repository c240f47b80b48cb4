"""Checks for chapter 15."""

from .assertions import assert_close, run_cases, subtract_first_case
from .marking import Function


def check_exercise_1(relative_risk: Function) -> None:
    actual = run_cases(relative_risk, odds_ratio=[8.0, 8.0, 0.5], baseline=[0.01, 0.3, 0.6])
    known_errors = {
        "That is the odds ratio itself. Turn the odds into a risk.": [8, 8, 0.5],
        "That is the risk with the exposure. Compare it with the baseline.": [
            0.074766,
            0.77419,
            0.42857,
        ],
    }
    assert_close(actual, [7.4766, 2.5806, 0.71429], known_errors, rtol=0.001)


def check_exercise_2(intercept_limits: Function) -> None:
    rows = [[[1, 0], [0, 1], [1, 1]], [[2, 1], [3, 1], [-1, 2]]]
    actual = run_cases(intercept_limits, (2,), rows=rows, b=[[0.2, -0.3], [0.1, 0.25]])
    hint = "Those are the loosest bounds. Which row is the strictest on each side?"
    known_errors = {hint: [[-0.2, 1.3], [-0.55, 0.6]]}
    assert_close(actual, [[0.3, 0.8], [-0.4, 0.45]], known_errors, atol=0.001)


def check_exercise_3(level_prior: Function) -> None:
    actual = run_cases(level_prior, (2,), k=[1, 4, 25], levels=[3, 5, 49])
    hint = "That is the prior before the order is imposed."
    known_errors = {hint: [[0.5, 0.28868], [0.5, 0.28868], [0.5, 0.28868]]}
    expected = [[0.25, 0.19365], [0.66667, 0.17817], [0.5, 0.070014]]
    assert_close(actual, expected, known_errors, atol=0.01)


def check_exercise_4(payment: Function) -> None:
    actual = run_cases(
        payment, group_mean=[20.0, 24.0, 22.0], group_sd=[3.0, 3.0, 1.0], fastest=[[19, 23, 21]] * 3
    )
    known_errors = {
        "That repeats the truncation's normalising constant. Cancel it.": [4.2481, 6.9918],
        "That is the probability above each bound. Which side did we keep?": [2.6151, 1.2828],
    }
    assert_close(subtract_first_case(actual), [-4.2481, -6.9918], known_errors, atol=0.001)
