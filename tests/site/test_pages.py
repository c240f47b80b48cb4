"""Audit every page in two configurations, and test the audit on seeded violations."""

import pytest

from support.browser.audit import audit_page
from support.browser.pages import LAPTOP, PHONE
from support.browser.server import serve_directory
from support.sample_book import PAGES, SampleBook, make_markdown_cell

PATHS = [f"{name}.html" for name in PAGES] + ["search.html", "search.html?q=window"]


# `--dist=loadscope` schedules each class separately, so the two audits can run in parallel.
@pytest.mark.parametrize("path", PATHS)
class TestFromDisk:
    def test_page_audit_desktop_light_theme(self, page, site, path):
        page.emulate_media(color_scheme="light", reduced_motion="reduce")
        violations = audit_page(page, site.as_uri(), site, path, LAPTOP)
        assert not violations, "\n".join(violations)


@pytest.mark.parametrize("path", PATHS)
class TestFromLocalhost:
    def test_page_audit_mobile_dark_theme(self, page, localhost_url, site, path):
        page.emulate_media(color_scheme="dark", reduced_motion="reduce")
        violations = audit_page(page, localhost_url, site, path, PHONE)
        assert not violations, "\n".join(violations)
        assert page.get_attribute("html", "data-theme") == "dark"


def test_page_audit_detects_seeded_violations(page, tmp_path):
    long_sum = "x + " * 30 + "x"
    with serve_directory(tmp_path) as external_url:
        sources = [
            r"Bad: $\frac{1}$, $\unknown$, $\eqref{none}$ and \alpha outside dollars.",
            f'<script src="{external_url}/script.js"></script><script>throw "boom"</script>',
            '<a href="gone.html">one</a> <a href="../book/index.html#gone">two</a>',
            '<img src="../_static/icon.svg" alt="icon.svg" width="20">',
            '<p style="color: #eee; width: 600px">Faint and wide.</p>',
            f"$$\n\\boxed{{{long_sum}}}\n$$\n\n$$\n{long_sum}\n$$",
            '<div style="overflow: hidden; white-space: nowrap">' + "&nbsp;w" * 90 + "</div>",
            '<img src="../_static/icon.svg" alt="Flat" style="width: 40px; height: 1em">',
            '<code style="font-size: 9px">tiny</code>',
        ]
        book = SampleBook(tmp_path, *map(make_markdown_cell, sources))
        assert book.build().returncode == 0
        with serve_directory(book.site) as base_url:
            violations = audit_page(page, base_url, book.site, "notebooks/01_sample.html", LAPTOP)
    expected_counts = {
        "math error": 4,
        "external request": 1,
        "console error: boom": 1,
        "dead link": 2,
        "clipped content": 2,
        "small code": 1,
        "no alt text": 1,
        "distorted image": 4,  # one image, in each of four layouts
        "axe-core: color-contrast": 1,
        "horizontal overflow: <article": 1,
    }
    actual_counts = {
        prefix: sum(violation.startswith(prefix) for violation in violations)
        for prefix in expected_counts
    }
    assert actual_counts == expected_counts, violations
