"""Parse a notebook's exercises from its tagged cells, and verify that their solutions pass."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from .cells import get_tags

EXERCISE_HEADING_PATTERN = re.compile(
    r"Exercise (?P<number>\d+\.\d+) \((?P<level>easy|medium|hard)\): "
)
SOLUTION_PREFIX = "**Solution.**"
MARKS_BY_LEVEL = {"easy": 2, "medium": 3, "hard": 5}


@dataclass
class Exercise:
    number: str
    level: str
    title: str
    task: list[NotebookNode] = field(default_factory=list)
    solution: list[NotebookNode] = field(default_factory=list)

    @property
    def stubs(self) -> list[NotebookNode]:
        """The code cells that a student fills in. A written exercise has none."""
        return [c for c in self.task if "answer" in get_tags(c) and c.cell_type == "code"]

    @property
    def marks(self) -> int:
        return MARKS_BY_LEVEL[self.level]

    @property
    def is_solved(self) -> bool:
        """Whether an output of the executed solution is the check's "correct" verdict."""
        return any(
            output.get("data", {}).get("text/plain") == f"Exercise {self.number}: correct."
            for cell in self.solution
            for output in cell.get("outputs", [])
        )


def parse_exercises(notebook: NotebookNode) -> list[Exercise]:
    """Parse each contiguous run of a heading cell, task cells and optional solution cells."""
    exercises: list[Exercise] = []
    current = None
    for cell in notebook.cells:
        tags = get_tags(cell)
        first_line = cell.source.partition("\n")[0] if cell.cell_type == "markdown" else ""
        heading = EXERCISE_HEADING_PATTERN.match(title := first_line.removeprefix("### "))
        if heading and title != first_line and "exercise" in tags:
            current = Exercise(heading["number"], heading["level"], title[heading.end() :], [cell])
            exercises.append(current)
        elif first_line.startswith("### Exercise") or (
            not current and tags & {"exercise", "solution"}
        ):
            raise ValueError(
                "An exercise must start with a cell tagged `exercise` and a heading like "
                f"'### Exercise 3.2 (medium): Title', got {cell.source[:50]!r}."
            )
        elif current and "solution" in tags:
            if not (current.solution or cell.source.startswith(SOLUTION_PREFIX)):
                raise ValueError(
                    f"The solution of exercise {current.number} must start with "
                    f"{SOLUTION_PREFIX!r}, got {cell.source[:50]!r}."
                )
            if cell.cell_type == "markdown" and re.search(r"(?m)^#+ ", cell.source):
                raise ValueError(f"The solution of exercise {current.number} contains a heading.")
            current.solution.append(cell)
        elif current and "exercise" in tags:
            if current.solution:
                raise ValueError(f"A task cell of exercise {current.number} follows its solution.")
            current.task.append(cell)
        else:
            current = None
    return exercises


def require_solved(executed_notebook: NotebookNode) -> None:
    """Raise ValueError unless every coding exercise's check accepted its solution."""
    exercises = parse_exercises(executed_notebook)
    if unsolved := [e.number for e in exercises if e.stubs and not e.is_solved]:
        raise ValueError(
            f"The check does not say 'correct' for the solution of exercise {', '.join(unsolved)}. "
            "A solution must call its check as the last line of a cell."
        )
