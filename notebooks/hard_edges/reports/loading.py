"""Read a notebook's data file, and drop the incomplete rows."""

from typing import Any

import pandas as pd

from ..tables import FilePath, read_table
from .formatting import format_rows
from .parameters import normalize_none, parse_nonnegative


def read_complete_rows(
    file: FilePath, names: list[str], *, sheet: str | None, skip_rows: object, **options: Any
) -> tuple[pd.DataFrame, list[str]]:
    """Return the complete rows, indexed by row number, and remarks on the dropped rows."""
    count = parse_nonnegative("skip_rows", skip_rows)
    options |= {"sheet": normalize_none(sheet), "skip_rows": count if count % 1 else int(count)}
    table = read_table(file, columns=names, row_numbers=True, **options)
    is_incomplete, remarks = table.isna().any(axis=1), []
    if count:
        remarks.append(
            f"With `skip_rows` set to {count:g}, the data start in row {table.index[0]}."
        )
    if is_incomplete.all():
        raise ValueError(f"{file}: no row has a value for {' and '.join(map(repr, names))}.")
    if is_incomplete.any():
        remarks.append(
            f"Left out for a missing value: {is_incomplete.sum():,} of {len(table):,} rows "
            f"({format_rows(table.index[is_incomplete])})."
        )
    if summary_rows := table.attrs["summary_rows"]:
        remarks.append(f"Left out as a summary of the others: {format_rows(summary_rows)}.")
    return table[~is_incomplete], remarks


def require_numbers(file: FilePath, column: pd.Series) -> None:
    """Raise a ValueError if `column` holds dates."""
    if column.dtype.kind != "f":
        raise ValueError(f"{file}, column {column.name!r}: expected numbers, got dates.")
