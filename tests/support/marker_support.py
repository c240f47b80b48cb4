"""Builders for the marker's tests."""

import csv
from functools import cache, partial

import nbformat

from marker.cells import make_handout
from marker.problems import generate_assignment, generate_versions

SECRET = "a test's secret"
get_part_2_versions = cache(partial(generate_versions, "part_2", SECRET))


def issue_part_2(student):
    assignment, _ = generate_assignment("part_2", SECRET, student)
    return make_handout(assignment)


def find_cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


def insert_after(notebook, cell_id, *cells):
    index = notebook.cells.index(find_cell(notebook, cell_id)) + 1
    notebook.cells[index:index] = cells


def copy_cell(notebook, cell_id):
    """Copy as JupyterLab does: the same metadata under a new ID."""
    return nbformat.from_dict({**find_cell(notebook, cell_id), "id": f"copy-of-{cell_id}"})


def write_notebook(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def write_rows(path, rows):
    headings = dict.fromkeys(heading for row in rows.values() for heading in row)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, headings)
        writer.writeheader()
        writer.writerows(rows.values())


def edit_row(path, student, cells):
    rows = read_rows(path)
    rows[student] |= cells
    write_rows(path, rows)
