"""The explorers within a page: loading, static fallbacks, accessibility and layout."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import hard_edges as he
from support.browser.audit import find_distorted_images
from support.browser.explorer import (
    EXPLORER_NAMES,
    SAMPLE_CHAPTER_PATH,
    Explorer,
    make_explorer_cell,
)
from support.browser.pages import PHONE, TOUCH_PHONE_OPTIONS, wait_for_layout
from support.browser.server import serve_directory
from support.sample_book import SampleBook, make_code_cell

CHAPTER_BY_EXPLORER = {
    "window": "04_the_exact_window",
    "spline": "08_the_spline_in_pymc",
    "sampler": "primer",
}


@pytest.fixture(params=["disk", "localhost"])
def sample_site_url(request, sample_site):
    with serve_directory(sample_site) as base_url:
        yield sample_site.as_uri() if request.param == "disk" else base_url


def test_explorers_replace_fallbacks_and_keep_figure_numbers(sample_site_url, open_page):
    page = open_page(f"{sample_site_url}/{SAMPLE_CHAPTER_PATH}")
    for name, fallback in zip(EXPLORER_NAMES, page.locator(".explorer-still").all(), strict=True):
        explorer = Explorer(page, name)
        expect(explorer.root).to_be_visible()
        expect(fallback).to_be_hidden()
        figure_number = fallback.locator(".figure-number").text_content()
        expect(explorer.get_part("number")).to_have_text(figure_number)


@pytest.mark.parametrize("mode", ["print", "no_javascript"])
def test_fallbacks_replace_explorers(open_page, mode):
    page = open_page(java_script_enabled=mode == "print")
    if mode == "print":
        page.emulate_media(media="print")
    expect(page.locator(".explorer-still img:visible")).to_have_count(3)
    expect(page.locator(".explorer:visible")).to_have_count(0)
    page.set_viewport_size(PHONE)
    assert find_distorted_images(page) == []


def test_page_without_explorer_loads_no_explorer_assets(sample_site):
    assert "explorers/" in (sample_site / SAMPLE_CHAPTER_PATH).read_text(encoding="utf-8")
    assert "explorers/" not in (sample_site / "book/index.html").read_text(encoding="utf-8")


def test_invalid_explorer_metadata_fails_build(tmp_path):
    cells = [make_explorer_cell(name) for name in ["windows", "spline", "spline"]]
    result = SampleBook(tmp_path, *cells, make_code_cell("1", explorer="sampler")).build()
    assert result.returncode != 0
    assert "'windows' does not exist: choose from sampler, spline, window" in result.stdout
    assert "'spline' is on this page twice" in result.stdout
    assert "'sampler' needs its cell to show one figure" in result.stdout


@pytest.mark.parametrize(
    "context_options",
    [{"color_scheme": "light"}, {"color_scheme": "dark"}, TOUCH_PHONE_OPTIONS],
    ids=["light", "dark", "mobile"],
)
def test_explorers_have_no_axe_violations(open_page, context_options):
    # Preloading fetches the style sheets again, which a file: page may not do.
    results = Axe().run(open_page(**context_options), ".explorer", {"preload": False})
    assert results.violations_count == 0, results.generate_report()


def test_explorers_fit_mobile_viewport(open_page):
    page = open_page(**TOUCH_PHONE_OPTIONS)
    overflowing = page.locator(".explorer :is(text, button, input, table, p, label)").evaluate_all(
        """(elements, viewportWidth) => elements.filter((element) => {
            const {left, right} = element.getBoundingClientRect();
            return left < 0 || right > viewportWidth;
        }).map((element) => element.outerHTML)""",
        PHONE["width"],
    )
    assert overflowing == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize(
    "name, plots",
    [
        ("window", ["map"]),
        ("spline", ["plot"]),
        ("sampler", ["original-plot", "transformed-plot", "transformed-histogram", "energy"]),
    ],
)
def test_controls_share_mobile_viewport_with_their_plots(open_page, name, plots):
    # A phone's screen, less its browser's toolbars.
    page = open_page(**TOUCH_PHONE_OPTIONS | {"viewport": {"width": 390, "height": 664}})
    explorer = Explorer(page, name)
    for plot in plots:
        hidden_controls = explorer.get_part(plot).evaluate(
            """(plot) => {
                const header = document.querySelector(".bd-header-article");
                const distance = plot.getBoundingClientRect().top - header.offsetHeight;
                scrollBy({top: distance, behavior: "instant"});
                const selector = ".buttons button, .slider input, .choices input";
                const controls = [...plot.closest(".explorer").querySelectorAll(selector)];
                return controls.filter((control) => {
                    const {top, bottom} = control.getBoundingClientRect();
                    return top < plot.getBoundingClientRect().bottom || bottom > innerHeight;
                }).map((control) => control.dataset.part);
            }"""
        )
        assert hidden_controls == [], plot


def test_css_colors_match_figure_palette(open_page):
    root = Explorer(open_page(color_scheme="light"), "window").root
    for name in ["SAMPLED", "EXACT", "WRONG", "ACCENT", "FAINT"]:
        expect(root).to_have_css(f"--{name.lower()}", getattr(he.figures, name).lower())


@pytest.mark.parametrize("name", EXPLORER_NAMES)
def test_home_page_links_to_explorer_that_loads_only_its_modules(open_page, site_url, name):
    page = open_page(f"{site_url}/book/index.html")
    href = f"{CHAPTER_BY_EXPLORER[name]}.html#explore-{name}"
    page.locator(f"a[href$='{href}']").click()
    page.wait_for_url(f"{site_url}/notebooks/{href}")
    wait_for_layout(page)
    expect(Explorer(page, name).root).to_be_in_viewport(ratio=0.5)
    expect(page.locator(".explorer-still")).to_be_hidden()
    import_map = page.locator('script[type="importmap"]').text_content()
    assert set(re.findall(r'"explorers/(\w+)/', import_map)) == {"shared", name}
