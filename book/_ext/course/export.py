"""Convert a lesson to the notebook that a student or an instructor opens in JupyterLab."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from book_format import (
    INSTALL_NOTE_PATTERN,
    Lesson,
    get_caption,
    get_tags,
    number_figures,
    parse_exercises,
)

from .guide import render_teaching_notes
from .links import INSTRUCTOR_PAGES, STUDENT_PAGES, rewrite_course_links

HEADING_COLLAPSED_KEY = "jp-MarkdownHeadingCollapsed"


def export_student_notebook(lesson: Lesson) -> NotebookNode:
    """Remove solutions, outputs and teaching notes, and add an answer cell to each exercise."""
    exercises = {exercise.task[-1].id: exercise for exercise in parse_exercises(lesson.notebook)}
    cells = []
    for cell in lesson.notebook.cells:
        if "solution" not in get_tags(cell):
            cells.append(cell)
        if exercise := exercises.get(cell.id):
            label = "reasoning for" if exercise.stubs else "answer to"
            prompt = (
                f"**Your {label} exercise {exercise.number}.** "
                "Double-click here to write it. Mathematics goes between dollar signs, "
                "and you may add code cells below."
            )
            metadata = {"tags": ["exercise", "answer"]}
            cells.append(new_markdown_cell(prompt, id=f"{cell.id}-answer", metadata=metadata))
    notebook = convert_for_jupyterlab(lesson, cells, partial(rewrite_course_links, STUDENT_PAGES))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def export_instructor_notebook(lesson: Lesson) -> NotebookNode:
    """Keep the solutions and outputs, and append the teaching notes."""
    cells = list(lesson.notebook.cells)
    if "teaching" in lesson.notebook.metadata:
        notes = f"## Teaching notes\n\n{render_teaching_notes(lesson)}"
        cells.append(new_markdown_cell(notes, id="teaching-notes"))
    return convert_for_jupyterlab(lesson, cells, partial(rewrite_course_links, INSTRUCTOR_PAGES))


def convert_for_jupyterlab(
    lesson: Lesson,
    cells: list[NotebookNode],
    rewrite_links: Callable[[str, str], str],
    install_note: str = "",
) -> NotebookNode:
    """Apply the tags that remove or hide `cells`, and turn figure captions into Markdown cells."""
    converted, figure_numbers = [], number_figures(lesson.notebook)
    for cell in (deepcopy(cell) for cell in cells if "remove-cell" not in get_tags(cell)):
        caption = get_caption(cell)
        collapsed = {HEADING_COLLAPSED_KEY: True} if HEADING_COLLAPSED_KEY in cell.metadata else {}
        cell.metadata = {"tags": sorted(get_tags(cell)), **collapsed}
        if get_tags(cell) & {"hide-input", "remove-input"}:
            cell.metadata["jupyter"] = {"source_hidden": True}
        converted.append(cell)
        if caption:
            number = f" {figure_numbers[cell.id]}" if cell.id in figure_numbers else ""
            converted.append(
                new_markdown_cell(f"> **Figure{number}.** {caption}", id=f"{cell.id}-caption")
            )
    for cell in (cell for cell in converted if cell.cell_type == "markdown"):
        markdown = INSTALL_NOTE_PATTERN.sub(install_note, cell.source)
        cell.source = rewrite_links(markdown, lesson.directory).strip()
    metadata = lesson.notebook.metadata
    return new_notebook(
        cells=[cell for cell in converted if cell.source],
        metadata={key: metadata[key] for key in metadata if key not in ("teaching", "symbols")},
    )
