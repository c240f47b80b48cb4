"""Matching submitted files to students, under the names that Canvas and Moodle give them."""

import pytest

from marker.cells import (
    make_given_cell,
    make_notebook,
)
from marker.matching import match_submissions
from marker.submissions import find_submissions
from support.marker_support import find_cell, get_part_2_versions, issue_part_2, write_notebook

ROSTER = ["student_a", "student_b", "student_c"]
CHAPTER = make_notebook([make_given_cell("markdown", "Opening", "opening")])
SUBMISSION_NAMES = [
    "student_a.ipynb",
    "student_a/work.ipynb",
    "student_a (1).ipynb",
    "astudent_1001_90001_student_a.ipynb",
    "astudent_LATE_1001_90001_student_a-2.ipynb",
    "A Student_77_assignsubmission_file_/student_a.ipynb",
    "A Student_77_assignsubmission_file/student_a.ipynb",
    "A Student_77_assignsubmission_file_student_a.ipynb",
]


@pytest.fixture
def match_files(tmp_path):
    def write_and_match(files, roster=ROSTER):
        """`files` maps names to the students whose problem set they hold, or to a notebook."""
        is_chapter = CHAPTER in files.values()
        for name, content in files.items():
            notebook = issue_part_2(content) if isinstance(content, str) else content
            write_notebook(notebook, tmp_path / name)
        get_versions = (lambda _: [(CHAPTER, {})]) if is_chapter else get_part_2_versions
        matches = match_submissions(find_submissions(tmp_path, roster), roster, get_versions)
        return {m.submission.name: (m.student, " ".join(m.problems)) for m in matches}

    return write_and_match


@pytest.mark.parametrize("roster", [ROSTER, []])
@pytest.mark.parametrize("name", SUBMISSION_NAMES)
def test_problem_set_is_matched_to_its_id(match_files, name, roster):
    assert list(match_files({name: "student_a"}, roster).values()) == [("student_a", "")]


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("astudent_1001_90001_chapter_02.ipynb", "1001"),
        ("astudent_1001_90001_chapter_02.ipynb", "Student A"),
        ("Student A_77_assignsubmission_file_/chapter_02.ipynb", "student a"),
        ("STUDENT_A.ipynb", "student_a"),
        ("group_1_2024_a.ipynb", "group_1_2024_a"),
    ],
)
def test_chapter_is_matched_by_account(match_files, name, student):
    assert list(match_files({name: CHAPTER}, [student, "77"]).values()) == [(student, "")]


def test_without_roster_an_account_has_one_name_for_all_uploads(match_files, tmp_path):
    (tmp_path / "astudent_1001_90002_photo.jpg").write_bytes(b"picture")
    matches = match_files({"astudent_late_1001_90001_chapter_02.ipynb": CHAPTER}, [])
    assert matches == {"astudent_1001": ("astudent_1001", "")}


def test_renamed_problem_set_is_matched_by_its_data(match_files):
    student, problem = match_files({"x_1_900_final.ipynb": "student_b"})["x_1"]
    assert student == "student_b" and "matched by its data" in problem


@pytest.mark.parametrize(
    ("roster", "problem"), [(ROSTER, "matches nobody on the roster"), ([], "--roster")]
)
def test_unknown_submission_is_reported_and_has_no_key(match_files, roster, problem):
    matches = match_files({"student_a.ipynb": "student_a", "final.ipynb": "visitor"}, roster)
    assert matches["final"][0] is None and problem in matches["final"][1]


def test_two_accounts_with_one_id_are_both_reported(match_files):
    files = {f"x_{number}_900_student_a.ipynb": "student_a" for number in (1, 2)}
    for student, problem in match_files(files).values():
        assert student is None and "x_1 and x_2 match the same ID" in problem


def test_duplicate_does_not_replace_the_direct_match(match_files):
    matches = match_files({"student_a.ipynb": "student_a", "student_a (1).ipynb": "student_a"})
    assert (matches["student_a"][0], matches["student_a (1)"][0]) == ("student_a", None)
    assert "match the same ID" in matches["student_a"][1]


def test_account_and_file_name_that_disagree_are_reported(match_files):
    files = {"student_c.ipynb": "student_c", "bstudent_2_900_student_a.ipynb": "student_a"}
    student, problem = match_files(files)["bstudent_2"]
    assert student is None and "student_b and student_a" in problem


def test_reformatted_data_still_match(match_files):
    notebook = issue_part_2("student_a")
    data = find_cell(notebook, "part_2-data")
    data.source = data.source.replace("([", "(\n    [").replace("])", ",\n    ],\n)") + "\nn = 5"
    assert match_files({"student_a.ipynb": notebook}, []) == {"student_a": ("student_a", "")}


def test_roster_of_another_class_is_an_error(match_files):
    with pytest.raises(ValueError, match="No submission matches an ID on the roster: visitor"):
        match_files({"visitor.ipynb": CHAPTER})
