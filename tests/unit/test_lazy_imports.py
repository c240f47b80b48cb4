"""The package defers its slow imports."""

import subprocess
import sys
from pathlib import Path

import hard_edges as he


def test_import_does_not_load_pymc_matplotlib_or_arviz():
    code = "import sys, hard_edges; print({'pymc', 'matplotlib', 'arviz'} & set(sys.modules))"
    package_parent = Path(he.__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-c", code], cwd=package_parent)
    assert output.strip() == b"set()"


def test_dir_lists_lazy_modules():
    assert {"checks", "figures", "models"} <= set(dir(he))
