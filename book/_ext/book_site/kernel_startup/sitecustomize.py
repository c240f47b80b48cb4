"""Log each path in the package that this process imports, opens or lists.

`book_site.dependencies` puts this directory on a kernel's PYTHONPATH, so Python imports this module
at startup, in the kernel and in its subprocesses.
"""

import os
import sys
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import Any

PACKAGE_DIRECTORY = os.environ["HARD_EDGES_TRACED_DIRECTORY"]
LOG_PATH = os.environ["HARD_EDGES_TRACE_LOG"]
TRACED_EVENTS = {"exec", "open", "os.listdir", "os.scandir"}


def log_access(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in TRACED_EVENTS:
        return
    # An import from cached bytecode never opens the source file, but its code object names it.
    target = getattr(arguments[0], "co_filename", arguments[0])
    if not isinstance(target, str | bytes | os.PathLike):
        return
    with suppress(FileNotFoundError):  # `abspath` fails if the working directory was deleted
        path = os.path.abspath(os.fsdecode(target))
        if (path + os.sep).startswith(PACKAGE_DIRECTORY + os.sep):
            with open(LOG_PATH, "a", encoding="utf-8") as log:
                log.write(f"{path}\n")


open(LOG_PATH, "a").close()  # a missing log means that tracing never started
sys.addaudithook(log_access)

# Run the `sitecustomize` that this one shadows, such as Debian's or Homebrew's.
search_path = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if (spec := PathFinder.find_spec("sitecustomize", search_path)) and spec.loader:
    spec.loader.exec_module(module_from_spec(spec))
