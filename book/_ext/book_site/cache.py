"""Locate the execution cache, and invalidate its stale records.

The cache directory is keyed on the inputs of every notebook. Within it, jupyter-cache keys a record
on the notebook's code, and the record stores the hashes of the package paths that its run accessed.
"""

import hashlib
import os
import sys
from importlib.metadata import distributions
from pathlib import Path

from jupyter_cache import get_cache
from jupyter_cache.cache.main import JupyterCacheBase
from sphinx.application import Sphinx
from sphinx.config import Config

from .dependencies import get_package_directory, hash_package


def compute_cache_key(root: Path) -> str:
    """Hash the Python version, installed distributions, seed, requirements and data files."""
    installed = sorted({f"{package.name} {package.version}" for package in distributions()})
    seed = os.environ.get("HARD_EDGES_SEED", "")
    requirements = (root / "requirements.txt").read_bytes()
    data_hashes = {
        name: digest
        for name, digest in hash_package(root).items()
        if not name.endswith(".py") and (get_package_directory(root) / name).is_file()
    }
    inputs = [sys.version, installed, seed, requirements, data_hashes]
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def get_cache_directory(root: Path, build_directory: Path | None = None) -> Path:
    return (build_directory or root / "_build") / ".jupyter_cache" / compute_cache_key(root)


def open_cache(root: Path, cache_directory: Path | None = None) -> JupyterCacheBase:
    """Open the cache and evict every record whose dependencies are changed or unknown."""
    cache = get_cache(cache_directory or get_cache_directory(root))
    current_hashes = hash_package(root)
    for record in cache.list_cache_records():
        dependencies = record.data.get("dependencies")
        if dependencies is None or any(
            current_hashes.get(name) != digest for name, digest in dependencies.items()
        ):
            cache.remove_cache(record.pk)
    return cache


def configure_cache(app: Sphinx, config: Config) -> None:
    directory = get_cache_directory(Path(app.srcdir), Path(app.outdir).parent)
    directory.mkdir(parents=True, exist_ok=True)
    config.nb_execution_cache_path = str(directory)
