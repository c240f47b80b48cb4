"""`build_course` on a sample chapter."""

import re
import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup

from course.build import build_course
from course.links import LINK
from support.repository import ROOT
from support.sample_course import make_sample_lesson

parametrize_audience = pytest.mark.parametrize("audience", ["student", "instructor"])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("sample") / "course"
    build_course(ROOT, [make_sample_lesson()], output_directory)
    return output_directory


def read_page(course, name, audience="student"):
    notebook = nbformat.read(course / audience / f"pages/{name}.ipynb", as_version=4)
    return "\n".join(cell.source for cell in notebook.cells)


def read_cells(course, audience):
    return nbformat.read(course / audience / "01_sample.ipynb", as_version=4).cells


def test_student_notebook_omits_solutions_notes_and_outputs(course):
    assert "SECRET" not in (course / "student/01_sample.ipynb").read_text("utf-8")
    assert not any(cell.get("outputs") for cell in read_cells(course, "student"))


def test_student_notebook_has_answer_cell_after_each_exercise(course):
    _, written, _, stub, reasoning = read_cells(course, "student")[-5:]
    assert reasoning.source.startswith("**Your reasoning for exercise 1.2.**")
    assert (written.cell_type, stub.cell_type) == ("markdown", "code")
    assert written.source.startswith("**Your answer to exercise 1.1.**")
    assert stub.source == 'he.exercises.check("1.2", ...)'


def test_instructor_notebook_keeps_solutions_outputs_and_notes(course):
    text = (course / "instructor/01_sample.ipynb").read_text("utf-8")
    for expected in ["SECRET derivation", "Exercise 1.2: correct.", "SECRET answer", "30–90"]:
        assert expected in text


@parametrize_audience
def test_notebook_removes_or_hides_tagged_cells(course, audience):
    text = (course / audience / "01_sample.ipynb").read_text("utf-8")
    assert "hidden_assertion" not in text
    assert "pip install ." not in text
    hidden = [cell.source for cell in read_cells(course, audience) if "jupyter" in cell.metadata]
    assert hidden == ["draw()"]


def test_notebook_links_resolve_within_the_directory(course):
    introduction = read_cells(course, "student")[0].source
    assert [link["file"] + (link["anchor"] or "") for link in LINK.finditer(introduction)] == [
        "pages/references.ipynb#MacKay-2003",
        "pages/notation.ipynb",
        "01_sample.ipynb#Exercises",
    ]
    assert "\nthe first page and" in introduction
    assert re.search(r"# MacKay 2003\n\n.*MacKay", read_page(course, "references"))


@parametrize_audience
def test_notebook_keeps_figure_caption(course, audience):
    assert "> **Figure 1.1.** It is navy." in [cell.source for cell in read_cells(course, audience)]


def test_student_pages_omit_teaching_guide_and_make_commands(course):
    assert "## A 14-week course" in read_page(course, "teaching", "instructor")
    names = [path.stem for path in (course / "student/pages").iterdir()]
    assert "teaching" not in names
    assert not any("`make" in read_page(course, name) for name in names)


def test_page_expands_include_directive(course):
    assert "GPL-3" in read_page(course, "data")


def test_student_directory_imports_bundled_package_and_data(course):
    program = "import hard_edges as he; print(he.__file__, len(he.data.load('nile')))"
    stdout = subprocess.check_output([sys.executable, "-Bc", program], cwd=course / "student")
    assert stdout.decode().strip() == f"{course / 'student/hard_edges/__init__.py'} 100"


def test_student_requirements_are_pinned_and_omit_build_tools(course):
    requirements = (course / "student/requirements.txt").read_text("utf-8")
    assert re.search("-c constraints.txt.*pymc.*jupyterlab", requirements, re.DOTALL)
    assert "jupyter-book" not in requirements
    constraints = (course / "student/constraints.txt").read_text("utf-8")
    assert constraints == (ROOT / "requirements.txt").read_text("utf-8")


def test_deck_renders_each_slide_type(course):
    deck = BeautifulSoup((course / "slides/01_sample.html").read_text("utf-8"), "html.parser")
    text, equation, figure, source, table = deck.select(".content .body")
    assert text.text.strip() == "A <b>tag</b> stays text."
    assert "".join(equation.text.split()) == r"\(b\):anumber\(c\):anumber\[b<c\]"
    assert deck.select_one(".question").find_next_sibling("section").h2.text == "A table"
    assert figure.img["alt"] == 'A "navy" wall'
    assert source.pre.text == "small = 1 < 2"
    assert table.td.text == "0.25"
    assert all(slide.aside.text.strip() for slide in deck.select("section"))
    assert not any("SECRET" in frame.text for frame in deck.select(".frame"))


@pytest.mark.parametrize("output", ["Exercise 1.2: not answered yet.", "Exercise 1.1: correct."])
def test_build_rejects_failed_solution_and_keeps_previous_course(course, output):
    with pytest.raises(ValueError, match=r"'correct' for the solution of exercise 1\.2"):
        build_course(ROOT, [make_sample_lesson(check_output=output)], course)
    assert (course / "slides/01_sample.html").exists()


def test_rebuild_removes_stale_files(tmp_path):
    (tmp_path / "course/student").mkdir(parents=True)
    (tmp_path / "course/student/renamed.ipynb").touch()
    build_course(ROOT, [make_sample_lesson()], tmp_path / "course")
    assert not list(tmp_path.rglob("renamed.ipynb"))
