"""Preprocess a notebook for MyST-NB: label hidden cells, number figures and mark solutions."""

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from book_format import get_tags, number_figures

from .exercises import mark_solutions

logger = logging.getLogger(__name__)


def label_hidden_input(cell: NotebookNode) -> None:
    """Use the leading comment of a `hide-input` cell as its label, instead of "Show the code"."""
    if "hide-input" in get_tags(cell) and cell.source.startswith("# "):
        label = cell.source.partition("\n")[0].removeprefix("# ").replace("`", "")
        prompts = dict.fromkeys(["code_prompt_show", "code_prompt_hide"], label)
        cell.metadata.setdefault("mystnb", {}).update(prompts)


def preprocess_notebook(app: Sphinx, docname: str, source: list[str]) -> None:
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    figure_numbers = number_figures(notebook)
    for cell in notebook.cells:
        label_hidden_input(cell)
        if number := figure_numbers.get(cell.get("id")):
            cell.metadata["figure_number"] = number
    try:
        mark_solutions(notebook)
    except ValueError as error:
        logger.warning(str(error), location=docname)
    source[0] = nbformat.writes(notebook)
