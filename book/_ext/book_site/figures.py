"""Apply cell metadata to figures: the number in the caption, and the dark theme's filter."""

from docutils import nodes
from sphinx.application import Sphinx


def annotate_figures(_app: Sphinx, doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.container):
        metadata = cell.get("cell_metadata", {})
        for figure in cell.findall(nodes.figure):
            if not metadata.get("invert_in_dark_theme", True):
                figure["classes"].append("shaded")
            if number := metadata.get("figure_number"):  # set by `cells.preprocess_notebook`
                label = nodes.inline("", f"Figure {number}", classes=["figure-number"])
                figure.next_node(nodes.caption)[:0] = [label, nodes.Text(" ")]
