"""`Gradebook` across runs: manual edits of `marks.csv` are kept, and stale ones are flagged."""

import csv

import pytest

from marker.gradebook import Gradebook, Result
from marker.sheet import PENALTY
from support.marker_support import edit_row, read_rows, write_rows

CODE_HEADING, WRITTEN_HEADING = "Q1 code (of 4)", "Q2 written (of 6)"


def make_result(code=4, answer="first", problems=(), aliases=()):
    fingerprints = {"Q2 written": {"content": answer}}
    return Result({"Q1 code": code}, list(problems), fingerprints, list(aliases))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "marks.csv"


@pytest.fixture
def update_sheet(path):
    def write_and_read(roster=(), **results):
        gradebook = Gradebook(path.parent, {"Q1 code": 4, "Q2 written": 6})
        gradebook.write_results(results or {"a": make_result()}, roster)
        return read_rows(path)

    write_and_read()
    return write_and_read


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("total", "3"),
        ("total", "absent"),
        ("unmarked", "ask"),
        ("problems", "Extension agreed."),
        (CODE_HEADING, "1.5"),
        (WRITTEN_HEADING, "0"),
        ("remark", "007"),
    ],
)
def test_typed_cell_survives_until_cleared(update_sheet, path, heading, text):
    computed = read_rows(path)["a"].get(heading, "")
    edit_row(path, "a", {heading: text})
    for code in (4, 2, 4):
        assert update_sheet(a=make_result(code))["a"][heading] == text
    edit_row(path, "a", {heading: ""})
    assert update_sheet()["a"][heading] == computed


def test_decimal_comma_is_written_as_a_point(update_sheet, path):
    edit_row(path, "a", {WRITTEN_HEADING: "1,50"})
    assert update_sheet()["a"][WRITTEN_HEADING] == "1.5"


@pytest.mark.parametrize(
    ("separator", "mark", "expected_total"),
    [(";", "1,5", "4,95"), (";", "1.5", "4.95"), (";", "2", "5,4"), ("\t", "2", "5.4")],
)
def test_sheet_keeps_its_separator_and_decimal_mark(path, separator, mark, expected_total):
    gradebook = Gradebook(path.parent, {"Q1 code": 4, "Q2 written": 6})
    headings = ["student", CODE_HEADING, WRITTEN_HEADING, PENALTY, "version"]
    rows = [headings, ["a", "", mark, "10%", "1.2"]]
    path.write_text("\n".join(separator.join(row) for row in rows))
    for _ in range(2):
        gradebook.write_results({"a": make_result()})
        (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter=separator)
        assert (row[WRITTEN_HEADING], row["total"]) == (mark, expected_total)
        assert (row["version"], row["problems"], row["revision"]) == ("1.2", "", "r1")


def test_typed_total_that_differs_from_the_marks_is_flagged(update_sheet, path):
    edit_row(path, "a", {"total": "3", WRITTEN_HEADING: "5"})
    assert update_sheet()["a"]["problems"] == "The typed total is kept. The marks give 9."


def test_note_is_kept_when_problems_change(update_sheet, path):
    update_sheet(a=make_result(problems=["A cell\nfailed."]))
    edit_row(path, "a", {"problems": "A cell failed. Emailed."})
    assert (
        update_sheet(a=make_result(problems=["Another."]))["a"]["problems"] == "Another. Emailed."
    )
    assert update_sheet()["a"]["problems"] == "Emailed."


def test_note_is_never_written_as_a_formula(update_sheet, path):
    edit_row(path, "a", {"problems": "=1+1"})
    assert [update_sheet()["a"]["problems"] for _ in range(2)] == ["'=1+1"] * 2


@pytest.mark.parametrize(
    ("penalty", "total"), [("2", "8"), ("1,5", "8.5"), ("25%", "7.5"), ("10", "0"), ("", "10")]
)
def test_late_penalty_is_subtracted(update_sheet, path, penalty, total):
    edit_row(path, "a", {WRITTEN_HEADING: "6", PENALTY: penalty})
    assert [update_sheet()["a"]["total"] for _ in range(2)] == [total] * 2


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        (PENALTY, "-2"),
        (PENALTY, "2 days"),
        (PENALTY, "120%"),
        (WRITTEN_HEADING, "nan"),
        ("revision", "5"),
    ],
)
def test_invalid_cell_is_rejected_and_nothing_is_written(update_sheet, path, heading, text):
    edit_row(path, "a", {heading: text})
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(ValueError, match=f"'{text}', for a in"):
        update_sheet()
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.mark.parametrize("acknowledgement", [{"problems": ""}, {WRITTEN_HEADING: "6"}])
def test_changed_answer_is_flagged_until_acknowledged(update_sheet, path, acknowledgement):
    edit_row(path, "a", {WRITTEN_HEADING: "5"})
    assert update_sheet()["a"]["problems"] == ""
    for _ in range(2):
        row = update_sheet(a=make_result(answer="second"))["a"]
        assert row["problems"] == "The answer for Q2 written changed after its mark was entered."
        assert row[WRITTEN_HEADING] == "5"
    edit_row(path, "a", acknowledgement)
    assert update_sheet(a=make_result(answer="second"))["a"]["problems"] == ""


def test_answer_that_changes_before_the_next_run_is_flagged(update_sheet, path):
    edit_row(path, "a", {WRITTEN_HEADING: "5"})
    assert "changed after" in update_sheet(a=make_result(answer="second"))["a"]["problems"]


def test_override_of_a_computed_mark_that_changes_is_flagged(update_sheet, path):
    edit_row(path, "a", {CODE_HEADING: "1"})
    assert "changed to 0 after yours" in update_sheet(a=make_result(0))["a"]["problems"]


def test_stale_sheet_is_merged_and_flagged(update_sheet, path):
    update_sheet(a=make_result(0), b=make_result(), unchanged=make_result())
    stale_rows = read_rows(path)
    results = {name: make_result() for name in ("a", "b", "unchanged", "late")}
    update_sheet(**results)
    edit_row(path, "b", {WRITTEN_HEADING: "2", "remark": "seen"})
    edit_row(path, "late", {WRITTEN_HEADING: "1"})
    update_sheet(**results)
    stale_rows["a"][WRITTEN_HEADING] = "5"
    write_rows(path, stale_rows)
    rows = update_sheet(**results)
    totals = {student: row["total"] for student, row in rows.items()}
    assert totals == {"a": "9", "b": "6", "unchanged": "4", "late": "5"}
    assert rows["b"]["remark"] == "seen"
    assert {name for name, row in rows.items() if "older copy" in row["problems"]} == {
        "a",
        "b",
        "late",
    }


def test_conflict_in_a_stale_sheet_reports_both_values(update_sheet, path):
    stale_rows = read_rows(path)
    edit_row(path, "a", {WRITTEN_HEADING: "2"})
    update_sheet()
    stale_rows["a"][WRITTEN_HEADING] = "5"
    write_rows(path, stale_rows)
    row = update_sheet()["a"]
    assert row[WRITTEN_HEADING] == "5"
    assert f"has '5' in '{WRITTEN_HEADING}', and the newer had '2'" in row["problems"]


def test_unchanged_run_rewrites_the_same_bytes(update_sheet, path):
    content = path.read_bytes()
    update_sheet()
    assert path.read_bytes() == content


def test_row_without_a_submission_keeps_its_marks_and_note(update_sheet, path):
    edit_row(path, "a", {WRITTEN_HEADING: "5", "problems": "Emailed."})
    rows = update_sheet(["a", "b", "c"], b=make_result())
    assert rows["a"]["total"] == "9"
    assert rows["a"]["problems"].startswith("No submission has this name now.")
    assert (rows["c"]["total"], rows["c"]["problems"]) == ("", "No submission.")
    assert update_sheet()["a"]["problems"] == "Emailed."


def test_typed_marks_move_to_the_matched_id(update_sheet, path):
    update_sheet(["b"], a=make_result(0))
    edit_row(path, "a", {WRITTEN_HEADING: "5"})
    rows = update_sheet(["b"], b=make_result(aliases=["a"]))
    assert {student: row["total"] for student, row in rows.items()} == {"b": "9"}


def test_rows_that_disagree_are_not_merged(update_sheet, path):
    update_sheet(a=make_result(), b=make_result())
    edit_row(path, "a", {WRITTEN_HEADING: "5"})
    edit_row(path, "b", {WRITTEN_HEADING: "1"})
    rows = update_sheet(b=make_result(aliases=["a"]))
    assert (rows["a"][WRITTEN_HEADING], rows["b"][WRITTEN_HEADING]) == ("5", "1")


def test_edited_id_does_not_freeze_computed_marks(update_sheet, path):
    edit_row(path, "a", {"student": "b"})
    assert {name: row[CODE_HEADING] for name, row in update_sheet(b=make_result(0)).items()} == {
        "b": "0"
    }


def test_unnamed_rows_and_columns_are_kept(update_sheet, path):
    header, row = path.read_text(encoding="utf-8-sig").splitlines()
    path.write_text(f"{header},x,x\n{row},one,two,beyond\n,3.5\n,mean\n", encoding="utf-8")
    update_sheet()
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    assert lines[0].endswith(",problems,x,x,") and lines[1].endswith(",one,two,beyond")
    assert [line.strip(",") for line in lines[2:]] == ["3.5", "mean"]


def test_sheet_without_its_history_keeps_typed_cells(update_sheet, path):
    edit_row(path, "a", {WRITTEN_HEADING: "5", "problems": "Emailed."})
    path.with_name(".history.json").unlink()
    row = update_sheet()["a"]
    assert (row["total"], row["problems"]) == ("9", "Emailed.")
