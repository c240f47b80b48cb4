"""`read_slides` validates slide metadata and extracts equations."""

import pytest

from course.slides import read_slides
from support.sample_book import make_code_cell, make_markdown_cell
from support.sample_course import make_sample_lesson, mark_as_slide


@pytest.mark.parametrize(
    ("cell", "fields", "message"),
    [
        (make_markdown_cell("Words"), {}, "requires `text` or `equation`"),
        (make_markdown_cell("$$\nx\n$$"), {"equation": 1}, r"in range\(1\), got 1"),
        (make_code_cell("x\n" * 13), {"code": True}, "at most 12 lines, got a code cell of 13"),
        (make_code_cell("x"), {"title": "Bad" * 21}, "60 characters, got 63"),
        (make_code_cell("x"), {"notes": " "}, "`notes` must not be blank"),
        (make_markdown_cell("$$\nm\n$$"), {"equation": 0}, "does not define m"),
        (make_code_cell("x"), {"txet": "A misspelt key"}, "txet"),
    ],
)
def test_read_slides_names_the_invalid_slide(cell, fields, message):
    lesson = make_sample_lesson(mark_as_slide(cell, **{"title": "Bad"} | fields))
    with pytest.raises(ValueError, match=f"01_sample.ipynb, slide 'Bad.*{message}"):
        read_slides(lesson)


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        ("a = 0.5.", "a = 0.5"),
        (r"\begin{aligned} a, \\ b, \end{aligned}", r"\begin{aligned} a, \\ b \end{aligned}"),
        (r"\left\{ a \right.", r"\left\{ a \right."),
        (r"a\,", r"a\,"),
    ],
)
def test_slide_tex_strips_trailing_punctuation(tex, expected):
    cell = mark_as_slide(make_markdown_cell(f"$$\n{tex}\n$$"), "Last", equation=0)
    assert read_slides(make_sample_lesson(cell))[-1].tex.strip() == expected


def test_symbols_are_defined_in_order_of_use():
    cell = mark_as_slide(make_markdown_cell("$$\nz = \\rho m\n$$"), "Last", equation=0)
    lesson = make_sample_lesson(cell)
    lesson.notebook.metadata.symbols.update({r"\rho": "density", "m": "volume", "z": "mass"})
    assert read_slides(lesson)[-1].definitions == ("$z$: mass", r"$\rho$: density", "$m$: volume")
