"""Convert the book's MyST pages and bibliography to Markdown that renders without Sphinx."""

import re
from collections.abc import Sequence
from pathlib import Path

from book_site.reference import expand_docstrings

from .links import rewrite_course_links
from .references import read_references

_INCLUDE = re.compile(r"```\{include\} (?P<file>\S+)\n(:start-line: (?P<start>\d+)\n)?```\n")
_INSTALL_LINK = "[Installing](installing.md) says how to get it."
_BUNDLED_NOTE = "It is the directory `hard_edges/`, which any notebook beside it can import."


def convert_pages(root: Path, page_names: Sequence[str]) -> dict[str, str]:
    """Return the Markdown for each of `page_names`, and for the page of references, by name."""
    pages = {
        name: rewrite_course_links(page_names, _convert_page(root / f"book/{name}.md"), "book")
        for name in page_names
    }
    references = read_references(root / "book/references.bib").values()
    sections = [reference.markdown for reference in references]
    return pages | {"references": "\n".join(["# References\n", *sections])}


def _convert_page(path: Path) -> str:
    def expand_include(directive: re.Match[str]) -> str:
        text = (path.parent / directive["file"]).read_text(encoding="utf-8")
        return "".join(text.splitlines(keepends=True)[int(directive["start"] or 0) :])

    text = _INCLUDE.sub(expand_include, path.read_text(encoding="utf-8"))
    text = expand_docstrings(text).replace(_INSTALL_LINK, _BUNDLED_NOTE)
    return re.sub(r"(?m)^(.+)\n: ", r"**\1.** ", text)  # JupyterLab has no definition lists
