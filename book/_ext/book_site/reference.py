"""Expand `<!-- docstrings: NAME ... -->` into reference entries, from NumPy-style docstrings.

The entries are Markdown, not autodoc directives, because the course ships the same page as a
notebook, which Sphinx never sees.
"""

import doctest
import inspect
import re
import textwrap
from annotationlib import Format
from importlib import import_module
from operator import attrgetter

from sphinx.application import Sphinx

PLACEHOLDER = re.compile(r"(?m)^<!-- docstrings:([\w.\s]+)-->$")
_SECTION_HEADER = re.compile(r"(?m)^(\w[\w ]*)\n-{3,}\n")
_FIELD_SECTIONS = {"Parameters", "Attributes", "Methods", "Returns", "Yields", "Raises", "Warns"}


def expand_docstrings(markdown: str) -> str:
    """Replace each placeholder by an entry for each of its names, relative to `hard_edges`."""
    return PLACEHOLDER.sub(lambda match: "\n\n".join(map(format_entry, match[1].split())), markdown)


def resolve_name(name: str) -> object:
    package, attribute = import_module("hard_edges"), name.partition(".")[0]
    if not hasattr(package, attribute):
        import_module(f"hard_edges.{attribute}")  # a subpackage that is loaded lazily
    return attrgetter(name)(package)


def format_entry(name: str) -> str:
    """Format a heading, signature and docstring. A member of a class gets a lower heading."""
    target = resolve_name(name)
    if not (docstring := inspect.getdoc(target)):
        raise ValueError(f"hard_edges.{name} has no docstring.")
    parent_name = name.rpartition(".")[0]
    is_member = bool(parent_name) and inspect.isclass(resolve_name(parent_name))
    blocks = [f"{'####' if is_member else '###'} {name}"]
    if signature := _format_signature(target):
        prefix = name.rpartition(".")[2] if is_member else f"he.{name}"
        blocks.append(f"`{prefix}{signature}`")
    return "\n\n".join([*blocks, format_docstring(docstring)])


def _format_signature(target: object) -> str:
    """Format the parameters without annotations, since the docstring gives their types."""
    if not callable(target) or (inspect.isclass(target) and issubclass(target, Exception)):
        return ""
    parameters = inspect.signature(target, annotation_format=Format.STRING).parameters
    unannotated = [p.replace(annotation=p.empty) for p in parameters.values() if p.name != "self"]
    return re.sub(r"<class '(?:\w+\.)*(\w+)'>", r"\1", str(inspect.Signature(unannotated)))


def format_docstring(docstring: str) -> str:
    """Convert the sections to Markdown. Literals, emphasis and lists are Markdown already."""
    summary, *sections = _SECTION_HEADER.split(docstring)
    blocks = [_format_prose(summary)]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        format_body = _format_fields if title in _FIELD_SECTIONS else _format_prose
        blocks += [f"*{title}*", format_body(body)]
    return "\n\n".join(blocks)


def _format_fields(body: str) -> str:
    """Convert each `name : type` line and its indented description to a list item."""
    items = []
    for field in re.split(r"\n(?=\S)", body.strip()):
        header, _, description = field.partition("\n")
        name, separator, type_name = header.partition(" : ")
        type_name = re.sub(r'"[^"]*"', r"`\g<0>`", type_name)  # avoids typographic quotes
        label = f"`{name.replace('\\', '')}`" + (f" ({type_name})" if separator else "")
        text = ": ".join(filter(None, [label, textwrap.dedent(description).strip()]))
        items.append("- " + textwrap.indent(text, "  ").lstrip())
    return "\n".join(items)


def _format_prose(body: str) -> str:
    """Fence each doctest block, and drop the markup that only doctest or docutils reads."""
    paragraphs = []
    for paragraph in body.strip().split("\n\n"):
        if paragraph.startswith(">>>"):
            session = re.sub(rf" *# doctest:.*|{doctest.BLANKLINE_MARKER}", "", paragraph)
            paragraphs.append(f"```pycon\n{session}\n```")
        else:
            paragraphs.append(re.sub(r"::$", ":", paragraph))
    return "\n\n".join(paragraphs)


def expand_source(_app: Sphinx, _docname: str, source: list[str]) -> None:
    source[0] = expand_docstrings(source[0])
