"""A pytest plugin that schedules long files first and lets nbval import the package."""

import os
from collections.abc import Generator
from unittest.mock import patch

import pytest

from support.repository import ROOT

PACKAGE_PARENT = ROOT / "notebooks"
# xdist distributes whole files in collection order, so a long one must not come last.
LONG_RUNNING_FILES = (
    "integration/solver/test_*.py",
    "integration/field_guide/test_*.py",
    "test_homework*.py",
    "test_your_notebooks.py",
    "*.ipynb",
)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    # The sort is stable, so a notebook's cells stay in order.
    items.sort(key=get_schedule_rank)


def get_schedule_rank(item: pytest.Item) -> int:
    ranks = (rank for rank, pattern in enumerate(LONG_RUNNING_FILES) if item.path.match(pattern))
    return next(ranks, len(LONG_RUNNING_FILES))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    """Let the kernel that nbval starts here import `hard_edges` from any directory."""
    if item.path.suffix != ".ipynb":
        return (yield)
    search_path = os.pathsep.join(filter(None, [str(PACKAGE_PARENT), os.getenv("PYTHONPATH")]))
    with patch.dict(os.environ, PYTHONPATH=search_path, HARD_EDGES_QUIET="1"):
        return (yield)
