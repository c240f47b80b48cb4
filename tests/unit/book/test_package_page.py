"""Test the entries that the package's page generates from docstrings."""

import inspect
import re
from textwrap import dedent

import pytest

import hard_edges as he
from book_site.reference import (
    PLACEHOLDER,
    expand_docstrings,
    format_docstring,
    format_entry,
    resolve_name,
)
from course.pages import convert_pages
from support.repository import ROOT

PAGE = (ROOT / "book" / "package.md").read_text(encoding="utf-8")
DOCUMENTED_NAMES = " ".join(PLACEHOLDER.findall(PAGE)).split()
CALLABLE_NAMES = [name for name in DOCUMENTED_NAMES if callable(resolve_name(name))]


def test_page_documents_every_top_level_callable():
    assert {name for name in he.__all__ if callable(getattr(he, name))} <= set(DOCUMENTED_NAMES)


@pytest.mark.parametrize("name", CALLABLE_NAMES)
def test_public_callable_has_examples_section(name):
    assert re.search(r"(?ms)^Examples\n-+\n.*^>>> ", inspect.getdoc(resolve_name(name)))


@pytest.mark.parametrize("name", DOCUMENTED_NAMES)
def test_entry_has_no_unconverted_restructuredtext(name):
    prose = re.sub(r"(?s)```pycon.*?```", "", format_entry(name))
    assert re.findall(r"(?m)^\s*(?:\.\. |[-=+]{3}|>>>).*|:\w+:`.*|.*`_\b", prose) == []


def test_expand_docstrings_replaces_every_placeholder():
    markdown = expand_docstrings(PAGE)
    assert "<!--" not in markdown
    assert "\n### solve\n\n`he.solve(model)`\n" in markdown
    assert "\n#### Edges.sample\n\n`sample(size, *, rng=None)`\n" in markdown


def test_course_page_has_entries_and_refers_to_bundled_package():
    markdown = convert_pages(ROOT, ["package"])["package"]
    assert "\n### solve\n" in markdown
    assert "`hard_edges/`" in markdown


def test_format_entry_rejects_missing_docstring(monkeypatch):
    monkeypatch.setattr(he.seed, "__doc__", None)
    with pytest.raises(ValueError, match=r"hard_edges\.seed has no docstring"):
        format_entry("seed")


def test_format_docstring_converts_each_section():
    docstring = """\
        Sum ``values``.

        Parameters
        ----------
        *values : float or "nan"
            The terms.

            A second paragraph.

        Raises
        ------
        ValueError
            If there are none.

        Examples
        --------
        >>> add(1, 2)  # doctest: +ELLIPSIS
        3"""
    expected = """\
        Sum ``values``.

        *Parameters*

        - `*values` (float or `"nan"`): The terms.

          A second paragraph.

        *Raises*

        - `ValueError`: If there are none.

        *Examples*

        ```pycon
        >>> add(1, 2)
        3
        ```"""
    assert format_docstring(dedent(docstring)) == dedent(expected)
