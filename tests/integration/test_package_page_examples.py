"""Execute the code that is written on the package's page, which samples two models."""

import re

from support.repository import ROOT


def test_page_examples_execute_in_order():
    page = (ROOT / "book" / "package.md").read_text(encoding="utf-8")
    namespace = {}
    for example in re.findall(r"(?s)```python\n(.*?)```", page):
        exec(example, namespace)
    assert set(namespace["idata"].posterior.data_vars) == {"left", "right"}
