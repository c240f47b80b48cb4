"""Fill in `book/checking.md` from the tests' own data: the planted mistakes and the case counts."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

from sphinx.application import Sphinx

from book_format import read_lessons


def read_mistake_names(path: Path) -> list[str]:
    mistakes = tomllib.loads(path.read_text(encoding="utf-8"))["mistake"]
    return [mistake["name"] for mistake in mistakes]


def format_mistake_table(root: Path) -> str:
    rows = ["| Notebook | Mistakes planted, one at a time |", "|---|---|"]
    for lesson in read_lessons(root):
        names = read_mistake_names(root / "tests/support/mistakes" / f"{lesson.name}.toml")
        title = f"Chapter {lesson.number}" if lesson.is_chapter else lesson.title.partition(":")[0]
        rows.append(f"| [{title}](../notebooks/{lesson.file}) | {'; '.join(names)} |")
    return "\n".join(rows)


def count_solver_cases(root: Path) -> dict[str, int]:
    gallery = import_module("support.gallery")
    mistake_names = read_mistake_names(root / "tests/support/solver_mistakes.toml")
    return {
        "solvable_count": len(gallery.SOLVABLE),
        "refused_count": len(gallery.REFUSED),
        "smooth_count": len(gallery.SMOOTH),
        "solver_mistake_count": len(mistake_names),
    }


def substitute_placeholders(app: Sphinx, docname: str, source: list[str]) -> None:
    """Replace `% planted mistakes` by the table, and each `{{ NAME }}` by that count."""
    if docname == "book/checking":
        root = Path(app.srcdir)
        counts = count_solver_cases(root)
        text = source[0].replace("% planted mistakes", format_mistake_table(root))
        source[0] = re.sub(r"\{\{ (\w+) \}\}", lambda match: str(counts[match[1]]), text)
