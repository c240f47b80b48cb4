"""The HTML that the build renders from a notebook's links, tags and metadata."""

import pytest

from support.sample_book import SampleBook, make_code_cell, make_markdown_cell

INDEX_PAGE = """\
---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---
# Hard Edges

See [*his* book](references.md#mackay2003) and [the wall](../notebooks/01_sample.ipynb#The-wall).
It is in [chapter 1](../notebooks/01_sample.ipynb).

```{code-cell}
import hard_edges
print(hard_edges.__name__)
```

```{code-cell}
---
invert_in_dark_theme: false
mystnb: {figure: {caption: Unnumbered.}}
---
3
```
"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    book = SampleBook(
        tmp_path_factory.mktemp("book"),
        make_markdown_cell(
            "As [MacKay (2003)](../book/references.md#mackay2003) [asks](#The-wall)."
        ),
        make_markdown_cell("## The wall"),
        make_markdown_cell(
            "In chapter 3 it is $w$, or 6 m, in 2 models, and $h$ high: `chapter 3`."
        ),
        make_markdown_cell("It is `x = -np.inf`, with `--no-cache` or `a-" + "b" * 30 + "`."),
        make_code_cell("print({'logp': float('-' + 'inf')}, 'non-inf')"),
        make_markdown_cell("The figure is black and white."),
        make_code_cell("1", mystnb={"figure": {"caption": "One."}}),
        make_code_cell("0", "remove-cell", mystnb={"figure": {"caption": "Removed."}}),
        make_code_cell("2", mystnb={"figure": {"caption": "Two."}}, invert_in_dark_theme=False),
        make_markdown_cell("## Exercises"),
        make_markdown_cell("### Exercise 1.1 (easy): Find $x$\n\nThe task.", "exercise"),
        make_code_cell("print('given' * 2)", "exercise"),
        make_code_cell("print('blank' * 2)", "exercise", "answer"),
        make_markdown_cell("**Solution.** First step.", "solution"),
        make_code_cell("print('worked' * 2)", "solution"),
        make_markdown_cell("Last step.", "solution"),
        make_markdown_cell("### Exercise 1.2 (hard): Prove it", "exercise"),
        make_markdown_cell("**Solution.**\n\nA proof.", "solution"),
        make_code_cell("print('stamp')", "remove-input"),
    )
    book.write("book/index.md", INDEX_PAGE)
    result = book.build()
    assert result.returncode == 0, result.stdout
    return book


@pytest.mark.parametrize(
    ("docname", "text"), [("notebooks/01_sample", "MacKay (2003)"), ("book/index", "his book")]
)
def test_citation_keeps_text_and_links_to_entry(book, docname, text):
    [citation] = book.html(docname).select("a.cite")
    assert citation.get_text() == text
    assert citation["href"].endswith("references.html#mackay2003")
    assert "Information Theory" in citation["title"]
    assert book.html("book/references").find(id="mackay2003").get_text().startswith("MacKay, D.")


def test_jupyterlab_anchor_resolves_to_myst_slug(book):
    assert book.html().find("a", string="asks")["href"] == "#the-wall"
    link = book.html("book/index").find("a", string="the wall")
    assert link["href"] == "../notebooks/01_sample.html#the-wall"


def test_line_break_is_prevented_before_punctuation_and_unit(book):
    [span] = book.html().select(".unbroken:has(.math)")
    assert span.get_text() == r"\(w\),"
    assert span.parent.get_text() == (
        "In chapter\xa03 it is \\(w\\), or 6\xa0m, in 2 models, and \\(h\\) high: chapter 3."
    )


def test_line_break_is_prevented_in_link_to_chapter(book):
    assert "It is in chapter\xa01." in book.html("book/index").article.get_text()


def test_line_break_is_prevented_after_sign_in_code(book):
    spans = book.html().select(":is(code, pre) .unbroken")
    assert [span.get_text() for span in spans] == ["-np.inf", "--no-cache", "-inf"]


def test_markdown_page_can_import_package(book):
    assert book.html("book/index").select_one(".cell_output").get_text().strip() == "hard_edges"


def test_figures_are_numbered_by_chapter(book):
    captions = [caption.get_text().strip() for caption in book.html().select("figcaption")]
    assert [text.removesuffix("#") for text in captions] == ["Figure 1.1 One.", "Figure 1.2 Two."]


@pytest.mark.parametrize(
    ("docname", "caption"),
    [("notebooks/01_sample", "Figure 1.2 Two."), ("book/index", "Unnumbered.")],
)
def test_only_cell_metadata_exempts_figure_from_inversion(book, docname, caption):
    [figure] = book.html(docname).select("figure.shaded")
    assert figure.figcaption.get_text().strip().startswith(caption)


def test_exercise_heading_has_number_and_level(book):
    titles = [section.h3.get_text() for section in book.html().select("section.exercise")]
    assert titles == [r"Exercise 1.1 (easy) Find \(x\)#", "Exercise 1.2 (hard) Prove it#"]


def test_solution_cells_share_one_closed_details_element(book):
    first, second = book.html().select("section.exercise > details.solution:not([open])")
    expected = "Solution First step. print('worked' * 2) workedworked Last step."
    assert first.get_text().split() == expected.split()
    assert second.get_text().split() == ["Solution", "A", "proof."]


def test_only_stub_output_is_removed(book):
    text = book.html().article.get_text()
    assert "givengiven" in text
    assert "print('blank' * 2)" in text
    assert "blankblank" not in text


def test_version_stamp_is_outside_last_exercise(book):
    assert "stamp" in book.html().article.get_text()
    assert "stamp" not in book.html().select("section.exercise")[-1].get_text()


def test_downloaded_notebook_has_outputs(book):
    link = book.html().select_one("a[download]")["href"]
    assert "workedworked" in (book.site / "notebooks" / link).read_text(encoding="utf-8")
