"""Every notebook's exercises, slides and teaching notes have the form that the course needs."""

import re
from urllib.parse import urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from book_format import get_tags, parse_exercises, read_lessons
from course.distribution import write_distribution
from course.export import export_student_notebook
from course.slides import read_slides
from hard_edges.exercises import load_checks
from support.repository import ROOT
from support.sample_book import make_markdown_cell
from support.sample_course import assert_no_undefined_names, make_sample_lesson

LESSONS = read_lessons(ROOT)
CHAPTERS = [lesson for lesson in LESSONS if lesson.is_chapter]

parametrize_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda each: each.name)
parametrize_chapter = pytest.mark.parametrize("lesson", CHAPTERS, ids=lambda each: each.name)


def count_words(markdown):
    """Count a formula as one word, and list or table markup as none."""
    text = re.sub(r"\$+[^$]+\$+", "formula", markdown)
    return sum(any(map(str.isalnum, word)) for word in text.split())


def is_nonblank_string(value):
    # A colon in unquoted YAML turns a sentence into a mapping.
    return isinstance(value, str) and bool(value.strip())


@parametrize_chapter
def test_coding_exercises_match_registered_checks(lesson):
    coding_exercises = {
        exercise.number for exercise in parse_exercises(lesson.notebook) if exercise.stubs
    }
    assert coding_exercises == set(load_checks(lesson.number))


def test_exercises_rejects_invalid_heading():
    lesson = make_sample_lesson(make_markdown_cell("### Exercise 1.0 (tricky): Odd", "exercise"))
    with pytest.raises(ValueError, match="tricky"):
        parse_exercises(lesson.notebook)


@parametrize_lesson
def test_student_notebook_has_no_undefined_names(lesson):
    assert_no_undefined_names(export_student_notebook(lesson))


@parametrize_lesson
def test_student_notebook_omits_install_instruction(lesson):
    assert not any("pip install ." in cell.source for cell in export_student_notebook(lesson).cells)


@parametrize_lesson
def test_solution_cells_have_solution_tag(lesson):
    for cell in lesson.notebook.cells:
        if "**Solution.**" in cell.source:
            assert "solution" in get_tags(cell), cell.source


def test_student_directory_has_no_broken_links_or_myst_syntax(tmp_path):
    directory = tmp_path / "student"
    write_distribution(ROOT, tmp_path, "student", LESSONS)
    texts = {page: page.read_text(encoding="utf-8") for page in directory.rglob("*.md")}
    for path in directory.rglob("*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        texts[path] = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for path, text in texts.items():
        assert not re.search(r"```\{|\{[\w:-]+\}`", text), f"{path.name} has a directive or role"
        for link in BeautifulSoup(MarkdownIt().render(text), "html.parser").select("a"):
            scheme, _, target, _, anchor = urlsplit(link["href"])
            assert scheme or (path.parent / target).exists(), f"{path.name}: {link}"
            if target.endswith("references.ipynb") and anchor:
                assert f"#-{anchor}\n" in texts[directory / "pages/references.ipynb"].replace(
                    " ", "-"
                ), link


@parametrize_chapter
def test_chapter_has_10_to_16_slides_with_figures_and_equations(lesson):
    slides = read_slides(lesson)
    assert 10 <= len(slides) <= 16
    assert len({slide.title for slide in slides}) == len(slides)
    assert sum(slide.answers for slide in slides) == 1
    assert any(slide.tex for slide in slides)
    assert any("mystnb" in slide.cell.metadata for slide in slides)


@parametrize_lesson
def test_slide_text_is_within_word_limit(lesson):
    for slide in read_slides(lesson):
        is_figure = "mystnb" in slide.cell.metadata
        assert count_words(slide.text) <= (20 if is_figure else 40), slide.title


@parametrize_lesson
def test_symbol_definitions_do_not_refer_to_their_neighbors(lesson):
    # A slide lists only its new symbols, so a pronoun may have no antecedent.
    definitions = lesson.notebook.metadata.get("symbols", {}).values()
    assert [text for text in definitions if re.search(r"^(its|their)\b|\bthem$", text)] == []


@parametrize_lesson
def test_slide_notes_do_not_ask_to_withhold_their_own_slide(lesson):
    # Notes appear with their slide. A question that must come first belongs in `ask`.
    pattern = re.compile(r"before (showing|revealing|reading the title)", re.IGNORECASE)
    assert [slide.title for slide in read_slides(lesson) if pattern.search(slide.notes)] == []


@parametrize_chapter
def test_teaching_metadata_matches_schema(lesson):
    teaching = lesson.notebook.metadata.teaching
    assert set(teaching) == {"objectives", "timing", "misconceptions", "question"}
    assert len(teaching.objectives) in (3, 4)
    assert teaching.misconceptions
    for text in teaching.misconceptions:  # without italics, a misconception reads as a fact
        assert re.match(r"\*[^*]+\* \S", text), text
    assert all(set(step) == {"minutes", "topic"} for step in teaching.timing)
    assert sum(step["minutes"] for step in teaching.timing) == 90
    assert set(teaching.question) == {"ask", "answer"}
    topics = [step["topic"] for step in teaching.timing]
    for text in [*teaching.objectives, *teaching.misconceptions, *teaching.question.values()]:
        assert is_nonblank_string(text), text
    assert all(map(is_nonblank_string, topics))
