"""Report a run: the feedback pages, the page of written answers, and a summary on stdout."""

import hashlib
import shutil
from pathlib import Path, PurePosixPath

from jinja2 import Environment, FileSystemLoader
from nbformat import NotebookNode

from .cells import get_marked_cells, get_max_marks
from .grading import Grade
from .history import Row
from .markup import render_code_spans, render_markdown
from .matching import Match
from .parsing import IMAGE_SUFFIXES, Attachment
from .sheet import PENALTY, TOTAL, get_headings, parse_number
from .written import WrittenAnswer

_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
_ENVIRONMENT = Environment(loader=FileSystemLoader(_TEMPLATE_DIRECTORY), autoescape=True)
_ENVIRONMENT.filters |= {"markdown": render_markdown, "code_spans": render_code_spans}
_IMAGE_SUFFIXES = {*IMAGE_SUFFIXES.values(), ".jpeg"}
# Other files are named but not linked, since a browser could run the scripts in them.
_DOCUMENT_SUFFIXES = {".pdf", ".docx", ".odt", ".txt", ".heic"}


def write_feedback_pages(
    directory: Path,
    name: str,
    max_marks: dict[str, int],
    rows: dict[str, Row],
    grades: dict[str, Grade],
) -> None:
    """Write a page for each of `grades`, and delete the marker's pages that have no row."""
    directory.mkdir(exist_ok=True)
    for path in directory.glob("*.html"):
        if path.stem not in rows and f"<title>{name}: ".encode() in path.read_bytes():
            path.unlink()
    for student, grade in grades.items():
        cells = rows[student].cells
        _render_page(
            directory / f"{student}.html",
            "feedback.html",
            name=name,
            student=student,
            grade=grade,
            max_marks=max_marks,
            marks={
                column: parse_number(cells[heading])
                for column, heading in get_headings(max_marks).items()
            },
            penalty=cells.get(PENALTY),
            total=cells[TOTAL],
            is_total_typed=TOTAL in rows[student].typed,
            total_number=parse_number(cells[TOTAL]),
        )


def write_answers_page(
    directory: Path,
    name: str,
    assignment: NotebookNode,
    answers: dict[str, dict[str, WrittenAnswer]],
    rows: dict[str, Row],
) -> None:
    """Write `written.html`, and the attachments and scripts that it loads."""

    def save_attachment(attachment: Attachment) -> dict[str, object]:
        suffix, url = PurePosixPath(attachment.name).suffix.lower(), None
        if attachment.content and suffix in _IMAGE_SUFFIXES | _DOCUMENT_SUFFIXES:
            url = f"attachments/{hashlib.sha256(attachment.content).hexdigest()[:20]}{suffix}"
            (directory / "attachments").mkdir(exist_ok=True)
            (directory / url).write_bytes(attachment.content)
        return {"name": attachment.name, "url": url, "is_image": suffix in _IMAGE_SUFFIXES}

    sources = {cell.id: cell.source for cell in assignment.cells}
    tasks = {
        cell.metadata.column: sources[section].partition("\n")[2].strip()
        for section, cell in get_marked_cells(assignment, "markdown").items()
    }
    _render_page(
        directory / "written.html",
        "written.html",
        name=name,
        tasks=tasks,
        headings=get_headings(get_max_marks(assignment)),
        answers={student: answers[student] for student in rows if student in answers},
        rows=rows,
        save_attachment=save_attachment,
    )
    for script in _TEMPLATE_DIRECTORY.glob("*.js"):
        shutil.copy(script, directory)


def print_summary(matches: list[Match], rows: dict[str, Row]) -> None:
    """Print each submission that is marked under another name, then each row's problems."""
    for match in matches:
        if match.student not in (None, match.submission.name):
            print(f"{match.submission.name} is marked as {match.student}.")
    for student, row in rows.items():
        for problem in [*row.messages, *row.alerts]:
            print(f"{student}: {problem}")


def _render_page(path: Path, template: str, **context: object) -> None:
    path.write_text(_ENVIRONMENT.get_template(template).render(context), encoding="utf-8")
