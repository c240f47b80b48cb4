"""`cliffs` is empty only if every operation is known to be continuous, and never crashes."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.scalar as ps
import pytensor.tensor as pt
import pytest
from pytensor.compile.ops import wrap_py
from pytensor.scan.utils import until
from pytensor.tensor.elemwise import Elemwise

import hard_edges as he
from hard_edges.solver import refinement
from hard_edges.solver.reporting.printer import MAX_EXPRESSION_LENGTH
from support.gallery import SMOOTH

TIMES = np.array([1.4, 0.6, 2.3])


@wrap_py(itypes=[pt.dvector], otypes=[pt.dvector])
def call_simulator(x):
    return np.tanh(x)


def call_composite(x):
    argument = ps.float64()
    return Elemwise(ps.Composite([argument], [ps.floor(argument)]))(x)


def run_scan(*args, **kwargs):
    return pytensor.scan(*args, **kwargs, return_updates=False)


def build_regression(compute_mean):
    with pm.Model() as model:
        pm.Normal("y", compute_mean(pm.Normal("x", shape=2)), 1, observed=[0.5, 0.1])
    return model


JUMPS = {
    "searchsorted(data, x)": lambda x: pt.searchsorted(np.array([-0.2, 0.4]), x),
    "x % 0.8": lambda x: x % 0.8,
    "arctan2(x, -1)": lambda x: pt.arctan2(x, -1) / 4,
    "argsort(x)": pt.argsort,
    "sign(x)": pt.sign,
    "int64(x)": lambda x: x.astype("int64"),
    "abs(x) == x": lambda x: pt.eq(abs(x), x),
    "floor(x)": lambda x: run_scan(lambda a, s: s / 2 + pt.floor(a), [x], [pt.zeros(())])[-1],
}
UNKNOWN = {
    "call_simulator(x)": call_simulator,
    "composite(x)": call_composite,
    "complex(x, x)": lambda x: pt.real(pt.complex(x, x)),
    "scan(x)": lambda x: run_scan(lambda s: (s / 2, until(s.max() < 0.1)), None, [x], n_steps=5)[
        -1
    ],
}


@pytest.mark.parametrize("condition", JUMPS)
def test_cliffs_reports_jump(condition):
    (cliff,) = he.cliffs(build_regression(JUMPS[condition]))
    assert (cliff.term, cliff.kind) == ("y", "jump")
    assert cliff.condition.replace("[:2]", "").replace("[0:2]", "") == condition


@pytest.mark.parametrize(
    "compute_mean", [lambda x: pt.cos(x % (2 * np.pi)), lambda x: pt.arctan2(x, 1), pt.sort]
)
def test_cliffs_ignores_discontinuity_that_cancels(compute_mean):
    assert not he.cliffs(build_regression(compute_mean))


@pytest.mark.parametrize("condition", UNKNOWN)
def test_unknown_operation_is_reported_and_not_refused(condition):
    model = build_regression(UNKNOWN[condition])
    (cliff,) = he.cliffs(model)
    assert (cliff.term, cliff.kind, cliff.condition) == ("y", "unknown", condition)
    assert [rv.name for rv in he.solve(model).free_RVs] == ["x"]


def test_unknown_operation_on_data_is_not_reported():
    assert not he.cliffs(build_regression(lambda x: x * call_simulator(pt.as_tensor(TIMES[:2]))))


def test_bound_is_solved_beside_operation_with_no_gradient():
    model = build_regression(call_simulator)
    pm.Potential("limit", pt.switch(model["x"] > 0.3, 0, -np.inf), model=model)
    assert [cliff.kind for cliff in he.cliffs(model)] == ["unknown", "bound"]
    assert [rv.name for rv in he.solve(model).free_RVs] == ["free"]


def test_edge_inside_scan_is_solved():
    with pm.Model() as model:
        onset = pm.Normal("onset")
        delays = run_scan(
            lambda time, onset: pm.logp(pm.Exponential.dist(1), time - onset),
            [pt.as_tensor(TIMES)],
            None,
            [onset],
        )
        pm.Potential("delays", delays)
    assert [cliff.remedy for cliff in he.cliffs(model)] == ["onset < 0.6"]


def test_edge_in_running_total_names_scan():
    def add_term(time, total, onset):
        return total + pt.switch(time > onset, onset - time, -np.inf)

    with pm.Model() as model:
        totals = run_scan(add_term, [pt.as_tensor(TIMES)], [pt.zeros(())], [pm.Normal("onset")])
        pm.Potential("delays", totals[-1])
    assert "scan(onset)" in [cliff.condition for cliff in he.cliffs(model)]


@pytest.mark.parametrize("name", ["long", "float64", "int8"])
def test_variable_may_be_named_like_dtype(name):
    with pm.Model() as model:
        pm.Uniform("y", 0, pm.Exponential(name, 1), observed=TIMES)
    assert [cliff.remedy for cliff in he.cliffs(model)] == [f"{name} > 2.3"]


@pytest.mark.parametrize(
    "name",
    [
        *("hierarchical_counts", "normal_mixture", "correlated_pair", "logistic_with_outlier"),
        *("sparse_design", "gaussian_process"),
    ],
)
def test_smooth_model_needs_no_calibration(name, monkeypatch):
    monkeypatch.setattr(refinement, "_MAX_SMOOTH_SIZE", 0)  # no search for modes
    monkeypatch.setattr(refinement, "calibrate_reparameterization", pytest.fail)
    assert not he.cliffs(SMOOTH[name].build_model())


@pytest.mark.parametrize("link", [pm.math.sigmoid, pm.math.invprobit])
def test_bound_is_solved_beside_extreme_predictor(link):
    with pm.Model() as model:
        slope = pm.Normal("slope", 3, 0.1)
        pm.Potential("limit", pt.switch(slope < 3.1, 0, -np.inf))
        pm.Bernoulli("y", link(slope * np.array([0.5, -1, 20])), observed=[1, 0, 0])
    assert [cliff.remedy for cliff in he.cliffs(model)] == ["slope < 3.1"]


def test_long_condition_is_printed_once_and_abbreviated():
    with pm.Model() as model:
        parts = [pm.Normal(f"coefficient_{index}") for index in range(6)]
        total = sum(part * (index + 2) for index, part in enumerate(parts))
        pm.Poisson("y", 3 + total, observed=[0, 1])
    (cliff,) = he.cliffs(model)
    assert "..." in cliff.condition
    assert len(cliff.condition) <= MAX_EXPRESSION_LENGTH + len(" >= 0")
