"""A linear system is refused early only if planning could not have avoided its matrix."""

import numpy as np
import pymc as pm
import pytest

from hard_edges.solver.constraints import linearity
from hard_edges.solver.ir.density import build_density
from hard_edges.solver.planning import size_limits
from support.constraints import add_constraint, find_refusal_kinds

MATRIX = np.random.default_rng(0).normal(size=(200, 8))


@pytest.fixture(autouse=True)
def lower_entry_limit(monkeypatch):
    for module in (linearity, size_limits):
        monkeypatch.setattr(module, "MAX_ENTRIES", MATRIX.size // 2)


def build_model(add_rows):
    with pm.Model() as model:
        add_constraint("inside", add_rows() < 1)
    return model


OVERSIZED_ROWS = {
    "unbounded prior": lambda: MATRIX @ pm.Normal("x", shape=8),
    "wide box": lambda: MATRIX @ pm.Uniform("x", -5, 5, shape=8),
}


@pytest.mark.parametrize("add_rows", OVERSIZED_ROWS.values(), ids=OVERSIZED_ROWS)
def test_find_oversized_system_names_term_and_size(add_rows):
    model = build_model(add_rows)
    (constraint,), description = size_limits.find_oversized_system(build_density(model))
    assert (constraint.term, description) == ("inside", "200 linear inequalities on 8 numbers")
    assert find_refusal_kinds(model) == ["size"]


SOLVABLE_ROWS = {
    "an intercept takes the bound": lambda: MATRIX @ pm.Normal("x", shape=8) + pm.Normal("a"),
    "the prior proves most rows": lambda: MATRIX @ pm.Uniform("x", -0.1, 0.1, shape=8),
}


@pytest.mark.parametrize("add_rows", SOLVABLE_ROWS.values(), ids=SOLVABLE_ROWS)
def test_find_oversized_system_passes_solvable_model(add_rows):
    assert size_limits.find_oversized_system(build_density(build_model(add_rows))) is None
