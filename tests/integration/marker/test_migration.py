"""Files of format version 1 still open, and are marked against the keys they were issued with.

`support/fixtures/marker_v1.zip` was written by release 0.1.0, with the secret SECRET:

- `issued/`: student_a's four problem sets, and the handout of chapter 6.
- `keys.json`: the values and tolerances of four students.
- `week/`: four correct submissions of part_1. student_b answers in appended cells, student_c
  has a cell that fails, and student_d's file has Canvas's name.
- `week-marks/`: their marks after two runs, then edited: student_a's written mark from 2 to 3, and
  a total and a note for student_c.
"""

import json
import shutil
from functools import cache, partial
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest

from book_format import read_lessons
from course.assignments import build_assignment
from marker.cells import make_handout
from marker.gradebook import Gradebook, Result
from marker.marking import mark_directory
from marker.matching import select_version
from marker.parsing import read_cells
from marker.problems import GENERATORS, generate_assignment, generate_versions
from marker.submissions import Submission
from support.marker_support import SECRET, edit_row, find_cell, read_rows, write_notebook
from support.repository import ROOT

WRITTEN_HEADING = "Q5 written (of 4)"
MAX_MARKS = {f"Q{number} code": 4 for number in range(1, 5)} | {"Q5 written": 4}


@pytest.fixture
def directory(tmp_path):
    with ZipFile(ROOT / "tests/support/fixtures/marker_v1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def select_key(path, versions):
    cells = read_cells(Submission("student_a", files={path: path.name}), versions[0][0])
    return list(select_version(cells, versions)[1].values())


@pytest.mark.parametrize("name", GENERATORS)
def test_issued_set_is_matched_to_its_versions_key(directory, name):
    expected = json.loads((directory / "keys.json").read_bytes())[name]
    for student, key in expected.items():
        _, actual = generate_assignment(name, SECRET, student, version=1)
        np.testing.assert_allclose(list(actual.values()), key, rtol=1e-6)
    versions = generate_versions(name, SECRET, "student_a")
    path = directory / f"issued/{name}.ipynb"
    np.testing.assert_allclose(select_key(path, versions), expected["student_a"], rtol=1e-6)

    notebook = nbformat.read(path, as_version=4)
    notebook.cells.remove(find_cell(notebook, f"{name}-data"))
    write_notebook(notebook, path)
    np.testing.assert_allclose(select_key(path, versions), expected["student_a"], rtol=1e-6)

    write_notebook(make_handout(versions[0][0]), path)
    assert select_key(path, versions) == list(versions[0][1].values())


def test_marks_directory_is_migrated_and_marked_again(directory):
    get_versions = cache(partial(generate_versions, "part_1", SECRET))
    path = directory / "week-marks/marks.csv"
    version_1_sheet = path.read_bytes()
    resubmitted = directory / "week/student_a.ipynb"
    resubmitted.write_text(resubmitted.read_text("utf-8").replace("The essay", "A new essay"))
    mark_directory("part_1", get_versions, directory / "week")
    rows = read_rows(path)
    assert {
        name: (row[WRITTEN_HEADING], row["total"], row["tutor group"]) for name, row in rows.items()
    } == {
        "student_a": ("3", "19", "1"),
        "student_b": ("", "16", "2"),
        "student_c": ("", "10", "2"),
        "student_d": ("4", "20", "1"),
    }
    assert {student: row["problems"] for student, row in rows.items()} == {
        "student_a": "The answer for Q5 written changed after its mark was entered.",
        "student_b": "",
        "student_c": "The cell that starts `1 / 0` failed: ZeroDivisionError: division by zero. "
        "The typed total is kept. The marks give 16. Two days late.",
        "student_d": "",
    }
    assert sorted(page.stem for page in path.parent.glob("feedback/*")) == sorted(rows)
    assert "Two days late" not in (path.parent / "feedback/student_c.html").read_text("utf-8")

    path.write_bytes(version_1_sheet)  # saved again by a spreadsheet that was left open
    mark_directory("part_1", get_versions, directory / "week")
    assert {student: row["total"] for student, row in read_rows(path).items()} == {
        student: row["total"] for student, row in rows.items()
    }


def test_sheet_migrates_with_only_its_computed_marks(directory):
    marks_directory = directory / "week-marks"
    for name in ("feedback", ".runs"):
        shutil.rmtree(marks_directory / name)
    (marks_directory / "written.html").unlink()
    edit_row(marks_directory / "marks.csv", "student_a", {WRITTEN_HEADING: "2"})
    result = Result({f"Q{number} code": 1 for number in range(1, 5)}, [])
    students = ["student_a", "student_b", "student_c"]
    rows = Gradebook(marks_directory, MAX_MARKS).write_results(dict.fromkeys(students, result))
    assert [rows[student].cells["total"] for student in students] == ["6", "4", "10"]


def test_chapter_6_handout_is_marked(directory):
    lesson = next(lesson for lesson in read_lessons(ROOT) if lesson.name.startswith("06_"))
    solution = lesson.notebook.cells[-2].source.replace(", strict=True", "")
    shuffle = "soft_heights = rng.permuted(soft_heights, axis=0)\nhe.exercises.check("
    for student, source in {
        "student_a": solution,
        "student_b": solution.replace("he.exercises.check(", shuffle),
    }.items():
        notebook = nbformat.read(directory / "issued/chapter_06.ipynb", as_version=4)
        find_cell(notebook, "exercise-6-4-answer").source = source
        write_notebook(notebook, directory / f"week_6/{student}.ipynb")
    versions = [(build_assignment(lesson), {})]
    output_directory = mark_directory("chapter_06", lambda _: versions, directory / "week_6")
    rows = read_rows(output_directory / "marks.csv").values()
    assert [(row["6.4 code (of 5)"], row["problems"]) for row in rows] == [("5", ""), ("0", "")]
