"""Write the text of every section to `passages.js`, the index for `_static/search.js`.

Sphinx's search requires every query term on one page, so it finds nothing for an error message
that contains the reader's variable names. It also cannot show excerpts on a `file:` page.
"""

import json
import re
from collections.abc import Iterator
from html.entities import html5
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

EXCLUDED_NODE_TYPES = (
    nodes.section | nodes.title | nodes.raw | nodes.comment | nodes.math_block | nodes.image
)
TEX_SYMBOLS = dict(infty="∞", mid="|", sim="~", propto="∝", sqrt="√", dots="…", to="→")
TEX_FUNCTIONS = {"log", "exp", "max", "min", "Pr"}
# Score multipliers. The API's one-word titles match easily, and teaching notes repeat the chapters.
WEIGHT_BY_PAGE_PREFIX = {"notebooks/": 1.0, "book/installing": 1.0, "book/package": 0.6}
SECONDARY_WEIGHT = 0.35  # of an exercise, a summary, or any other page


def convert_tex_to_text(tex: str) -> str:
    """Approximate `tex` in Unicode. Most TeX symbols have an HTML entity of the same name."""

    def convert_command(command: re.Match[str]) -> str:
        name = command[1]
        return name if name in TEX_FUNCTIONS else TEX_SYMBOLS.get(name, html5.get(f"{name};", " "))

    tex = re.sub(r"\\t?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2", tex)
    return re.sub(r"[\\{}_^]", "", re.sub(r"\\([a-zA-Z]+|.)", convert_command, tex))


def extract_text(node: nodes.Node) -> Iterator[str]:
    """Yield the text fragments under `node`, excluding those of its subsections."""
    for child in node.children:
        if isinstance(child, nodes.Text):
            yield child.astext()
        elif isinstance(child, nodes.math):
            yield convert_tex_to_text(child.astext())
        elif not isinstance(child, EXCLUDED_NODE_TYPES):
            yield from extract_text(child)
            if not isinstance(child, nodes.Inline):
                yield " "


def extract_parent_titles(section: nodes.section) -> Iterator[str]:
    """Yield the titles of the sections that contain `section`, the page's title last."""
    while isinstance(section.parent, nodes.section):
        section = section.parent
        yield "".join(extract_text(section[0]))


def get_weight(docname: str, section: nodes.section) -> float:
    if "exercise" in section["classes"] or section[0].astext() == "Summary":
        return SECONDARY_WEIGHT
    for prefix, weight in WEIGHT_BY_PAGE_PREFIX.items():
        if docname.startswith(prefix):
            return weight
    return SECONDARY_WEIGHT


class SearchIndex:
    def __init__(self) -> None:
        self.passages: list[dict[str, str | float]] = []

    def add_page(self, app: Sphinx, doctree: nodes.document, docname: str) -> None:
        self.passages.extend(
            {
                "url": f"{app.builder.get_target_uri(docname)}#{section['ids'][0]}",
                "page": app.env.titles[docname].astext(),
                "weight": get_weight(docname, section),
                "title": "".join(extract_text(section[0])),
                "parents": " ".join(extract_parent_titles(section)),
                "text": " ".join("".join(extract_text(section)).split()),
            }
            for section in doctree.findall(nodes.section)
        )

    def write_script(self, app: Sphinx, error: Exception | None) -> None:
        if error is None:
            # The ranking is a stable sort, so this puts a chapter first among equal scores.
            self.passages.sort(key=lambda passage: not str(passage["url"]).startswith("notebooks/"))
            script = f"window.PASSAGES = {json.dumps(self.passages)};\n"
            Path(app.outdir, "passages.js").write_text(script, encoding="utf-8")
