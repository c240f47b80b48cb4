"""Convert JupyterLab's heading anchors (`#The-wall`) in links to MyST's slugs (`#the-wall`)."""

from typing import Any

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx import addnodes
from sphinx.transforms import SphinxTransform

from .citations import REFERENCES_DOCNAME


class SlugifyAnchors(SphinxTransform):
    default_priority = 400  # before MyST resolves the links within a page

    def apply(self, **kwargs: Any) -> None:
        for link in self.document.findall(addnodes.pending_xref):
            if link.get("reftargetid") and link["reftarget"] != REFERENCES_DOCNAME:
                link["reftargetid"] = default_slugify(link["reftargetid"])
        for local_link in self.document.findall(nodes.reference):
            if local_link.get("id_link"):
                local_link["refuri"] = "#" + default_slugify(local_link["refuri"])
