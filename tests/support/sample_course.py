"""A small executed chapter with every type of slide and exercise, for testing the course."""

import base64
import io
import os
import subprocess
import sys

import nbformat
import pandas as pd
from nbformat.v4 import new_notebook, new_output
from PIL import Image

from book_format import Lesson
from support.repository import ROOT
from support.sample_book import KERNEL, make_code_cell, make_markdown_cell

TEACHING = {
    "objectives": ["Find $m$."],
    "timing": [{"minutes": 30, "topic": "Either | or"}, {"minutes": 60, "topic": "The rest"}],
    "misconceptions": ["SECRET misconception"],
    "question": {"ask": "Is $a<b$?", "answer": "SECRET answer"},
}
INTRODUCTION = """\
# 1. Sample

See [MacKay (2003)](../book/references.md#mackay2003), [the notation](../book/notation.md),
[the first page](../book/index.md) and [this](01_sample.ipynb#Exercises).

> *To run this notebook on its own, first install the book's package under Python 3.14:
> `pip install .` in a copy of the book's source.*"""


def run_course_build(root):
    """Run `python -m course` for the built book at `root`."""
    command = [sys.executable, "-m", "course"]
    # The lecture and the problem sets need the real package: a sample book has only a stub.
    env = {**os.environ, "PYTHONPATH": str(ROOT / "notebooks")}
    directory = root / "book/_ext"
    return subprocess.run(command, cwd=directory, env=env, capture_output=True, encoding="utf-8")


def assert_no_undefined_names(notebook):
    arguments = ["check", "--isolated", "--select=F821", "--stdin-filename", "notebook.ipynb"]
    process = subprocess.run(
        [sys.executable, "-m", "ruff", *arguments],
        input=nbformat.writes(notebook),
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == 0, process.stdout + process.stderr


def mark_as_slide(cell, title, **fields):
    cell.metadata["slide"] = {"title": title, "notes": "SECRET notes on $x^2$", **fields}
    return cell


def set_output(cell, data):
    cell.outputs = [new_output("execute_result", data, execution_count=1)]
    cell.execution_count = 1
    return cell


def make_figure_cell():
    buffer = io.BytesIO()
    Image.new("RGB", (1008, 700), "navy").save(buffer, "png")
    mystnb = {"image": {"alt": 'A "navy" wall'}, "figure": {"caption": "It is navy."}}
    cell = make_code_cell("draw()", "hide-input", mystnb=mystnb)
    return set_output(cell, {"image/png": base64.b64encode(buffer.getvalue()).decode()})


def make_sample_lesson(*extra_cells, check_output="Exercise 1.2: correct."):
    table = {"text/html": pd.DataFrame({"mean": [0.25]}).to_html(), "text/plain": "a table"}
    equations = make_markdown_cell("$$\na = 1\n$$\n\nso\n\n$$\nb<c\n$$")
    solution = make_code_cell('he.exercises.check("1.2", SECRET)', "solution")
    cells = [
        mark_as_slide(make_markdown_cell(INTRODUCTION), "Words", text="A <b>tag</b> stays text."),
        mark_as_slide(equations, "An equation", equation=1),
        mark_as_slide(make_figure_cell(), "A figure", text="One line"),
        mark_as_slide(make_code_cell("small = 1 < 2"), "Code", code=True),
        mark_as_slide(set_output(make_code_cell("table"), table), "A table", answers=True),
        make_code_cell("assert hidden_assertion", "remove-cell"),
        *extra_cells,
        make_markdown_cell("## Exercises"),
        make_markdown_cell("### Exercise 1.1 (easy): Derive it\n\nBy hand.", "exercise"),
        make_markdown_cell("**Solution.** SECRET derivation", "solution"),
        make_markdown_cell("### Exercise 1.2 (hard): Compute it", "exercise"),
        make_code_cell('he.exercises.check("1.2", ...)', "exercise", "answer"),
        make_markdown_cell("**Solution.** SECRET method", "solution"),
        set_output(solution, {"text/plain": check_output}),
    ]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "teaching": TEACHING}
    metadata["symbols"] = {letter: "a number" for letter in "abcx"}
    return Lesson("01_sample", "Part I. Samples", new_notebook(cells=cells, metadata=metadata))
