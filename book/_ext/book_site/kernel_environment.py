"""Set the environment variables that the notebooks' kernels inherit."""

import os
import shutil
import sys
from collections.abc import MutableMapping
from importlib import import_module
from pathlib import Path


def configure_kernel_environment(root: Path) -> None:
    os.environ["HARD_EDGES_QUIET"] = "1"
    # A "python3" kernelspec in the user's home directory may belong to another environment.
    prepend_search_path(os.environ, "JUPYTER_PATH", Path(sys.prefix) / "share" / "jupyter")
    prepend_search_path(os.environ, "PYTHONPATH", (root / "notebooks").resolve())
    # Numba compiles the models, but on Windows PyTensor writes to stderr if it finds no g++.
    if not shutil.which("g++"):
        os.environ["PYTENSOR_FLAGS"] = f"cxx=,{os.environ.get('PYTENSOR_FLAGS', '')}"
    # Build Matplotlib's font cache now, or the first notebook would log that to stderr.
    import_module("matplotlib.font_manager")


def prepend_search_path(environment: MutableMapping[str, str], name: str, directory: Path) -> None:
    environment[name] = os.pathsep.join(filter(None, [str(directory), environment.get(name)]))
