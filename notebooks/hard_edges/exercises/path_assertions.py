"""The data of chapters 6 to 8, and assertions on random draws of a path."""

import numpy as np
from numpy.typing import ArrayLike

from ..paths import Bridge, Gates
from .assertions import KnownErrors, Results, assert_all, assert_close, convert_to_array
from .marking import Function

TIMES = np.array([0.25, 0.5, 0.75, 1.0])
VALUES = np.array([0.05, 0.15, 0.5, 0.3])


def assert_marginals(
    answer: object, posterior: Bridge | Gates, known_errors: KnownErrors, tolerance: float = 0.15
) -> None:
    """Compare the means and sds at `TIMES` with those of `posterior`.

    `tolerance` is in posterior sds. Each of `known_errors` lists four means, then four sds.
    """
    draws = convert_to_array(answer, None)
    has_four_columns = draws.ndim >= 2 and draws.shape[-1] == 4
    assert_all(has_four_columns, "Give one draw of the four heights to a row.")
    draws = draws.reshape(-1, 4)
    assert_all(len(draws) >= 2000, "The check needs at least 2,000 draws.")
    sd = posterior.std(TIMES)
    expected, atol = [*posterior.mean(TIMES), *sd], tolerance * np.r_[sd, 0.75 * sd]
    assert_close(_compute_moments(draws, TIMES), expected, known_errors, atol=atol)


def assert_path_distribution(simulate: Function, exact: Bridge, t: np.ndarray) -> None:
    """Compare the marginals and the increments of `simulate(t, size, rng)` with `exact`."""
    size, rng = 20_000, np.random.default_rng(0)
    draws = convert_to_array(simulate(t.copy(), size, rng), (size, t.size))
    actual = _compute_moments(draws, t)
    actual |= _label_by_time("the sd of the increment that ends", t[1:], np.diff(draws).std(axis=0))
    sd, increment_sd = exact.std(t), np.diff(exact.sample(t, 10 * size, rng=rng)).std(axis=0)
    moments, atol = [*exact.mean(t), *sd], 0.04 * np.r_[sd, sd, increment_sd]
    hint = (
        "Each height is right, but the increments are not. Should a height know the one before it?"
    )
    known_errors = {hint: [*moments, *np.hypot(sd[1:], sd[:-1])]}
    assert_close(actual, [*moments, *increment_sd], known_errors, atol=atol)


def assert_correlations(draws: object, expected: ArrayLike) -> None:
    """Compare the correlations of a path's heights, which are the last axis of `draws`.

    `expected` lists the upper triangle of the correlation matrix, row by row. The tolerances are
    4.1 standard errors for one pair and 3.6 for the mean over adjacent pairs, at an ESS of 1,000.
    Only the mean distinguishes weak dependence from independence.
    """
    heights, expected = convert_to_array(draws, None), np.asarray(expected)
    rows, columns = np.triu_indices(heights.shape[-1], 1)
    correlations = np.corrcoef(heights.reshape(-1, heights.shape[-1]).T)[rows, columns]
    is_adjacent, standard_error = columns == rows + 1, 1000**-0.5
    assert_close(
        {"the mean correlation of adjacent heights": correlations[is_adjacent].mean()},
        [expected[is_adjacent].mean()],
        {"These heights are independent. Each row must come from one path.": [0]},
        atol=3.6 * standard_error / np.sqrt(is_adjacent.sum()),
    )
    actual = {
        f"the correlation of heights {row + 1} and {column + 1}": correlation
        for row, column, correlation in zip(rows, columns, correlations, strict=True)
    }
    assert_close(actual, expected.tolist(), atol=4.1 * standard_error)


def _compute_moments(draws: np.ndarray, t: np.ndarray) -> Results:
    assert_all(np.isfinite(draws), "Some of your heights are infinite.")
    means = _label_by_time("the mean", t, draws.mean(axis=0))
    return means | _label_by_time("the sd", t, draws.std(axis=0))


def _label_by_time(statistic: str, t: np.ndarray, values: np.ndarray) -> Results:
    return {f"{statistic} at time {time:g}": value for time, value in zip(t, values, strict=True)}
