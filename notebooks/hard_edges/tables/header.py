"""Detect a table's header row and separator, and locate the requested columns."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

MAX_TITLE_ROWS = 1_000


class Header(NamedTuple):
    """A candidate header. `row_number` is that of its last line, counted from 1."""

    missing_names: list[str]
    row_number: int
    separator: str
    cells: list[str]


def parse_record(lines: list[str], separator: str) -> tuple[list[str], int]:
    """Return the cells of the first record in `lines`, and the number of lines that it spans."""
    if separator == " ":
        lines = [line.lstrip("# ").expandtabs().strip() for line in lines]
    reader = csv.reader((line[:9999] for line in lines), delimiter=separator, skipinitialspace=True)
    return next(reader, []), reader.line_num


def find_header(lines: list[str], names: Sequence[str], separators: str) -> Header:
    """Return the row and separator that match the most of `names`."""
    candidates: list[tuple[tuple[int, ...], Header]] = [((), Header(list(names), 0, "", []))]
    nonblank = [i for i, line in enumerate(lines[: MAX_TITLE_ROWS + 1]) if line.strip(" \t,;")]
    uncommented = [i for i in nonblank if not lines[i].startswith("#")]
    for index in nonblank:
        is_comment = index not in uncommented
        next_line = next((lines[i] for i in uncommented if i > index), "")
        widths = {s: len(parse_record([next_line], s)[0]) for s in separators}
        for separator in separators:
            cells, line_count = parse_record(lines[index : index + 5], separator)
            missing = [n for n in names if _normalize_name(n) not in map(_normalize_name, cells)]
            consistent = [s for s in separator + separators if widths[s] == len(cells)]
            # NumPy writes the header as a comment, whose separator may differ from the body's.
            body_separator = consistent[0] if is_comment and consistent else separator
            is_consistent = body_separator in consistent
            if separator == " " and not (len(cells) > 1 and is_consistent):
                continue
            priority = (
                -len(missing),
                # Of partial matches, the error message should quote the one above numeric data.
                bool(missing and is_consistent and re.match(r"-?\d", next_line)),
                not is_comment,
                separator != " ",
                index if is_comment else -index,
                len(cells),
            )
            candidates.append(
                (priority, Header(missing, index + line_count, body_separator, cells))
            )
    return max(candidates, key=lambda candidate: candidate[0])[1]


def locate_columns(header: Header, names: Sequence[str]) -> dict[int, str]:
    """Map column indices to `names`. An exact match has priority, so `t` and `T` can differ."""
    row, normalized = header.row_number, list(map(_normalize_name, header.cells))
    names_by_index: dict[int, str] = {}
    for name in names:
        indices = [i for i, cell in enumerate(header.cells) if cell.strip() == name]
        indices = indices or [i for i, key in enumerate(normalized) if key == _normalize_name(name)]
        if len(indices) > 1:
            raise ValueError(f"row {row}: the header has {len(indices)} columns named {name!r}.")
        if names_by_index.setdefault(indices[0], name) != name:
            raise ValueError(f"row {row}: `columns` selects {header.cells[indices[0]]!r} twice.")
    return names_by_index


def _normalize_name(name: str) -> str:
    return re.sub(r"^#+|[\s_]", "", unicodedata.normalize("NFKC", name).casefold())
