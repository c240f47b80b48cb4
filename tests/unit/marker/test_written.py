"""`collect_written_answers` finds text, commented code, images and files."""

import base64
from copy import deepcopy

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from marker.cells import (
    make_check_cell,
    make_code_answer_cell,
    make_given_cell,
    make_handout,
    make_notebook,
    make_written_answer_cell,
)
from marker.history import Row
from marker.parsing import Attachment, read_cells
from marker.reporting import write_answers_page
from marker.submissions import find_submissions
from marker.written import collect_written_answers
from support.marker_support import copy_cell, find_cell, insert_after, write_notebook

IMAGE_BYTES = b"\x89PNG picture"
IMAGE_BASE64 = base64.b64encode(IMAGE_BYTES).decode()
ASSIGNMENT = make_notebook(
    [
        make_given_cell("markdown", "Opening", "opening"),
        make_given_cell("markdown", "## One\n\nDerive it.", "one-task-0"),
        make_written_answer_cell("one-written", "1", 2),
        make_given_cell("markdown", "## Two\n\nCompute it.", "two-task-0"),
        make_code_answer_cell("answer = ...  # a number", "two-answer"),
        make_written_answer_cell("two-written", "2", 1),
        make_check_cell("pass", "two-check", "2", 3),
    ]
)


@pytest.fixture
def notebook():
    return make_handout(deepcopy(ASSIGNMENT))


@pytest.fixture
def collect_answers(tmp_path, notebook):
    def write_and_collect(files=()):
        write_notebook(notebook, tmp_path / "week/student_a.ipynb")
        (submission,) = find_submissions(tmp_path / "week", [])
        return collect_written_answers(ASSIGNMENT, read_cells(submission, ASSIGNMENT), list(files))

    return write_and_collect


def test_code_without_prose_is_not_a_written_answer(notebook, collect_answers):
    insert_after(notebook, "two-answer", new_code_cell("answer = len('abc')"))
    assert [bool(answer) for answer in collect_answers().values()] == [False, False]


@pytest.mark.parametrize(
    "cell",
    [
        new_markdown_cell(attachments={"image.png": {"image/png": IMAGE_BASE64}}),
        new_markdown_cell(f"![](data:image/png;base64,{IMAGE_BASE64})"),
        new_code_cell(
            "Image(x)", outputs=[new_output("display_data", {"image/png": IMAGE_BASE64})]
        ),
    ],
)
def test_image_is_collected(notebook, collect_answers, cell):
    insert_after(notebook, "two-written", cell)
    answers = collect_answers()
    assert answers["2 written"].attachments == [Attachment("picture.png", IMAGE_BYTES)]
    assert not answers["1 written"]


@pytest.mark.parametrize(
    "source",
    [
        "# By symmetry.",
        "answer = 2  # by symmetry",
        '"""Symmetry."""',
        "print('It is by symmetry')",
    ],
)
@pytest.mark.parametrize("cell_id", ["two-answer", "two-written"])
def test_prose_in_code_is_collected(notebook, collect_answers, source, cell_id):
    find_cell(notebook, cell_id).update(new_code_cell(source, id=cell_id), metadata={})
    assert collect_answers()["2 written"].code_cells == [source]


def test_code_under_a_written_question_is_collected(notebook, collect_answers):
    insert_after(notebook, "one-written", new_code_cell("sympy.integrate(f)"))
    assert collect_answers()["1 written"].code_cells == ["sympy.integrate(f)"]


def test_text_in_raw_pasted_and_question_cells_is_collected(notebook, collect_answers):
    pasted = copy_cell(notebook, "one-written")
    pasted.source = "Pasted."
    find_cell(notebook, "two-task-0").source += "\nInline."
    insert_after(notebook, "two-written", new_raw_cell("Raw."), pasted)
    answers = collect_answers()
    assert [answer.text for answer in answers.values()] == ["", "Inline.\n\nRaw.\n\nPasted."]


def test_question_in_an_earlier_wording_is_not_an_answer(notebook, collect_answers):
    find_cell(notebook, "one-task-0").source = "## One\n\nProve it."
    assert not collect_answers()["1 written"]


def test_text_outside_every_question_is_shown_for_blank_answers(notebook, collect_answers):
    insert_after(notebook, "opening", new_markdown_cell("At the top."))
    find_cell(notebook, "two-written").source = "In place."
    answers = collect_answers().values()
    assert [(answer.text, answer.is_outside_question) for answer in answers] == [
        ("At the top.", True),
        ("In place.", False),
    ]


def test_replaced_image_changes_the_fingerprint(collect_answers):
    first, second = (
        collect_answers([Attachment("scan.png", content)])["1 written"].compute_fingerprint()
        for content in (b"first", b"second")
    )
    assert first != second


def test_page_shows_files_and_escapes_text(notebook, collect_answers, tmp_path):
    insert_after(notebook, "one-written", new_code_cell("# <b>bold</b>"))
    names = ["scan.JPG", "proof.pdf", "<i>page.html"]
    answers = {"student_a": collect_answers(Attachment(name, IMAGE_BYTES) for name in names)}
    write_answers_page(tmp_path, "week", ASSIGNMENT, answers, {"student_a": Row()})
    cell = BeautifulSoup((tmp_path / "written.html").read_bytes(), "html.parser").td
    assert cell.pre.text == "# <b>bold</b>"
    assert (tmp_path / cell.img["src"]).read_bytes() == IMAGE_BYTES
    assert [link.text for link in cell.select("a")] == ["proof.pdf"]
    assert "<i>page.html" in cell.text


@pytest.mark.parametrize("typed", ["", "Expand the square."])
def test_text_typed_in_a_task_of_another_edition_is_collected(notebook, collect_answers, typed):
    find_cell(notebook, "one-task-0").source = f"## One\n\nNow derive it.\n{typed}"
    assert collect_answers()["1 written"].text == typed
