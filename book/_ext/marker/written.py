"""Collect everything in a submission that may be a written answer."""

import difflib
import hashlib
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from .cells import PLACEHOLDER, get_marked_cells
from .parsing import Attachment, Cell, get_added_lines

# A comment, a docstring, or a string of at least four words.
_PROSE_IN_CODE = re.compile(r"""#|"{3}|'{3}|["'][^\s"']+(?: [^\s"']+){3}""")


@dataclass
class WrittenAnswer:
    text: str = ""
    code_cells: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    is_outside_question: bool = False

    def __bool__(self) -> bool:
        return bool(self.text or self.code_cells or self.attachments)

    def compute_fingerprint(self) -> dict[str, str]:
        return {
            "text": _hash_text(repr(self.text.split())),
            # Format version 1 reordered an answer's cells, so only this compares with its text.
            "words": _hash_text(repr(sorted(self.text.split()))),
            "other": _hash_text(repr([self.code_cells, self.attachments])),
        }


def collect_written_answers(
    assignment: NotebookNode, cells: list[Cell], files: list[Attachment]
) -> dict[str, WrittenAnswer]:
    """Return the answer for each written column. `files` may answer any of them."""
    checks = get_marked_cells(assignment, "code")
    answer_cells = get_marked_cells(assignment, "markdown")
    outside_cells = [
        cell
        for cell in cells
        if cell.section not in answer_cells and (cell.cell_type != "code" or _is_comment(cell))
    ]
    answers = {}
    for section, answer_cell in answer_cells.items():
        section_cells = [cell for cell in cells if cell.section == section]
        answer = _collect_answer(assignment, section_cells, include_all_code=section not in checks)
        if not answer:
            answer = _collect_answer(assignment, outside_cells, include_all_code=False)
            answer.is_outside_question = bool(answer)
        answer.attachments += files
        answers[answer_cell.metadata.column] = answer
    return answers


def _collect_answer(
    assignment: NotebookNode, cells: list[Cell], include_all_code: bool
) -> WrittenAnswer:
    given_sources = {
        cell.id: cell.source for cell in assignment.cells if not cell.metadata.nbgrader.solution
    }
    answer, paragraphs = WrittenAnswer(), []
    for cell in cells:
        added_lines = get_added_lines(cell, assignment)
        if cell.cell_type == "code":
            if any(include_all_code or _PROSE_IN_CODE.search(line) for line in added_lines):
                answer.code_cells.append(cell.source.strip())
            if not added_lines:  # its images are the output of given code
                continue
        elif cell.grade_id not in given_sources:
            paragraphs.append(cell.source.replace(PLACEHOLDER, "").strip())
        else:
            paragraphs.append(_find_insertions(cell, given_sources[cell.grade_id], added_lines))
        answer.attachments += cell.images
    answer.text = "\n\n".join(filter(None, paragraphs))
    return answer


def _find_insertions(cell: Cell, given_source: str, added_lines: list[str]) -> str:
    """The lines typed into a given cell, which may have another edition's wording."""
    for line in (line for line in given_source.splitlines() if line not in cell.source):
        if not (reworded := difflib.get_close_matches(line, added_lines, n=1)):
            return ""
        added_lines = [added for added in added_lines if added != reworded[0]]
    return "\n".join(added_lines)


def _is_comment(cell: Cell) -> bool:
    return all(line.lstrip()[:1] in ("", "#") for line in cell.source.splitlines())


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
