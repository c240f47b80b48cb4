"""Write `homework/`: the assignments, their handouts, and a copy of the marker."""

import shutil
from pathlib import Path

import nbformat

import marker
from book_format import Lesson, parse_exercises
from marker.cells import get_max_marks, make_handout
from marker.problems import GENERATORS, generate_problem_set

from .assignments import build_assignment, get_assignment_name
from .decks import MATHJAX_PATH
from .distribution import IGNORE_GENERATED, copy_package
from .rendering import write_template


def write_homework(root: Path, directory: Path, lessons: list[Lesson]) -> None:
    (directory / "handouts").mkdir(parents=True)
    copy_package(root, directory, "homework")
    shutil.copytree(Path(marker.__file__).parent, directory / "marker", ignore=IGNORE_GENERATED)
    shutil.copy(MATHJAX_PATH, directory / "marker/templates")
    totals = {}
    chapters = (lesson for lesson in lessons if lesson.is_chapter)
    for lesson in (chapter for chapter in chapters if parse_exercises(chapter.notebook)):
        name, assignment = get_assignment_name(lesson), build_assignment(lesson)
        (directory / "source" / name).mkdir(parents=True)
        nbformat.write(assignment, directory / "source" / name / f"{name}.ipynb")
        nbformat.write(make_handout(assignment), directory / "handouts" / f"{name}.ipynb")
        totals[name] = sum(get_max_marks(assignment).values())
    examples = {name: generate_problem_set(name, "an example", "") for name in GENERATORS}
    write_template(directory / "README.md", "homework_readme.md", totals=totals)
    write_template(directory / "problem_sets.md", "problem_sets.md", examples=examples)
