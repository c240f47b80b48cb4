"""Mutation tests: with a mistake planted in it, a notebook must fail one of its own checks."""

import os
import re
import subprocess
import sys
import tomllib

import nbformat
import pytest

from support.repository import ROOT

NOTEBOOKS = ROOT / "notebooks"
MISTAKE_FILES = sorted((ROOT / "tests/support/mistakes").glob("*.toml"))
MISTAKES = [
    pytest.param(path.stem, mistake, id=f"{path.stem}: {mistake['name']}")
    for path in MISTAKE_FILES
    for mistake in tomllib.loads(path.read_text(encoding="utf-8"))["mistake"]
]


def plant_mistake(name, mistake):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert sum(cell.source.count(mistake["find"]) for cell in code_cells) == 1
    (cell,) = (cell for cell in code_cells if mistake["find"] in cell.source)
    cell.source = cell.source.replace(mistake["find"], mistake["replace"])
    compile(cell.source, name, "exec")
    return notebook


def test_every_notebook_has_planted_mistakes():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == {
        path.stem for path in MISTAKE_FILES
    }


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_mistake_changes_exactly_one_cell(name, mistake):
    assert plant_mistake(name, mistake) != nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_mistake_fails_a_check(name, mistake, tmp_path):
    nbformat.write(plant_mistake(name, mistake), tmp_path / "planted.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "-x"]
    environment = os.environ | {"PYTHONPATH": str(NOTEBOOKS)}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    report = re.sub(r"\x1b\[[0-9;]*m", "", result.stdout)
    assert result.returncode == pytest.ExitCode.TESTS_FAILED, report
    # Any other exception is a crash, which says nothing about the checks.
    assert re.search(r"^(AssertionError|CheckFailed|WrongAnswer):", report, re.MULTILINE), report
