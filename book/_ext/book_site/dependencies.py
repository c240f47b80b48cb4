"""Hash the package's files, and trace which of them a kernel accesses."""

import hashlib
import os
from pathlib import Path

from .kernel_environment import prepend_search_path


def get_package_directory(root: Path) -> Path:
    return (root / "notebooks").resolve() / "hard_edges"


def hash_package(root: Path) -> dict[str, str]:
    """Map each path in the package to a hash of its content, or of its listing if a directory.

    A listing is a dependency because adding a module can change what an import finds.
    """
    package = get_package_directory(root)
    hashes = {}
    for directory, subdirectories, files in package.walk(follow_symlinks=True):
        subdirectories[:] = filter(_is_source_name, subdirectories)
        files = list(filter(_is_source_name, files))
        contents = {directory / name: (directory / name).read_bytes() for name in files}
        contents[directory] = repr(sorted(subdirectories + files)).encode()
        for path, content in contents.items():
            hashes[path.relative_to(package).as_posix()] = hashlib.sha256(content).hexdigest()
    return dict(sorted(hashes.items()))


def _is_source_name(name: str) -> bool:
    return not name.startswith((".", "__pycache__"))


def build_tracing_environment(root: Path, log_path: Path) -> dict[str, str]:
    """Return the environment variables for a kernel that logs its accesses to `log_path`."""
    environment = dict(
        os.environ,
        HARD_EDGES_TRACED_DIRECTORY=str(get_package_directory(root)),
        HARD_EDGES_TRACE_LOG=str(log_path),
    )
    prepend_search_path(environment, "PYTHONPATH", Path(__file__).parent / "kernel_startup")
    return environment


def read_accessed_paths(root: Path, log_path: Path) -> set[str]:
    """Return the paths in `log_path`, in the form of the keys of `hash_package`."""
    package = get_package_directory(root)
    lines = log_path.read_text(encoding="utf-8").splitlines()
    return {Path(line).relative_to(package).as_posix() for line in lines}
