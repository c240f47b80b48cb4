"""Read a notebook's slides from the `slide` entries in its cells' metadata."""

import re
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from book_format import Lesson, get_caption

from .markup import find_display_equations
from .symbols import find_symbols

MAX_TITLE_LENGTH = 60
MAX_CODE_LINES = 12

# The TeX commands `\,` and `\right.` are not punctuation.
_TRAILING_PUNCTUATION = re.compile(r"(?<!\\)(?<!\\right)[.,](?=\s*(\\end\{\w+\}\s*)*$)")


@dataclass(frozen=True)
class Slide:
    """A cell, and the keys of its `slide` metadata."""

    cell: NotebookNode
    title: str
    notes: str
    text: str = ""
    equation: int | None = None
    code: bool = False
    answers: bool = False  # if true, the slide for `teaching.question` is inserted before this one
    ask: str = ""  # a question, on a slide of its own before this one
    explorer: str = ""
    definitions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < (length := len(self.title)) <= MAX_TITLE_LENGTH:
            raise ValueError(f"`title` must have 1 to {MAX_TITLE_LENGTH} characters, got {length}.")
        if not self.notes.strip():
            raise ValueError(f"`notes` must not be blank, got {self.notes!r}.")
        equation_count = len(find_display_equations(self.cell.source))
        if self.equation is not None and self.equation not in range(equation_count):
            raise ValueError(f"`equation` must be in range({equation_count}), got {self.equation}.")
        is_code, line_count = self.cell.cell_type == "code", len(self.cell.source.splitlines())
        if self.code and not (is_code and line_count <= MAX_CODE_LINES):
            raise ValueError(
                f"`code` requires a code cell of at most {MAX_CODE_LINES} lines, "
                f"got a {self.cell.cell_type} cell of {line_count}."
            )
        if not (is_code or self.text or self.tex or self.explorer):
            raise ValueError("a Markdown cell requires `text` or `equation`, got neither.")

    @property
    def tex(self) -> str:
        """The selected equation, without its trailing punctuation."""
        if self.equation is None:
            return ""
        equations = find_display_equations(self.cell.source)
        return _TRAILING_PUNCTUATION.sub("", equations[self.equation])

    @property
    def caption(self) -> str:
        """The figure's caption, unless `text` replaces it."""
        return "" if self.text else get_caption(self.cell)

    @property
    def png_base64(self) -> str:
        """The cell's first PNG output, or an empty string."""
        bundles = (output.get("data", {}) for output in self.cell.get("outputs", []))
        return next((bundle["image/png"] for bundle in bundles if "image/png" in bundle), "")

    @property
    def text_outputs(self) -> list[NotebookNode]:
        """The cell's outputs, unless the slide shows its figure or its source."""
        return [] if self.png_base64 or self.code else self.cell.get("outputs", [])


def read_slides(lesson: Lesson) -> list[Slide]:
    try:
        slides = [_parse_slide(cell) for cell in lesson.notebook.cells if "slide" in cell.metadata]
        return add_symbol_definitions(slides, lesson.notebook.metadata.get("symbols", {}))
    except ValueError as error:
        raise ValueError(f"{lesson.file}, {error}") from None


def _parse_slide(cell: NotebookNode) -> Slide:
    try:
        return Slide(cell, **cell.metadata.slide)
    except (TypeError, ValueError) as error:
        raise ValueError(f"slide {cell.metadata.slide.get('title')!r}: {error}") from None


def add_symbol_definitions(slides: list[Slide], glossary: dict[str, str]) -> list[Slide]:
    """Return `slides`, with each symbol defined from `glossary` on the first slide that uses it."""
    seen: set[str] = set()
    annotated_slides = []
    for slide in slides:
        tex = " ".join([slide.tex, *re.findall(r"\$([^$]+)\$", slide.text + slide.caption)])
        symbols = [symbol for symbol in find_symbols(tex) if symbol not in seen]
        if undefined := [symbol for symbol in symbols if symbol not in glossary]:
            raise ValueError(f"slide {slide.title!r}: `symbols` does not define {undefined[0]}.")
        seen.update(symbols)
        definitions = tuple(f"${symbol}$: {glossary[symbol]}" for symbol in symbols)
        annotated_slides.append(replace(slide, definitions=definitions))
    return annotated_slides
