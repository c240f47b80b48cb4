"""Code is graded on a top-to-bottom execution, whichever cell sets the answer."""

from copy import deepcopy

from nbformat.v4 import new_code_cell

from marker.cells import (
    make_check_cell,
    make_code_answer_cell,
    make_given_cell,
    make_handout,
    make_notebook,
)
from marker.marking import mark_directory
from support.marker_support import (
    copy_cell,
    find_cell,
    get_part_2_versions,
    insert_after,
    issue_part_2,
    read_rows,
    write_notebook,
)
from support.repository import ROOT


def mark_submissions(name, get_versions, tmp_path):
    return read_rows(mark_directory(name, get_versions, tmp_path / "week") / "marks.csv")


def get_code_marks(row):
    return [text for heading, text in row.items() if " code (of" in heading]


def test_problem_set_is_marked_on_its_final_values(tmp_path):
    for student in ("student_a", "student_b"):
        notebook = issue_part_2(student)
        values = [value for value, _ in get_part_2_versions(student)[0][1].values()]
        stubs = [copy_cell(notebook, f"part_2-{number}-answer") for number in range(1, 5)]
        for number, value in enumerate(values, start=1):
            find_cell(notebook, f"part_2-{number}-answer").source = f"answer_{number} = {value}"
        if student == "student_a":  # set at the end; below a stub; moved up; read from a file
            find_cell(notebook, "part_2-1-answer").source = "answer_1 = ..."
            notebook.cells.append(new_code_cell(f"answer_1 = {values[0]}"))
            insert_after(notebook, "part_2-2-task-0", stubs[1])
            notebook.cells.remove(moved := find_cell(notebook, "part_2-3-answer"))
            moved.source += "\nneeded_by_question_2 = 1"
            insert_after(notebook, "part_2-data", moved)
            find_cell(notebook, "part_2-2-answer").source += " * needed_by_question_2"
            find_cell(notebook, "part_2-set-up").source += "\nimport helper"
            find_cell(notebook, "part_2-4-answer").source = "answer_4 = helper.VALUE"
        else:  # overwritten by a stub; overwritten by a wrong value
            insert_after(notebook, "part_2-1-answer", stubs[0])
            notebook.cells.append(new_code_cell("answer_2 += 100"))
        write_notebook(notebook, tmp_path / f"week/{student}/work.ipynb")
        (tmp_path / f"week/{student}/helper.py").write_text(f"VALUE = {values[3]}")
    rows = mark_submissions("part_2", get_part_2_versions, tmp_path)
    assert get_code_marks(rows["student_a"]) == ["4", "4", "4", "4"]
    assert rows["student_a"]["problems"] == ""
    assert get_code_marks(rows["student_b"]) == ["0", "0", "4", "4"]
    expected = "There is code for Q1 code, but Run All leaves no answer."
    assert rows["student_b"]["problems"] == expected


def test_chapter_answer_is_accepted_at_any_check(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))  # for `support.answers`
    assignment = make_notebook([make_given_cell("code", "import hard_edges as he", "set-up")])
    for exercise, name in {"6.1": "f", "6.2": "f", "6.3": "g", "6.4": "heights"}.items():
        prefix = f"exercise-6-{exercise[-1]}"
        check = f"print(he.exercises.check('{exercise}', {name}, strict=True))"
        assignment.cells += [
            make_given_cell("markdown", "Task", f"{prefix}-task-0"),
            make_code_answer_cell(f"{name} = ...", f"{prefix}-answer"),
            make_check_cell(check, f"{prefix}-check", exercise, 2),
        ]
    notebook = make_handout(deepcopy(assignment))
    insert_after(notebook, "set-up", new_code_cell("from support.answers.chapter_06 import RIGHT"))
    # 6.2 reuses the name of 6.1, 6.3 is checked under another name, and 6.4 is set above its stub.
    find_cell(notebook, "exercise-6-1-answer").source = "f = RIGHT['6.1']()"
    find_cell(notebook, "exercise-6-3-answer").source = "he.exercises.check('6.3', RIGHT['6.3']())"
    insert_after(notebook, "exercise-6-4-task-0", new_code_cell("heights = RIGHT['6.4']()"))
    notebook.cells.append(new_code_cell("f = RIGHT['6.2']()"))
    write_notebook(notebook, tmp_path / "week/student_a/work.ipynb")
    row = mark_submissions("chapter_06", lambda _: [(assignment, {})], tmp_path)["student_a"]
    assert get_code_marks(row) == ["2", "2", "2", "0"]
    assert row["problems"] == "There is code for 6.4 code, but Run All leaves no answer."


def test_feedback_names_no_temporary_file(tmp_path):
    notebook = issue_part_2("student_a")
    sources = ["def f(:", "import os; open(os.path.abspath('absent.csv'))"]
    notebook.cells += map(new_code_cell, sources)
    write_notebook(notebook, tmp_path / "week/student_a.ipynb")
    mark_submissions("part_2", get_part_2_versions, tmp_path)
    feedback = (tmp_path / "week-marks/feedback/student_a.html").read_text("utf-8")
    assert "SyntaxError: invalid syntax (line 1)." in feedback
    assert "No such file or directory: &#39;absent.csv&#39;." in feedback
