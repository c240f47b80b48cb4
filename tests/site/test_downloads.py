"""The site's `downloads/` directory, and the notebooks in it."""

import re
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from book_format import get_tags, read_lessons
from book_site.downloads import prepare_downloads, publish_downloads
from course.downloads import build_standalone_notebook
from course.links import LINK
from support.notebook_rules import CASE_STUDY_INSTALL_PATTERN, is_case_study
from support.repository import ROOT
from support.sample_book import SampleBook

LESSONS = read_lessons(ROOT)
parametrize_lessons = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def join_markdown(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def list_download_links(site):
    page = BeautifulSoup((site / "book/index.html").read_bytes(), "html.parser")
    return [link["href"].removeprefix("../downloads/") for link in page.select("#offered a")]


@parametrize_lessons
def test_download_has_outputs_captions_and_no_broken_link(site, lesson):
    notebook = nbformat.read(site / "downloads" / lesson.file, as_version=4)
    text = join_markdown(notebook)
    figures = [cell for cell in lesson.notebook.cells if "mystnb" in cell.metadata]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= len(figures) > 0
    assert text.count("> **Figure") == len(figures)
    headings = {f"#{title.replace(' ', '-')}" for title in re.findall(r"(?m)^#+ (.*)", text)}
    for link in LINK.finditer(text):
        assert not link["file"] and link["anchor"].replace("`", "") in {
            heading.replace("`", "") for heading in headings
        }, link[0]
    if is_case_study(Path(lesson.file)):
        assert CASE_STUDY_INSTALL_PATTERN.search(text) and ".whl" not in text
    else:
        (wheel,) = re.findall(r"`%pip install (\S+)`", text)
        assert (site / "downloads" / wheel).is_file()


@parametrize_lessons
def test_collapsed_headings_hide_the_solutions_and_nothing_else(lesson):
    is_collapsed = False
    for cell in build_standalone_notebook(ROOT, lesson, "").cells:
        if cell.cell_type == "markdown" and re.match(r"#{1,4} ", cell.source):
            is_collapsed = cell.metadata.get("jp-MarkdownHeadingCollapsed", False)
        if not cell.id.endswith("-caption"):
            assert is_collapsed == ("solution" in get_tags(cell)), cell.source


@parametrize_lessons
def test_install_lines_name_the_python_version(site, lesson):
    expected = f"Python {(ROOT / '.python-version').read_text(encoding='utf-8').strip()}"
    page = BeautifulSoup((site / f"notebooks/{lesson.name}.html").read_bytes(), "html.parser")
    for text in [
        page.select_one("article").get_text(),
        join_markdown(nbformat.read(site / "downloads" / lesson.file, as_version=4)),
        join_markdown(build_standalone_notebook(ROOT, lesson, "https://site.example/book")),
    ]:
        (line,) = re.findall(r"To run this notebook.*", text)
        assert expected in line


@parametrize_lessons
def test_download_links_resolve_under_base_url(site, lesson):
    text = join_markdown(build_standalone_notebook(ROOT, lesson, "https://site.example/book"))
    links = re.findall(r"https://site\.example/book/([^#`)]+)(?:#([^)]+))?", text)
    assert any(file.endswith(".whl") for file, _ in links) != is_case_study(Path(lesson.file))
    for file, anchor in links:
        assert not anchor or f'id="{anchor}"' in (site / file).read_text(encoding="utf-8"), anchor
        assert (site / file).is_file()


def test_index_page_links_to_wheel_and_sdist(site):
    wheel, sdist, *_ = list_download_links(site)
    assert "hard_edges/data/nile.csv" in zipfile.ZipFile(site / "downloads" / wheel).namelist()
    with tarfile.open(site / "downloads" / sdist) as archive:
        assert any(name.endswith("/_toc.yml") for name in archive.getnames())


@pytest.mark.parametrize("edited_path", ["book/index.md", "notebooks/hard_edges/solver.py"])
def test_published_pdf_is_kept_until_sources_change(tmp_path, edited_path):
    book = SampleBook(tmp_path)
    book.write("_build/html/book/index.html", '<span id="offered"></span>')
    book.write("book.pdf", "")
    prepare_downloads(book.root, book.site)
    publish_downloads(book.site, pdf=tmp_path / "book.pdf")
    prepare_downloads(book.root, book.site)
    assert "hard-edges.pdf" in list_download_links(book.site)
    book.write(edited_path, "# Edited")
    prepare_downloads(book.root, book.site)
    assert len(list_download_links(book.site)) == 2
