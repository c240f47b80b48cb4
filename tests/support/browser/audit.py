"""Audit a page for script, link, accessibility, mathematics and layout violations."""

from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from axe_playwright_python.sync_playwright import Axe

from support.browser.pages import (
    EXPAND_DETAILS_JS,
    LAPTOP,
    PHONE,
    TABLET,
    collect_errors,
    wait_for_layout,
    wait_for_resize_observers,
)

# MathJax marks a syntax error, but only colours an unknown macro red and renders a missing label
# as ???. TeX that Markdown did not parse as mathematics remains in the prose.
FIND_MATH_ERRORS_JS = r"""() => {
    const failed = [...document.querySelectorAll("article .math")].filter((formula) =>
        !formula.querySelector("mjx-container")
        || formula.querySelector("[data-mjx-error], mtext[mathcolor=red]")
        || formula.textContent.includes("???"));
    const prose = document.querySelector("main").cloneNode(true);
    const excluded = ".math, pre, code, script, style, #search-hits";
    prose.querySelectorAll(excluded).forEach((element) => element.remove());
    const rawTex = prose.textContent.match(/.{0,30}(\$|\\[a-zA-Z]{2,}).{0,30}/g) ?? [];
    return [...failed.map((formula) => formula.textContent), ...rawTex];
}"""

# Sphinx defaults an image's alt text to its file name.
_FIND_MISSING_ALT_TEXT_JS = r"""() => [...document.querySelectorAll("article img")]
    .filter((image) => !image.alt.trim() || /\.(png|svg|jpe?g)$/.test(image.alt))
    .map((image) => image.src)"""

# The theme's containers scroll or clip, so the root element alone would not show an overflow.
_FIND_HORIZONTAL_OVERFLOW_JS = """() =>
    [...document.querySelectorAll("html, main, .bd-article-container, article")]
    .filter((box) => box.scrollWidth > innerWidth + 1)
    .map((box) => `<${box.localName} class="${box.className}"> is ${box.scrollWidth} px wide`)"""

# Text output, boxed formulas and tables of prose must fit.
# Any other overflowing element needs a scroll hint.
_FIND_CLIPPED_CONTENT_JS = """() =>
    [...document.querySelectorAll("article *:not(mjx-container *, svg *, .live-region)")]
    .filter((box) => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 2
        && !(box.matches("span.math") && box.scrollWidth < box.clientWidth + 9) // italic overhang
        && getComputedStyle(box).overflowX !== "visible")
    .filter((box) => box.matches(".cell_output pre, :has(> .stacked, > * > mjx-math mjx-menclose)")
        || !box.previousElementSibling?.matches(".scroll-hint:not([hidden])"))
    .map((box) => `${box.closest("section").id}, ${box.scrollWidth} px wide`)"""

_FIND_SPURIOUS_SCROLL_HINTS_JS = """() =>
    [...document.querySelectorAll(".scroll-hint:not([hidden]) + .math")]
    .filter((box) => box.querySelector("mjx-math").offsetWidth < box.clientWidth + 2
        && box.querySelector("mjx-math").scrollWidth < box.clientWidth + 2)
    .map((box) => box.textContent.slice(0, 40))"""

_FIND_SMALL_CODE_JS = """() => [...document.querySelectorAll("article :is(pre, code)")]
    .filter((code) => parseFloat(getComputedStyle(code).fontSize) < 14)
    .map((code) => code.textContent.slice(0, 40))"""

# The theme sets `tabIndex` on overflowing code blocks from a debounced handler.
_ARE_CODE_BLOCKS_FOCUSABLE_JS = """() => [...document.querySelectorAll("article pre")].every(
    (box) => box.scrollWidth <= box.clientWidth || box.tabIndex === 0
        || !window.DOCUMENTATION_OPTIONS)"""

_FIND_DISTORTED_IMAGES_JS = Path(__file__).with_name("distorted_images.js").read_text("utf-8")

_CONTENT_CHECKS = {"math error": FIND_MATH_ERRORS_JS, "no alt text": _FIND_MISSING_ALT_TEXT_JS}
_PHONE_CHECKS = {
    "horizontal overflow": _FIND_HORIZONTAL_OVERFLOW_JS,
    "clipped content": _FIND_CLIPPED_CONTENT_JS,
    "spurious scroll hint": _FIND_SPURIOUS_SCROLL_HINTS_JS,
    "small code": _FIND_SMALL_CODE_JS,
}


def audit_page(page, base_url, site_directory, path, viewport):
    """Return the violations of `base_url/path`, with every `<details>` element expanded."""
    errors = collect_errors(page, base_url)
    page.set_viewport_size(viewport)
    page.goto(f"{base_url}/{path}")
    page.evaluate(EXPAND_DETAILS_JS)
    wait_for_layout(page)
    violations = [
        *_run_checks(page, _CONTENT_CHECKS),
        *_find_dead_links(page, base_url, site_directory),
        *_find_axe_violations(page),
    ]
    page.set_viewport_size(PHONE)
    wait_for_resize_observers(page)
    violations += _run_checks(page, _PHONE_CHECKS)
    violations += _check_lightbox(page)
    violations += _check_contents_drawer(page)
    violations += _check_aspect_ratios(page)
    return errors + violations


def find_distorted_images(page, selector="body"):
    return page.locator(selector).evaluate(_FIND_DISTORTED_IMAGES_JS)


def _run_checks(page, script_by_kind):
    for kind, script in script_by_kind.items():
        for detail in page.evaluate(script):
            yield f"{kind}: {detail}"


class _IdCollector(HTMLParser):
    def __init__(self):
        super().__init__()
        self.ids = set()

    def handle_starttag(self, tag, attrs):
        self.ids.update(value for name, value in attrs if name == "id")


@cache
def _read_element_ids(html_path):
    collector = _IdCollector()
    collector.feed(html_path.read_text(encoding="utf-8"))
    return collector.ids


def _find_dead_links(page, base_url, site_directory):
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")):
        if link.startswith(f"{base_url}/"):
            url = urlsplit(link.removeprefix(f"{base_url}/"))
            target, fragment = site_directory / unquote(url.path), unquote(url.fragment)
            if not target.is_file() or (fragment and fragment not in _read_element_ids(target)):
                yield f"dead link: {link}"
        elif link.startswith("file:"):
            yield f"dead link: {link} is outside {base_url}"


def _find_axe_violations(page):
    page.wait_for_function(_ARE_CODE_BLOCKS_FOCUSABLE_JS)
    options = {"resultTypes": ["violations"], "preload": False}  # preloading fails on file: URLs
    # MathJax's glyphs are most of a page's elements, and contain no text.
    context = {"exclude": ["mjx-math"]}
    for violation in Axe().run(page, context, options).response["violations"]:
        if violation["impact"] in ("serious", "critical"):
            node = violation["nodes"][0]
            yield f"axe-core: {violation['id']} at {node['html'][:200]}: {node['failureSummary']}"


def _check_aspect_ratios(page):
    """Check every image at three widths, and in print, which shows the explorers' fallbacks."""
    layouts = [("screen", PHONE), ("screen", LAPTOP), ("screen", TABLET), ("print", TABLET)]
    for media, viewport in layouts:
        page.emulate_media(media=media)
        page.set_viewport_size(viewport)
        for image in find_distorted_images(page):
            yield f"distorted image ({media}, {viewport['width']} px): {image}"


def _check_lightbox(page):
    figures = page.locator("article figure img:visible")
    if not figures.count():
        return
    figures.first.dispatch_event("click")
    image = page.locator("dialog.lightbox img")
    if not image.count() or image.bounding_box()["width"] < 2 * PHONE["width"]:
        yield "lightbox: a click does not enlarge the first figure"
    else:
        image.evaluate("image => image.decode()")
        for description in find_distorted_images(page, "dialog.lightbox"):
            yield f"distorted image (lightbox): {description}"
    page.keyboard.press("Escape")
    page.wait_for_function("!history.state?.lightbox")


def _check_contents_drawer(page):
    if not page.locator(".bd-toc-nav a").count():
        return
    page.locator("button.secondary-toggle:visible").dispatch_event("click")
    page.locator("#pst-secondary-sidebar-modal[open] .bd-toc-nav a").first.dispatch_event("click")
    if page.locator("dialog[open]").count():
        yield "contents drawer: still open after a click on a section link"
