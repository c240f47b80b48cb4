"""Which edits to the sample book make the build execute a notebook again."""

import compileall

import nbformat
import pytest
from jupyter_cache.base import CacheBundleIn
from nbformat.v4 import new_notebook

from book_site.cache import compute_cache_key, open_cache
from support.sample_book import (
    KERNEL,
    TOC,
    SampleBook,
    assert_build_succeeds,
    make_code_cell,
    make_markdown_cell,
)

PACKAGE = "notebooks/hard_edges"
# Each notebook's code prints the solver's ANSWER, and reaches it in a different way.
SOLVER_CLIENTS = {
    "direct": "from hard_edges.solver.core import ANSWER\nprint(ANSWER)",
    "exercise": "from hard_edges.exercises import check\nprint(check())",
    "subprocess": (
        "import subprocess, sys\n"
        "program = 'from hard_edges.solver.core import ANSWER; print(ANSWER)'\n"
        "print(subprocess.check_output([sys.executable, '-c', program], text=True))"
    ),
    "source": "from pathlib import Path\nprint(Path('hard_edges/solver/core.py').read_text())",
}
EXERCISES_MODULE = """\
from importlib import import_module

def check():
    return import_module("hard_edges.solver.core").ANSWER
"""


def make_logging_cell(name):
    return make_code_cell(f"with open('../executions.txt', 'a') as log:\n    log.write('{name} ')")


def build_and_list_executions(book):
    book.write("executions.txt", "")
    assert_build_succeeds(book)
    return sorted((book.root / "executions.txt").read_text().split())


def test_prose_edit_reuses_outputs_and_package_edit_reexecutes(tmp_path):
    def make_cells(text):
        figure = {"image": {"alt": text}, "figure": {"caption": text}}
        source = "import hard_edges\nhard_edges.ANSWER"
        return [
            make_markdown_cell(text),
            make_logging_cell("sample"),
            make_code_cell(source, mystnb=figure, slide={"notes": text}),
        ]

    book = SampleBook(tmp_path, *make_cells("First text."))
    book.write(f"{PACKAGE}/__init__.py", "ANSWER = 41")
    assert build_and_list_executions(book) == ["sample"]

    book.write_chapter(make_markdown_cell("A new cell."), *make_cells("Second text."))
    assert build_and_list_executions(book) == []
    assert "Second text." in book.html().figcaption.get_text()
    assert "41" in book.html().figure.get_text()

    book.write(f"{PACKAGE}/__init__.py", "ANSWER = 4200")
    assert build_and_list_executions(book) == ["sample"]
    assert "4200" in book.html().figure.get_text()


def test_solver_edit_reexecutes_only_notebooks_that_load_it(tmp_path):
    # This chapter imports the module that can load the solver, but never calls it.
    book = SampleBook(
        tmp_path, make_logging_cell("sample"), make_code_cell("import hard_edges.exercises")
    )
    for name, source in SOLVER_CLIENTS.items():
        cells = [make_markdown_cell(f"# {name}"), make_logging_cell(name), make_code_cell(source)]
        notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        book.write(f"notebooks/{name}.ipynb", nbformat.writes(notebook))
    book.write("_toc.yml", TOC + "".join(f"      - file: notebooks/{n}\n" for n in SOLVER_CLIENTS))
    book.write(f"{PACKAGE}/exercises.py", EXERCISES_MODULE)
    book.write(f"{PACKAGE}/solver/__init__.py", "")
    book.write(f"{PACKAGE}/solver/core.py", "ANSWER = 41")
    compileall.compile_dir(tmp_path / PACKAGE, quiet=1)  # so that imports do not open the source
    assert build_and_list_executions(book) == sorted([*SOLVER_CLIENTS, "sample"])

    book.write(f"{PACKAGE}/solver/core.py", "ANSWER = 4200")
    assert build_and_list_executions(book) == sorted(SOLVER_CLIENTS)
    for name in SOLVER_CLIENTS:
        assert "4200" in book.html(f"notebooks/{name}").select_one(".cell_output").get_text()
        assert "4200" in (book.site / f"downloads/{name}.ipynb").read_text(encoding="utf-8")

    # A new package shadows core.py, although no imported file has changed.
    book.write(f"{PACKAGE}/solver/core/__init__.py", "ANSWER = 7")
    assert build_and_list_executions(book) == ["direct", "exercise", "subprocess"]

    book.write(f"{PACKAGE}/data/unused.csv", "1")
    assert build_and_list_executions(book) == sorted([*SOLVER_CLIENTS, "sample"])


@pytest.mark.parametrize(
    ("path", "changes_key"),
    [
        (f"{PACKAGE}/data/nile.csv", True),
        ("requirements.txt", True),
        (f"{PACKAGE}/window/edges.py", False),  # tracked per notebook
        (f"{PACKAGE}/__pycache__/edges.pyc", False),
        (f"{PACKAGE}/.DS_Store", False),
        ("book/index.md", False),
    ],
)
def test_cache_key_depends_on_data_and_requirements(tmp_path, path, changes_key):
    book = SampleBook(tmp_path)
    book.write(path, "before")
    original_key = compute_cache_key(tmp_path)
    book.write(path, "after!")
    assert (compute_cache_key(tmp_path) != original_key) == changes_key


def test_open_cache_evicts_record_with_unknown_dependencies(tmp_path):
    book = SampleBook(tmp_path)
    bundle = CacheBundleIn(nbformat.read(book.chapter, as_version=4), str(book.chapter))
    open_cache(tmp_path).cache_notebook_bundle(bundle)
    assert open_cache(tmp_path).list_cache_records() == []
