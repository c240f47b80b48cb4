"""Prevent line breaks before a formula's punctuation, before a unit, and after a sign in code."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

MATH_SUFFIX_PATTERN = re.compile(r"[.,;:?)]+|-?th\b")
NO_BREAK_SPACE_PATTERN = re.compile(r"(?<=\d) (?=(?:m|cm|mm|ms|MB|°F)\b)|(?<=[Cc]hapter) (?=\d)")
# A hyphenated word of inline code that fits any column, or `-inf` anywhere outside a tag.
HYPHENATED_CODE_PATTERN = re.compile(
    r'(?<=<span class="pre">)(?=[^<]*-)[^<]{2,20}(?=<)|(?<![\w-])-(?:np\.)?inf\b(?![^<]*>)'
)
# The text of a resolved cross-reference is in an `inline` node.
PROSE_NODE_TYPES = (nodes.paragraph, nodes.caption, nodes.reference, nodes.inline, nodes.strong)


def prevent_line_breaks(_app: Sphinx, doctree: nodes.document, _docname: str) -> None:
    for parent in list(doctree.findall(lambda node: isinstance(node, PROSE_NODE_TYPES))):
        assert isinstance(parent, nodes.Element)
        for index, child in enumerate(parent.children):
            if not isinstance(child, nodes.Text):
                continue
            text = NO_BREAK_SPACE_PATTERN.sub("\N{NO-BREAK SPACE}", child)
            # A typeset formula is an inline block, so a browser may break the line after it.
            previous = parent[index - 1] if index else None
            if isinstance(previous, nodes.math) and (suffix := MATH_SUFFIX_PATTERN.match(text)):
                span = nodes.inline("", "", previous, nodes.Text(suffix[0]), classes=["unbroken"])
                parent[index - 1], text = span, text[suffix.end() :]
            parent[index] = nodes.Text(text)


def prevent_breaks_in_code(
    _app: Sphinx, _docname: str, _template: str, context: dict[str, Any], _doctree: object
) -> None:
    """Wrap each match in a span: a non-breaking hyphen would corrupt the code when it is copied."""
    if "body" in context:
        replacement = r'<span class="unbroken">\g<0></span>'
        context["body"] = HYPHENATED_CODE_PATTERN.sub(replacement, context["body"])
