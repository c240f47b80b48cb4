"""Build the book, or a minimal one with the same configuration and extensions."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from book_format import read_toc
from support.repository import ROOT

PAGES = [docname for docnames in read_toc(ROOT).values() for docname in docnames]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
PYPROJECT = """\
[project]
name = "hard-edges"
version = "0.1.0"
dependencies = []
optional-dependencies = {lab = [], homework = []}
[tool.hatch.build.targets]
wheel.packages = ["notebooks/hard_edges"]
sdist.include = ["/notebooks"]
"""
TOC = """\
format: jb-book
root: book/index
parts:
  - caption: Part I. Samples
    chapters:
      - file: notebooks/01_sample
      - file: book/references
"""


def make_markdown_cell(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def make_code_cell(source, *tags, **metadata):
    return new_code_cell(source, metadata={"tags": list(tags), **metadata})


class SampleBook:
    """An index page, one chapter and the references, in the directory `root`."""

    def __init__(self, root, *cells):
        self.root = root
        self.site = root / "_build" / "html"
        self.chapter = root / "notebooks" / "01_sample.ipynb"
        for name in ["book/_ext", "book/_static"]:
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ["_config.yml", "requirements.txt", "book/references.md"]:
            shutil.copy(ROOT / name, root / name)
        shutil.copy(ROOT / "book/references.bib", root / "book")
        self.write("pyproject.toml", PYPROJECT)
        self.write("_toc.yml", TOC)
        self.write("book/index.md", "# Hard Edges\n")
        self.write("notebooks/hard_edges/__init__.py", "")
        # The only module of the package that the build imports.
        shutil.copy(ROOT / "notebooks/hard_edges/text_files.py", root / "notebooks/hard_edges")
        self.write_chapter(*cells)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def write_chapter(self, *cells):
        cells = [make_markdown_cell("# 1. Sample"), *cells]
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), self.chapter)

    def html(self, name="notebooks/01_sample"):
        text = (self.site / f"{name}.html").read_text(encoding="utf-8")
        return BeautifulSoup(text, "html.parser")

    def build(self, **variables):
        return build_book(self.root, **variables)


def build_book(root, **variables):
    """Run plain `jupyter-book build .`, without the variables that the test session sets."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("HARD_EDGES_QUIET", "PYTHONPATH")}
    return subprocess.run(
        [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."],
        cwd=root,
        env=inherited | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def assert_build_succeeds(book, **variables):
    result = book.build(**variables)
    assert result.returncode == 0, result.stdout
    assert not re.search(r"\bwarning\b", result.stdout, re.IGNORECASE), result.stdout
