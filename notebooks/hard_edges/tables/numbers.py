"""Parse text columns as numbers, and reject ambiguous decimal marks."""

import re

import numpy as np
import pandas as pd

from .cells import reject_cells

_NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_GROUPED = (
    r"^[-+]?[1-9]\d{0,2}(?P<group>[.,'’\s])\d{3}(?:(?P=group)\d{3})*"
    r"(?:(?!(?P=group))(?P<mark>[.,])\d*)?$"
)
_OTHER_MARK = {".": ",", ",": "."}
_HINT = "Set `decimal` to the decimal mark, '.' or ','."


def is_number(cells: pd.Series) -> pd.Series:
    return cells.str.replace("−", "-").str.fullmatch(f"{_NUMBER}|{_GROUPED}")


def parse_numbers(columns: list[pd.Series], decimal: str | None, separator: str) -> list[pd.Series]:
    """Parse `columns` as floats. All must use one decimal mark, which is `decimal` if given."""
    columns = [cells.str.replace("−", "-") for cells in columns]
    group_marks = {_OTHER_MARK[decimal]} if decimal else set()
    evidence = f"`decimal` is {decimal!r}."
    for cells in columns:
        # These are not plain numbers, so each shows how the file groups digits.
        others = cells[~cells.str.fullmatch(_NUMBER)]
        parts = others.str.extract(_GROUPED)
        reject_cells(others, parts["group"].isna(), "is not a number.")
        marks = parts["mark"].where(parts["mark"].notna(), parts["group"].map(_OTHER_MARK)).dropna()
        if not decimal and len(marks):
            decimal, row = marks.iloc[0], marks.index[0]
            evidence = f"{cells[row]!r} in row {row} implies the decimal mark {decimal!r}."
        reject_cells(others, marks != decimal, f"has the other decimal mark, but {evidence}")
        group_marks |= set(parts["group"])

    def remove_grouping(match: re.Match[str]) -> str:
        return match[0].replace(match["group"], "") if match["group"] in group_marks else match[0]

    if group_marks:
        columns = [cells.str.replace(_GROUPED, remove_grouping, regex=True) for cells in columns]
    _validate_decimal_marks(columns, decimal, separator, evidence)
    numbers = [cells.str.replace(",", ".").astype(float) for cells in columns]
    for cells, values in zip(columns, numbers, strict=True):
        reject_cells(cells, np.isinf(values), "is too large a number.")
    return numbers


def _validate_decimal_marks(
    columns: list[pd.Series], decimal: str | None, separator: str, evidence: str
) -> None:
    points, commas = ([c[c.str.contains(mark, regex=False)] for c in columns] for mark in ".,")
    if decimal or any(map(len, commas)):
        conflict = evidence if decimal else f"others have a comma. {_HINT}"
        conflicting, mark_name = (commas, "comma") if decimal == "." else (points, "point")
        for cells in conflicting:
            reject_cells(cells, cells.notna(), f"has a {mark_name}, but {conflict}")
    # Semicolons suggest a locale that writes 1120 as 1.120, and so does a 963 in the same column.
    mixed = (c.str.fullmatch(r"\d{3}").any() and c.str.contains(r"\.").any() for c in columns)
    points_may_group = separator == ";" or (separator != "," and any(mixed))
    for group in [] if decimal else [*([cells] for cells in commas), points * points_may_group]:
        if all(cells.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}").all() for cells in group):
            for cells in group:
                reject_cells(cells, cells.notna(), f"could mark thousands or decimals. {_HINT}")
