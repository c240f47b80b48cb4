"""The PDF of the whole book, and of sample books with oversized content."""

import re

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_notebook
from pypdf import PdfReader

from book_format import get_tags, read_lessons
from book_pdf.pages import read_parts
from book_pdf.printing import ContentTooWideError, print_book
from support.repository import ROOT
from support.sample_book import SampleBook, make_code_cell, make_markdown_cell
from support.sample_course import assert_no_undefined_names


def normalize_text(text):
    """Keep only letters and digits, since text extracted from a PDF has ligatures and no spaces."""
    ligatures = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
    return re.sub(r"[^a-z0-9]", "", text.translate(ligatures).lower())


def get_heading_prefix(heading):
    """Return the normalized heading up to its first formula, whose extracted text differs."""
    return normalize_text(BeautifulSoup(heading.html, "html.parser").get_text().partition(r"\(")[0])


@pytest.fixture(scope="module")
def parts(browser_program, site):
    return read_parts(ROOT, site)


@pytest.fixture(scope="module")
def html_pages(parts):
    return [page for part in parts for page in part.pages]


@pytest.fixture(scope="module")
def pdf(browser, parts, site, tmp_path_factory):
    output_path = tmp_path_factory.mktemp("pdf") / "book.pdf"
    print_book(browser, parts, site, output_path)
    return PdfReader(output_path)


@pytest.fixture(scope="module")
def page_texts(pdf):
    return [pdf_page.extract_text() for pdf_page in pdf.pages]


def list_annotations(pdf):
    return [item.get_object() for pdf_page in pdf.pages for item in pdf_page.get("/Annots", [])]


def measure_title_size(pdf):
    """Return the title's size in points. Chromium scales all pages down if content overflows."""
    sizes = []

    def record_size(text, page_matrix, text_matrix, font, size):
        sizes.append(size * page_matrix[0] * text_matrix[0] * bool(text.strip()))

    pdf.pages[0].extract_text(visitor_text=record_size)
    return max(sizes)


def test_no_content_overflows_text_width(pdf):
    assert measure_title_size(pdf) == pytest.approx(46, abs=0.05)


def measure_aspect_ratios(pdf_page):
    """Return the drawn aspect ratio of each bitmap on a PDF page, divided by its natural one."""
    objects, ratios = pdf_page["/Resources"].get("/XObject", {}), []

    def visit_operator(operator, operands, matrix, _text_matrix):
        image = objects.get(operands[0]) if operator == b"Do" else None
        if image and (image := image.get_object())["/Subtype"] == "/Image":
            ratios.append(abs(matrix[0] / matrix[3]) / (image["/Width"] / image["/Height"]))

    if objects:
        pdf_page.extract_text(visitor_operand_before=visit_operator)
    return ratios


def test_figures_keep_their_aspect_ratio(pdf, html_pages):
    ratios = [ratio for pdf_page in pdf.pages for ratio in measure_aspect_ratios(pdf_page)]
    image_count = sum(page.html.count("<img") for page in html_pages)
    assert ratios == pytest.approx([1] * image_count, rel=0.01)


def test_title_page_is_first(pdf, page_texts):
    assert normalize_text(page_texts[0]).startswith(
        "hardedgesbayesianinferencewithindicatorlikelihoods"
    )
    assert pdf.metadata.title.startswith("Hard Edges")


def test_pages_after_title_have_number_and_content(page_texts):
    for number, text in enumerate(page_texts[1:], start=2):
        assert str(number) in [line.strip() for line in text.splitlines()]
        assert len(text.splitlines()) > 2, f"page {number} has only its header and number"


def test_toc_gives_page_number_of_each_heading(html_pages, pdf, page_texts):
    destinations = pdf.named_destinations
    first_index = pdf.get_destination_page_number(destinations[f"/{html_pages[0].heading.anchor}"])
    contents = normalize_text("".join(page_texts[1:first_index]))
    for heading in (h for page in html_pages for h in [page.heading, *page.sections]):
        index = pdf.get_destination_page_number(destinations[f"/{heading.anchor}"])
        assert get_heading_prefix(heading) in normalize_text(page_texts[index]), heading.text
        if r"\(" not in heading.html:
            assert f"{get_heading_prefix(heading)}{index + 1}" in contents, heading.text


def test_bookmarks_match_toc_and_target_their_headings(parts, pdf, page_texts):
    def flatten_outline(items, depth=0):
        for item in items:
            yield from (
                flatten_outline(item, depth + 1) if isinstance(item, list) else [(depth, item)]
            )

    expected = [(0, "Contents", "contents")]
    for part in parts:
        depth = 1 if part.caption else 0
        expected += [(0, part.caption, normalize_text(part.caption))] * depth
        for page in part.pages:
            expected.append((depth, page.heading.text, get_heading_prefix(page.heading)))
            expected += [(depth + 1, h.text, get_heading_prefix(h)) for h in page.sections]
    for (depth, bookmark), (expected_depth, title, prefix) in zip(
        flatten_outline(pdf.outline), expected, strict=True
    ):
        assert (depth, bookmark.title) == (expected_depth, title)
        assert prefix in normalize_text(page_texts[pdf.get_destination_page_number(bookmark)])


def test_links_are_internal_destinations_or_http_urls(html_pages, pdf):
    links = list_annotations(pdf)
    internal_targets = {link["/Dest"] for link in links if "/Dest" in link}
    html_targets = {
        f"/{anchor}" for p in html_pages for anchor in re.findall(r'href="#([^"]+)"', p.html)
    }
    assert any(anchor.startswith("/book.references.") for anchor in html_targets)
    assert html_targets <= internal_targets <= set(pdf.named_destinations)
    external_urls = [link["/A"]["/URI"] for link in links if "/Dest" not in link]
    assert external_urls
    assert [url for url in external_urls if not url.startswith("http")] == []


def test_solution_listings_are_not_truncated(html_pages, page_texts):
    book = normalize_text("".join(page_texts))
    soups = [BeautifulSoup(page.html, "html.parser") for page in html_pages]
    listings = [pre.get_text() for soup in soups for pre in soup.select(".solution pre")]
    assert listings
    for line in (listing.strip().splitlines()[-1] for listing in listings):
        assert normalize_text(line) in book, line


def test_solutions_follow_the_last_exercise_and_no_stub_is_printed(html_pages):
    for soup in (BeautifulSoup(page.html, "html.parser") for page in html_pages):
        assert not soup.select(".exercise .solution, .tag_answer")
        labels = [label.text for label in soup.select(".solution > summary")]
        assert labels == [number.text for number in soup.select(".exercise-number")]


def test_printed_code_defines_every_name_that_it_uses(html_pages):
    for page in (page for page in html_pages if page.heading.anchor.startswith("notebooks.")):
        listings = BeautifulSoup(page.html, "html.parser").select(".cell_input pre")
        cells = [make_code_cell(listing.get_text()) for listing in listings]
        assert_no_undefined_names(new_notebook(cells=cells))


def test_every_folded_check_has_its_label_printed(page_texts):
    book = normalize_text("".join(page_texts))
    labels = [
        cell.source.partition("\n")[0]
        for lesson in read_lessons(ROOT)
        for cell in lesson.notebook.cells
        if "hide-input" in get_tags(cell) and cell.source.startswith("# Check")
    ]
    assert labels
    assert [label for label in labels if normalize_text(label) not in book] == []


def test_field_guide_table_has_page_numbers(pdf, page_texts):
    entry = pdf.named_destinations["/notebooks.field_guide.draws-pile-up-at-a-limit-of-the-prior"]
    number = pdf.get_destination_page_number(entry) + 1
    assert f"movethelimitp{number}" in normalize_text("".join(page_texts))


def test_every_figure_is_printed(html_pages, pdf):
    def find_images(owner):
        for item in owner["/Resources"].get("/XObject", {}).values():
            item = item.get_object()
            yield from [item] if item["/Subtype"] == "/Image" else find_images(item)

    images = [image for pdf_page in pdf.pages for image in find_images(pdf_page)]
    assert len(images) == sum(page.html.count("<img") for page in html_pages)


def print_sample(browser, directory, *cells):
    book = SampleBook(directory, *cells)
    assert book.build().returncode == 0
    print_book(browser, read_parts(directory, book.site), book.site, directory / "book.pdf")
    return PdfReader(directory / "book.pdf")


def make_long_sum_cell(term_count):
    return make_markdown_cell("$$\n" + "x + " * term_count + "987654\n$$")


def test_wide_content_is_not_clipped(browser, tmp_path):
    table = "|" + " column |" * 13 + " tableend |\n|" + "---|" * 14 + "\n|" + " 1 |" * 14
    pdf = print_sample(
        browser,
        tmp_path,
        make_code_cell(f"x = 1  # {'word ' * 50}codeend"),
        make_code_cell("print('wide ' * 22 + 'output' + 'end')"),
        make_code_cell("print('long ' * 90 + 'message' + 'end')"),
        make_markdown_cell(table),
        make_long_sum_cell(24),
    )
    assert measure_title_size(pdf) == pytest.approx(46, abs=0.05)
    text = "".join(pdf_page.extract_text() for pdf_page in pdf.pages)
    for end in ["codeend", "outputend", "messageend", "tableend", "987654"]:
        assert end in normalize_text(text)


def test_sample_prints_required_hidden_code_and_unbroken_literals(browser, tmp_path):
    pdf = print_sample(
        browser,
        tmp_path,
        make_code_cell("# A constant.\nbase = 7001", "hide-input"),
        make_code_cell("# A helper.\ndef add_base(x):\n    return x + base", "hide-input"),
        make_code_cell("# Check: it adds.\ntotal = add_base(7002)\nprint(total)", "hide-input"),
        make_code_cell("total = add_base(1)"),
        make_code_cell("total"),
        # One of these lengths ends a line just after the sign.
        *(make_markdown_cell(f"{'m' * 30} {'i' * count} `-inf`") for count in range(40, 80)),
        *(make_markdown_cell(f"```text\n{'m' * count} -inf\n```") for count in range(78, 88)),
    )
    text = "".join(pdf_page.extract_text() for pdf_page in pdf.pages)
    for expected in ["base7001", "defaddbase", "checkitadds14003"]:
        assert expected in normalize_text(text)
    assert "addbase7002" not in normalize_text(text)
    assert text.count("-inf") == 50


def test_oversized_formula_raises_and_keeps_existing_pdf(browser, tmp_path):
    (tmp_path / "book.pdf").write_text("old")
    with pytest.raises(ContentTooWideError, match=r"a formula in notebooks\.01_sample"):
        print_sample(browser, tmp_path, make_long_sum_cell(80))
    assert (tmp_path / "book.pdf").read_text() == "old"
