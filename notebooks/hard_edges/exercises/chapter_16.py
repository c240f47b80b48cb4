"""Checks for chapter 16."""

from zlib import crc32

import numpy as np

from .assertions import assert_all, assert_close, convert_to_array, label_values, run_cases
from .marking import Function


def check_exercise_1(answer: object) -> None:
    selected = convert_to_array(answer, None).ravel()
    assert_all(np.isin(selected, range(1, 7)), "Give a list of numbers from 1 to 6.")
    # Checksums keep the answers out of the source, which students can read.
    checksums = [652827268, 3562977068, 520250505, 3993622004, 3546938436, 1339028794]
    for number, checksum in enumerate(checksums, start=1):
        hint = f"Look again at total {number}. What is it when u is minus infinity?"
        assert_all(crc32(f"{number}{number in selected}".encode()) == checksum, hint)


def check_exercise_2(interval: Function) -> None:
    slopes, offsets = [[2, -1, 4, -0.5], [1, 3, 0], [-2]], [[1, 3, -2, 1], [2, -3, 5], [3]]
    hint = "Those are the loosest bounds. Keep the strictest."
    known_errors = {hint: [[-0.5, 3], [-2, np.inf], [-np.inf, 1.5]]}
    actual = run_cases(interval, (2,), slopes=slopes, offsets=offsets)
    assert_close(actual, [[0.5, 2], [1, np.inf], [-np.inf, 1.5]], known_errors, atol=0.001)


def check_exercise_3(answer: object) -> None:
    hint = "That is the range without c < a + 3. Pair every lower bound with every upper bound."
    known_errors = {hint: [0, 6]}
    actual = label_values(answer, "the lowest b", "the highest b")
    assert_close(actual, [0, 5], known_errors, atol=0.05)


def check_exercise_4(answer: object) -> None:
    hint = "That is a fraction of the prior. The rule has removed some of that already."
    known_errors = {hint: [0.18512]}
    assert_close(label_values(answer, "the fraction"), [0.31638], known_errors, atol=0.02)
