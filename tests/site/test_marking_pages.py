"""The marker's pages, in a browser."""

import shutil

import pytest

from book_format import read_lessons
from course.assignments import build_assignment
from course.decks import MATHJAX_PATH
from marker.cells import get_marked_cells
from marker.gradebook import Gradebook, Result
from marker.grading import Grade
from marker.history import Row
from marker.problems import GENERATORS, generate_assignment
from marker.reporting import write_answers_page, write_feedback_pages
from marker.written import WrittenAnswer
from support.marker_support import SECRET, edit_row
from support.repository import ROOT

PHONE_VIEWPORT = {"width": 360, "height": 800}
TEX_ERROR_SELECTOR = "[data-mml-node=merror], [data-mml-node=mtext][fill=red]"


def open_answers_page(page, directory, assignment, texts):
    columns = [cell.metadata.column for cell in get_marked_cells(assignment, "markdown").values()]
    answers = {name: dict.fromkeys(columns, WrittenAnswer(text)) for name, text in texts.items()}
    write_answers_page(directory, "week", assignment, answers, dict.fromkeys(texts, Row()))
    shutil.copy(MATHJAX_PATH, directory)
    page.goto((directory / "written.html").as_uri())
    page.evaluate("MathJax.startup.promise")


def test_answers_are_typeset_independently_and_fit_a_phone(page, tmp_path):
    texts = {
        "first": r"$\newcommand{\R}{\mathbb{R}} \boldsymbol{\theta} \in \R \cancel{x} \label{a}$",
        "second": r"$x \label{a}$ $$" + "x + " * 50 + "1$$",
        "third": r"$\R$",
    }
    page.set_viewport_size(PHONE_VIEWPORT)
    open_answers_page(page, tmp_path, generate_assignment("part_2", SECRET, "a")[0], texts)
    cells = page.locator(".answer").all()
    assert [cell.locator("mjx-container").count() for cell in cells] == [1, 2, 1]
    assert [cell.locator(TEX_ERROR_SELECTOR).count() for cell in cells] == [0, 0, 1]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]


def test_no_task_has_tex_error_or_raw_markdown(page, tmp_path):
    assignments = [build_assignment(lesson) for lesson in read_lessons(ROOT) if lesson.is_chapter]
    assignments += [generate_assignment(name, SECRET, "a")[0] for name in GENERATORS]
    for assignment in assignments:
        open_answers_page(page, tmp_path, assignment, {})
        assert page.locator(TEX_ERROR_SELECTOR).count() == 0
        text = " ".join(page.locator("blockquote").all_inner_texts())
        assert text and [mark for mark in ("**Marks", "`", "$", "](") if mark in text] == []


@pytest.mark.parametrize(
    ("typed", "is_provisional"),
    [({}, True), ({"Q2 written (of 6)": "0"}, False), ({"total": "3"}, False)],
)
def test_feedback_flags_provisional_total_and_fits_a_phone(page, tmp_path, typed, is_provisional):
    max_marks, results = {"Q1 code": 4, "Q2 written": 6}, {"a": Result({"Q1 code": 4}, [])}
    gradebook = Gradebook(tmp_path, max_marks)
    gradebook.write_results(results)
    edit_row(gradebook.path, "a", typed)
    grades = {"a": Grade(comments={"Q1 code": "A long hint. " * 9})}
    write_feedback_pages(tmp_path, "week", max_marks, gradebook.write_results(results), grades)
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto((tmp_path / "a.html").as_uri())
    assert ("Provisional: it leaves out Q2 written" in page.inner_text("body")) == is_provisional
    assert page.locator(".comment").first.bounding_box()["width"] > 0.8 * PHONE_VIEWPORT["width"]
