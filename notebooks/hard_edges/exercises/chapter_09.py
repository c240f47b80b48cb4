"""Checks for chapter 9."""

import numpy as np
from scipy import stats

from ..paths import Bridge
from .assertions import assert_all, assert_close, convert_to_array, run_cases
from .marking import Function


def check_exercise_1(smooth_pair: Function) -> None:
    actual = run_cases(
        smooth_pair,
        (2,),
        first=[1.0, 3.0, 10.0],
        second=[5.0, -2.0, 40.0],
        smoothing=[1.0, 0.25, 9.0],
    )
    hint = "The average is right and the gap is not. Both values are free to move."
    known_errors = {hint: [[2, 4], [2.5, -1.5], [23.5, 26.5]]}
    expected = [[2.3333, 3.6667], [2.1667, -1.1667], [24.2105, 25.7895]]
    assert_close(actual, expected, known_errors, atol=0.001)


def check_exercise_2(correlation: Function) -> None:
    actual = run_cases(correlation, scale=[40.0, 1.0, 3.0], error=[120.0, 1.0, 1.5])
    known_errors = {
        "Check the sign. If one year's error is high, what does it do to each difference?": [
            0.47368,
            0.33333,
            0.16667,
        ],
        "Count how many errors a difference contains.": [-0.9, -0.5, -0.2],
    }
    assert_close(actual, [-0.47368, -0.33333, -0.16667], known_errors, atol=0.03)


def check_exercise_3(forecast_sd: Function) -> None:
    known_errors = {
        "That is the uncertainty of the level. The engineer asked about a measured flow.": [
            74.1439,
            136.7455,
            278.1635,
        ],
        "That takes the level in 1970 as known.": [128.7296, 172.5494, 297.4036],
        "Independent variances add, and not standard deviations.": [197.0439, 259.6455, 401.0635],
    }
    actual = run_cases(forecast_sd, years_ahead=[1, 10, 50])
    assert_close(actual, [143.533, 183.8579, 304.1042], known_errors, rtol=0.03)


def check_exercise_4(decorrelate: Function) -> None:
    times = np.array([0.0, 1.0, 1.5, 6.0, 7.0, 15.0, 15.25])
    values = np.array([3.0, 4.5, 2.0, 8.0, 7.0, -1.0, 0.5])
    q, kappa = convert_to_array(decorrelate(times.copy(), values.copy()), (2, len(times) - 1))
    assert_all(kappa > 0, "Return q first and kappa second. Every kappa should be positive.")
    # Any valid transformation gives the exact log likelihood, up to its constant Jacobian.
    offsets = [
        stats.norm.logpdf(q, 0, np.sqrt(scale**2 + error**2 * kappa)).sum()
        - Bridge(times, values, scale=scale, error=error, start=None).log_likelihood
        for scale, error in [(1.0, 0.0), (3.0, 0.0), (1.0, 1.0), (0.5, 3.0), (2.0, 0.3)]
    ]
    is_equal = np.isclose(offsets, offsets[0], atol=1e-6)
    prefix = f"For times = {times.tolist()}, your q give the"
    assert_all(is_equal[1], f"{prefix} wrong likelihood even with no error.")
    hint = f"{prefix} right likelihood with no error, and the wrong one with an error."
    assert_all(is_equal, hint)
