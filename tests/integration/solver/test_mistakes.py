"""The solver's property tests fail when a mistake is planted in a copy of the solver."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.repository import ROOT

PACKAGE = ROOT / "notebooks" / "hard_edges"
MISTAKES = tomllib.loads((ROOT / "tests/support/solver_mistakes.toml").read_text("utf-8"))[
    "mistake"
]
# This check would turn a false bound into a refusal before the tests of the map could see it.
NO_EXTERIOR_CHECK = {
    "name": "no exterior check",
    "file": "verification/obstacles.py",
    "find": "or _check_exterior(plan, clouds, rng)",
    "replace": "",
}


def get_name(mistake):
    return mistake["name"]


def apply_mistake(package, mistake):
    source = (package / "solver" / mistake["file"]).read_text(encoding="utf-8")
    assert source.count(mistake["find"]) == 1
    return source.replace(mistake["find"], mistake["replace"])


def run_property_tests(directory, selection, *mistakes):
    package = shutil.copytree(PACKAGE, directory / "hard_edges")
    for name in ("test_properties.py", "test_case_properties.py"):
        shutil.copy(Path(__file__).with_name(name), directory)
    for mistake in (NO_EXTERIOR_CHECK, *mistakes):
        source = apply_mistake(package, mistake)
        (package / "solver" / mistake["file"]).write_text(source, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": f"{directory}{os.pathsep}{ROOT / 'tests'}"}
    command = [sys.executable, "-m", "pytest", "-x", "--tb=line", "-k", selection]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("mistake", [NO_EXTERIOR_CHECK, *MISTAKES], ids=get_name)
def test_mistake_can_be_planted(mistake):
    compile(apply_mistake(PACKAGE, mistake), mistake["file"], "exec")


@pytest.mark.slow
def test_property_tests_pass_without_mistake(tmp_path):
    result = run_property_tests(tmp_path, "test")
    assert result.returncode == pytest.ExitCode.OK, result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("mistake", MISTAKES, ids=get_name)
def test_property_tests_catch_mistake(mistake, tmp_path):
    result = run_property_tests(tmp_path, mistake["tests"], mistake)
    assert result.returncode == pytest.ExitCode.TESTS_FAILED, result.stdout
    assert "assert" in result.stdout.lower(), result.stdout
