"""Every statement of the package's, Python's or Node.js's version agrees with its source."""

import json
import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

import hard_edges as he
from support.repository import ROOT


def read_text(name):
    return (ROOT / name).read_text(encoding="utf-8")


PROJECT = tomllib.loads(read_text("pyproject.toml"))["project"]
PYTHON_VERSION = read_text(".python-version").strip()


def test_package_version_matches_pyproject():
    assert he.__version__ == PROJECT["version"]


def test_changelog_starts_with_package_version():
    versions = re.findall(r"(?m)^## (\S+)", read_text("CHANGELOG.md"))
    assert versions[0] == PROJECT["version"]
    assert versions == sorted(set(versions), key=Version, reverse=True)


def test_requires_python_admits_only_the_pinned_minor_version():
    specifier = SpecifierSet(PROJECT["requires-python"])
    assert list(specifier.filter(f"3.{minor}" for minor in range(30))) == [PYTHON_VERSION]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "CONTRIBUTING.md",
        "book/installing.md",
        "book/_ext/course/templates/base_readme.md",
        "book/_ext/course/templates/homework_readme.md",
        *(path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob("notebooks/*.ipynb"))),
    ],
)
def test_install_instructions_name_only_the_pinned_python(name):
    versions = re.findall(r"(?:Python |python|py -|pyenv install )(3\.\d+)", read_text(name))
    # A page may also say that the next version is unsupported.
    assert {v for v in versions if int(v[2:]) <= int(PYTHON_VERSION[2:])} == {PYTHON_VERSION}


def test_lock_satisfies_every_requirement():
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", read_text("requirements.txt")))
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for requirement in map(Requirement, PROJECT["dependencies"] + extras):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_npm_enforces_the_node_version_and_the_lock_names_no_registry():
    engines = json.loads(read_text(".ci/js/package.json"))["engines"]
    packages = json.loads(read_text(".ci/js/package-lock.json"))["packages"]
    assert packages[""]["engines"] == engines
    assert "engine-strict=true" in read_text(".ci/js/.npmrc").splitlines()
    assert not [name for name, package in packages.items() if "resolved" in package]
