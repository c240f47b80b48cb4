"""`python -m course` after a Sphinx build of a sample book."""

import nbformat
import pytest

from course.links import INSTRUCTOR_PAGES
from support.repository import ROOT
from support.sample_book import TOC, SampleBook, make_code_cell
from support.sample_course import TEACHING, run_course_build


@pytest.fixture
def book(tmp_path):
    book = SampleBook(tmp_path, make_code_cell("open('runs.txt', 'a').write('run')\n6 * 7"))
    book.write("_toc.yml", TOC + "      - file: book/teaching\n")
    book.write("book/teaching.md", "# Teaching\n\n## Chapter by chapter\n")
    book.write("LICENSE", (ROOT / "LICENSE").read_text("utf-8"))
    book.write("book/lecture.yml", "{symbols: {}, slides: []}")
    for name in set(INSTRUCTOR_PAGES) - {"teaching"}:
        book.write(f"book/{name}.md", f"# {name}\n")
    return book


def test_guide_and_outputs_track_the_notebook_with_one_execution(book):
    notebook = nbformat.read(book.chapter, as_version=4)
    for answer in ["First answer", "Second answer"]:
        notebook.metadata.teaching = TEACHING | {"question": {"ask": "Why?", "answer": answer}}
        nbformat.write(notebook, book.chapter)
        process = book.build()
        assert process.returncode == 0, process.stdout
        guide = book.html("book/teaching").article
        assert answer in guide.text
        assert "Either | or" in [cell.text for cell in guide.select("td")]

    process = run_course_build(book.root)
    assert process.returncode == 0, process.stderr
    executed = nbformat.read(book.root / "_build/course/instructor/01_sample.ipynb", as_version=4)
    assert executed.cells[1].outputs[0].data["text/plain"] == "42"
    assert (book.root / "notebooks/runs.txt").read_text("utf-8") == "run"

    notebook.cells[1].source = "6 * 9"
    nbformat.write(notebook, book.chapter)
    process = run_course_build(book.root)
    assert process.returncode == 1
    assert "no current outputs for 01_sample.ipynb" in process.stderr
