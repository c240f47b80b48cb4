"""Test the numbers in the teaching guide and the project briefs."""

import re
from itertools import pairwise

import numpy as np
import pytest

from book_format import read_lessons
from course.lecture import build_lecture
from support.repository import ROOT


def read_section(page, heading):
    text = (ROOT / "book" / page).read_text(encoding="utf-8")
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def execute_starter_code(brief):
    """Return the namespace that the code of the project brief `brief` defines."""
    namespace = {}
    source = re.search(r"(?s)```python\n(.*?)```", read_section("projects.md", brief))[1]
    exec(source, namespace)
    return namespace


@pytest.mark.parametrize(
    ("plan", "start", "end"),
    [("One 90-minute lecture", "0", "90"), ("A one-day workshop", "09:00", "17:00")],
)
def test_schedule_slots_are_contiguous(plan, start, end):
    slots = re.findall(r"^\| ([\d:]+)–([\d:]+) \|", read_section("teaching.md", plan), re.MULTILINE)
    assert (slots[0][0], slots[-1][1]) == (start, end)
    assert all(before[1] == after[0] for before, after in pairwise(slots))


def test_lecture_plan_matches_deck_order_and_reveals_true_window_last():
    deck = build_lecture(ROOT, read_lessons(ROOT))
    titles = [slide.title for slide in deck]
    quoted_titles = re.findall(r'"([^"]+)"', read_section("teaching.md", "One 90-minute lecture"))
    indices = [titles.index(title) for title in quoted_titles]
    assert indices == sorted(indices) and (indices[0], indices[-1]) == (0, len(deck) - 1)
    titles_with_truth = [
        s.title for s in deck if s.cell.cell_type == "code" and "true_w" in s.cell.source
    ]
    assert titles_with_truth == titles[-1:]


def test_course_lists_every_chapter_and_weights_sum_to_100():
    course = read_section("teaching.md", "A 14-week course")
    chapters = [lesson.name for lesson in read_lessons(ROOT) if lesson.is_chapter]
    assert sorted(re.findall(r"notebooks/(\d\w+)", course)) == chapters
    assert sum(map(int, re.findall(r"\| (\d+)% \|", course))) == 100


@pytest.mark.parametrize(
    "brief", ["Did the Nile drift or drop?", "Did the two boars meet?", "How hot can Oxford get?"]
)
def test_rubric_sums_to_100(brief):
    assert sum(map(int, re.findall(r"\| (\d+) \|", read_section("projects.md", brief)))) == 100


def test_nile_data_match_brief():
    volume = execute_starter_code("Did the Nile drift or drop?")["nile"].set_index("year")["volume"]
    assert (len(volume), volume.index.max(), volume.idxmin()) == (100, 1970, 1913)


def test_boar_data_match_brief():
    namespace = execute_starter_code("Did the two boars meet?")
    first, second = namespace["first"].dropna(), namespace["second"].dropna()
    simultaneous = first.merge(second, on="time_utc", suffixes=("", "_other"))
    distances = np.hypot(
        simultaneous["x_m"] - simultaneous["x_m_other"],
        simultaneous["y_m"] - simultaneous["y_m_other"],
    )
    assert (len(first), len(second), len(simultaneous), round(distances.min())) == (52, 47, 38, 79)
    assert (simultaneous["animal"] != simultaneous["animal_other"]).all()


def test_oxford_data_match_brief():
    readings = execute_starter_code("How hot can Oxford get?")["oxford"].set_index("year")[
        "max_temp_f"
    ]
    assert readings.index.tolist() == list(range(1901, 1981))
    assert readings[readings >= 95].to_dict() == {1911: 95, 1932: 95}
