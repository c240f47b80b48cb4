"""Cell tags, figure captions and figure numbers."""

import re

from nbformat import NotebookNode

# The site and the course each replace this line with their own installation instructions.
INSTALL_NOTE_PATTERN = re.compile(r"(?m)^(> )?\*To run this notebook on its own[^*]*\*")


def get_tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def get_caption(cell: NotebookNode) -> str:
    return cell.metadata.get("mystnb", {}).get("figure", {}).get("caption", "")


def number_figures(notebook: NotebookNode) -> dict[str, str]:
    """Map cell ids to figure numbers such as "3.1". Empty unless the title has a chapter number."""
    chapter = notebook.cells and re.match(r"# (\d+)\.", notebook.cells[0].source)
    if not chapter:
        return {}
    figures = [c for c in notebook.cells if get_caption(c) and "remove-cell" not in get_tags(c)]
    return {cell.id: f"{chapter[1]}.{index}" for index, cell in enumerate(figures, start=1)}
