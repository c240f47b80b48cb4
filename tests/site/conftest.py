"""Browser fixtures. `site`, the built book, is defined in the parent conftest."""

import pytest
from playwright.sync_api import expect

import chromium
from support.browser.flags import DISABLE_FEATURES_FLAG
from support.browser.pages import TIMEOUT_MS, create_context
from support.browser.server import serve_directory

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser_program():
    """The browser's path. Request it before `site`, so that a skipped test builds no book."""
    try:
        return chromium.find_executable()
    except chromium.BrowserNotFoundError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def browser(browser_program):
    """Module-scoped, because Playwright's event loop conflicts with nbval's."""
    with chromium.launch_browser(browser_program, DISABLE_FEATURES_FLAG) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A page with a laptop viewport, in a new browser context."""
    with create_context(browser) as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def localhost_url(browser_program, site):
    with serve_directory(site) as base_url:
        yield base_url


@pytest.fixture(params=["disk", "localhost"])
def site_url(request, localhost_url, site):
    """The base URL of the built book, once as file: and once as http:."""
    return site.as_uri() if request.param == "disk" else localhost_url
