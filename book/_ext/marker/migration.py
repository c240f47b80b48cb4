"""Infer what was typed in a sheet that has no history, such as one of format version 1.

Version 1 recorded only the computed marks, in `.computed.json`. Its totals, problems and written
answers are recovered from the other files that it wrote.
"""

import json
import re
from collections.abc import Collection
from itertools import product
from pathlib import Path

from bs4 import BeautifulSoup

from .history import Row, remove_messages
from .sheet import (
    PROBLEMS,
    REVISION,
    TOTAL,
    UNMARKED,
    Cells,
    Sheet,
    format_number,
    is_same_value,
    parse_number,
)
from .written import WrittenAnswer

_VERSION_1_MESSAGE = re.compile(
    r"No submission has this name now\. Move its marks, or delete its row\."
    r"|Its data are not this ID's\. Check the file's name, and the secret\."
    r"|This notebook is not a copy of this assignment\."
    r"|The cell \S+ was deleted\."
)


def migrate_version_1(directory: Path, sheet: Sheet, headings: dict[str, str]) -> dict[str, Row]:
    """Return the rows of a version 1 marks directory. `headings` maps columns to headings."""
    computed_marks = json.loads((directory / ".computed.json").read_bytes())
    run_problems = [
        problem
        for path in directory.glob(f".runs/{'?' * 64}.json")
        for problem in json.loads(path.read_bytes())["problems"]
    ]
    answers, rows = _read_written_answers(directory / "written.html"), {}
    for student, cells in sheet.rows.items():
        marks = computed_marks.get(student, {})
        computed = {heading: format_number(marks.get(name)) for name, heading in headings.items()}
        messages = run_problems + _VERSION_1_MESSAGE.findall(cells.get(PROBLEMS, ""))
        last_total = None
        if (feedback_path := directory / "feedback" / f"{student}.html").is_file():
            page = BeautifulSoup(feedback_path.read_bytes(), "html.parser")
            messages += [paragraph.text for paragraph in page.select("p")]
            total_match = re.search(r"^Total(\S+) of \d+$", page.text, re.MULTILINE)
            last_total = total_match[1] if total_match else ""
        row = rows[student] = infer_row(cells, computed, messages, last_total)
        for column, heading in headings.items():
            if column.endswith(" code"):
                row.fingerprints[heading] = {"mark": computed[heading]}
            elif heading in answers and student in computed_marks:
                # Version 1 showed only text, so a mark for an answer with images is flagged too.
                answer = WrittenAnswer(answers[heading].get(student, ""))
                row.fingerprints[heading] = answer.compute_fingerprint()
                del row.fingerprints[heading]["text"]
    return rows


def infer_row(
    cells: Cells, computed: Cells, messages: Collection[str], last_total: str | None = None
) -> Row:
    """Treat as typed whatever in `cells` the marker could not have written."""
    cells = {heading: text for heading, text in cells.items() if heading != REVISION}
    row = Row(cells, messages=[text for text in messages if text in cells.get(PROBLEMS, "")])
    totals = _list_possible_totals(cells, computed) if last_total is None else {last_total}
    for heading, text in cells.items():
        if heading == PROBLEMS:
            text = remove_messages(text, row.messages)
        is_computed_total = heading == TOTAL and any(is_same_value(text, total) for total in totals)
        if is_computed_total or (heading == UNMARKED and parse_number(text) is not None):
            continue
        if text and not is_same_value(text, computed.get(heading, "")):
            row.typed[heading] = text
    return row


def _list_possible_totals(cells: Cells, computed: Cells) -> set[str]:
    """Each typed mark may have been entered before or after the total was computed."""
    choices = [
        {parse_number(text) or 0, parse_number(cells[heading]) or 0}
        for heading, text in computed.items()
    ]
    return {format_number(sum(marks)) for marks in product(*choices)}


def _read_written_answers(path: Path) -> dict[str, dict[str, str]]:
    """Return the text of each answer, by heading and student."""
    page = BeautifulSoup(path.read_bytes() if path.exists() else "", "html.parser")
    return {
        heading.text: {
            name.text: answer.text
            for name, answer in zip(table.select("th"), table.select("th + td"), strict=True)
        }
        for heading, table in zip(page.select("h2"), page.select("table"), strict=True)
    }
