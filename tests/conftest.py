import os
from pathlib import Path

import pytest
from filelock import FileLock

from support.repository import ROOT
from support.sample_book import build_book

os.environ["HARD_EDGES_QUIET"] = "1"


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The built site's directory: HARD_EDGES_SITE if set, or else _build/html after a build."""
    if override := os.environ.get("HARD_EDGES_SITE"):
        if not Path(override, "searchindex.js").is_file():
            pytest.fail(f"HARD_EDGES_SITE must be a built site, got {override!r}.", pytrace=False)
        return Path(override).resolve()
    # Each xdist worker has a temporary directory inside that of the whole run.
    base_directory = tmp_path_factory.getbasetemp()
    run_directory = base_directory if worker_id == "master" else base_directory.parent
    failure_log = run_directory / "build-failure.txt"
    with FileLock(run_directory / "build.lock"):
        if not failure_log.exists():
            result = build_book(ROOT)
            failure_log.write_text(result.stdout if result.returncode else "", encoding="utf-8")
    if log := failure_log.read_text(encoding="utf-8"):
        pytest.fail(f"The build failed:\n{log[-6000:]}", pytrace=False)
    return ROOT / "_build" / "html"
