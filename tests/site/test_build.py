"""Failures of `jupyter-book build .` on the sample book, and of the Makefile's bootstrap."""

import os
import re
import shutil
import subprocess

import pytest

from support.repository import ROOT
from support.sample_book import SampleBook, make_code_cell, make_markdown_cell


def assert_two_builds_fail(book):
    """Return the logs of two consecutive builds, both of which must fail."""
    results = [book.build(), book.build()]
    assert all(result.returncode for result in results)
    return [result.stdout for result in results]


def test_cell_error_fails_every_build(tmp_path):
    book = SampleBook(tmp_path, make_code_cell("assert 1 > 2, 'out of ' + 'order'", "remove-cell"))
    for log in assert_two_builds_fail(book):
        assert "out of order" in log


def test_each_warning_type_fails_every_build(tmp_path):
    book = SampleBook(
        tmp_path,
        make_code_cell("import warnings\nwarnings.warn('hidden ' + 'warning')", "remove-cell"),
        make_markdown_cell(
            "[Nobody](../book/references.md#nobody1999) went [there](02_gone.ipynb)."
        ),
        make_markdown_cell("**Solution.** To what?", "solution"),
    )
    for log in assert_two_builds_fail(book):
        assert re.search("cell 2 wrote to stderr: .*hidden warning", log)
        assert "references.bib has no entry 'nobody1999'" in log
        assert "02_gone.ipynb" in log
        assert "An exercise must start with" in log


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_names_missing_debian_venv_package(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "ensurepip.py").write_text("raise ImportError")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    result = subprocess.run(
        ["make", ".uv/bin/uv"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode
    assert "sudo apt install python3-venv" in result.stdout
