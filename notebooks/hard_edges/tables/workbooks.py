"""Load the worksheets of a workbook, and record which cells are numeric."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def load_worksheets(path: Path, sheet_name: str | None) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield the name, CSV text and mask of numeric cells of `sheet_name`, or of each worksheet."""
    with CalamineWorkbook.from_path(path) as workbook:
        names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        selected = [n for n in names if sheet_name is None or n.casefold() == sheet_name.casefold()]
        if not selected:
            raise ValueError(f"`sheet` must be one of {names}, got {sheet_name!r}.")
        for name in selected:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            texts = pd.DataFrame([list(map(_format_cell, row)) for row in rows], dtype=object)
            is_numeric = pd.DataFrame(
                [[type(value) in (int, float) for value in row] for row in rows],
                index=range(1, len(rows) + 1),
            )
            yield name, texts.to_csv(header=False, index=False), is_numeric


def _format_cell(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float):  # an integer may be a date or a column name, such as 2024
        return repr(value).removesuffix(".0")
    return re.sub(r"[\r\n]+", " ", str(value))
