"""Split a file into text cells, indexed by row number."""

import io
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from ..text_files import read_text
from .header import MAX_TITLE_ROWS, Header, find_header, locate_columns, parse_record
from .workbooks import WORKBOOK_SUFFIXES, load_worksheets

MAX_BYTES, MAX_ROWS = 500_000_000, 10_000_000

# A spreadsheet's error value, in any locale, is a cell and does not start a comment.
_COMMENT = re.compile(r" *#(?!N/[ABD]|NV\b|GETTING_DATA|[¡¿]?(?:[^\Wa-z]|/)+[!?])")
_TOO_MANY_ROWS = "the file has more rows than the limit of {:,}."
_ROW_TOO_LONG = "the row is longer than the header. A cell that holds the separator needs quotes."
_UNPAIRED_QUOTE = "a quotation mark is unpaired."
_TEXT_OPTIONS = dict(header=None, dtype=object, na_filter=False, skip_blank_lines=False)


def read_cells(
    path: Path, names: Sequence[str], max_rows: int, sheet: str | None, skip_rows: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """Return the cells under the header, a mask of a workbook's numeric cells, and the separator.

    The requested columns are labelled with `names`, and the others with their indices.
    """
    if (byte_count := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"the file has {byte_count:,} bytes, and the limit is {MAX_BYTES:,}.")
    if byte_count and path.suffix.lower() in WORKBOOK_SUFFIXES:
        sources, separators = list(load_worksheets(path, sheet)), ","
    elif sheet is not None:
        raise ValueError(f"`sheet` is {sheet!r}, but the file is not a workbook.")
    else:
        sources, separators = [("", read_text(path), pd.DataFrame())], ";\t, "
    sheets = {}
    for sheet_name, text, is_numeric in sources:
        lines = _split_lines(text, max_rows)
        sheets[sheet_name] = find_header(lines, names, separators), lines, is_numeric
    if len(matches := [name for name in sheets if not sheets[name][0].missing_names]) > 1:
        raise ValueError(
            f"several sheets have the columns {names}. Set `sheet` to one of {matches}."
        )
    header, lines, is_numeric = min(sheets.values(), key=lambda item: len(item[0].missing_names))
    if not header.cells:
        raise ValueError("the file is empty.")
    if header.missing_names:
        raise ValueError(
            f"there is no header with a column {' or '.join(map(repr, header.missing_names))}. The "
            f"nearest is row {header.row_number}, which holds {repr(header.cells)[1:-1][:300]}."
        )
    body = _clear_comments(lines[header.row_number :], header)
    for index in list(islice((index for index, line in enumerate(body) if line), skip_rows)):
        body[index] = ""
    if (cells := _parse_body(body, header)).empty:
        raise ValueError(f"the file is empty below the header in row {header.row_number}.")
    if len(cells) > max_rows:
        raise ValueError(_TOO_MANY_ROWS.format(max_rows))
    columns = locate_columns(header, names)
    is_numeric = is_numeric.reindex(index=cells.index, columns=list(columns), fill_value=False)
    separator = header.separator if len(header.cells) > 1 else ""
    return cells.rename(columns=columns), is_numeric.rename(columns=columns).astype(bool), separator


def reject_cells(cells: pd.Series, is_invalid: pd.Series, reason: str) -> None:
    """Raise a ValueError that names the first invalid cell, if there is one."""
    if is_invalid.any():
        row = is_invalid.idxmax()
        raise ValueError(f"row {row}, column {cells.name!r}: {cells[row][:40]!r} {reason}")


def _split_lines(text: str, max_rows: int) -> list[str]:
    if "\0" in text:
        raise ValueError("the file is not text. Save it as CSV or as .xlsx.")
    if max(map(text.count, "\r\n")) > max_rows + MAX_TITLE_ROWS:
        raise ValueError(_TOO_MANY_ROWS.format(max_rows))
    return io.StringIO(text.lstrip("\ufeff"), newline=None).read().split("\n")


def _clear_comments(lines: list[str], header: Header) -> list[str]:
    """Replace comments and blank rows with empty strings, which preserves row numbers."""
    width = len(header.cells)
    cleared = [line if line.strip(" \t,;") and not _COMMENT.match(line) else "" for line in lines]
    labelled = (x for x in lines if x[:1] == "#" and re.match(r"#\w", x) and _COMMENT.match(x))
    ambiguous = [x for x in labelled if len(parse_record([x], header.separator)[0]) == width]
    if ambiguous and not any(cleared):  # every row has a label, such as #1
        return [line if re.match(r"#\w", line) else "" for line in lines]
    if ambiguous and width > 1 and not all(re.match(r'[-+". ]*\d|$', line) for line in cleared):
        raise ValueError(f"{ambiguous[0][:40]!r} could be a comment or data. Delete it or its #.")
    return cleared


def _parse_body(lines: list[str], header: Header) -> pd.DataFrame:
    offset, separator, width = header.row_number, header.separator, len(header.cells)
    # Some programs end every row but the header with a separator.
    is_padded = separator != " " and all(line.count(separator) >= width for line in lines if line)
    # A placeholder row fixes the column count, so that pandas rejects a longer row.
    buffer = io.StringIO("\n".join([separator.join("x" * (width + is_padded)), *lines, ""]))
    pattern = separator.replace(" ", r"\s+")
    try:
        cells = pd.read_csv(buffer, sep=pattern, skipinitialspace=True, **_TEXT_OPTIONS)[1:]
    except pd.errors.ParserError as error:
        # pandas reports a long row by "line", from 1, and an open quote by "row", from 0.
        unit, number = re.findall(r"(line|row) (\d+)", str(error))[0]
        reason = _ROW_TOO_LONG if unit == "line" else _UNPAIRED_QUOTE
        raise ValueError(f"row {offset + int(number) - (unit == 'line')}: {reason}") from None
    cells.index += offset
    if len(cells) < len(lines):  # a quoted cell spans several lines
        newline_counts = cells.map(lambda cell: cell.count("\n")).sum(axis=1)
        cells.index += newline_counts.cumsum().shift(fill_value=0).to_numpy()
        # Two unrelated quotes, such as ditto marks, merge the rows between them into one cell.
        spans_rows = cells.map(lambda cell: "\n" in cell and cell.count(separator) >= width - 1)
        if spans_rows.any(axis=None):
            raise ValueError(f"row {spans_rows.any(axis=1).idxmax()}: {_UNPAIRED_QUOTE}")
    cells = cells.loc[[bool(lines[row - offset - 1]) for row in cells.index.tolist()]]
    if is_padded and (is_long := cells.pop(width) != "").any():
        raise ValueError(f"row {is_long.idxmax()}: {_ROW_TOO_LONG}")
    if separator == " " and (is_short := cells[width - 1] == "").any():
        raise ValueError(f"row {is_short.idxmax()}: a cell is absent. Write NA in its column.")
    return cells
