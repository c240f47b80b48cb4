"""Rewrite the book's relative links for a course directory or a downloaded notebook."""

import posixpath
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from myst_parser.mdit_to_docutils.base import default_slugify

from .references import read_references

STUDENT_PAGES = ("notation", "data", "package", "projects")
INSTRUCTOR_PAGES = (*STUDENT_PAGES, "teaching")

LINK = re.compile(
    r"\[(?P<text>[^\[\]]+)\]\((?P<file>[\w./-]+\.(?:md|ipynb))?(?P<anchor>#(?:[^()\s]|\(\w*\))*)?\)"
)
_BOOK_DIRECTORY = Path(__file__).parents[2]


def strip_links(markdown: str) -> str:
    return LINK.sub(r"\g<text>", markdown)


def rewrite_links(
    resolve_url: Callable[[str, str], str | None], markdown: str, source_directory: str
) -> str:
    """Give each link the URL for its root-relative path and anchor, or strip it if it has none."""

    def rewrite_link(link: re.Match[str]) -> str:
        path = posixpath.normpath(f"{source_directory}/{link['file']}") if link["file"] else ""
        url = resolve_url(path, link["anchor"] or "")
        return f"[{link['text']}]({url})" if url else link["text"]

    return LINK.sub(rewrite_link, markdown)


def rewrite_course_links(page_names: Sequence[str], markdown: str, source_directory: str) -> str:
    """Rewrite links for a course, which has lessons at its root and `page_names` in `pages/`."""

    def resolve_url(path: str, anchor: str) -> str | None:
        directory, name = posixpath.split(path.removesuffix(".md"))
        if not path:
            return _convert_anchor(anchor, markdown)
        if directory == "notebooks":
            target, anchor = name, "" if anchor.startswith("#explore-") else anchor
        elif name == "references":
            references = read_references(_BOOK_DIRECTORY / "references.bib")
            target, anchor = "pages/references.ipynb", anchor and references[anchor[1:]].anchor
        elif name in page_names:
            page = (_BOOK_DIRECTORY / f"{name}.md").read_text(encoding="utf-8")
            target, anchor = f"pages/{name}.ipynb", _convert_anchor(anchor, page)
        else:
            return None
        return posixpath.relpath(target, "pages" if source_directory == "book" else ".") + anchor

    return rewrite_links(resolve_url, markdown, source_directory)


def _convert_anchor(anchor: str, markdown: str) -> str:
    """Convert MyST's slug for a heading in `markdown` to JupyterLab's."""
    for heading in re.findall(r"(?m)^#+ (.*)", markdown):
        if default_slugify(heading) == anchor[1:]:
            return f"#{heading.replace(' ', '-')}"
    return anchor
