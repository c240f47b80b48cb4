"""Audit every slide deck at 1280 x 720, from disk and with the network blocked."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import hard_edges as he
from book_format import read_lessons
from course.decks import write_decks
from course.slides import Slide
from support.browser.audit import find_distorted_images
from support.browser.gestures import drag_with_mouse, get_center
from support.browser.pages import collect_errors
from support.repository import ROOT
from support.sample_book import make_code_cell, make_markdown_cell
from support.sample_course import (
    make_figure_cell,
    make_sample_lesson,
    mark_as_slide,
    run_course_build,
    set_output,
)

DECK_NAMES = ["lecture"] + [
    lesson.name
    for lesson in read_lessons(ROOT)
    if any("slide" in cell.metadata for cell in lesson.notebook.cells)
]
FIND_VIOLATIONS_JS = (ROOT / "tests/support/browser/slide_violations.js").read_text("utf-8")


@pytest.fixture(scope="module")
def slides_directory(browser_program, site):
    result = run_course_build(ROOT)
    assert result.returncode == 0, result.stderr
    return ROOT / "_build/course/slides"


@pytest.fixture(scope="module")
def explorer_deck_path(tmp_path_factory):
    """A lecture of the title, the two explorers and a last slide."""
    directory, cell = tmp_path_factory.mktemp("deck"), make_markdown_cell("")
    slides = [Slide(cell, name, "Notes", explorer=name) for name in ["window", "sampler"]]
    write_decks(directory, [], [*slides, Slide(cell, "Last", "Notes", text="The end")])
    return directory / "lecture.html"


def open_offline(page, html_path):
    """Open `html_path`, and return a live list of its script errors and external requests."""
    errors = collect_errors(page, html_path.parent.as_uri())
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(html_path.as_uri())
    return errors


def audit_deck(page, html_path):
    """Step through every slide, and return the errors and violations."""
    errors, violations = open_offline(page, html_path), []
    page.wait_for_selector(".reveal.ready")
    for index in range(page.locator(".slides > section").count()):
        page.wait_for_function("index => Reveal.getIndices().h === index", arg=index)
        violations += page.locator(".slides > .present").evaluate(FIND_VIOLATIONS_JS)
        violations += find_distorted_images(page, ".slides > .present")
        page.keyboard.press("ArrowRight")
    return errors + violations


def show_explorer_slide(page, name):
    """Go to the slide that embeds the explorer `name`, and return its frame."""
    selector = f"iframe[title*={name}]"
    page.wait_for_selector(".reveal.ready")
    page.locator(selector).evaluate(
        "iframe => Reveal.slide(Reveal.getIndices(iframe.closest('section')).h)"
    )
    return page.frame_locator(selector)


@pytest.mark.parametrize("name", DECK_NAMES)
def test_deck_audit_offline(page, slides_directory, name):
    assert audit_deck(page, slides_directory / f"{name}.html") == []


def test_index_links_to_every_deck(page, slides_directory):
    errors = open_offline(page, slides_directory / "index.html")
    hrefs = [link.get_attribute("href") for link in page.locator("a").all()]
    assert hrefs == [f"{name}.html" for name in DECK_NAMES]
    assert errors + find_distorted_images(page) == []


def test_lecture_embeds_explorers_with_chapter_1_data(page, slides_directory):
    errors = open_offline(page, slides_directory / "lecture.html")
    x, _ = he.window.our_night()
    window = show_explorer_slide(page, "window")
    expect(window.locator("[data-part=right-extreme]")).to_have_text(f"{x.max():.3f}")
    sampler = show_explorer_slide(page, "sampler")
    sampler.locator("[data-part=run]").click()
    expect(sampler.locator("[data-part=transformed-draws]")).to_have_text("1000")
    assert errors == []


def find_clipped_elements(frame):
    return frame.locator("body").evaluate(
        """body => [...body.querySelectorAll("text, button, input, table, p, .legend")]
            .filter((element) => {
                const {right, bottom} = element.getBoundingClientRect();
                return right > innerWidth || bottom > innerHeight;
            }).map((element) => element.textContent)"""
    )


def test_explorers_fit_their_slides_after_use(page, explorer_deck_path):
    errors = open_offline(page, explorer_deck_path)
    window = show_explorer_slide(page, "window")
    window.locator("[data-part=other-prior]").click()
    assert find_clipped_elements(window) == []
    sampler = show_explorer_slide(page, "sampler")
    sampler.locator("[data-part=run]").click()
    expect(sampler.locator("[data-part=original-draws]")).to_have_text("1000")
    assert find_clipped_elements(sampler) == []
    for text in ["ζ: the logit", "in the unconstrained space"]:
        expect(sampler.locator(".legend").get_by_text(text)).to_be_visible()
    assert errors == []


@pytest.mark.parametrize(
    ("name", "selector"),
    [
        ("window", ".handle.selected"),
        ("window", "label"),
        ("window", "[data-part=reset]"),
        ("sampler", "[data-part=step-size]"),
    ],
)
def test_remote_keys_change_slide_after_pointer_input(page, explorer_deck_path, name, selector):
    open_offline(page, explorer_deck_path)
    for key, increment in [("PageDown", 1), ("ArrowRight", 1), ("ArrowLeft", -1)]:
        control = show_explorer_slide(page, name).locator(selector).first
        index = page.evaluate("Reveal.getIndices().h")
        control.hover()
        drag_with_mouse(page, get_center(control), get_center(control) + [8, 0])
        page.wait_for_function("document.activeElement === document.body")
        page.keyboard.press(key)
        assert page.evaluate("Reveal.getIndices().h") == index + increment


def test_focused_explorer_keeps_arrow_keys_and_forwards_paging_keys(page, explorer_deck_path):
    open_offline(page, explorer_deck_path)
    slider = show_explorer_slide(page, "sampler").locator("[data-part=step-size]")
    slider.press("ArrowRight")
    expect(slider).to_have_value("0.07")
    page.keyboard.press("PageDown")
    expect(page.locator(".present h2")).to_have_text("Last")
    expect(slider).to_have_value("0.07")


def test_handout_prints_explorers(page, explorer_deck_path):
    page.goto(f"{explorer_deck_path.as_uri()}?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(4)
    for name in ["window", "sampler"]:
        page.frame_locator(f"iframe[title*={name}]").locator("svg text").first.wait_for()
    pdf = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
    _, window_text, sampler_text, _ = (pdf_page.extract_text() for pdf_page in pdf.pages)
    assert "x (m)" in window_text
    assert "leapfrog step" in sampler_text


def test_ask_inserts_question_before_its_slide(page, tmp_path):
    cell = mark_as_slide(make_markdown_cell("Words"), "It halves", text="Yes", ask="What *then*?")
    write_decks(tmp_path, [make_sample_lesson(cell)], [])
    open_offline(page, tmp_path / "01_sample.html")
    expect(page.locator(".question:has(em) + section h2")).to_have_text("It halves")


@pytest.mark.parametrize("width", [480, 1280, 1920])
def test_slide_number_is_below_slide_body(page, tmp_path, width):
    write_decks(tmp_path, [make_sample_lesson()], [])
    page.set_viewport_size({"width": width, "height": width * 9 // 16})
    page.goto((tmp_path / "01_sample.html").as_uri() + "#/2")
    page.wait_for_selector(".reveal.ready")
    body = page.locator(".present .body").bounding_box()
    number = page.locator(".slide-number a").bounding_box()
    assert number["y"] >= body["y"] + body["height"]


def test_speaker_view_renders_notes_with_math(page, tmp_path):
    write_decks(tmp_path, [make_sample_lesson()], [])
    page.goto((tmp_path / "01_sample.html").as_uri() + "#/2")
    page.wait_for_selector(".reveal.ready")
    with page.expect_popup() as popup_info:
        page.keyboard.press("s")
    notes = popup_info.value.locator(".speaker-controls-notes .value")
    notes.locator("svg path").first.wait_for()
    assert notes.inner_text().strip() == "SECRET notes on"


def test_deck_audit_reports_only_seeded_violations(page, tmp_path):
    wide_equation = "$$\n" + " + ".join(["x_i^2"] * 60) + "\n$$"
    invalid_slides = [
        mark_as_slide(make_markdown_cell("Words"), "Tall", text="A line.\n\n" * 14),
        mark_as_slide(make_markdown_cell("Words"), "Wide", text="w" * 90),
        mark_as_slide(make_markdown_cell("Words"), "Macro", text=r"$\nosuchmacro$"),
        mark_as_slide(make_markdown_cell("Words"), "Dollar", text="Let $x be"),
        mark_as_slide(make_markdown_cell(wide_equation), "Shrunk", equation=0),
        mark_as_slide(make_figure_cell(), "Squeezed", text="A line.\n\n" * 7),
        mark_as_slide(make_code_cell("x"), "Empty"),
        mark_as_slide(set_output(make_code_cell("x"), {"text/plain": "row\n" * 30}), "Output"),
        mark_as_slide(
            make_markdown_cell("Words"), "Remote", text="![](http://127.0.0.1/picture.png)"
        ),
    ]
    write_decks(tmp_path, [make_sample_lesson(*invalid_slides)], [])
    violations = audit_deck(page, tmp_path / "01_sample.html")
    assert "external request: http://127.0.0.1/picture.png" in violations
    assert [violation for violation in violations if violation.startswith("slide")] == [
        "slide 'Tall': overflow",
        "slide 'Wide': overflow",
        "slide 'Macro': math error",
        "slide 'Dollar': math error",
        "slide 'Shrunk': equation too small",
        "slide 'Squeezed': figure too small",
        "slide 'Empty': empty body",
        "slide 'Output': overflow",
    ]
