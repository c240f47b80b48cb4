"""Render a student's Markdown as HTML that loads nothing and links to nothing."""

import re

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

# Links stay as text, which shows their URLs. Attached images are displayed after the text.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference"])
)
_ATTACHED_IMAGE = re.compile(r"!\[([^\]\n]*)\]\((?:attachment:[^)\n]*|picture)\)")
_DELIMITER = "\ue000"  # a private-use character, around the index of an extracted formula
_CODE_OR_TEX = re.compile(
    r"(?P<code>(?P<ticks>`+).+?(?P=ticks))"
    r"|\$\$.+?\$\$|\$(?:\\.|(?!\n\s*\n)[^$\\])+\$|\\\$|\\\(.+?\\\)|\\\[.+?\\\]"
    r"|\\begin\{(?P<environment>[a-z]+\*?)\}.+?\\end\{(?P=environment)\}",
    re.DOTALL,
)


def render_markdown(text: str) -> Markup:
    """Render `text`, and leave its TeX verbatim for MathJax, as JupyterLab does."""
    formulas: list[str] = []

    def extract_formula(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        formulas.append(escape(match[0]))
        return f"{_DELIMITER}{len(formulas) - 1}{_DELIMITER}"

    text = _ATTACHED_IMAGE.sub(r"(picture: \1)", text.replace(_DELIMITER, ""))
    html = _PARSER.render(_CODE_OR_TEX.sub(extract_formula, text))
    placeholders = {f"{_DELIMITER}{i}{_DELIMITER}": formula for i, formula in enumerate(formulas)}
    pattern = rf"{_DELIMITER}\d+{_DELIMITER}"
    return Markup(re.sub(pattern, lambda match: placeholders.get(match[0], ""), html))


def render_code_spans(message: str) -> Markup:
    """Render the backticks of a plain-text `message`, which may quote Python's `*` and `_`."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(message)))
