"""Convert a chapter's exercises to an assignment in nbgrader's format."""

import re

from nbformat import NotebookNode

from book_format import Exercise, Lesson, get_tags, parse_exercises
from book_format.names import analyze_names
from marker.cells import (
    make_check_cell,
    make_code_answer_cell,
    make_given_cell,
    make_notebook,
    make_written_answer_cell,
)

from .links import strip_links

REASONING_MARKS = 1


def get_assignment_name(lesson: Lesson) -> str:
    return f"chapter_{lesson.number:02d}"


def build_assignment(lesson: Lesson) -> NotebookNode:
    name = get_assignment_name(lesson)
    introduction = (
        f"# Homework for chapter {lesson.title}\n\nKeep this notebook in the course's folder, and "
        "run its first cells, which repeat what you need from the chapter. Add cells as you like. "
        "It will be run again from the top, so try that before you hand it in."
    )
    cells = [make_given_cell("markdown", introduction, f"{name}-opening")]
    for index, cell in enumerate(_select_prerequisite_cells(lesson.notebook)):
        cells.append(make_given_cell("code", cell.source, f"{name}-{index}"))
    for exercise in parse_exercises(lesson.notebook):
        cells += _convert_exercise(exercise)
    return make_notebook(cells)


def _select_prerequisite_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the backward slice of the chapter's code on the names that its exercises use."""
    exercises = parse_exercises(notebook)
    cells = [cell for exercise in exercises for cell in [*exercise.task, *exercise.solution]]
    text = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    required = set(re.findall(r"`(\w+)[`\[(]", text)) - {"x", "y", "t", "n"} | {"he", "np", "pm"}
    defined: set[str] = set()
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        usage = analyze_names(cell.source)
        required |= usage.free - defined
        if "solution" not in get_tags(cell):
            defined |= usage.bound
    preceding = notebook.cells[: notebook.cells.index(cells[0])]
    usages = [(cell, analyze_names(cell.source)) for cell in preceding if cell.cell_type == "code"]
    main_names = set().union(*(usage.bound for cell, usage in usages if not _is_auxiliary(cell)))
    selected = []
    for cell, usage in reversed(usages):
        provided = usage.bound - main_names if _is_auxiliary(cell) else usage.bound | usage.mutated
        if required & provided:
            required = required - provided | usage.free
            selected.append(cell)
    return selected[::-1]


def _is_auxiliary(cell: NotebookNode) -> bool:
    is_check = "remove-cell" in get_tags(cell) or cell.source.startswith("# Check")
    return is_check or "mystnb" in cell.metadata


def _convert_exercise(exercise: Exercise) -> list[NotebookNode]:
    prefix, cells = f"exercise-{exercise.number.replace('.', '-')}", []
    written_marks = REASONING_MARKS if exercise.stubs else exercise.marks
    for index, cell in enumerate(exercise.task):
        if cell in exercise.stubs:
            cells.append(make_code_answer_cell(cell.source, f"{prefix}-answer"))
        else:
            source = strip_links(cell.source)
            cells.append(make_given_cell(cell.cell_type, source, f"{prefix}-task-{index}"))
    reasoning_note = f" for the code, and {written_marks} for explaining your method in words."
    cells[0].source += f"\n\n**Marks:** {exercise.marks}{reasoning_note if exercise.stubs else ''}"
    cells.append(make_written_answer_cell(f"{prefix}-written", exercise.number, written_marks))
    for stub in exercise.stubs:
        call = stub.source[stub.source.index("he.exercises.check(") :].removeprefix("he.exercises.")
        strict_call = call.removesuffix(")").rstrip(", \n") + ", strict=True)"
        source = f"from hard_edges.exercises import check as _check\n\nprint(_{strict_call})"
        cells.append(make_check_cell(source, f"{prefix}-check", exercise.number, exercise.marks))
    return cells
