"""Exposing the steps of a loop changes none of its values."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest

from hard_edges.solver.ir.interpreter import Program
from support.solver_graphs import build_graph


def run_scan(*args, **kwargs):
    outputs = pytensor.scan(*args, **kwargs, return_updates=False)
    return pt.concatenate([x.ravel() for x in outputs]) if isinstance(outputs, list) else outputs


LOOPS = {
    "map": lambda v, m: run_scan(lambda a, row: a * row.sum(), [v, m]),
    "constant step": lambda v, m: run_scan(lambda a, w: w.sum(), [v], None, [m]),
    "backwards": lambda v, m: run_scan(lambda a, s: a - s / 2, [v], [v[0]], go_backwards=True),
    "lags": lambda v, m: run_scan(
        lambda old, new: old - new / 2, None, [{"initial": v[:3], "taps": [-3, -1]}], n_steps=6
    ),
    "two states": lambda v, m: run_scan(
        lambda row, a, b: (a + b * row, a @ row, row * a.sum()), [m], [m[0], v[0], None]
    ),
    "index": lambda v, m: run_scan(lambda t, s, w: s * w[t, 0], [pt.arange(4)], [v[0]], [m]),
}


@pytest.mark.parametrize("name", LOOPS)
def test_exposed_scan_matches_original(name):
    graph, exposed, parameters = build_graph(LOOPS[name], v=4, m=(4, 2))
    rng = np.random.default_rng(0)
    point = {x: rng.normal(size=x.type.shape) for x in parameters}
    assert graph.scan_steps
    np.testing.assert_allclose(*Program([exposed, LOOPS[name](*parameters)])(point), strict=True)
