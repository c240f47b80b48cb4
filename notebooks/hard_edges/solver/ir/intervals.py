"""Arithmetic on elementwise intervals, each a pair of arrays `(lower, upper)`."""

from functools import reduce

import numpy as np

from ..tolerances import MATMUL_INFINITY, UNBOUNDED

type Interval = tuple[np.ndarray, np.ndarray]


def negate_interval(interval: Interval) -> Interval:
    return -interval[1], -interval[0]


def subtract_intervals(first: Interval, second: Interval) -> Interval:
    return first[0] - second[1], first[1] - second[0]


def multiply_intervals(*factors: Interval) -> Interval:
    def multiply_pair(first: Interval, second: Interval) -> Interval:
        corners = [np.where((a == 0) | (b == 0), 0, a * b) for a in first for b in second]
        return reduce(np.minimum, corners), reduce(np.maximum, corners)

    return reduce(multiply_pair, factors)


def divide_intervals(numerator: Interval, denominator: Interval) -> Interval:
    return multiply_intervals(numerator, raise_interval(denominator, -1))


def join_intervals(first: Interval, second: Interval) -> Interval:
    """The smallest interval that contains both."""
    return np.minimum(first[0], second[0]), np.maximum(first[1], second[1])


def bound_magnitude(interval: Interval) -> Interval:
    lower, upper = interval
    # Adding 0.0 turns -0.0 into 0.0, whose reciprocal is +inf.
    return np.maximum(np.maximum(lower, -upper), 0) + 0.0, np.maximum(-lower, upper)


def raise_interval(interval: Interval, exponent: float) -> Interval:
    lower, upper = interval
    powers = [np.abs(end) ** exponent for end in bound_magnitude(interval)]
    smallest, largest = powers if exponent > 0 else powers[::-1]
    if exponent % 2 != 1:
        return smallest, largest
    return np.where(lower >= 0, smallest, -largest), np.where(upper <= 0, -smallest, largest)


def bound_variable_power(base: Interval, _exponent: Interval) -> Interval:
    return np.where(base[0] >= 0, 0, -np.inf), np.array(np.inf)


def bound_wave(function: np.ufunc, crest: float, interval: Interval) -> Interval:
    """`function` is the sine or the cosine, and is 1 at `crest`."""

    def contains_phase(phase: float) -> np.ndarray:
        lower, upper = ((end - phase) / (2 * np.pi) for end in interval)
        return ~(np.ceil(lower) > upper)

    ends = [function(end) for end in interval]
    lower = np.where(contains_phase(crest + np.pi), -1, np.minimum(*ends))
    return lower, np.where(contains_phase(crest), 1, np.maximum(*ends))


def bound_cholesky_factor(matrix: Interval) -> Interval:
    is_diagonal = np.eye(matrix[0].shape[-1], dtype=bool)
    return np.where(is_diagonal, 0, -np.inf), np.array(np.inf)


def multiply_matrix_intervals(first: Interval, second: Interval) -> Interval | None:
    """Exact if one factor is a constant matrix, whose two ends are one array. Otherwise None."""
    if first[0].ndim != 2 or second[0].ndim != 2:
        return None
    if first[0] is first[1]:
        return _multiply_constant_matrix(first[0], second)
    if second[0] is second[1]:
        lower, upper = _multiply_constant_matrix(second[0].T, (first[0].T, first[1].T))
        return lower.T, upper.T
    return None


def _multiply_constant_matrix(matrix: np.ndarray, interval: Interval) -> Interval:
    positive, negative = np.maximum(matrix, 0), np.minimum(matrix, 0)
    lower, upper = (
        np.nan_to_num(end, posinf=MATMUL_INFINITY, neginf=-MATMUL_INFINITY) for end in interval
    )
    lower, upper = positive @ lower + negative @ upper, positive @ upper + negative @ lower
    return np.where(lower < -UNBOUNDED, -np.inf, lower), np.where(upper > UNBOUNDED, np.inf, upper)
