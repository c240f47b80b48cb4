"""Run every docstring example in the package."""

import doctest
from importlib import import_module

import pytest

from support.repository import ROOT

MODULE_NAMES = [
    ".".join(path.relative_to(ROOT / "notebooks").with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "notebooks" / "hard_edges").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module_name", MODULE_NAMES)
def test_docstring_examples_match_their_output(module_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HARD_EDGES_SEED", raising=False)
    # Without `verbose`, doctest looks for -v in pytest's own arguments.
    result = doctest.testmod(
        import_module(module_name), verbose=False, optionflags=doctest.ELLIPSIS
    )
    assert result.attempted > 0
    assert result.failed == 0
