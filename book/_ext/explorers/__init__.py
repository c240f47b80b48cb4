"""Replace a figure with an interactive explorer if its cell metadata has `"explorer": NAME`.

An explorer's markup is NAME.html in this directory, and its code is in `_static/explorers/NAME/`.
The figure remains visible as a fallback until that code has run.

Browsers refuse to fetch modules for a `file:` page, so each page with an explorer has an import map
that embeds the modules as `data:` URLs.
"""

import json
from base64 import b64encode
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

MARKUP_DIRECTORY = Path(__file__).parent
STATIC_DIRECTORY = MARKUP_DIRECTORY.parents[1] / "_static"
EXPLORER_NAMES = sorted(path.stem for path in MARKUP_DIRECTORY.glob("*.html"))

logger = logging.getLogger(__name__)


def list_modules(name: str) -> list[Path]:
    directories = [STATIC_DIRECTORY / "explorers" / child for child in ("shared", name)]
    return [path for directory in directories for path in sorted(directory.glob("*.js"))]


def build_import_map(names: list[str]) -> str:
    imports = {}
    for path in (path for name in names for path in list_modules(name)):
        specifier = path.relative_to(STATIC_DIRECTORY).as_posix()
        # sourceURL names the module in the browser's debugger and stack traces.
        source = path.read_bytes() + f"//# sourceURL={specifier}".encode()
        imports[specifier] = f"data:text/javascript;base64,{b64encode(source).decode()}"
    return json.dumps({"imports": imports})


def insert_explorers(app: Sphinx, doctree: nodes.document) -> None:
    inserted_names = set()
    for cell in list(doctree.findall(nodes.container)):
        name = cell.get("cell_metadata", {}).get("explorer")
        if name is None:
            continue
        figures = list(cell.findall(nodes.figure))
        if name not in EXPLORER_NAMES:
            error = f"does not exist: choose from {', '.join(EXPLORER_NAMES)}"
        elif name in inserted_names:
            error = "is on this page twice"
        elif len(figures) != 1:
            error = f"needs its cell to show one figure with a caption, got {len(figures)}"
        else:
            _insert_explorer(app, figures[0], name)
            inserted_names.add(name)
            continue
        logger.warning(f"the explorer {name!r} {error}", location=cell)


def _insert_explorer(app: Sphinx, fallback: nodes.figure, name: str) -> None:
    markup_path = MARKUP_DIRECTORY / f"{name}.html"
    explorer = nodes.raw("", markup_path.read_text(encoding="utf-8"), format="html", explorer=name)
    fallback.parent.insert(fallback.parent.index(fallback) + 1, explorer)
    fallback["classes"].append("explorer-still")
    # The anchor is on the parent, so that it works whichever child is visible.
    fallback.parent["ids"].append(anchor := f"explore-{name}")
    slugs = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    slugs[anchor] = (fallback.line, anchor, f"The {name} explorer")
    for path in [markup_path, *list_modules(name)]:
        app.env.note_dependency(str(path))


def add_explorer_assets(
    app: Sphinx, _docname: str, _template: str, _context: object, doctree: nodes.document | None
) -> None:
    # singlehtml output is only printed, and print shows the fallback figures.
    if doctree is None or app.builder.name == "singlehtml":
        return
    names = [node["explorer"] for node in doctree.findall(nodes.raw) if "explorer" in node]
    if not names:
        return
    app.add_css_file("explorers/explorers.css")
    app.add_js_file(None, body=build_import_map(names), type="importmap")
    for name in names:
        app.add_js_file(None, body=f'import "explorers/{name}/main.js";', type="module")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", insert_explorers)
    app.connect("html-page-context", add_explorer_assets)
    return {"parallel_read_safe": True}
