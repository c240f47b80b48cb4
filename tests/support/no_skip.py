"""A pytest plugin: with HARD_EDGES_NO_SKIP=1, a test or module that is skipped fails instead."""

import os

import pytest


def convert_skip_to_failure(report):
    is_enabled = os.environ.get("HARD_EDGES_NO_SKIP", "0") not in ("", "0")
    if is_enabled and report.skipped and not hasattr(report, "wasxfail"):
        *_, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"Skipped while HARD_EDGES_NO_SKIP is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return convert_skip_to_failure((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return convert_skip_to_failure((yield))
