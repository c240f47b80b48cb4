"""Read and write `marks.csv`, as text."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from hard_edges.text_files import read_text, write_atomically

STUDENT, PENALTY = "student", "late penalty (marks or %)"
TOTAL, UNMARKED, REVISION, PROBLEMS = "total", "unmarked", "revision", "problems"
SUMMARY_HEADINGS = (PENALTY, TOTAL, UNMARKED, REVISION, PROBLEMS)

# Text that a spreadsheet would parse as a formula, a number, a date or a Boolean.
_NEEDS_TEXT_PREFIX = re.compile(
    r"(?i)[\W\d_]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ .]*\d"
)
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_REPEAT_SEPARATOR = "\0"  # between a repeated heading and its count, to keep the keys distinct

type Cells = dict[str, str]  # by heading


@dataclass
class Sheet:
    headings: list[str] = field(default_factory=list)  # without STUDENT
    rows: dict[str, Cells] = field(default_factory=dict)
    unnamed_rows: list[Cells] = field(default_factory=list)  # such as a row of averages
    separator: str = ","
    decimal: str = "."  # in the file; `rows` always has points


def get_headings(max_marks: dict[str, int]) -> dict[str, str]:
    """Map each marked column to its heading."""
    return {column: f"{column} (of {maximum})" for column, maximum in max_marks.items()}


def parse_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def format_number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"


def is_same_value(first: str, second: str) -> bool:
    """Compare two cells, allowing for a spreadsheet's formatting of a number."""
    number = parse_number(first)
    return first == second or (number is not None and number == parse_number(second))


def read_sheet(path: Path, max_marks: dict[str, int]) -> Sheet:
    """Read and validate the sheet at `path`. A missing file is an empty sheet."""
    if not path.exists():
        return Sheet()
    mark_headings = get_headings(max_marks)
    text = read_text(path).lstrip("\r\n")
    separator = max(",;\t", key=re.split(r"[\r\n]", text, maxsplit=1)[0].count)
    header, *records = _parse_records(path, text, separator)
    known_headings = [STUDENT, *mark_headings.values(), *SUMMARY_HEADINGS]
    headings = _normalize_headings(header, known_headings)
    for heading in [STUDENT, *mark_headings.values()]:
        if heading not in headings:
            raise ValueError(f"{path} has no heading {heading!r} on its first line.")
    for heading in known_headings:
        if f"{heading}{_REPEAT_SEPARATOR}1" in headings:
            raise ValueError(f"{path} has two columns {heading!r}. Rename one.")
    sheet = Sheet([heading for heading in headings if heading != STUDENT], separator=separator)
    decimal_marks: set[str] = set()
    for record in filter(any, records):
        cells = dict(zip(headings, record, strict=True))
        if not (student := cells.pop(STUDENT).removeprefix("'")):
            sheet.unnamed_rows.append(cells)
        elif student in sheet.rows:
            raise ValueError(f"{path} has two rows for {student!r}. Keep one.")
        else:
            _validate_row(path, student, cells, max_marks)
            for heading in [*mark_headings.values(), PENALTY, TOTAL]:
                if (number := parse_number(cells.get(heading, ""))) is not None:
                    decimal_marks |= {".", ","} & set(cells[heading])
                    cells[heading] = format_number(number)
            if PROBLEMS in cells:
                cells[PROBLEMS] = re.sub(r"^'(?=[-=+@])", "", cells[PROBLEMS])
            sheet.rows[student] = cells
    # A locale that separates by semicolons has decimal commas, and may parse 1.5 as a date.
    if separator != "," and ("," in decimal_marks or (separator == ";" and not decimal_marks)):
        sheet.decimal = ","
    return sheet


def write_sheet(path: Path, sheet: Sheet, max_marks: dict[str, int]) -> None:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=sheet.separator)
    writer.writerow([STUDENT, *(key.partition(_REPEAT_SEPARATOR)[0] for key in sheet.headings)])
    for student, cells in [*sheet.rows.items(), *(("", cells) for cells in sheet.unnamed_rows)]:
        # The problems quote students' code and file names, which must not become formulas.
        escaped = cells | {PROBLEMS: re.sub(r"^(?=[-=+@])", "'", cells.get(PROBLEMS, ""))}
        for heading in [*get_headings(max_marks).values(), PENALTY, TOTAL] if student else []:
            if parse_number(cells.get(heading, "")) is not None:
                escaped[heading] = cells[heading].replace(".", sheet.decimal)
        name = f"'{student}" if _NEEDS_TEXT_PREFIX.match(student) else student
        writer.writerow([name, *(escaped.get(heading, "") for heading in sheet.headings)])
    write_atomically(path, buffer.getvalue().encode("utf-8-sig"))  # Excel needs the BOM


def _parse_records(path: Path, text: str, separator: str) -> list[tuple[str, ...]]:
    """Return the header and the rows, with equal lengths and no wholly empty column."""
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        records = [[cell.strip() for cell in record] for record in reader]
    except csv.Error as error:
        raise ValueError(f"{path}, line {reader.line_num}: check the quotes ({error}).") from None
    columns = [column for column in zip_longest(*records, fillvalue="") if any(column)]
    return list(zip(*columns, strict=True)) or [()]


def _normalize_headings(header: tuple[str, ...], known_headings: list[str]) -> list[str]:
    spellings = {heading.casefold(): heading for heading in known_headings}
    counts, headings = Counter[str](), []
    for text in header:
        heading = spellings.get(" ".join(text.split()).casefold(), text)
        count = counts[heading]
        headings.append(f"{heading}{_REPEAT_SEPARATOR}{count}" if count else heading)
        counts[heading] += 1
    return headings


def _validate_row(path: Path, student: str, cells: Cells, max_marks: dict[str, int]) -> None:
    limits = {heading: max_marks[column] for column, heading in get_headings(max_marks).items()}
    for heading, maximum in (limits | {PENALTY: sum(max_marks.values())}).items():
        text, expected = cells.get(heading, ""), f"a mark from 0 to {maximum}"
        number = parse_number(text)
        if heading == PENALTY and text.endswith("%"):
            number, maximum = parse_number(text[:-1].strip()), 100
            expected = "a percentage from 0 to 100"
        if text and (number is None or not 0 <= number <= maximum):
            raise ValueError(f"{path}: {text!r}, for {student} in {heading!r}, is not {expected}.")
    if not re.fullmatch(r"(r\d+)?", revision := cells.get(REVISION, "")):
        raise ValueError(
            f"{path}: {revision!r}, for {student} in {REVISION!r}, is not a revision such as "
            "r1. Check whether the row's cells have shifted."
        )
