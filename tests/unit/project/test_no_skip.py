"""Test the plugin that turns skips into failures, and when browser tests may skip."""

import os
import subprocess
import sys

import pytest

import chromium
from support.repository import ROOT

SKIPPING_SOURCES = {
    "mark": "@pytest.mark.skip(reason='missing dependency')\ndef test_sample(): pass",
    "call": "def test_sample(): pytest.skip('missing dependency')",
    "module": "pytest.skip('missing dependency', allow_module_level=True)",
}


@pytest.mark.parametrize("kind", SKIPPING_SOURCES)
@pytest.mark.parametrize("setting", ["", "1"])
def test_skip_fails_only_when_no_skip_is_set(tmp_path, kind, setting):
    (tmp_path / "test_skips.py").write_text(f"import pytest\n{SKIPPING_SOURCES[kind]}\n")
    (tmp_path / "test_passes.py").write_text("def test_sample(): pass\n")
    variables = {
        "HARD_EDGES_NO_SKIP": setting,
        "PYTHONPATH": str(ROOT / "tests"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "support.no_skip", "-rs"],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert bool(result.returncode) == bool(setting)
    assert "missing dependency" in result.stdout


def test_browser_lookup_distinguishes_missing_from_misconfigured(monkeypatch):
    monkeypatch.setattr(chromium, "EXECUTABLE_NAMES", ["no-such-browser"])
    monkeypatch.delenv("HARD_EDGES_BROWSER", raising=False)
    with pytest.raises(chromium.BrowserNotFoundError, match="No Chromium or Chrome"):
        chromium.find_executable()
    monkeypatch.setenv("HARD_EDGES_BROWSER", "no-such-browser")
    with pytest.raises(FileNotFoundError, match="no-such-browser"):
        chromium.find_executable()
