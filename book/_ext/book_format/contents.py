"""Read `_toc.yml` and the notebooks that it lists."""

from dataclasses import dataclass
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode


@dataclass(frozen=True)
class Lesson:
    """A notebook of the book: a chapter, the primer, the field guide or one for a reader's data."""

    name: str
    part: str
    notebook: NotebookNode
    directory: str = "notebooks"

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def title(self) -> str:
        return self.notebook.cells[0].source.partition("\n")[0].removeprefix("# ")

    @property
    def is_chapter(self) -> bool:
        return self.name[0].isdecimal()

    @property
    def number(self) -> int:
        return int(self.name.partition("_")[0])


def read_toc(root: Path) -> dict[str, list[str]]:
    """Map each part's caption to its Sphinx docnames, in order. The root page has caption ""."""
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    return {"": [toc["root"]]} | {
        part["caption"]: [entry["file"] for entry in part["chapters"]] for part in toc["parts"]
    }


def read_lessons(root: Path) -> list[Lesson]:
    """Read every notebook that `_toc.yml` lists, in order and without outputs."""
    return [
        Lesson(path.stem, caption, nbformat.read(path, as_version=4))
        for caption, docnames in read_toc(root).items()
        for docname in docnames
        if (path := root / f"{docname}.ipynb").parent.name == "notebooks"
    ]
