"""The marker's command line, end to end, in a copy of `homework/`."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from book_format import parse_exercises, read_lessons
from course.assignments import build_assignment
from course.homework import write_homework
from marker.cells import get_max_marks
from marker.problems import generate_problem_set
from support.marker_support import SECRET, find_cell, insert_after, write_notebook
from support.repository import ROOT
from support.sample_course import assert_no_undefined_names

CHAPTERS = {lesson.number: lesson for lesson in read_lessons(ROOT) if lesson.is_chapter}


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course") / "home work"
    write_homework(ROOT, directory, list(CHAPTERS.values()))
    return directory


def run_marker(homework, *arguments, secret=SECRET):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(
        [sys.executable, "-m", "marker", *map(str, arguments)],
        cwd=homework,
        env=environment | {"HARD_EDGES_SECRET": secret, "PATH": os.defpath},
        capture_output=True,
        encoding="utf-8",
    )


def mark_submissions(homework, name, directory, *options):
    process = run_marker(homework, "mark", name, directory, *options)
    assert process.returncode == 0 and "Warning" not in process.stderr, process.stderr
    sheet_path = directory.with_name(f"{directory.name}-marks") / "marks.csv"
    has_semicolons = sheet_path.read_text("utf-8-sig").startswith("student;")
    dialect = {"sep": ";", "decimal": ","} if has_semicolons else {}
    marks = pd.read_csv(sheet_path, dtype={"student": str, "problems": str}, **dialect)
    return marks.set_index("student").fillna({"problems": ""})


def solve_handout(homework, chapter):
    """Return the chapter's handout, with the book's solutions in its answer cells."""
    notebook = nbformat.read(homework / f"handouts/chapter_{chapter:02d}.ipynb", as_version=4)
    exercises = parse_exercises(CHAPTERS[chapter].notebook)
    for exercise in (exercise for exercise in exercises if exercise.stubs):
        code = "\n".join(cell.source for cell in exercise.solution if cell.cell_type == "code")
        # A solution may pass an expression to its check, where the stub passes a name.
        answer = find_cell(notebook, f"exercise-{exercise.number.replace('.', '-')}-answer")
        name = answer.source.rpartition('",')[2].strip("() \n,")
        stub = "def _store_answer(_, value, **options):\n    global _answer\n    _answer = value\n"
        answer.source = stub + code.replace("he.exercises.check(", "_store_answer(")
        answer.source += f"\n{name.strip('[]')} = _answer"
    return notebook


def write_mixed_submissions(homework, directory):
    """Write correct, incorrect and unreadable submissions of chapter 2."""
    answer_id = "exercise-2-2-answer"
    sources = {
        "forged": "def centre_bounds(stars, width):\n    return 0, 1",
        "error": "1 / 0",
        "crash": "import os; os._exit(1)",
        "exit": "exit()",
        "loop": "while True:\n    try: sum(range(99999))\n    except: pass",
    }
    notebooks = {
        name: solve_handout(homework, 2) for name in ["right", "deleted", "=1+1", *sources]
    }
    for student, source in sources.items():
        find_cell(notebooks[student], answer_id).source = source
    forged_output = new_output("stream", text="Exercise 2.2: correct.")
    find_cell(notebooks["forged"], answer_id).outputs = [forged_output]
    notebooks["deleted"].cells.remove(find_cell(notebooks["deleted"], answer_id))
    edited = notebooks["=1+1"]
    find_cell(edited, "chapter_02-0").source = "raise SystemError"
    find_cell(edited, "exercise-2-1-written").source = "<script>alert(1)</script> $a<b$"
    warning = new_code_cell("import warnings; warnings.warn('only a warning')")
    insert_after(edited, "exercise-2-1-written", new_markdown_cell("And more."), warning)
    for student, notebook in (notebooks | {"other": solve_handout(homework, 1)}).items():
        write_notebook(notebook, directory / f"{student}.ipynb")

    correct = (directory / "right.ipynb").read_bytes()
    (directory / "student ë, d'x/.ipynb_checkpoints").mkdir(parents=True)
    for name, content in {
        "007.ipynb": b"\xef\xbb\xbf" + correct,
        "student ë, d'x/mine.ipynb": correct,
        "student ë, d'x/.ipynb_checkpoints/mine.ipynb": correct,
        "essay.pdf": b"%PDF-1.7 \xff\xfe",
        "truncated.ipynb": correct[:900],
        ".DS_Store": b"",
    }.items():
        (directory / name).write_bytes(content)


class TestMixedSubmissions:
    CODE_HEADINGS = ["2.2 code (of 3)", "2.3 code (of 3)", "2.4 code (of 5)"]

    @pytest.fixture(scope="class")
    @staticmethod
    def directory(homework, tmp_path_factory):
        directory = tmp_path_factory.mktemp("class") / "week [2]"
        write_mixed_submissions(homework, directory)
        return directory

    @pytest.fixture(scope="class")
    @staticmethod
    def marks(homework, directory):
        return mark_submissions(homework, "chapter_02", directory, "--timeout", 25)

    @pytest.mark.parametrize(
        ("student", "expected", "problem"),
        [
            ("right", [3, 3, 5], ""),
            ("'007", [3, 3, 5], ""),
            ("'=1+1", [3, 3, 5], "given cells to be restored"),
            ("student ë, d'x", [3, 3, 5], ""),
            ("forged", [0, 3, 5], ""),
            ("error", [0, 3, 5], "ZeroDivisionError"),
            ("crash", [0, 3, 5], "crashed Python"),
            ("exit", [0, 3, 5], "crashed Python"),
            ("loop", [0, 3, 5], "more than 25 seconds"),
            ("deleted", [0, 3, 5], "exercise-2-2-answer was deleted"),
            ("essay", [0, 0, 0], "not a Jupyter notebook"),
            ("truncated", [0, 0, 0], "not a Jupyter notebook"),
            ("other", [0, 0, 0], "not a copy of this assignment"),
        ],
    )
    def test_mark_isolates_and_reports_each_failure(self, marks, student, expected, problem):
        assert len(marks) == 13
        assert marks.loc[student, self.CODE_HEADINGS].tolist() == expected
        assert problem in marks.loc[student, "problems"]
        assert bool(problem) == bool(marks.loc[student, "problems"])

    def test_pages_show_hints_and_escape_answers(self, marks, directory):
        output_directory = directory.with_name("week [2]-marks")
        assert "you gave [0, 1]" in (output_directory / "feedback/forged.html").read_text("utf-8")
        page = BeautifulSoup((output_directory / "written.html").read_bytes(), "html.parser")
        answer = page.find("th", string="=1+1").find_next("td")
        paragraphs = [paragraph.text for paragraph in answer.select("p")]
        assert paragraphs == ["<script>alert(1)</script> $a<b$", "And more."]
        # A file that is not a notebook may still contain the written answers.
        unmarked = marks.index[marks["2.1 written (of 2)"].isna()]
        assert set(unmarked) == {"'=1+1", "essay", "truncated", "other"}

    def test_rerun_preserves_manual_edits(self, homework, marks, directory):
        sheet_path = directory.with_name("week [2]-marks") / "marks.csv"
        edited = marks.astype({self.CODE_HEADINGS[0]: float}).assign(remark="née")
        edited.loc["'=1+1", "2.1 written (of 2)"] = 1.5
        edited.loc["error", self.CODE_HEADINGS[0]] = 1
        edited.to_csv(sheet_path, sep=";", decimal=",", encoding="cp1252")  # as Excel may save it
        shutil.copy(directory / "right.ipynb", directory / "forged.ipynb")
        (directory / "exit.ipynb").unlink()
        for _ in range(2):
            updated = mark_submissions(homework, "chapter_02", directory, "--timeout", 25)
            assert updated.loc[["'=1+1", "error", "forged"], "total"].tolist() == [12.5, 9, 11]
            assert list(updated.index) == list(marks.index)
            assert "No submission has this name" in updated.loc["exit", "problems"]
            assert set(updated["remark"]) == {"née"}

        valid_content = sheet_path.read_bytes()
        for text in ["good", "15"]:
            sheet_path.write_bytes(invalid_content := valid_content.replace(b"1,5", text.encode()))
            process = run_marker(homework, "mark", "chapter_02", directory)
            assert f"'{text}', for =1+1" in process.stderr
            assert sheet_path.read_bytes() == invalid_content


def test_problem_set_is_marked_against_each_students_key(homework, tmp_path):
    roster_path, directory = tmp_path / "roster.txt", tmp_path / "sets"
    roster_path.write_text("student_a\r\n\r\n Student_B \r\nstudent_c\r\n", encoding="utf-16")
    assert run_marker(homework, "issue", "part_2", roster_path, directory).returncode == 0
    notebook = nbformat.read(directory / "Student_B.ipynb", as_version=4)
    questions = generate_problem_set("part_2", SECRET, "student_b").questions
    for number, question in enumerate(questions, start=1):
        assert f"{question.answer:.4g}" not in nbformat.writes(notebook)
        source = f"answer_{number} = np.array([{question.answer}])"
        find_cell(notebook, f"part_2-{number}-answer").source = source
    notebook.cells.append(new_code_cell("import os; assert 'HARD_EDGES_SECRET' not in os.environ"))
    for student in ("Student_B", "student_c"):  # student_c submits a copy
        nbformat.write(notebook, directory / f"{student}.ipynb")
    marks = mark_submissions(homework, "part_2", directory, "--roster", roster_path)
    assert marks.loc[["student_a", "Student_B"], "total"].tolist() == [0, 16]
    assert marks.loc["Student_B", "problems"] == ""
    assert marks.loc["student_c", "total"] <= 4
    assert "not this ID's. They were issued to Student_B." in marks.loc["student_c", "problems"]
    sheet_content = (tmp_path / "sets-marks/marks.csv").read_bytes()
    process = run_marker(homework, "mark", "part_2", directory, secret="mistyped")
    assert "Check the secret" in process.stderr
    assert (tmp_path / "sets-marks/marks.csv").read_bytes() == sheet_content


def test_nbgrader_accepts_an_assignment(homework, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # for alembic
    shutil.copytree(homework / "source/chapter_02", tmp_path / "source/chapter_02")
    course = CourseDirectory(root=str(tmp_path), assignment_id="chapter_02")
    GenerateAssignment(coursedir=course).start()
    with Gradebook(course.db_url) as gradebook:
        max_score = gradebook.find_assignment("chapter_02").max_score
    assert max_score == sum(get_max_marks(build_assignment(CHAPTERS[2])).values())


@pytest.mark.parametrize(
    ("roster", "secret", "message"),
    [
        ("student_a\nSTUDENT_A", SECRET, "Line 2 .* repeats"),
        ("id,name\n1,student_a", SECRET, "no other columns"),
        ("../student_a", SECRET, "not a valid file name"),
        ("\n", SECRET, "contains no ID"),
        ("student_a", "short", "at least 8"),
    ],
)
def test_issue_rejects_invalid_roster_or_secret(homework, tmp_path, roster, secret, message):
    roster_path, output_directory = tmp_path / "roster", tmp_path / "out"
    roster_path.write_text(roster)
    process = run_marker(homework, "issue", "part_1", roster_path, output_directory, secret=secret)
    assert re.search(message, process.stderr), process.stderr
    assert not output_directory.exists()


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_assignment_omits_solutions_and_defines_every_name(homework, chapter):
    handout = (homework / f"handouts/chapter_{chapter:02d}.ipynb").read_text("utf-8")
    assert "**Solution.**" not in handout and "_check" not in handout
    assert_no_undefined_names(build_assignment(CHAPTERS[chapter]))
    assert_no_undefined_names(solve_handout(homework, chapter))


@pytest.mark.slow
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_book_solutions_earn_full_marks(homework, chapter, tmp_path):
    write_notebook(solve_handout(homework, chapter), tmp_path / "week/book.ipynb")
    row = mark_submissions(homework, f"chapter_{chapter:02d}", tmp_path / "week").loc["book"]
    assert row["problems"] == ""
    assert row["total"] == sum(
        e.marks for e in parse_exercises(CHAPTERS[chapter].notebook) if e.stubs
    )


@pytest.mark.slow
def test_mark_handles_sixty_submissions(homework, tmp_path):
    for student in range(60):
        notebook = solve_handout(homework, 2)
        notebook.cells.append(new_code_cell(f"student = {student}"))  # forces a cache miss
        write_notebook(notebook, tmp_path / f"week/s{student}.ipynb")
    for run in ("first", "second"):
        start = time.perf_counter()
        marks = mark_submissions(homework, "chapter_02", tmp_path / "week")
        assert marks["total"].tolist() == [11] * 60
        print(f"Sixty students, {run} run: {time.perf_counter() - start:.0f} s")
