"""Extract each built page's article, with ids and links rewritten for a single document."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

from book_format import read_toc
from book_format.names import analyze_names

# Controls, explorers, stubs and downloads.
SCREEN_ONLY_SELECTOR = """script, [hidden], .headerlink, .toctree-wrapper, .tag_answer,
    #explore-and-take-away"""
# A browser may wrap a listing after the hyphen of `-inf` or `--jobs`.
SIGNED_WORD_PATTERN = re.compile(r"(?<![\w-])(--?[a-z]\w*)")


@dataclass(frozen=True)
class Heading:
    anchor: str
    html: str
    text: str


@dataclass(frozen=True)
class Page:
    heading: Heading
    sections: list[Heading]
    html: str


@dataclass(frozen=True)
class Part:
    caption: str  # empty for the first page, which comes before any part
    pages: list[Page]


def read_parts(root: Path, site: Path) -> list[Part]:
    toc = read_toc(root)
    all_docnames = {docname for docnames in toc.values() for docname in docnames}
    return [
        Part(caption, [_read_page(site, docname, all_docnames) for docname in docnames])
        for caption, docnames in toc.items()
    ]


def _make_anchor(docname: str, fragment: str = "") -> str:
    return ".".join(filter(None, [docname.replace("/", "."), fragment]))


def _read_page(site: Path, docname: str, all_docnames: set[str]) -> Page:
    path = site.resolve() / f"{docname}.html"
    soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    [article] = soup.select("article.bd-article")
    for element in article.select(SCREEN_ONLY_SELECTOR):
        element.extract()
    _remove_unreferenced_hidden_code(soup, article)
    _move_solutions(soup, article)
    _prevent_breaks_after_signs(soup, article)
    for details in article.select("details"):
        details["open"] = ""
    for element in article.select("[id]"):
        element["id"] = _make_anchor(docname, str(element["id"]))
    for image in article.select("img"):
        image["src"] = urljoin(path.as_uri(), str(image["src"]))
    for link in article.select("a[href]"):
        _rewrite_link(link, docname, all_docnames)
    if docname.endswith("field_guide"):
        for link in article.select("td a[href^='#']"):
            link.insert_after(
                soup.new_tag("span", attrs={"class": "on-page", "data-to": str(link["href"])})
            )
    sections = [
        _parse_heading(str(section["id"]), section.select("h2")[0])
        for section in article.select("section:has(> h2)")
    ]
    return Page(
        _parse_heading(_make_anchor(docname), article.select("h1")[0]),
        sections,
        article.decode_contents(),
    )


def _remove_unreferenced_hidden_code(soup: BeautifulSoup, article: Tag) -> None:
    """Replace each `hide-input` cell's code with its label, unless printed code depends on it."""
    required_names: set[str] = set()
    for cell in reversed(article.select("div.cell:has(.cell_input)")):
        usage = analyze_names(cell.select(".cell_input pre")[0].get_text())
        details = cell.select_one("details.above-input")
        if details is None or (usage.bound | usage.mutated) & required_names:
            required_names = required_names - usage.bound | usage.free
        elif cell.select_one("figure"):  # the caption serves as its label
            details.extract()
        else:
            label = details.select("summary p")[0].get_text()
            details.replace_with(soup.new_tag("p", attrs={"class": "code-label"}, string=label))


def _move_solutions(soup: BeautifulSoup, article: Tag) -> None:
    """Move the solutions to a section after the last exercise, as print cannot collapse them."""
    if not (exercises := article.select("section.exercise:has(> details.solution)")):
        return
    section = soup.new_tag("section", id="solutions")
    section.append(soup.new_tag("h2", string="Solutions"))
    for exercise in exercises:
        solution = exercise.select("details.solution")[0].extract()
        solution.select("summary")[0].string = exercise.select(".exercise-number")[0].get_text()
        section.append(solution)
    exercises[-1].insert_after(section)


def _prevent_breaks_after_signs(soup: BeautifulSoup, article: Tag) -> None:
    for text in [text for pre in article.select("pre") for text in pre.strings]:
        if len(pieces := SIGNED_WORD_PATTERN.split(text)) > 1:
            pieces[1::2] = [
                soup.new_tag("span", attrs={"class": "unbroken"}, string=word)
                for word in pieces[1::2]
            ]
            text.replace_with(*pieces)


def _parse_heading(anchor: str, element: Tag) -> Heading:
    text = element.get_text().replace(r"\(", "").replace(r"\)", "").replace("\\", "")
    return Heading(anchor, element.decode_contents(), text)


def _rewrite_link(link: Tag, docname: str, all_docnames: set[str]) -> None:
    url = urlsplit(str(link["href"]))
    if url.scheme:
        return
    path = posixpath.normpath(posixpath.join(posixpath.dirname(docname), url.path))
    target = path.removesuffix(".html") if url.path else docname
    if target in all_docnames:
        link["href"] = f"#{_make_anchor(target, url.fragment)}"
    else:
        link.unwrap()  # the target is not part of the PDF
