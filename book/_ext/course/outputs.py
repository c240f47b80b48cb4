"""Load notebooks' outputs from the book's execution cache, so that no notebook runs twice."""

from copy import deepcopy
from pathlib import Path

import nbformat
from myst_nb.core.utils import coalesce_streams
from nbformat import NotebookNode

from book_format import Lesson
from book_site.cache import open_cache
from book_site.execution import execute_notebooks
from book_site.kernel_environment import configure_kernel_environment


def attach_cached_outputs(root: Path, lessons: list[Lesson]) -> list[Lesson]:
    """Return `lessons` with the outputs cached for their current code, package and environment."""
    cache = open_cache(root)
    # Keyed by source: the cache's own key includes tags that the build adds.
    notebooks = (cache.get_cache_bundle(record.pk).nb for record in cache.list_cache_records())
    cached = {_get_sources(notebook): notebook for notebook in notebooks}
    if stale := [lesson.file for lesson in lessons if _get_sources(lesson.notebook) not in cached]:
        raise ValueError(f"The book has no current outputs for {', '.join(stale)}. Build it first.")
    lessons = deepcopy(lessons)
    for lesson in lessons:
        executed_cells = _get_code_cells(cached[_get_sources(lesson.notebook)])
        for cell, executed in zip(_get_code_cells(lesson.notebook), executed_cells, strict=True):
            cell.outputs = coalesce_streams(executed.outputs)
            cell.execution_count = executed.execution_count
    return lessons


def execute_assessments(root: Path) -> list[Lesson]:
    """Execute the notebooks in `book/assessment`, which the site's build excludes."""
    directory = "book/assessment"
    paths = sorted((root / directory).glob("*.ipynb"))
    jobs = [(path, nbformat.read(path, as_version=4)) for path in paths]
    assessments = [Lesson(path.stem, "Assessment", deepcopy(nb), directory) for path, nb in jobs]
    configure_kernel_environment(root)
    execute_notebooks(root, jobs)
    return attach_cached_outputs(root, assessments)


def _get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _get_sources(notebook: NotebookNode) -> tuple[str, ...]:
    return tuple(cell.source for cell in _get_code_cells(notebook))
