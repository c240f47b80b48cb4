"""The tests' Chromium flags against Playwright's defaults."""

import re

from support.browser.flags import DISABLE_FEATURES_FLAG


def test_disable_features_flag_includes_playwright_defaults(browser):
    command_line = browser.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    playwright_features = re.search(r"--disable-features=(\S+)", command_line)[1].split(",")
    test_features = DISABLE_FEATURES_FLAG.removeprefix("--disable-features=").split(",")
    assert set(playwright_features) < set(test_features)
