"""Render each exercise as a box, with its `solution` cells in one collapsed `<details>` element.

The doctree has no Markdown cell boundaries, so comment cells first delimit each solution, and a
transform then replaces the comments by the element's tags.
"""

import re
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.transforms import SphinxTransform

from book_format import EXERCISE_HEADING_PATTERN, SOLUTION_PREFIX, parse_exercises

START_MARKER, END_MARKER = "solution starts", "solution ends"
START_TAGS, END_TAG = '<details class="solution">\n<summary>Solution</summary>\n', "</details>\n"


def mark_solutions(notebook: NotebookNode) -> None:
    """Delimit each solution with comment cells and hide the stubs' outputs, in place."""
    for exercise in parse_exercises(notebook):
        for stub in exercise.stubs:
            stub.metadata.tags.append("remove-output")  # the output is "not answered yet"
        if cells := exercise.solution:
            # The <summary> element replaces the prefix.
            cells[0].source = cells[0].source.removeprefix(SOLUTION_PREFIX).lstrip()
            start = next(index for index, cell in enumerate(notebook.cells) if cell is cells[0])
            notebook.cells.insert(start + len(cells), new_markdown_cell(f"% {END_MARKER}"))
            notebook.cells.insert(start, new_markdown_cell(f"% {START_MARKER}"))


class ExerciseTransform(SphinxTransform):
    default_priority = 200  # before smart quotes, and before titles are copied to the toctree

    def apply(self, **kwargs: Any) -> None:
        for section in list(self.document.findall(nodes.section)):
            if heading := EXERCISE_HEADING_PATTERN.match(section[0].astext()):
                _format_heading(section, heading)
                _wrap_solution(section)


def _format_heading(section: nodes.section, heading: re.Match[str]) -> None:
    title = section.next_node(nodes.title)
    title[:1] = [
        nodes.inline("", f"Exercise {heading['number']}", classes=["exercise-number"]),
        nodes.Text(" "),
        nodes.inline("", f"({heading['level']})", classes=["exercise-level", heading["level"]]),
        nodes.Text(" " + title[0].astext().removeprefix(heading[0])),
    ]
    section["classes"].append("exercise")


def _wrap_solution(section: nodes.section) -> None:
    children = section.children
    comments = [node.astext() if isinstance(node, nodes.comment) else "" for node in children]
    if START_MARKER not in comments or END_MARKER not in comments:
        return
    start, end = comments.index(START_MARKER), comments.index(END_MARKER)
    trailing_nodes = children[end + 1 :]
    section[start] = nodes.raw("", START_TAGS, format="html")
    section[end:] = [nodes.raw("", END_TAG, format="html")]
    # Trailing nodes, such as the chapter's version stamp, belong outside the box.
    next_index = section.parent.index(section) + 1
    section.parent[next_index:next_index] = trailing_nodes
