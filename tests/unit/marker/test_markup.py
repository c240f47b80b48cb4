"""The rendering of students' Markdown and of the marker's messages."""

import pytest
from bs4 import BeautifulSoup

from marker.markup import render_code_spans, render_markdown


def parse_rendered(text):
    return BeautifulSoup(render_markdown(text), "html.parser")


@pytest.mark.parametrize(
    "tex",
    [
        r"$a*b*c \{ x_1, y_1 \} < 2$",
        "$$\na \\\\\n+ b\n=\nc\n$$",
        "\\begin{align*}\na &= b*c \\\\\n- d &= e*f\n\\end{align*}",
        r"\(a*b*c\)",
        r"\$5 or \$6",
    ],
)
def test_render_markdown_keeps_tex_verbatim(tex):
    page = parse_rendered(f"`$` **so**\n{tex}")
    assert [element.name for element in page.find_all()] == ["p", "code", "strong", "br"]
    assert page.p.text == f"$ so\n{tex}"


def test_render_markdown_does_not_split_table_cell_inside_formula():
    page = parse_rendered("| a | b |\n|---|---|\n| $P(x|y)$ | 2 |")
    assert [cell.text for cell in page.select("td")] == ["$P(x|y)$", "2"]


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x.png> $<b>$",
        "[a](https://site.example) ![b](https://site.example/b.png) <https://site.example>",
        "[1]: https://site.example",
    ],
)
def test_render_markdown_keeps_html_and_links_as_text(text):
    (element,) = parse_rendered(text).find_all()
    assert element.text == text


def test_render_code_spans_escapes_and_applies_no_other_markdown():
    assert render_code_spans("`a<b` is 2*x*y") == "<code>a&lt;b</code> is 2*x*y"
