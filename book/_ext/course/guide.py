"""A Sphinx extension that appends each chapter's `teaching` metadata to the teaching guide."""

from itertools import accumulate
from pathlib import Path

from sphinx.application import Sphinx

from book_format import Lesson, parse_exercises, read_lessons

from .rendering import render_template


def render_teaching_notes(lesson: Lesson) -> str:
    """Render the `teaching` metadata of `lesson`, and a table of its exercises, as Markdown."""
    teaching = lesson.notebook.metadata.teaching
    end_minutes = accumulate(step["minutes"] for step in teaching["timing"])
    return render_template(
        "teaching_notes.md",
        teaching=teaching,
        timing=zip(teaching["timing"], end_minutes, strict=True),
        exercises=parse_exercises(lesson.notebook),
    )


def append_teaching_notes(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname != "book/teaching":
        return
    root = Path(app.srcdir)
    app.env.note_dependency(str(root / "_toc.yml"))
    for lesson in read_lessons(root):
        app.env.note_dependency(str(root / "notebooks" / lesson.file))
        if "teaching" in lesson.notebook.metadata:
            links = f"[Open the notebook](../notebooks/{lesson.file}). Deck: `{lesson.name}.html`."
            source[0] += f"\n### {lesson.title}\n\n{links}\n\n{render_teaching_notes(lesson)}"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", append_teaching_notes)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
