"""Parsers for the table of contents and the notebooks, shared by the site, course and tests."""

from .cells import INSTALL_NOTE_PATTERN, get_caption, get_tags, number_figures
from .contents import Lesson, read_lessons, read_toc
from .exercises import (
    EXERCISE_HEADING_PATTERN,
    SOLUTION_PREFIX,
    Exercise,
    parse_exercises,
    require_solved,
)

__all__ = [
    "EXERCISE_HEADING_PATTERN",
    "INSTALL_NOTE_PATTERN",
    "SOLUTION_PREFIX",
    "Exercise",
    "Lesson",
    "get_caption",
    "get_tags",
    "number_figures",
    "parse_exercises",
    "read_lessons",
    "read_toc",
    "require_solved",
]
