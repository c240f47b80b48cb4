"""Report each cell's output on stderr as a Sphinx warning, including that of removed cells."""

from jupyter_cache import get_cache
from sphinx.application import Sphinx
from sphinx.util import logging

from .execution import read_notebook

logger = logging.getLogger(__name__)


def report_stderr(app: Sphinx, _doctree: object) -> None:
    docname = app.env.docname
    notebook = read_notebook(app.env, docname)
    execution = vars(app.env).get("nb_metadata", {}).get(docname, {}).get("exec_data")
    if notebook is None or not execution or not execution["succeeded"]:
        return
    cache = get_cache(app.config.nb_execution_cache_path)
    record_id, notebook = cache.merge_match_into_notebook(notebook)
    messages = [
        f"cell {number} wrote to stderr: {output.text.strip()}"
        for number, cell in enumerate(notebook.cells, start=1)
        for output in cell.get("outputs", [])
        if output.get("name") == "stderr"
    ]
    for message in messages:
        logger.warning(message, location=docname)
    if messages:
        cache.remove_cache(record_id)  # the cause may not be among the cache's inputs
