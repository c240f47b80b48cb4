"""A correct and a wrong answer to each coding exercise, in one module per chapter.

`RIGHT` maps an exercise to a factory for a correct answer, by another method than the solution's.
`WRONG` maps it to a factory for the likeliest wrong answer, and a pattern that the hint must match.
"""

from importlib import import_module
from pathlib import Path

from hard_edges import exercises

CHECKS = {
    exercise: check
    for path in sorted(Path(exercises.__file__).parent.glob("chapter_*.py"))
    for exercise, check in exercises.load_checks(int(path.stem.removeprefix("chapter_"))).items()
}


def load_answers(exercise):
    """Import the answers module for the chapter of `exercise`."""
    return import_module(f"{__name__}.chapter_{int(exercise.partition('.')[0]):02d}")
