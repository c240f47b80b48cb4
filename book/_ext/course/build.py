"""Build the course's four directories: `student`, `instructor`, `slides` and `homework`."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from book_format import Lesson, require_solved

from .decks import write_decks
from .distribution import write_distribution
from .homework import write_homework
from .slides import Slide


def build_course(
    root: Path,
    executed_lessons: list[Lesson],
    output_directory: Path,
    lecture_slides: Sequence[Slide] = (),
    assessments: Sequence[Lesson] = (),
) -> None:
    """Replace `output_directory` with a new course. A failed build leaves it unchanged."""
    for lesson in executed_lessons:
        require_solved(lesson.notebook)
    with TemporaryDirectory(dir=output_directory.parent) as temporary_directory:
        staging = Path(temporary_directory, "course")
        write_distribution(root, staging, "student", executed_lessons)
        write_distribution(root, staging, "instructor", [*executed_lessons, *assessments])
        write_decks(staging / "slides", executed_lessons, lecture_slides)
        write_homework(root, staging / "homework", executed_lessons)
        if output_directory.exists():
            shutil.rmtree(output_directory)
        staging.rename(output_directory)
