"""Write a self-contained directory of notebooks for students or for instructors."""

import re
import shutil
import tomllib
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from book_format import Lesson

from .export import export_instructor_notebook, export_student_notebook
from .links import INSTRUCTOR_PAGES, STUDENT_PAGES
from .pages import convert_pages
from .rendering import render_template

IGNORE_GENERATED = shutil.ignore_patterns("__pycache__", ".*")
_AUDIENCES = {
    "student": (export_student_notebook, STUDENT_PAGES),
    "instructor": (export_instructor_notebook, INSTRUCTOR_PAGES),
}


def write_distribution(root: Path, parent: Path, audience: str, lessons: list[Lesson]) -> None:
    """Write the notebooks, the package, a README and the linked pages to `parent / audience`."""
    directory, (export_notebook, page_names) = parent / audience, _AUDIENCES[audience]
    (directory / "pages").mkdir(parents=True)
    for lesson in lessons:
        nbformat.write(export_notebook(lesson), directory / lesson.file)
    copy_package(root, directory, "lab")
    readme = render_template(f"{audience}_readme.md", lessons=lessons)
    (directory / "README.md").write_text(readme, encoding="utf-8")
    # JupyterLab opens a Markdown file as source, so each page becomes a notebook.
    pages = {f"pages/{name}": text for name, text in convert_pages(root, page_names).items()}
    for name, text in (pages | {"00_start_here": readme}).items():
        notebook = new_notebook(cells=list(map(new_markdown_cell, re.split(r"\n(?=## )", text))))
        notebook.metadata.kernelspec = lessons[0].notebook.metadata.kernelspec
        nbformat.write(notebook, directory / f"{name}.ipynb")


def copy_package(root: Path, directory: Path, extra: str) -> None:
    """Copy `hard_edges` to `directory`, with its licence and the pinned requirements of `extra`."""
    package_directory = root / "notebooks/hard_edges"
    shutil.copytree(package_directory, directory / "hard_edges", ignore=IGNORE_GENERATED)
    shutil.copy(root / "requirements.txt", directory / "constraints.txt")
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = [*project["dependencies"], *project["optional-dependencies"][extra]]
    comment = "# constraints.txt pins these to the versions that the book was tested with."
    requirements_text = "\n".join([comment, "-c constraints.txt", *requirements, ""])
    (directory / "requirements.txt").write_text(requirements_text, encoding="utf-8")
    license_text = (root / "LICENSE").read_text(encoding="utf-8")
    license_text = license_text.replace("notebooks/hard_edges/", "hard_edges/")
    (directory / "LICENSE").write_text(license_text, encoding="utf-8")
