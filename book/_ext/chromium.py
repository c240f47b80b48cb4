"""Find and launch the browser that prints the PDF and runs the browser tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

EXECUTABLE_NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]


class BrowserNotFoundError(Exception):
    """Neither Chromium nor Chrome is installed."""


def find_executable() -> str:
    """Return the path of HARD_EDGES_BROWSER if set, or else of the first Chromium or Chrome."""
    if override := os.environ.get("HARD_EDGES_BROWSER"):
        if executable := shutil.which(override):
            return executable
        raise FileNotFoundError(f"HARD_EDGES_BROWSER must name an executable, got {override!r}.")
    for name in EXECUTABLE_NAMES:
        if executable := shutil.which(name):
            return executable
    raise BrowserNotFoundError("No Chromium or Chrome found: install it or set HARD_EDGES_BROWSER.")


@contextmanager
def launch_browser(executable: str, *flags: str) -> Iterator[Browser]:
    """Launch a headless browser. Playwright's default flags disable background networking."""
    args = ["--disable-quic", *flags]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=args) as browser,
    ):
        yield browser
