"""Execute the uncached notebooks in parallel before any page is read, so MyST-NB runs none."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_cache.base import CacheBundleIn
from myst_nb.core.read import create_nb_reader
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging
from traitlets.config import Config

from .cache import open_cache
from .dependencies import build_tracing_environment, hash_package, read_accessed_paths
from .exercises import mark_solutions

CELL_TIMEOUT_SECONDS = 900
MAX_KERNELS = 4  # each may need 2 GB
logger = logging.getLogger(__name__)


def read_notebook(env: BuildEnvironment, docname: str) -> NotebookNode | None:
    """Return the notebook that MyST-NB will look up in the cache, or None for a plain page."""
    path = Path(env.doc2path(docname))
    source = path.read_text(encoding="utf-8")
    configs = vars(env)["myst_config"], vars(env)["mystnb_config"]
    if not (reader := create_nb_reader(str(path), *configs, source)):
        return None
    notebook = reader.read(source)
    with suppress(ValueError):  # reported when the page is read
        mark_solutions(notebook)  # adds tags, which are part of the record's key
    return notebook


def execute_pages(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    notebooks = [
        (Path(env.doc2path(docname)), notebook)
        for docname in docnames
        if (notebook := read_notebook(env, docname))
    ]
    execute_notebooks(Path(app.srcdir), notebooks, Path(app.config.nb_execution_cache_path))


def execute_notebooks(
    root: Path, notebooks: Iterable[tuple[Path, NotebookNode]], cache_directory: Path | None = None
) -> None:
    """Execute and cache each of `notebooks` that has no valid record. A failure is not cached."""
    cache, uncached = open_cache(root, cache_directory), []
    for path, notebook in notebooks:
        try:
            cache.match_cache_notebook(notebook)
        except KeyError:
            uncached.append((path, notebook))
    # Schedule the longest first, estimated by the number of PyMC calls.
    uncached.sort(key=lambda job: -sum(cell.source.count("pm.") for cell in job[1].cells))
    default_kernel_count = min(os.cpu_count() or 1, MAX_KERNELS)
    pool = ThreadPoolExecutor(int(os.environ.get("HARD_EDGES_KERNELS") or default_kernel_count))
    try:
        futures = [pool.submit(_execute_notebook, root, *job) for job in uncached]
        for count, future in enumerate(as_completed(futures), start=1):
            bundle = future.result()
            cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
            name, seconds = Path(bundle.uri).name, bundle.data["execution_seconds"]
            logger.info(f"[{count}/{len(futures)}] executed {name} in {seconds:.0f} s")
    finally:
        pool.shutdown(cancel_futures=True)


def _execute_notebook(root: Path, path: Path, notebook: NotebookNode) -> CacheBundleIn:
    overrides = notebook.metadata.get("execution", {})
    client = NotebookClient(
        notebook,
        timeout=overrides.get("timeout", CELL_TIMEOUT_SECONDS),
        allow_errors=overrides.get("allow_errors", False),
        record_timing=False,
        resources={"metadata": {"path": str(path.parent)}},
        config=Config(KernelManager={"transport_encryption": "auto"}),  # or each kernel warns
    )
    hashes = hash_package(root)  # before the run, so that an edit during it invalidates the record
    start_time = time.perf_counter()
    with TemporaryDirectory() as directory:
        log_path = Path(directory, "accessed_paths.txt")
        try:
            client.execute(env=build_tracing_environment(root, log_path))
        except (CellExecutionError, CellTimeoutError) as error:
            raise SphinxError(f"{path.name} failed.\n{error}") from None
        accessed_paths = read_accessed_paths(root, log_path)
    data = {
        "execution_seconds": time.perf_counter() - start_time,
        "dependencies": {name: hashes.get(name) for name in accessed_paths},
    }
    return CacheBundleIn(notebook, str(path), data=data)
