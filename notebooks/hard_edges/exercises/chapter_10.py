"""Checks for chapter 10."""

from typing import Any
from zlib import crc32

from .assertions import assert_all, assert_close, label_values, run_cases, subtract_first_case
from .marking import Function


def check_exercise_1(kinds: Any) -> None:
    assert_all(isinstance(kinds, list | tuple) and len(kinds) == 5, "Give a list of five labels.")
    labels = [str(kind).strip().lower() for kind in kinds]
    valid_labels = {"truncated", "censored", "rounded"}
    hint = "Each label must be 'truncated', 'censored' or 'rounded'."
    assert_all(set(labels) <= valid_labels, hint)
    # Checksums keep the answers out of the source, which students can read.
    cases = [
        (2990576088, "Do we know how many patients lasted longer than the trial?"),
        (482199605, "Does the catalogue say how many galaxies it missed?"),
        (460669354, "Is anyone left out of the census, and is any age known exactly?"),
        (295942258, "Does the insurer ever hear of a small loss?"),
        (4021076180, "Does a loss of two million leave a trace in the files?"),
    ]
    for number, (label, (checksum, hint)) in enumerate(zip(labels, cases, strict=True), start=1):
        hint = f"Look again at record {number}. {hint}"
        assert_all(crc32(f"{number}{label}".encode()) == checksum, hint)


def check_exercise_2(answer: object) -> None:
    known_errors = {
        "That counts twelve failures. Five lamps were still burning.": [1.3834],
        "That leaves out the five lamps that were still burning.": [1.7578],
    }
    assert_close(label_values(answer, "the mean rate"), [0.88933], known_errors, rtol=0.05)


def check_exercise_3(log_likelihood: Function) -> None:
    widths = [1.0, 2.5, 4.0, 5.5]
    actual = subtract_first_case(
        run_cases(log_likelihood, width=widths, seen=[10] * 4, hidden=[14] * 4)
    )
    actual |= subtract_first_case(
        run_cases(log_likelihood, width=widths[:2], seen=[3] * 2, hidden=[1] * 2)
    )
    known_errors = {
        "You still divide by the width. Is this record a selection any longer?": [
            -14.1564,
            -26.691,
            -49.2837,
            -3.1055,
        ],
        "That is the likelihood of the counts alone. We also saw where the stars were.": [
            4.1695,
            1.0349,
            -15.1887,
            2.3922,
        ],
    }
    assert_close(actual, [-4.9934, -12.8281, -32.2362, -0.35667], known_errors, atol=0.001)


def check_exercise_4(probability: Function) -> None:
    hint = "The density is known only up to a constant. Normalise."
    known_errors = {hint: [0.75, 0.66667, 0.57692]}
    assert_close(run_cases(probability, n=[3, 5, 12]), [0.5, 0.8, 0.96154], known_errors, atol=0.01)
