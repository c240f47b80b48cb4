"""Create a virtual environment outside the checkout, and execute notebooks in it."""

import os
import subprocess
import sys

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from uv import find_uv_bin

TEST_ONLY_VARIABLES = (
    "PYTHONPATH",
    "PYTHONDONTWRITEBYTECODE",
    "VIRTUAL_ENV",
    "HARD_EDGES_QUIET",
    "MAKEFLAGS",
)


def get_user_environment():
    return {name: value for name, value in os.environ.items() if name not in TEST_ONLY_VARIABLES}


def run_command(*command, cwd):
    subprocess.run(command, cwd=cwd, env=get_user_environment(), check=True)


class NewEnvironment:
    def __init__(self, directory, *requirements):
        self.prefix = directory.resolve() / "venv"
        python = self.prefix / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        uv = find_uv_bin()
        run_command(uv, "venv", "--python", sys.executable, self.prefix, cwd=directory)
        run_command(uv, "pip", "install", "--python", python, *requirements, cwd=directory)
        # ipykernel's bundled spec runs "python", which Jupyter resolves to its own interpreter.
        run_command(python, "-m", "ipykernel", "install", "--sys-prefix", cwd=directory)

    def execute_notebook(self, path, *, package_parent):
        """Execute `path` in its directory. It must import the package from `package_parent`.

        If `package_parent` is None, the package must not be importable.
        """
        notebook = nbformat.read(path, as_version=4)
        probe = (
            "import importlib.util, sys; spec = importlib.util.find_spec('hard_edges'); "
            "print(sys.prefix, spec and spec.origin, sep='\\n')"
        )
        notebook.cells.append(nbformat.v4.new_code_cell(probe))
        kernel_specs = KernelSpecManager(kernel_dirs=[str(self.prefix / "share/jupyter/kernels")])
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernel_specs)
        NotebookClient(notebook, km=manager, timeout=900).execute(
            cwd=path.parent, env=get_user_environment(), cleanup_kc=True
        )
        prefix, package_path = "".join(
            output.text for output in notebook.cells.pop().outputs
        ).splitlines()
        assert prefix == str(self.prefix)
        if package_parent is None:
            assert package_path == "None"
        else:
            assert package_path.startswith(str(package_parent))
        return notebook
