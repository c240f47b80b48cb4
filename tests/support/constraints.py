"""Add a hard constraint to a model, and list the solver's refusals of a model."""

import numpy as np
import pymc as pm

import hard_edges as he


def add_constraint(name, condition):
    pm.Potential(name, pm.math.switch(condition, 0, -np.inf))


def find_refusals(model):
    return [cliff for cliff in he.cliffs(model) if not cliff.solvable]


def find_solved_kinds(model):
    """The kinds of the findings that are not bounds. The model must be solvable."""
    cliffs = he.cliffs(model)
    assert all(cliff.solvable for cliff in cliffs), cliffs
    return [cliff.kind for cliff in cliffs if cliff.kind != "bound"]


def find_refusal_kinds(model):
    return [cliff.kind for cliff in find_refusals(model)]
