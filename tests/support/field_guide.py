"""Execute the field guide's recipes from the notebook's own source.

The notebook samples each recipe once. `tests/integration/field_guide` varies it, with vectors,
unknown scales, hierarchical priors, other units and `pm.set_data`, and compares it with SciPy.
"""

import re
from unittest import mock

import nbformat
import numpy as np
import pymc as pm
import pytest
from scipy import stats

import hard_edges as he
from support.repository import ROOT

CELLS = nbformat.read(ROOT / "notebooks" / "field_guide.ipynb", as_version=4).cells
PROSE = "\n".join(cell.source for cell in CELLS if cell.cell_type == "markdown")
WAITS = np.array([4.1, 7.3, 2.6, 9.2, 5.8, 8.4, 1.2, 6.6, 3.5, 7.9])
SMC_OPTIONS = {"chains": 4, "cores": 1, "progressbar": False, "random_seed": he.seed()}

# Both NumPy and PyTensor evaluate the unused branch of a switch.
ignore_switch_warnings = pytest.mark.filterwarnings(
    "ignore:(invalid value|divide by zero|overflow) encountered"
)


class SamplingRequested(Exception):
    """Raised in place of sampling. Its argument is the model."""


def find_cell_source(marker):
    [source] = (c.source for c in CELLS if c.cell_type == "code" and marker in c.source)
    return source


def load_function(name):
    namespace = {"np": np, "pm": pm}
    exec(find_cell_source(f"def {name}("), namespace)
    return namespace[name]


declare_bounded = load_function("declare_bounded")
compute_rounded_logp = load_function("compute_rounded_logp")


def build_recipe(marker, replacements=None, **variables):
    """Execute the cell that contains `marker` up to its first `pm.sample`.

    Each key of `replacements` must occur once in the cell. Return the model and the namespace.
    """
    source = find_cell_source(marker)
    for old, new in (replacements or {}).items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)

    def interrupt_sampling(*_, model=None, **__):
        raise SamplingRequested(pm.modelcontext(model))

    namespace = {
        "np": np,
        "pm": pm,
        "stats": stats,
        "he": mock.Mock(solve=lambda model: model),
        "SAMPLING": {},
        "waits": WAITS,
        "declare_bounded": declare_bounded,
        "compute_rounded_logp": compute_rounded_logp,
        **variables,
    }
    with (
        mock.patch.object(pm, "sample", interrupt_sampling),
        pytest.raises(SamplingRequested) as request,
    ):
        exec(source, namespace)
    return request.value.args[0], namespace


def find_code_spans(text):
    return re.findall(r"`([^`]+)`", text)


def parse_table_row(prefix):
    """Return the code spans in each column of the table row that starts with `prefix`."""
    [row] = (line for line in PROSE.splitlines() if line.startswith(f"| {prefix}"))
    return [find_code_spans(column) for column in row.strip("|").split("|")]


def find_inline_code(prefix):
    [span] = {span for span in re.findall(rf"`({re.escape(prefix)}[^`]*)`", PROSE)}
    return span
