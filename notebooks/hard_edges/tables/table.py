"""Read typed columns from a text table or a workbook."""

import os
import re
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from .cells import MAX_ROWS, read_cells
from .dates import DATE_PREFIX, parse_dates
from .numbers import is_number, parse_numbers

type FilePath = str | os.PathLike[str]

_MAX_SUBHEADER_ROWS = 10
_NA_VALUES = ["", ".", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"]
_SUMMARY = r"(?:grand )?(?:total|sum|mean|average|avg|median|variance|st\w*[. ]*(?:dev|err)\w*)s?"
# These labels may also be data: Max is a name.
_LABEL = rf"(?:{_SUMMARY}|std|s\.?[de]\.?m?|(?:min|max)(?:imum)?|n|count|range)[.:]?(?: \(.*\))?"


def read_table(
    file: FilePath,
    *,
    columns: Sequence[str],
    dates: Sequence[str] = (),
    decimal: str | None = None,
    dayfirst: bool | None = None,
    row_numbers: bool = False,
    max_rows: int = MAX_ROWS,
    sheet: str | None = None,
    skip_rows: int = 0,
) -> pd.DataFrame:
    """Read the named columns of a text table or a workbook, and reject ambiguous input.

    The encoding, separator, header row and decimal mark are detected. Titles, empty rows and
    ``#`` comments are skipped. The notebook *Your window* sets out the full rule.

    Parameters
    ----------
    file : str or path-like
        At most 500 MB. Text in UTF-8, UTF-16 or Windows-1252, separated by semicolons, tabs,
        commas or spaces; or an ``.xlsx``, ``.xlsm``, ``.xls`` or ``.ods`` workbook.
    columns : sequence of str
        The names of the columns to read. Case, spaces and underscores are ignored, unless the
        header has an exact match.
    dates : sequence of str, optional
        The columns in which bare digits, such as ``20240309``, are dates. Other dates are detected.
    decimal : {".", ","}, optional
        The decimal mark of text cells. It is needed only for a file that could be read in two
        ways, as ``1,120`` can, and an error message then asks for it.
    dayfirst : bool, optional
        Whether ``03/09/2024`` is in September. It too is needed only if a message asks for it.
    row_numbers : bool, default False
        Index the result by each row's number in the file, counted from 1.
    max_rows : int, default 10,000,000
        The limit on the number of rows. A longer file is rejected, not truncated.
    sheet : str, optional
        The name of a workbook's sheet. It is needed only if several sheets have the columns.
    skip_rows : int, default 0
        The number of rows *under* the header that hold units or formats, not counting empty rows
        and comments. Rows above the header are skipped without it.

    Returns
    -------
    pandas.DataFrame
        The columns in the order requested. Numbers are floats, dates are datetimes (in UTC if
        they have time zones), and missing cells are NaN or NaT. Closing rows labelled Mean, SD
        and the like are dropped, and ``attrs["summary_rows"]`` lists their row numbers.

    Raises
    ------
    ValueError
        If an argument is invalid, or the file is malformed, ambiguous or too large. For a fault
        in the file, the message names the file, the row or column, and the cause.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> import hard_edges as he
    >>> lake = he.read_table(he.data.path("simulated_lake"), columns=["date", "level_m"])
    >>> lake.head(2).round({"level_m": 2})
            date  level_m
    0 2024-03-01   412.00
    1 2024-03-04   411.91
    """
    names, date_names = ([x] if isinstance(x, str) else list(x) for x in (columns, dates))
    if not names or len(set(names)) < len(names):
        raise ValueError(f"`columns` must name one or more columns, each once, got {names!r}.")
    if unknown_names := [name for name in date_names if name not in names]:
        raise ValueError(f"`dates` names {unknown_names[0]!r}, which is not among `columns`.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"`decimal` must be '.', ',' or None, got {decimal!r}.")
    if isinstance(skip_rows, bool) or not isinstance(skip_rows, Integral) or skip_rows < 0:
        raise ValueError(f"`skip_rows` must be a non-negative integer, got {skip_rows!r}.")
    path, sheet, hint = Path(file).expanduser(), None if sheet is None else str(sheet), ""
    try:
        cells, is_numeric, separator = read_cells(path, names, max_rows, sheet, skip_rows)
        hint = _suggest_skip_rows(cells.head(_MAX_SUBHEADER_ROWS + 1)[names], skip_rows)
        summary_rows = _find_summary_rows(cells)
        cells = cells.drop(summary_rows)
        texts = [cells[name].str.strip() for name in names]
        texts = [column[~column.str.lower().isin(_NA_VALUES)] for column in texts]
        date_names += [c.name for c in texts if c.head(1).str.match(DATE_PREFIX).any()]
        parsed = [parse_dates(column, dayfirst) for column in texts if column.name in date_names]
        number_columns = [column for column in texts if column.name not in date_names]
        masks = [is_numeric[column.name].loc[column.index] for column in number_columns]
        # `decimal` describes text. A workbook's numeric cell has no decimal mark to interpret.
        text_cells = [column[~mask] for column, mask in zip(number_columns, masks, strict=True)]
        numbers = parse_numbers(text_cells, decimal, separator)
        for column, mask, values in zip(number_columns, masks, numbers, strict=True):
            parsed.append(pd.concat([values, column[mask].astype(float)]))
    except (ValueError, CalamineError) as error:
        location = f"{file}{',' if str(error).startswith('row') else ':'}"
        raise ValueError(f"{location} {error}{hint}") from None
    table = pd.DataFrame({column.name: column for column in parsed}, cells.index)[names]
    table.attrs["summary_rows"] = summary_rows
    return table if row_numbers else table.reset_index(drop=True)


def _suggest_skip_rows(head: pd.DataFrame, skip_rows: int) -> str:
    """Return a hint if the rows of `head` before its first number or date hold text."""
    texts = pd.concat([column.str.strip() for _, column in head.items()])
    data_rows = texts.index[is_number(texts) | texts.str.match(DATE_PREFIX)]
    if data_rows.empty or texts[texts.index < data_rows.min()].str.lower().isin(_NA_VALUES).all():
        return ""
    count = skip_rows + (head.index < data_rows.min()).sum()
    return f" If the data start in row {data_rows.min()}, set `skip_rows` to {count}."


def _find_summary_rows(cells: pd.DataFrame) -> list[int]:
    """Return the numbers of the trailing summary rows. A repeated label is a category."""
    for _, column in cells.items():
        tail = column.tail(12).str.strip()
        labels = tail[tail.str.fullmatch(_LABEL, case=False)]
        labels = labels[[(column.str.strip() == label).sum() == 1 for label in labels]]
        if labels.empty or (start := labels.index[0]) == cells.index[0]:
            continue
        footer = tail.loc[start:]
        follows_numbers = column.loc[: start - 1].str.match(r"\s*[-+]?\d").all()
        has_several_labels = len(labels) > 1 and labels.str.match(_SUMMARY, case=False).any()
        if (follows_numbers or has_several_labels) and not footer.str.contains(r"^\W*\d|\d$").any():
            return footer.index.tolist()
        if len(footer) == 1 or re.match(_SUMMARY, labels[start], re.I):
            hint = "Delete the row or, if it is data, relabel it."
            raise ValueError(f"row {start}: {labels[start]!r} may label a summary. {hint}")
    return []
