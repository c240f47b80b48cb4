"""Test the counts that the build substitutes in the page on checking."""

import re

from book_site.checking_page import count_solver_cases
from support.repository import ROOT


def test_every_placeholder_has_a_positive_count():
    page = (ROOT / "book" / "checking.md").read_text(encoding="utf-8")
    counts = count_solver_cases(ROOT)
    assert set(re.findall(r"\{\{(.*?)\}\}", page)) == {f" {name} " for name in counts}
    assert min(counts.values()) > 0
