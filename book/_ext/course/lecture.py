"""Assemble the deck for one 90-minute lecture from the entries of `book/lecture.yml`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from nbformat.v4 import new_markdown_cell

from book_format import Lesson

from .slides import Slide, add_symbol_definitions, read_slides


def build_lecture(root: Path, lessons: list[Lesson]) -> list[Slide]:
    config = yaml.safe_load((root / "book/lecture.yml").read_text(encoding="utf-8"))
    chapters = {lesson.number: lesson for lesson in lessons if lesson.is_chapter}
    slides = [_resolve_entry(entry, chapters) for entry in config["slides"]]
    return add_symbol_definitions(slides, config["symbols"])


def _resolve_entry(entry: dict[str, Any], chapters: dict[int, Lesson]) -> Slide:
    """Build a slide from the chapter's slide or cell that `entry` selects, or from `entry` only."""
    fields = dict(entry)
    if tex := fields.pop("tex", ""):
        fields["equation"] = 0
    if "chapter" not in fields:
        return Slide(new_markdown_cell(f"$$\n{tex}\n$$" if tex else ""), **fields)
    lesson = chapters[fields.pop("chapter")]
    title, text = fields.pop("slide", ""), fields.pop("cell", "")
    matches = (
        [replace(slide, **fields) for slide in read_slides(lesson) if slide.title == title]
        if title
        else [Slide(cell, **fields) for cell in lesson.notebook.cells if text in cell.source]
    )
    if len(matches) != 1:
        raise ValueError(
            f"lecture.yml: {title or text!r} must match once in {lesson.file}, got {len(matches)}."
        )
    return matches[0]
