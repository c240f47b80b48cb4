"""The environment of the kernels that the build starts."""

import json
import os
import subprocess
import sys

from book_site.kernel_environment import configure_kernel_environment
from support.sample_book import SampleBook, assert_build_succeeds, make_code_cell


def test_kernel_uses_current_prefix_quiet_flag_and_seed(tmp_path):
    source = "print(sys.prefix, os.environ['HARD_EDGES_QUIET'], os.environ['HARD_EDGES_SEED'])"
    book = SampleBook(tmp_path, make_code_cell(f"import os, sys\n{source}"))
    decoy = {"argv": [sys.executable, "-c", "exit(1)"], "display_name": "", "language": "python"}
    book.write(".jupyter/kernels/python3/kernel.json", json.dumps(decoy))
    for seed in ["1", "2"]:
        assert_build_succeeds(book, HARD_EDGES_SEED=seed, JUPYTER_PATH=str(tmp_path / ".jupyter"))
        output = book.html().select_one(".cell_output").get_text()
        assert output.strip() == f"{sys.prefix} 1 {seed}"


def test_pytensor_compiler_search_is_disabled_without_gxx(monkeypatch, tmp_path):
    # The search writes to stderr only on Windows, so assert that it is skipped.
    monkeypatch.setattr(os, "environ", os.environ | {"PATH": str(tmp_path)})
    configure_kernel_environment(tmp_path)
    program = "import sys, pytensor; sys.exit(type(pytensor.config).cxx.is_default)"
    result = subprocess.run([sys.executable, "-c", program], env=os.environ, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
