"""A Sphinx extension that writes the site's downloadable notebooks and package."""

import re
from base64 import b64encode
from copy import deepcopy
from functools import partial
from pathlib import Path

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx

from book_format import (
    INSTALL_NOTE_PATTERN,
    SOLUTION_PREFIX,
    Lesson,
    get_tags,
    parse_exercises,
    read_lessons,
)
from book_site.downloads import get_wheel_name, prepare_downloads
from hard_edges.text_files import write_atomically

from .export import HEADING_COLLAPSED_KEY, convert_for_jupyterlab
from .links import rewrite_links
from .outputs import attach_cached_outputs
from .references import read_references

PYTHON = "Python 3.14"  # named in every install instruction: pip rejects the wheel on any other


def build_standalone_notebook(root: Path, lesson: Lesson, base_url: str) -> NotebookNode:
    """Add captions and references to `lesson`. `base_url` is empty if the site has none."""
    references, cited_keys = read_references(root / "book/references.bib"), set()

    def resolve_url(path: str, anchor: str) -> str | None:
        if path == "book/references.md" and anchor:
            cited_keys.add(anchor[1:])
            return references[anchor[1:]].anchor
        if path in ("", f"notebooks/{lesson.file}"):
            return anchor
        page = re.sub(r"\.\w+$", ".html", path) + (anchor and f"#{default_slugify(anchor)}")
        return base_url and f"{base_url}/{page}"

    wheel = get_wheel_name(root)
    instruction = (
        f"*To run this notebook, use {PYTHON}, and first run "
        f"`%pip install {base_url}/downloads/{wheel}` in a cell.*"
        if base_url
        else "*To run this notebook, save the book's package beside it, from the link near the "
        f"top of the page that it came from. Then, under {PYTHON}, run `%pip install {wheel}` "
        "in a cell.*"
    )
    notebook = convert_for_jupyterlab(
        lesson,
        _collapse_solutions(lesson.notebook),
        partial(rewrite_links, resolve_url),
        instruction,
    )
    if sections := [references[key].markdown for key in references if key in cited_keys]:
        bibliography = "\n".join(["## References\n", *sections])
        notebook.cells.append(new_markdown_cell(bibliography, id="references"))
    return notebook


def _collapse_solutions(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells of `notebook`, with each solution under a collapsed heading."""
    notebook = deepcopy(notebook)
    cells = notebook.cells
    for exercise in (exercise for exercise in parse_exercises(notebook) if exercise.solution):
        first_cell = exercise.solution[0]
        first_cell.source = first_cell.source.removeprefix(SOLUTION_PREFIX).lstrip()
        heading = new_markdown_cell(
            f"#### Solution to exercise {exercise.number}",
            id=f"{first_cell.id}-heading",
            metadata={"tags": ["solution"], HEADING_COLLAPSED_KEY: True},
        )
        cells.insert(cells.index(first_cell), heading)
    # Without a heading of its own, the version stamp would collapse with the last solution.
    if any("solution" in get_tags(cell) for cell in cells):
        cells.insert(-1, new_markdown_cell("## Versions", id="versions-heading"))
    return cells


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.statuscode:
        return
    root, base_url = Path(app.srcdir), app.config.html_baseurl.rstrip("/")
    directory = prepare_downloads(root, Path(app.outdir))
    for lesson in attach_cached_outputs(root, read_lessons(root)):
        content = nbformat.writes(build_standalone_notebook(root, lesson, base_url)).encode()
        write_atomically(directory / lesson.file, content)
        # Under file://, a page can load a script but cannot download a linked file.
        script = f'saveNotebook("{b64encode(content).decode()}");'
        write_atomically(directory / f"{lesson.file}.js", script.encode())


def rewrite_install_instruction(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname.startswith("notebooks/"):
        wheel = get_wheel_name(Path(app.srcdir))
        instruction = (
            "*To run this notebook on its own, download it and "
            f"<a href='../downloads/{wheel}' download>the book's package</a>, "
            f"and `pip install {wheel}` under {PYTHON}.*"
        )
        notebook = nbformat.reads(source[0], as_version=4)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
            cell.source = INSTALL_NOTE_PATTERN.sub(instruction, cell.source)
        source[0] = nbformat.writes(notebook)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", rewrite_install_instruction)
    app.connect("build-finished", write_downloads, priority=900)  # after the search excerpts
    return {"parallel_read_safe": True, "parallel_write_safe": True}
