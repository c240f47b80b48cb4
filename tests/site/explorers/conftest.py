"""Fixtures that open a sample chapter containing all three explorers."""

from contextlib import ExitStack

import pytest
from filelock import FileLock

from support.browser.explorer import (
    EXPLORER_NAMES,
    SAMPLE_CHAPTER_PATH,
    Explorer,
    make_explorer_cell,
)
from support.browser.pages import TOUCH_PHONE_OPTIONS, create_context, wait_for_layout
from support.sample_book import SampleBook, make_markdown_cell


@pytest.fixture(scope="session")
def sample_site(browser_program, tmp_path_factory, worker_id):
    """The HTML directory of the sample book, built once for all xdist workers."""
    base_directory = tmp_path_factory.getbasetemp()
    shared_directory = base_directory if worker_id == "master" else base_directory.parent
    site_directory = shared_directory / "explorers-site"
    with FileLock(shared_directory / "explorers-site.lock"):
        if not site_directory.exists():
            cells = []
            for name in EXPLORER_NAMES:
                cells += [make_markdown_cell(f"## The {name}"), make_explorer_cell(name)]
            book = SampleBook(tmp_path_factory.mktemp("explorers"), *cells)
            result = book.build()
            assert result.returncode == 0, result.stdout
            book.site.rename(site_directory)
    return site_directory


@pytest.fixture(scope="session")
def chapter_url(sample_site):
    return (sample_site / SAMPLE_CHAPTER_PATH).as_uri()


@pytest.fixture
def open_page(browser, chapter_url):
    """A factory of pages, each in its own context. Any script error fails the test."""
    errors = []

    def open_page(url=chapter_url, **context_options):
        page = contexts.enter_context(create_context(browser, **context_options)).new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(url)
        if context_options.get("java_script_enabled", True):
            wait_for_layout(page)
        return page

    with ExitStack() as contexts:
        yield open_page
    assert errors == []


@pytest.fixture
def open_explorer(open_page):
    """A factory of `Explorer` objects, on a phone if `input_method` is "touch"."""

    def open_explorer(name, input_method="mouse"):
        context_options = TOUCH_PHONE_OPTIONS if input_method == "touch" else {}
        return Explorer(open_page(**context_options), name)

    return open_explorer


@pytest.fixture(params=["mouse", "touch", "keyboard"])
def input_method(request):
    return request.param


@pytest.fixture(scope="module")
def evaluate_js(browser, chapter_url):
    """A function that evaluates `expression` with `variables` and the exports of `modules`."""

    def evaluate_js(modules, expression, **variables):
        return page.evaluate(
            """async ([specifiers, expression, scope]) => {
                for (const specifier of specifiers) Object.assign(scope, await import(specifier));
                const evaluate = new Function(...Object.keys(scope), `return ${expression}`);
                return evaluate(...Object.values(scope));
            }""",
            [[f"explorers/{name}.js" for name in modules], expression, variables],
        )

    with create_context(browser) as context:
        page = context.new_page()
        page.goto(chapter_url)
        yield evaluate_js
