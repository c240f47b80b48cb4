"""Run cells of code in a new kernel, and collect what each one prints or raises."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from traitlets.config import Config

import hard_edges

from .cells import make_notebook
from .parsing import Attachment


class Outcome(NamedTuple):
    stdout: str = ""
    error: str = ""
    is_fatal: bool = False  # the cell timed out or ended the kernel


def run_cells(sources: list[str], files: list[Attachment], timeout: int) -> list[Outcome]:
    """Run `sources` in order, in a temporary directory that holds `files`.

    Execution continues after an exception. After a timeout or a crash it restarts from the top,
    without the cell that caused it.
    """
    fatal_outcomes: dict[int, Outcome] = {}
    while True:
        remaining = ["" if index in fatal_outcomes else code for index, code in enumerate(sources)]
        outcomes = _run_until_fatal(remaining, files, timeout)
        if not (outcomes and outcomes[-1].is_fatal):
            return list((dict(enumerate(outcomes)) | fatal_outcomes).values())
        fatal_outcomes[len(outcomes) - 1] = outcomes[-1]


def _run_until_fatal(sources: list[str], files: list[Attachment], timeout: int) -> list[Outcome]:
    import_paths = [str(Path(hard_edges.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, import_paths)),
        "HARD_EDGES_QUIET": "1",
    }
    config = Config()
    config.KernelManager.transport_encryption = "auto"  # or each kernel logs a warning
    client = NotebookClient(
        make_notebook([new_code_cell(source) for source in sources]),
        config=config,
        timeout=timeout,
        allow_errors=True,
        shutdown_kernel="immediate",
        on_cell_executed=_raise_on_exit,
    )
    outcomes = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        for name, content in files:
            Path(directory, name).write_bytes(content)
        with client.setup_kernel(cwd=directory, env=environment):
            try:
                for index, cell in enumerate(client.nb.cells):
                    outcomes.append(_get_outcome(client.execute_cell(cell, index), directory))
            except CellTimeoutError:
                outcomes.append(Outcome("", f"ran for more than {timeout} seconds", is_fatal=True))
            except DeadKernelError:
                outcomes.append(Outcome("", "crashed Python", is_fatal=True))
    return outcomes


def _raise_on_exit(execute_reply: dict[str, Any], **_: Any) -> None:
    """After `exit()` the kernel still replies, so the next cell would be reported instead."""
    payloads = execute_reply["content"].get("payload", [])
    if any(payload.get("source") == "ask_exit" for payload in payloads):
        raise DeadKernelError("exit() was called")


def _get_outcome(cell: NotebookNode, directory: str) -> Outcome:
    stdout = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    error = " ".join(
        output.evalue if output.ename == "WrongAnswer" else f"{output.ename}: {output.evalue}"
        for output in cell.outputs
        if output.output_type == "error"
    )
    for path in (os.path.realpath(directory), directory):  # the student knows only relative paths
        error = error.replace(path + os.sep, "").replace(path, ".")
    return Outcome(stdout.strip()[-500:], error[:500])
