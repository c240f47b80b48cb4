"""Resolve each link to `references.md#key` as a citation of that entry, keeping its text."""

from typing import Any, cast

from docutils import nodes
from pybtex.plugin import register_plugin
from pybtex.style.formatting.plain import Style
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode
from sphinxcontrib.bibtex.domain import BibtexDomain

REFERENCES_DOCNAME = "book/references"

logger = logging.getLogger(__name__)


class SurnameFirstStyle(Style):
    """A bibliography style that starts each entry with the surname, as the citations do."""

    def __init__(self) -> None:
        super().__init__(name_style="lastfirst", abbreviate_names=True)


def register_bibliography_style() -> None:
    register_plugin("pybtex.style.formatting", "surname_first", SurnameFirstStyle)


class ResolveCitations(SphinxPostTransform):
    default_priority = 8  # before MyST, which would look for a heading of that name

    def run(self, **kwargs: Any) -> None:
        bibliography = cast(BibtexDomain, self.env.get_domain("cite"))
        entries = {citation.key: citation for citation in bibliography.citations}
        for link in list(self.document.findall(addnodes.pending_xref)):
            key = link.get("reftargetid")
            if link["reftarget"] != REFERENCES_DOCNAME or not key:
                continue
            text = nodes.inline("", "", *link[0].children)
            if key not in entries:
                logger.warning(f"references.bib has no entry {key!r}", location=link)
                link.replace_self(text)
                continue
            entry = entries[key]
            tooltip = entry.formatted_entry.text.render_as("text").replace("\\url ", "")
            citation = make_refnode(
                self.app.builder,
                link["refdoc"],
                REFERENCES_DOCNAME,
                entry.citation_id,
                text,
                tooltip,
            )
            citation["classes"].append("cite")
            link.replace_self(citation)
