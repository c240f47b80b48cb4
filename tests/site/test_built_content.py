"""The content of the built pages, read without a browser."""

import re
import tomllib

import pytest
from bs4 import BeautifulSoup

from support.repository import ROOT
from support.sample_book import PAGES


def parse_page(site, docname):
    return BeautifulSoup((site / f"{docname}.html").read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("docname", PAGES)
def test_cell_outputs_contain_no_warning(site, docname):
    # Output on stderr has already failed the build, as test_build.py shows.
    outputs = parse_page(site, docname).select(".cell_output")
    text = "\n".join(output.get_text() for output in outputs)
    assert re.findall(r"(?m)^.*(?:\wWarning:|^WARNING).*$", text) == []


def test_checking_page_lists_every_planted_mistake(site):
    paths = ROOT.glob("tests/support/mistakes/*.toml")
    expected = sum(len(tomllib.loads(path.read_text("utf-8"))["mistake"]) for path in paths)
    cells = parse_page(site, "book/checking").select("#planted-mistakes td:last-child")
    assert sum(len(cell.text.split("; ")) for cell in cells) == expected
