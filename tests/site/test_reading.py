"""Site navigation, search, printing, solutions and downloads."""

import re

import pytest
from playwright.sync_api import expect

from support.browser.pages import EXPAND_DETAILS_JS, PHONE, collect_errors, wait_for_layout
from support.sample_book import PAGES

HOME_PAGE = PAGES[0]
CHAPTER = next(name for name in PAGES if name.startswith("notebooks/01_"))

# Verbatim terminal output, with variable names and values that do not occur in the book.
PASTED_ERRORS = [
    "Initial evaluation of model at starting point failed!",
    "pymc.exceptions.SamplingError: Initial evaluation of model at starting point failed!\n"
    "Starting values:\n{'kappa_log__': array(0.31), 'cutoff_interval__': array(-0.72)}\n\n"
    "Logp initial evaluation results:\n{'kappa': -1.06, 'cutoff': -1.5, 'rainfall': -inf}\n"
    "You can call `model.debug()` for more details.",
    "RuntimeError: All initialization points failed",
    "There were 3127 divergences after tuning. Increase `target_accept` or reparameterize.",
]


@pytest.fixture(autouse=True)
def script_error_check(page, site_url):
    errors = collect_errors(page, site_url)
    yield
    assert errors == []


def submit_search(page, site_url, query):
    """Submit `query` in the home page's search dialog, and return the result links."""
    page.goto(f"{site_url}/{HOME_PAGE}.html")
    page.locator(".search-button-field").click()
    page.locator("#pst-search-dialog input").fill(query.replace("\n", " "))
    page.keyboard.press("Enter")
    expect(page.locator("#search-status")).to_contain_text("section")
    return page.locator("#search-hits a")


def test_root_index_redirects_to_home_page(page, site_url):
    page.goto(f"{site_url}/index.html")
    page.wait_for_url(f"{site_url}/{HOME_PAGE}.html")
    expect(page.locator("article h1")).to_contain_text("Hard Edges")


def test_mobile_menu_opens_and_lists_every_page(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}/{CHAPTER}.html")
    links = page.get_by_role("navigation", name="Main", include_hidden=True).locator("a")
    expect(links.first).not_to_be_in_viewport()
    page.locator("button.primary-toggle").click()
    expect(links.first).to_be_in_viewport()
    hrefs = links.evaluate_all("links => links.map(link => link.href.replace(/#$/, ''))")
    assert hrefs == [f"{site_url}/{name}.html" for name in PAGES]
    links.last.click()
    page.wait_for_url(f"{site_url}/{PAGES[-1]}.html")


def test_desktop_menu_collapses(page, site_url):
    page.goto(f"{site_url}/{CHAPTER}.html")
    link = page.locator(".bd-docs-nav a").first
    expect(link).to_be_in_viewport()
    page.locator("button.primary-toggle").click()
    expect(link).not_to_be_in_viewport()


@pytest.mark.parametrize("error", PASTED_ERRORS, ids=lambda error: error[:24])
def test_search_for_error_message_finds_field_guide_section(page, site_url, error):
    submit_search(page, site_url, error).first.click()
    page.wait_for_url(re.compile(r"notebooks/field_guide\.html#."))
    expect(page.locator("section:target")).to_be_in_viewport()


def test_search_matches_word_stems(page, site_url):
    submit_search(page, site_url, "collapsing indicator")
    expect(page.locator("#search-hits mark", has_text=re.compile("collapse")).first).to_be_visible()


@pytest.mark.parametrize("query", ["xylophonist", "the", "<xmp>&zwj;"])
def test_search_reports_no_results(page, site_url, query):
    expect(submit_search(page, site_url, query)).to_have_count(0)
    expect(page.locator("#search-status")).to_contain_text("No section")
    expect(page.locator("main input[name=q]")).to_have_value(query)


@pytest.mark.parametrize("query", ["censored", "truncated", "sufficient", "HMC", "MCMC"])
def test_search_ranks_chapters_first_and_omits_tex(page, site_url, query):
    links = submit_search(page, site_url, query)
    assert all(link.get_attribute("href").startswith("notebooks/") for link in links.all()[:2])
    assert not re.search(r"[\\$]|frac\b|mathbb", page.locator("#search-hits").inner_text())


def test_search_matches_british_and_american_spellings(page, site_url):
    british, american = (
        submit_search(page, site_url, query).all_inner_texts()
        for query in ["reparameterise", "reparameterize"]
    )
    assert british == american != []


def test_home_page_summary_figure_and_routes_fit_viewport(page, site_url):
    page.goto(f"{site_url}/{HOME_PAGE}.html")
    wait_for_layout(page)
    for tag in ["blockquote", "figure", "ul"]:
        expect(page.locator(f"article {tag}").first).to_be_in_viewport(ratio=1)


def test_dark_theme_switches_to_light_for_printing(page, site_url):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site_url}/{HOME_PAGE}.html")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("article")).to_have_css("color", "rgb(29, 33, 38)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.get_attribute("html", "data-theme") == "dark"


def open_lightbox(page, site_url):
    """Open the first visible figure of a chapter on a phone, and return the dialog."""
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}/{HOME_PAGE}.html")
    page.goto(f"{site_url}/{CHAPTER}.html")
    wait_for_layout(page)
    page.locator("article figure:not(.shaded) img:visible").first.click()
    dialog = page.locator("dialog.lightbox")
    expect(dialog).to_be_visible()
    return dialog


@pytest.mark.parametrize("method", ["back", "button", "escape"])
def test_closing_lightbox_restores_history_and_scroll_position(page, site_url, method):
    dialog = open_lightbox(page, site_url)
    scroll_y = page.evaluate("scrollY")
    {
        "back": page.go_back,
        "button": dialog.get_by_role("button").click,
        "escape": lambda: page.keyboard.press("Escape"),
    }[method]()
    expect(dialog).to_have_count(0)
    page.wait_for_function("!history.state?.lightbox")
    assert (page.url, page.evaluate("scrollY")) == (f"{site_url}/{CHAPTER}.html", scroll_y)
    page.go_back()
    assert page.url == f"{site_url}/{HOME_PAGE}.html"


def test_lightbox_follows_theme_and_hints_only_at_overflow(page, site_url):
    page.emulate_media(color_scheme="dark")
    dialog = open_lightbox(page, site_url)
    expect(dialog).to_have_css("background-color", "rgb(21, 24, 29)")
    expect(dialog.locator("img")).to_have_css("filter", re.compile("invert"))
    expect(dialog.get_by_text("Scroll")).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 667, "height": 375})
    expect(dialog.locator("img")).to_be_in_viewport(ratio=0.99)
    expect(dialog.get_by_text("Scroll")).to_be_hidden()


def test_table_of_prose_is_stacked_only_on_phone(page, site_url):
    page.goto(f"{site_url}/notebooks/field_guide.html")
    table = page.locator("article table", has=page.locator("td code", has_text="penalty")).first
    last_cell = table.locator("tbody tr").first.locator("td").last
    label = last_cell.get_by_text(table.locator("th").last.inner_text(), exact=True)
    expect(label).to_be_hidden()
    page.set_viewport_size(PHONE)
    expect(label).to_be_visible()
    box = last_cell.bounding_box()
    assert box["width"] > 0.8 * PHONE["width"]
    assert box["x"] + box["width"] <= PHONE["width"]


def test_code_block_fits_80_characters_on_laptop(page, site_url):
    page.goto(f"{site_url}/{CHAPTER}.html")
    page.evaluate(EXPAND_DETAILS_JS)
    wait_for_layout(page)
    line_counts = page.locator("article .cell_input pre").evaluate_all(
        """blocks => blocks.map((block) => {
            block.innerHTML = `<span>${"x".repeat(80)}</span>`;
            return block.firstChild.getClientRects().length;
        })"""
    )
    assert set(line_counts) == {1}


def test_exercise_title_starts_below_its_number_on_phone(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}/{CHAPTER}.html")
    wait_for_layout(page)
    is_title_below = page.locator("h3 > .exercise-level").evaluate_all(
        """levels => levels.map((level) => {
            const title = new Range();
            title.setStart(level.nextSibling, 1);
            title.setEnd(level.nextSibling, 2);
            return title.getBoundingClientRect().top > level.getClientRects()[0].top + 10;
        })"""
    )
    assert set(is_title_below) == {True}


def test_solution_expands_with_keyboard(page, site_url):
    page.goto(f"{site_url}/{CHAPTER}.html")
    solution = page.locator("details.solution").first
    expect(solution.locator("p").first).to_be_hidden()
    solution.locator("summary").first.press("Enter")
    expect(solution.locator("p").first).to_be_visible()


def test_download_button_saves_notebook(page, site, site_url):
    notebook_path = site / "downloads" / f"{CHAPTER.removeprefix('notebooks/')}.ipynb"
    page.goto(f"{site_url}/{CHAPTER}.html")
    with page.expect_download() as download_info:
        page.get_by_role("link", name="Download notebook").click()
    assert download_info.value.suggested_filename == notebook_path.name
    assert download_info.value.path().read_bytes() == notebook_path.read_bytes()


@pytest.mark.parametrize("name", ["notebooks/field_guide", "notebooks/14_where_was_the_boar"])
def test_code_blocks_do_not_overflow_on_desktop(page, site_url, name):
    page.goto(f"{site_url}/{name}.html")
    page.evaluate(EXPAND_DETAILS_JS)
    wait_for_layout(page)
    blocks = page.locator("article pre")
    assert blocks.count() > 20
    overflowing = blocks.evaluate_all(
        """blocks => blocks
            .filter((block) => block.scrollWidth > block.clientWidth)
            .map((block) => block.innerText)"""
    )
    assert overflowing == []
