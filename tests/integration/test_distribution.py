"""Test the contents of the wheel and the source archive."""

import shutil
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions, requires

import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.archives import build_source_archive, build_wheel
from support.notebook_rules import find_imports
from support.repository import ROOT

NOTEBOOKS = ROOT / "notebooks"


def list_files(directory):
    relative_paths = (
        path.relative_to(directory) for path in directory.rglob("*") if path.is_file()
    )
    return {
        path.as_posix()
        for path in relative_paths
        if not {"__pycache__", ".ipynb_checkpoints", ".DS_Store"} & set(path.parts)
    }


@pytest.fixture(scope="module")
def source_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("source")
    shutil.unpack_archive(build_source_archive(directory), directory, filter="data")
    [unpacked] = directory.glob("*/")
    return unpacked


@pytest.fixture(scope="module")
def wheel_files(source_directory, tmp_path_factory):
    """The wheel is built from the source archive, as pip and `python -m build` do."""
    with zipfile.ZipFile(
        build_wheel(tmp_path_factory.mktemp("wheel"), source_directory)
    ) as archive:
        return set(archive.namelist())


def test_wheel_contains_exactly_the_package_and_its_data(wheel_files):
    expected = {f"hard_edges/{name}" for name in list_files(NOTEBOOKS / "hard_edges")}
    assert {"hard_edges/data/nile.csv", "hard_edges/py.typed"} <= expected
    assert {name for name in wheel_files if ".dist-info/" not in name} == expected


def test_wheel_contains_code_and_data_licences(wheel_files):
    licences = {name.rpartition("/")[2] for name in wheel_files if ".dist-info/licenses/" in name}
    assert licences == {"LICENSE", "NOTICE.md", "GPL-2.txt", "GPL-3.txt"}


@pytest.mark.parametrize("directory", ["book", "notebooks", "tests"])
def test_source_archive_contains_whole_directory(source_directory, directory):
    assert list_files(source_directory / directory) == list_files(ROOT / directory)


def test_source_archive_contains_build_inputs_and_no_outputs(source_directory):
    top_level = {path.name for path in source_directory.iterdir()}
    assert {
        "Makefile",
        "requirements.txt",
        ".python-version",
        "_config.yml",
        "_toc.yml",
    } <= top_level
    assert not {"_build", ".venv", ".uv", ".git", "dist"} & top_level
    assert not list(source_directory.rglob("node_modules"))


@pytest.fixture(scope="module")
def importable_modules():
    """The top-level modules that `pip install .` provides, with no extras."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pending, installed = list(project["dependencies"]), set()
    while pending:
        requirement = Requirement(pending.pop())
        name = canonicalize_name(requirement.name)
        applies = requirement.marker is None or requirement.marker.evaluate({"extra": ""})
        if applies and name not in installed:
            installed.add(name)
            pending += requires(name) or []
    provided = {
        module
        for module, distributions in packages_distributions().items()
        if installed & set(map(canonicalize_name, distributions))
    }
    return provided | sys.stdlib_module_names | {"hard_edges"}


def test_importable_modules_exclude_extras(importable_modules):
    source = "import pymc as pm\ndef f():\n    from sphinx.util import logging\n    import pytest"
    assert find_imports(source) - importable_modules == {"sphinx", "pytest"}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook_imports_only_declared_dependencies(path, importable_modules):
    cells = nbformat.read(path, as_version=4).cells
    source = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert find_imports(source) - importable_modules == set()


def test_package_imports_only_declared_dependencies(importable_modules):
    modules = (NOTEBOOKS / "hard_edges").rglob("*.py")
    source = "\n".join(module.read_text(encoding="utf-8") for module in modules)
    assert find_imports(source) - importable_modules == set()
