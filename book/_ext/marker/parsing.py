"""Parse a submitted notebook, and locate its cells in the assignment."""

import base64
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from .cells import get_sections
from .submissions import Submission

MAX_FILE_BYTES = 50_000_000
IMAGE_SUFFIXES = {
    "image/png": ".png",
    "image/jpeg": ".jpg",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "image/bmp": ".bmp",
    "image/svg+xml": ".svg",
}
# Colab stores a pasted image in the Markdown source.
_DATA_URI = re.compile(r"data:(image/[\w+]+);base64,([A-Za-z0-9+/]+=*)")


class UnreadableSubmission(ValueError):
    """A submission that has no notebook to run."""


class Attachment(NamedTuple):  # its repr is hashed into stored fingerprints, so keep its names
    name: str
    content: bytes


class Cell(NamedTuple):
    grade_id: str  # the ID of the assignment's cell, if this is a copy of one
    cell_type: str
    source: str
    images: tuple[Attachment, ...] = ()
    section: str = ""  # the ID of the question's first cell; empty before the first question


def read_cells(submission: Submission, assignment: NotebookNode) -> list[Cell]:
    """Return the cells of the submission's notebook, in the student's order."""
    paths = submission.notebook_paths or list(submission.files)
    if len(paths) != 1:
        names = ", ".join(path.name for path in paths) or "none"
        raise UnreadableSubmission(f"One notebook is needed, and there are: {names}.")
    cells, sections = _parse_notebook(paths[0]), get_sections(assignment)
    counts = Counter(cell.grade_id for cell in cells if cell.grade_id in sections)
    if not counts:
        raise UnreadableSubmission("This notebook is not a copy of this assignment.")
    section, located_cells = "", []
    for cell in cells:
        # A pasted cell keeps its metadata, but belongs to the question where it was pasted.
        if counts[cell.grade_id] == 1 or sections.get(cell.grade_id) == cell.grade_id:
            section = sections[cell.grade_id]
        located_cells.append(cell._replace(section=section))
    return located_cells


def read_attachments(submission: Submission, include_notebooks: bool) -> list[Attachment]:
    """Return the submission's files. One above MAX_FILE_BYTES has empty content."""
    return [
        Attachment(name, path.read_bytes() if path.stat().st_size <= MAX_FILE_BYTES else b"")
        for path, name in submission.files.items()
        if include_notebooks or path not in submission.notebook_paths
    ]


def get_added_lines(cell: Cell, assignment: NotebookNode) -> list[str]:
    """Return the non-blank lines of `cell` that its original in `assignment` does not have."""
    original = next((given.source for given in assignment.cells if given.id == cell.grade_id), "")
    original_lines = {line.strip() for line in original.splitlines()} | {""}
    return [line for line in cell.source.splitlines() if line.strip() not in original_lines]


def _parse_notebook(path: Path) -> list[Cell]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableSubmission(f"{path.name} is larger than {MAX_FILE_BYTES // 10**6} MB.")
    try:
        return [_parse_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise UnreadableSubmission(f"{path.name} is not a Jupyter notebook.") from None


def _parse_cell(cell: dict[str, Any]) -> Cell:
    metadata = cell.get("metadata", {})
    grade_id = metadata.get("nbgrader", {}).get("grade_id") or cell.get("id")
    source = "".join(cell["source"]).encode(errors="replace").decode()
    bundles = [*(cell.get("attachments") or {}).values()]
    bundles += [output.get("data", {}) for output in cell.get("outputs", [])]
    if cell["cell_type"] != "code":
        bundles += [{media_type: data} for media_type, data in _DATA_URI.findall(source)]
        source = _DATA_URI.sub("picture", source)
    images = tuple(
        _decode_image(media_type, "".join(data))
        for bundle in bundles
        for media_type, data in bundle.items()
        if media_type.startswith("image/")
    )
    return Cell(str(grade_id), cell["cell_type"], source, images)


def _decode_image(media_type: str, data: str) -> Attachment:
    name = "picture" + IMAGE_SUFFIXES.get(media_type, "")
    if data.lstrip().startswith("<"):  # SVG is stored as text
        return Attachment(name, data.encode(errors="replace"))
    try:
        return Attachment(name, base64.b64decode(data))
    except ValueError:  # a corrupt image must not cost the marks for code
        return Attachment("a corrupt picture", b"")
