"""Print the pages in two passes: the first finds the page numbers for the table of contents."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from playwright.sync_api import Browser
from pypdf import PdfReader, PdfWriter
from pypdf.generic import Fit, IndirectObject

from .pages import Part

ASSET_DIRECTORY = Path(__file__).parent
SET_PAGE_NUMBERS_SCRIPT = """numbers => {
    for (const link of document.querySelectorAll(".contents a")) {
        link.querySelector(".page-number").textContent = numbers[link.hash.slice(1)];
    }
    for (const label of document.querySelectorAll(".on-page")) {
        label.textContent = `p. ${numbers[label.dataset.to.slice(1)]}`;
    }
}"""


class ContentTooWideError(Exception):
    """An element overflows the page even at the minimum scale."""


def print_book(browser: Browser, parts: list[Part], site: Path, output_path: Path) -> None:
    """Write the PDF to `output_path`. If rendering fails, an existing file is unchanged."""
    templates = Environment(
        loader=FileSystemLoader(ASSET_DIRECTORY), autoescape=True, undefined=StrictUndefined
    )
    html = templates.get_template("book.html").render(
        parts=parts, static=(site / "_static").resolve().as_uri()
    )
    with TemporaryDirectory() as directory, browser.new_context() as context:
        html_path = Path(directory, "book.html")
        html_path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.emulate_media(media="print")
        page.goto(html_path.as_uri(), timeout=0)
        if overflows := page.evaluate((ASSET_DIRECTORY / "fit.js").read_text(encoding="utf-8")):
            raise ContentTooWideError("\n".join(["Too wide to print; split these:", *overflows]))
        draft = PdfReader(BytesIO(page.pdf(prefer_css_page_size=True)))
        page.evaluate(SET_PAGE_NUMBERS_SCRIPT, _get_page_numbers(draft))
        final = page.pdf(prefer_css_page_size=True, print_background=True, tagged=True)
    _add_bookmarks(PdfReader(BytesIO(final)), parts).write(output_path)


def _get_page_numbers(pdf: PdfReader) -> dict[str, int]:
    """Map the id of each link target to its 1-based page number."""
    return {
        name.removeprefix("/"): index + 1
        for name, destination in pdf.named_destinations.items()
        if (index := pdf.get_destination_page_number(destination)) is not None
    }


def _add_bookmarks(pdf: PdfReader, parts: list[Part]) -> PdfWriter:
    writer = PdfWriter(pdf, incremental=True)
    page_numbers, destinations = _get_page_numbers(pdf), pdf.named_destinations

    def add_bookmark(
        title: str, anchor: str, parent: IndirectObject | None, is_open: bool = False
    ) -> IndirectObject:
        index, fit = page_numbers[anchor] - 1, Fit.xyz(top=destinations[f"/{anchor}"].top)
        return writer.add_outline_item(
            title=title, page_number=index, parent=parent, fit=fit, is_open=is_open
        )

    writer.add_outline_item(title="Contents", page_number=1)
    for part in parts:
        anchor = part.pages[0].heading.anchor
        parent = add_bookmark(part.caption, anchor, None, is_open=True) if part.caption else None
        for page in part.pages:
            chapter = add_bookmark(page.heading.text, page.heading.anchor, parent)
            for section in page.sections:
                add_bookmark(section.text, section.anchor, chapter)
    writer.page_mode = "/UseOutlines"
    return writer
