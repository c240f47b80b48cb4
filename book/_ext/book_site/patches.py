"""All patches to other libraries' internals. pyproject.toml bounds their versions."""

import re
from functools import partialmethod
from typing import Any

from jupyter_cache.cache.main import JupyterCacheBase
from sphinx.application import Sphinx

_INLINE_IMAGE_SIZE_PATTERN = re.compile(r'(<img [^>]*)style="width: (\d+)px; height: (\d+)px;"')


def restrict_hashed_metadata() -> None:
    """Exclude captions, alt text and slides from jupyter-cache's hash of a cell's metadata.

    MyST-NB does not expose the `cell_metadata` option. Tags are hashed, as some affect execution.
    """
    method = partialmethod(JupyterCacheBase.create_hashed_notebook, cell_metadata=["tags"])
    JupyterCacheBase.create_hashed_notebook = method


def disable_thebe(app: Sphinx) -> None:
    """Disconnect Thebe, which Jupyter Book always loads and whose duplicate script logs errors."""
    for event in ["env-before-read-docs", "doctree-resolved"]:
        for listener in list(app.events.listeners[event]):
            if listener.handler.__module__ == "sphinx_thebe":
                app.disconnect(listener.id)


def fail_on_any_warning(app: Sphinx) -> None:
    """Act as `-W --keep-going`: report every warning, then exit with an error."""
    app.keep_going = True
    app.warningiserror = False


def rewrite_page_body(
    _app: Sphinx, _docname: str, _template: str, context: dict[str, Any], _doctree: object
) -> None:
    """Fix the image sizes and `<summary>` labels that docutils and MyST-NB write."""
    if "body" not in context:
        return
    # An inline height overrides `height: auto`, and distorts an image in a narrower column.
    # Attributes do not, and still reserve the image's space before it loads.
    body = _INLINE_IMAGE_SIZE_PATTERN.sub(r'\1width="\2" height="\3"', context["body"])
    # This aria-label hides a collapsed cell's visible label from screen readers and voice control.
    context["body"] = body.replace('<summary aria-label="Toggle hidden content">', "<summary>")
