"""Viewports, synchronisation and error collection for Playwright pages."""

import re

# No test asserts on speed, so this only bounds a hang.
TIMEOUT_MS = 120_000

LAPTOP = {"width": 1280, "height": 900}
TABLET = {"width": 700, "height": 1000}
PHONE = {"width": 390, "height": 844}
TOUCH_PHONE_OPTIONS = {"viewport": PHONE, "has_touch": True, "is_mobile": True}

WAIT_FOR_TYPESETTING_JS = """async () => {
    await window.MathJax?.startup?.promise;
    document.body.getBoundingClientRect(); // layout starts the font requests
    await document.fonts.ready;
}"""
EXPAND_DETAILS_JS = """() => {
    for (const details of document.querySelectorAll("article details")) details.open = true;
}"""


def create_context(browser, **options):
    context = browser.new_context(**{"viewport": LAPTOP} | options)
    context.set_default_timeout(TIMEOUT_MS)
    return context


def wait_for_resize_observers(page):
    """Wait for `ResizeObserver` callbacks and the animation frame callbacks that they request."""
    page.evaluate(
        "async () => { for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame); }"
    )


def wait_for_layout(page):
    """Wait for MathJax, web fonts and resize handlers, which shift the layout after `load`."""
    page.evaluate(WAIT_FOR_TYPESETTING_JS)
    wait_for_resize_observers(page)


def pause_clock(page):
    """Return a paused fake clock. Its `fast_forward` fires each timer once, like one slow frame."""
    page.clock.install(time=0)
    page.clock.pause_at(24 * 60 * 60)
    return page.clock


def collect_errors(page, base_url):
    """Return a live list of script errors and of requests outside `base_url`, which are aborted."""
    errors = []

    def abort_request(route):
        errors.append(f"external request: {route.request.url}")
        route.abort()

    def record_console_error(message):
        if message.type == "error":
            errors.append(f"console error: {message.text} {message.location['url']}")

    # Playwright matches a regular expression in its driver; a predicate would make every request
    # a round trip to Python.
    page.context.route(re.compile(f"^(?!{re.escape(base_url)}/|data:|blob:)"), abort_request)
    page.on("console", record_console_error)
    page.on("pageerror", lambda error: errors.append(f"console error: {error}"))
    return errors
