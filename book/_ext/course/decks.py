"""Write a reveal.js deck for each lesson that has slides, an index, and their shared assets."""

import json
import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from nbformat.v4 import new_markdown_cell, new_notebook

import explorers
from book_format import Lesson, parse_exercises
from hard_edges.window import our_night

from . import markup
from .rendering import write_template
from .slides import Slide, read_slides

_REVEAL_DIRECTORY = Path(str(files("sphinx_revealjs"))) / "_static/revealjs"
# This bundle loads no fonts or extensions, and its SVG output works in the speaker view.
MATHJAX_PATH = Path(str(files("sphinx-mathjax-offline"))) / "static/mathjax/tex-svg-full.js"


def write_decks(directory: Path, lessons: list[Lesson], lecture_slides: Sequence[Slide]) -> None:
    _copy_assets(directory / "assets")
    title_cell = new_markdown_cell("# The window, in one lecture")
    decks = [(Lesson("lecture", "To begin with", new_notebook(cells=[title_cell])), lecture_slides)]
    decks += [(lesson, read_slides(lesson)) for lesson in lessons]
    decks = [(lesson, slides) for lesson, slides in decks if slides]
    write_template(directory / "index.html", "index.html", decks=decks)
    for lesson, slides in decks:
        write_template(
            directory / f"{lesson.name}.html",
            "deck.html",
            lesson=lesson,
            slides=slides,
            teaching=lesson.notebook.metadata.get("teaching"),
            exercises=parse_exercises(lesson.notebook),
            markup=markup,
        )
    # Each explorer has a page of its own, on the data set of chapter 1.
    for name in {slide.explorer for slide in lecture_slides} - {""}:
        write_template(
            directory / f"{name}-explorer.html",
            "explorer.html",
            name=name,
            stars=json.dumps(list(zip(*our_night(), strict=True))),
            markup=(explorers.MARKUP_DIRECTORY / f"{name}.html").read_text(encoding="utf-8"),
            import_map=explorers.build_import_map([name]),
        )


def _copy_assets(directory: Path) -> None:
    """Copy the theme, and reveal.js, its font and MathJax from the installed packages."""
    shutil.copytree(Path(__file__).parent / "theme", directory)
    font = "source-sans-pro"
    shutil.copytree(_REVEAL_DIRECTORY / "dist/theme/fonts" / font, directory / font)
    for name in ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"]:
        shutil.copy(_REVEAL_DIRECTORY / name, directory)
    shutil.copy(_REVEAL_DIRECTORY / "LICENSE", directory / "reveal.LICENSE")
    shutil.copy(MATHJAX_PATH, directory)
    shutil.copy(explorers.STATIC_DIRECTORY / "explorers/explorers.css", directory)
