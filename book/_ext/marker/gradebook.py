"""Three-way merge of computed marks with the lecturer's edits of `marks.csv`.

Each row names the revision that it was written in. That revision is the merge base: a cell that
differs from it was typed, even if a spreadsheet saved a stale copy over a newer one.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from .history import History, Row, load_history, remove_messages, save_history
from .migration import infer_row, migrate_version_1
from .roster import normalize_id
from .sheet import (
    PENALTY,
    PROBLEMS,
    REVISION,
    SUMMARY_HEADINGS,
    TOTAL,
    UNMARKED,
    Cells,
    Sheet,
    format_number,
    get_headings,
    is_same_value,
    parse_number,
    read_sheet,
    write_sheet,
)

_MIGRATED_REVISION = "r0"
_STALE_ALERT = "An older copy of this row was saved over a newer one. The edits of both are kept."
_ORPHANED_MESSAGE = "No submission has this name now. Move its marks, or delete its row."
_MISSING_MESSAGE = "No submission."


@dataclass
class Result:
    """What one run computed for one submission, by column."""

    marks: dict[str, float]
    problems: list[str]
    fingerprints: dict[str, dict[str, str]] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)  # names that its row may have had


class Gradebook:
    """The `marks.csv` in `directory`, for an assignment whose columns have `max_marks`."""

    def __init__(self, directory: Path, max_marks: dict[str, int]) -> None:
        self.path, self._history_path = directory / "marks.csv", directory / ".history.json"
        self._max_marks, self.headings = max_marks, get_headings(max_marks)

    def load_sheet(self) -> tuple[Sheet, History]:
        """Read and validate the sheet and its history. This writes nothing."""
        sheet, history = read_sheet(self.path, self._max_marks), load_history(self._history_path)
        is_version_1 = not history and self.path.with_name(".computed.json").exists()
        if is_version_1 and REVISION not in sheet.headings:
            history[_MIGRATED_REVISION] = migrate_version_1(self.path.parent, sheet, self.headings)
        return sheet, history

    def write_results(
        self, results: dict[str, Result], roster: Sequence[str] = ()
    ) -> dict[str, Row]:
        """Write `results` into the sheet, except over what was typed, and return its rows."""
        sheet, history = self.load_sheet()
        rows = self._merge_sheet(sheet, history, results)
        _rename_rows(rows, results, roster)
        for student in dict.fromkeys([*rows, *results, *roster]):
            row = rows.setdefault(student, Row())
            if student in results:
                self._apply_result(row, results[student])
            elif any((row.cells | row.typed).get(heading) for heading in self.headings.values()):
                row.messages = [_ORPHANED_MESSAGE]
            elif student in roster or row.typed:
                row.messages = [_MISSING_MESSAGE]
            else:
                del rows[student]
                continue
            self._fill_cells(row)

        revision = next(reversed(history), _MIGRATED_REVISION)
        if revision == _MIGRATED_REVISION or history[revision] != rows:
            revision = f"r{int(revision[1:]) + 1}"
            history[revision] = rows
        typed_headings = [heading for row in rows.values() for heading in row.typed]
        headings = [*self.headings.values(), *SUMMARY_HEADINGS, *sheet.headings, *typed_headings]
        cells = {student: row.cells | {REVISION: revision} for student, row in rows.items()}
        # Saved first, so that the next run merges a locked sheet as a stale copy.
        save_history(self._history_path, history)
        sheet = replace(sheet, headings=list(dict.fromkeys(headings)), rows=cells)
        write_sheet(self.path, sheet, self._max_marks)
        return rows

    def _merge_sheet(
        self, sheet: Sheet, history: History, results: dict[str, Result]
    ) -> dict[str, Row]:
        latest_revision = next(reversed(history), "")
        is_migrated = _MIGRATED_REVISION in history and not {REVISION, PENALTY} & {*sheet.headings}
        default_revision = _MIGRATED_REVISION if is_migrated else latest_revision
        latest_rows, rows, known_students = history.get(latest_revision, {}), {}, set[str]()
        for student, cells in sheet.rows.items():
            base_rows = history.get(cells.get(REVISION) or default_revision, {})
            known_students |= base_rows.keys()
            base_name = _find_base_name(student, sheet, base_rows)
            if base_name is None:
                result = results.get(student, Result({}, []))
                rows[student] = infer_row(cells, self._format_marks(result), result.problems)
            else:
                base = base_rows[base_name]
                rows[student] = _merge_row(cells, base, latest_rows.get(base_name, base))
        # A row that is absent was deleted, unless the sheet is older than the row.
        for student, row in latest_rows.items() if known_students else ():
            if student not in known_students and student not in rows:
                rows[student] = deepcopy(row)
                rows[student].alerts[_STALE_ALERT] = ""
        return rows

    def _format_marks(self, result: Result) -> Cells:
        return {
            heading: format_number(result.marks.get(column))
            for column, heading in self.headings.items()
        }

    def _apply_result(self, row: Row, result: Result) -> None:
        row.cells, row.messages = self._format_marks(result), list(result.problems)
        for column, heading in self.headings.items():
            computed, previous = row.cells[heading], row.fingerprints.get(heading, {})
            if column.endswith(" code"):
                current = {"mark": computed}
                alert = f"The computed mark for {column} changed to {computed} after yours."
                is_relevant = computed and not is_same_value(computed, row.typed.get(heading, ""))
            else:
                current = result.fingerprints.get(column, {})
                alert = f"The answer for {column} changed after its mark was entered."
                is_relevant = True
            has_changed = any(current.get(name) != value for name, value in previous.items())
            if heading in row.typed and has_changed and is_relevant:
                row.alerts[alert] = heading
            row.fingerprints[heading] = current

    def _fill_cells(self, row: Row) -> None:
        cells = {heading: row.cells.get(heading, "") for heading in self.headings.values()}
        cells |= row.typed
        marks = [parse_number(cells[heading]) for heading in self.headings.values()]
        total = format_number(_compute_total(marks, cells.get(PENALTY, "")))
        if total and not is_same_value(cells.get(TOTAL, total), total):
            row.messages.append(f"The typed total is kept. The marks give {total}.")
        row.messages = [" ".join(message.split()) for message in row.messages]
        problems = " ".join([*row.messages, *row.alerts, row.typed.get(PROBLEMS, "")]).strip()
        row.cells = {TOTAL: total, UNMARKED: str(marks.count(None))} | cells | {PROBLEMS: problems}


def _compute_total(marks: list[float | None], penalty: str) -> float | None:
    if all(mark is None for mark in marks):
        return None
    subtotal = sum(mark or 0 for mark in marks)
    deduction = parse_number(penalty.removesuffix("%").strip()) or 0
    return max(subtotal - (deduction * subtotal / 100 if penalty.endswith("%") else deduction), 0)


def _find_base_name(student: str, sheet: Sheet, base_rows: dict[str, Row]) -> str | None:
    """Return the name that a row was written under, which differs if its ID has been edited."""
    if student in base_rows:
        return student
    removed = [name for name in base_rows if name not in sheet.rows]
    same_id = [name for name in removed if normalize_id(name) == normalize_id(student)]
    same_cells = [
        name
        for name in removed
        if all(
            is_same_value(sheet.rows[student].get(heading, ""), text)
            for heading, text in base_rows[name].cells.items()
        )
    ]
    return next(iter(same_id + same_cells), None)


def _merge_row(cells: Cells, base: Row, latest: Row) -> Row:
    """Apply to `latest` the edits that turned `base` into `cells`."""
    row, problems = deepcopy(latest), cells.get(PROBLEMS, "")
    for alert in base.alerts:
        if alert not in problems:
            row.alerts.pop(alert, None)
    if base.cells != latest.cells:
        row.alerts[_STALE_ALERT] = ""
    base_cells = base.cells | {PROBLEMS: base.typed.get(PROBLEMS, "")}
    cells = cells | {PROBLEMS: remove_messages(problems, [*base.messages, *base.alerts])}
    for heading in dict.fromkeys([*base_cells, *cells]):
        text = cells.get(heading, "")
        if heading == REVISION or is_same_value(text, base_cells.get(heading, "")):
            continue
        row.alerts = {alert: key for alert, key in row.alerts.items() if key != heading}
        newer_text = row.typed.pop(heading, None)
        if newer_text not in (None, text, base.typed.get(heading)):
            alert = f"The older copy has {text!r} in {heading!r}, and the newer had {newer_text!r}."
            row.alerts[alert] = heading
        row.cells.pop(heading, None)
        if text:
            row.typed[heading] = text
        if heading in base.fingerprints:  # the mark was given to the answer of that revision
            row.fingerprints[heading] = base.fingerprints[heading]
    return row


def _rename_rows(rows: dict[str, Row], results: dict[str, Result], roster: Sequence[str]) -> None:
    """Move what was typed under a file's name, or another spelling of an ID, to the ID's row."""
    students = {normalize_id(alias): name for name in results for alias in results[name].aliases}
    students |= {normalize_id(student): student for student in [*roster, *results]}
    for name in list(rows):
        if (student := students.get(normalize_id(name), name)) == name:
            continue
        source, target = rows[name], rows.setdefault(student, rows[name])
        # If the two rows disagree, both stay, and the old one is reported as having no submission.
        if all(target.typed.get(heading, text) == text for heading, text in source.typed.items()):
            for heading in source.typed.keys() - target.typed.keys():
                target.typed[heading] = source.typed[heading]
                target.fingerprints[heading] = source.fingerprints.get(heading, {})
            target.alerts |= source.alerts
            del rows[name]
