"""Compute the marks for code from a top-to-bottom execution of the student's cells."""

import hashlib
import json
import re
import textwrap
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

import hard_edges
from hard_edges.text_files import write_atomically

from .cells import Key, get_marked_cells, get_sections, is_check
from .execution import Outcome, run_cells
from .parsing import Attachment, Cell, get_added_lines

_NOT_ANSWERED = "not answered yet."
# The kernel compiles each cell under a temporary file name, which a SyntaxError quotes.
_CELL_FILE_NAME = re.compile(r"(?<=\()\d+\.py, (?=line \d+\))")
# The student's own call of `check` counts, whatever they named the answer.
_CHECK_UNLESS_ACCEPTED = """\
from hard_edges.exercises.marking import accepted_exercises as _accepted_exercises

if {exercise!r} in _accepted_exercises:
    print("Exercise {exercise}: correct.")
else:
{check}"""


@dataclass
class Grade:
    """Marks and comments by column. A column that is absent from `marks` is unmarked."""

    marks: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


class _Step(NamedTuple):
    source: str
    check: NotebookNode | None = None


def grade_code(
    assignment: NotebookNode,
    key: Key,
    cells: list[Cell],
    files: list[Attachment],
    timeout: int,
    cache_directory: Path,
) -> Grade:
    """Run the student's cells in their order, and the assignment's checks on the result."""

    def run_and_grade(cells: list[Cell]) -> Grade:
        steps = _plan_steps(assignment, key, cells)
        outcomes = _run_cached([step.source for step in steps], files, timeout, cache_directory)
        return _grade_outcomes(steps, outcomes, key)

    grade = run_and_grade(cells)
    restored_cells = _restore_given_cells(assignment, cells)
    if restored_cells != cells and not all(grade.marks.values()):
        retry = run_and_grade(restored_cells)
        for column in (name for name, mark in retry.marks.items() if mark > grade.marks[name]):
            grade.marks[column] = retry.marks[column]
            grade.comments[column] = retry.comments[column]
            grade.problems.append(f"The mark for {column} needed the given cells to be restored.")
    grade.problems += _report_missing_answers(assignment, cells, grade)
    return grade


def _plan_steps(assignment: NotebookNode, key: Key, cells: list[Cell]) -> list[_Step]:
    """Order the student's code and the checks. Every check runs after the last cell."""
    checks = {}
    for section, check in get_marked_cells(assignment, "code").items():
        exercise = check.metadata.column.removesuffix(" code")
        body = textwrap.indent(check.source, "    ")
        wrapped = _CHECK_UNLESS_ACCEPTED.format(exercise=exercise, check=body)
        checks[section] = _Step(check.source if check.id in key else wrapped, check)
    steps = []
    for section, group in groupby(cells, lambda cell: cell.section):
        steps += [_Step(cell.source) for cell in group if cell.cell_type == "code"]
        # A later exercise may reuse a name. A problem set has one attempt: the final value.
        if section in checks and not key:
            steps.append(checks[section])
    return [*steps, *checks.values()]


def _restore_given_cells(assignment: NotebookNode, cells: list[Cell]) -> list[Cell]:
    """Undo the student's edits and deletions of the given code cells."""
    restored, sections, next_index = list(cells), get_sections(assignment), 0
    for original in (cell for cell in assignment.cells if not is_check(cell)):
        index = next((i for i, cell in enumerate(restored) if cell.grade_id == original.id), None)
        if original.cell_type == "code" and not original.metadata.nbgrader.solution:
            if index is None:
                index = next_index
                restored.insert(index, Cell(original.id, "code", "", (), sections[original.id]))
            restored[index] = restored[index]._replace(cell_type="code", source=original.source)
        next_index = next_index if index is None else index + 1
    return restored


def _run_cached(
    sources: list[str], files: list[Attachment], timeout: int, cache_directory: Path
) -> list[Outcome]:
    check_paths = sorted(Path(hard_edges.exercises.__file__).parent.glob("*.py"))
    inputs = repr([sources, files, timeout, [path.read_bytes() for path in check_paths]])
    cache_path = cache_directory / f"outcomes-{hashlib.sha256(inputs.encode()).hexdigest()}.json"
    if not cache_path.exists():
        write_atomically(cache_path, json.dumps(run_cells(sources, files, timeout)).encode())
    return [Outcome(*fields) for fields in json.loads(cache_path.read_bytes())]


def _grade_outcomes(steps: list[_Step], outcomes: list[Outcome], key: Key) -> Grade:
    grade = Grade()
    for (source, check), outcome in zip(steps, outcomes, strict=True):
        outcome = outcome._replace(error=_CELL_FILE_NAME.sub("", outcome.error))
        if check is None:
            if outcome.error:
                first_line = source.strip().partition("\n")[0][:40]
                problem = f"The cell that starts `{first_line}` failed: {outcome.error}"
                grade.problems.append(problem if problem.endswith((".", "?")) else f"{problem}.")
            continue
        column, printed = check.metadata.column, outcome.stdout.rpartition("\n")[2]
        if outcome.error:
            is_correct, comment = False, outcome.error
        elif check.id in key:
            is_correct, comment = _compare_with_key(printed, *key[check.id])
        else:
            is_correct, comment = True, printed
        grade.marks[column] = check.metadata.nbgrader.points if is_correct else 0
        grade.comments[column] = comment
        if outcome.is_fatal:
            grade.problems.append(f"The check for {column} failed: {outcome.error}.")
    grade.problems = list(dict.fromkeys(grade.problems))
    return grade


def _compare_with_key(printed: str, expected: float, tolerance: float) -> tuple[bool, str]:
    """The check only prints the answer, so that the key stays out of the student's kernel."""
    if printed in ("Ellipsis", "None"):
        return False, _NOT_ANSWERED.capitalize()
    try:
        actual = float(printed)
    except ValueError:
        return False, "The answer was not set to one number."
    comment = f"You gave {actual:.4g}, and the answer is {expected:.4g}."
    return abs(actual - expected) <= tolerance, comment


def _report_missing_answers(assignment: NotebookNode, cells: list[Cell], grade: Grade) -> list[str]:
    """Report deleted answer cells, and questions that have code but no answer after Run All."""
    grade_ids, sections, problems = {cell.grade_id for cell in cells}, get_sections(assignment), []
    attempted_sections = {
        cell.section
        for cell in cells
        if cell.cell_type == "code" and get_added_lines(cell, assignment)
    }
    for cell in assignment.cells:
        if cell.metadata.nbgrader.solution and cell.id not in grade_ids:
            problems.append(f"The cell {cell.id} was deleted.")
        elif is_check(cell) and sections[cell.id] in attempted_sections:
            column = cell.metadata.column
            if grade.comments[column].lower().endswith(_NOT_ANSWERED):
                problems.append(f"There is code for {column}, but Run All leaves no answer.")
    return problems
