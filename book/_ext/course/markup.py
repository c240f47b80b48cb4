"""Render a cell's Markdown, source and outputs as HTML for a slide."""

from html import escape

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .links import strip_links


def _add_mathjax_delimiters(tex: str, options: dict[str, bool]) -> str:
    return escape(rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)")


_PARSER = (
    MarkdownIt("commonmark", {"html": False, "typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, renderer=_add_mathjax_delimiters, double_inline=True)
)


def render_block(markdown: str) -> Markup:
    return Markup(_PARSER.render(strip_links(markdown)))


def render_inline(markdown: str) -> Markup:
    return Markup(_PARSER.renderInline(strip_links(markdown)))


def find_display_equations(markdown: str) -> list[str]:
    """Return the TeX of each `$$` block."""
    return [token.content for token in _PARSER.parse(markdown) if token.type == "math_block"]


def highlight_code(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())


def render_output(output: NotebookNode) -> Markup:
    """Render a DataFrame, a SymPy expression or plain text."""
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/latex" in data:
        return render_block(f"$$\n{data['text/latex'].strip('$')}\n$$")
    if 'class="dataframe"' in (html := data.get("text/html", "")):
        return Markup(html[html.index("<table") : html.index("</table>")] + "</table>")
    return Markup("<pre>{}</pre>").format(data["text/plain"].rstrip())
