"""Test what each test command collects, and how nbval runs under the project's options."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from support.repository import ROOT
from support.sample_book import KERNEL

PYTEST = (sys.executable, "-m", "pytest")
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


def get_make_command(target):
    """Use this environment: an empty ENV drops the prerequisite that would rebuild `.venv`."""
    return ("make", target, "ENV=", f"BIN={Path(sys.executable).parent}")


def run_command(command, **variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTEST_", "MAKE", "HARD_EDGES_", "PYTHONPATH"))
    }
    return subprocess.run(
        command, cwd=ROOT, env=inherited | variables, capture_output=True, encoding="utf-8"
    )


@cache
def collect_node_ids(command):
    result = run_command(command, PYTEST_ADDOPTS="--collect-only -q")
    assert result.returncode == 0, result.stdout + result.stderr
    return re.findall(r"(?m)^\S+\.(?:py|ipynb)::.*$", result.stdout)


def count_code_cells():
    """Count the code cells of every notebook in the repository, whatever `testpaths` says."""
    counts = {}
    for directory, subdirectories, names in ROOT.walk():
        subdirectories[:] = [
            name for name in subdirectories if name != "_build" and not name.startswith(".")
        ]
        for path in (directory / name for name in names if name.endswith(".ipynb")):
            cells = nbformat.read(path, as_version=4).cells
            counts[path.relative_to(ROOT).as_posix()] = sum(c.cell_type == "code" for c in cells)
    return counts


@pytest.mark.parametrize(
    "command",
    [pytest.param(get_make_command("test"), marks=needs_make), PYTEST],
    ids=["make test", "pytest"],
)
def test_command_collects_every_cell_of_every_notebook(command):
    expected = count_code_cells()
    assert {"notebooks/primer.ipynb", "book/assessment/sabotage.ipynb"} <= expected.keys()
    paths = (node_id.partition("::")[0] for node_id in collect_node_ids(command))
    assert Counter(path for path in paths if path.endswith(".ipynb")) == expected


@needs_make
def test_make_targets_partition_the_tests_that_are_not_slow():
    default = collect_node_ids(get_make_command("test"))
    integration = collect_node_ids(get_make_command("test-integration"))
    site = collect_node_ids(get_make_command("test-site"))
    expected = collect_node_ids((*PYTEST, "tests", "notebooks", "book/assessment"))
    assert sorted(default + integration + site) == sorted(expected)


@pytest.mark.parametrize("target", ["test", "test-integration", "test-site"])
def test_readme_and_ci_run_the_target(target):
    assert re.search(rf"(?m)^make {target} ", (ROOT / "README.md").read_text(encoding="utf-8"))
    script = (ROOT / ".ci/run").read_text(encoding="utf-8")
    assert re.search(rf"(?m)^HARD_EDGES_NO_SKIP=1 make {target}$", script)


def run_notebook(directory, sources, **variables):
    path = directory / "sample.ipynb"
    cells = [new_code_cell(source) for source in sources]
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
    return run_command((*PYTEST, "-c", "pyproject.toml", str(path)), **variables)


def test_notebook_runs_in_one_kernel_that_imports_the_package(tmp_path):
    steps = [f"assert index == {index}; index += 1" for index in range(20)]
    result = run_notebook(tmp_path, ["import hard_edges; index = 0", *steps])
    assert "21 passed" in result.stdout, result.stdout


def test_failing_and_skipped_cells_fail_the_run(tmp_path):
    sources = ["assert False", "# NBVAL_SKIP\npass", "pass"]
    result = run_notebook(tmp_path, sources, HARD_EDGES_NO_SKIP="1")
    assert "2 failed, 1 passed" in result.stdout, result.stdout
