"""Checks for chapter 18."""

from .assertions import assert_close, run_cases, subtract_first_case
from .marking import Function


def check_exercise_1(compute_change_variance: Function) -> None:
    actual = run_cases(compute_change_variance, k=[2, 4, 12])
    known_errors = {
        "That is the variance of one period's change over a year. Add up k of those.": [2, 4, 12],
        "That treats the k changes as independent, but they share increments.": [4, 16, 144],
        "That treats the k changes as equal, but they share only some increments.": [8, 64, 1728],
    }
    assert_close(actual, [6, 44, 1156], known_errors, rtol=0.03)


def check_exercise_2(benchmark_series: Function) -> None:
    two_years = run_cases(
        benchmark_series, (8,), preliminary=[[10, 12, 11, 15, 13, 14, 12, 16]], totals=[[52, 51]]
    )
    known_errors = {
        "That splits each discrepancy evenly, so the corrections jump between years.": [
            [11, 13, 12, 16, 12, 13, 11, 15]
        ],
        "That smooths the series itself. Smooth only the corrections.": [
            [13.057, 13.034, 12.989, 12.920, 12.830, 12.761, 12.716, 12.693]
        ],
    }
    expected = [11.455, 13.273, 11.909, 15.364, 12.636, 13.091, 10.727, 14.545]
    assert_close(two_years, [expected], known_errors, atol=0.01)

    three_years = run_cases(
        benchmark_series, (12,), preliminary=[[5, 7, 6, 8] * 3], totals=[[22, 35, 30]]
    )
    expected = [3.153, 5.492, 5.169, 8.186, 6.541, 9.367, 8.663, 10.43, 6.667, 8.095, 6.714, 8.523]
    assert_close(three_years, [expected], atol=0.01)


def check_exercise_3(compute_flow_mean: Function) -> None:
    actual = run_cases(
        compute_flow_mean, mean_1=[1.0, 1.0, 4.0], mean_2=[5.0, 5.0, 2.0], total=[1.0, 30.0, 10.0]
    )
    known_errors = {
        "That is the mean of the rescaled draws. Use the prior density on the subspace.": [
            0.25295,
            7.5885,
            6.1371,
        ],
        "That divides the total in proportion to the prior means.": [0.16667, 5, 6.6667],
    }
    assert_close(actual, [0.43403, 1.25, 6.8943], known_errors, rtol=0.01)


def check_exercise_4(compute_log_likelihood: Function) -> None:
    actual = run_cases(compute_log_likelihood, theta=[0.2, 0.6, 0.9], y=[[1.5, 0.4]] * 3)
    known_errors = {
        "That leaves out the determinant, which depends on theta.": [0.13452, 0.01393],
        "That divides by the determinant. Divide by its square root.": [-0.13374, -0.54017],
    }
    assert_close(subtract_first_case(actual), [0.00039, -0.26312], known_errors, atol=0.001)
