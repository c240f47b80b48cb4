"""Formatting of estimates and row numbers."""

import pytest

from hard_edges.reports.formatting import format_estimate, format_rows


@pytest.mark.parametrize(
    ("value", "sd", "expected"),
    [(1.7e9 + 0.126, 0.3, "1700000000.13"), (1.2342e-19, 2e-21, "1.234e-19"), (412.5, 0, "412.5")],
)
def test_format_estimate_rounds_at_second_digit_of_sd(value, sd, expected):
    assert format_estimate(value, sd) == expected


def test_format_rows_sorts_and_merges_ranges():
    assert format_rows([12, 3, 7, 8, 9]) == "rows 3, 7 to 9, 12"


def test_format_rows_truncates_after_twenty_ranges():
    assert format_rows(range(2, 52, 2)).endswith("38, 40 and 5 more")
