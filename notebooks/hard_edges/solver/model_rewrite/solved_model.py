"""Rewrite a model so that its variables are functions of one unconstrained vector.

The original density stays in the new model. So only a false constraint or a wrong Jacobian can
change the posterior.
"""

from typing import NoReturn

import pymc as pm
import pytensor.tensor as pt
from pymc.model import fgraph
from pymc.pytensorf import toposort_replace
from pytensor.tensor import TensorVariable

from ...log_density import find_observed_deterministics
from ..ir.nodes import substitute_inputs
from ..result import AnalysisResult
from .cases import block_quotient_rewrite, build_solved_graph, count_cases, count_coordinates
from .copying import convert_to_graph, convert_to_model, copy_model
from .guards import SolvedCoordinatesRV, SummedObservationRV, build_staleness_checks


class SolvedModel(pm.Model):
    """Its bounds were derived from its data, which therefore cannot change."""

    def set_data(self, name: str, *_values: object, **_options: object) -> NoReturn:
        raise ValueError(
            f"The solved model's bounds hold for its own data. Set {name!r} in the original model, "
            "and then solve again, or predict with the original."
        )

    set_dim = set_data


def rewrite_model(analysis: AnalysisResult) -> pm.Model:
    """Return the solution of an `analysis` that is not refused."""
    is_unchanged = analysis.is_unchanged
    return copy_model(analysis.density.model) if is_unchanged else _build_solved_model(analysis)


def _build_solved_model(analysis: AnalysisResult) -> pm.Model:
    density = analysis.leaves[0].density
    original = density.model
    graph, copies = convert_to_graph(original)
    kept = _list_kept_terms(analysis)

    name, rng = _find_unused_name(original, "free"), pt.random.shared_rng(seed=0)
    size = count_coordinates(analysis)
    _, flat = SolvedCoordinatesRV()(size=(size,), rng=rng, return_next_rng=True)
    logp, values = build_solved_graph(
        analysis, fgraph.model_free_rv(flat, flat.type(name), None, name), kept
    )

    variables = {x: copies[original[x.name]] for x in density.discrete}
    logp, *outputs = substitute_inputs([logp, *values.values()], variables)
    replacements = []
    for x, value in zip(values, outputs, strict=True):
        old = copies[original[x.name]]
        variables[x] = _convert_to_deterministic(old, substitute_inputs([x], {x: value})[0])
        replacements.append((old, variables[x]))
    exact = find_observed_deterministics(original)
    for rv in (rv for rv in original.observed_RVs if rv.name not in kept):
        old, shape = (
            copies[rv],
            density.graph.get_shape(density.graph.intern_expression(original.rvs_to_values[rv])),
        )
        new = (
            _convert_to_deterministic(old, old.owner.inputs[0])
            if rv in exact
            else _remove_density(old, shape)
        )
        replacements.append((old, new))
    for potential in original.potentials:
        old, term = (
            copies[potential],
            pt.zeros(density.graph.get_shape(density.original.terms[potential.name])),
        )
        if potential.name in kept:
            term = None if density.rewrites else block_quotient_rewrite(analysis, potential.name)
        if term is not None:
            new = _convert_to_type(old, substitute_inputs([term], variables)[0])
            graph.change_node_input(old.owner, 0, new, import_missing=True)
    prior_name = _find_unused_name(original, "priors_and_jacobian")
    graph.add_output(fgraph.model_potential(logp, prior_name), import_missing=True)
    for _, new in replacements:
        graph.import_var(new, import_missing=True)
    toposort_replace(graph, replacements, reverse=True)

    model = convert_to_model(graph, original)
    checks = build_staleness_checks(model, original, model[name])
    pm.Potential(_find_unused_name(original, "staleness_checks"), checks, model=model)
    model.__class__ = SolvedModel
    return model


def _list_kept_terms(analysis: AnalysisResult) -> set[str]:
    """The terms that the new model evaluates as the original did. The rest go in one Potential."""
    density = analysis.leaves[0].density
    if count_cases(analysis) > 1:
        return set()
    changed = {name for rewrite in density.rewrites for name in rewrite.changed_terms}
    replaced = {name for name, x in density.original.variables.items() if x not in density.discrete}
    return set(density.terms) - changed - replaced


def _convert_to_deterministic(old: TensorVariable, value: TensorVariable) -> TensorVariable:
    return fgraph.model_deterministic(
        _convert_to_type(old, value), old.owner.op.name, *old.owner.op.dims
    )


def _remove_density(observed: TensorVariable, shape: tuple[int, ...]) -> TensorVariable:
    """Keep an observed variable for its data alone."""
    rng, op = pt.random.shared_rng(seed=0), observed.owner.op
    _, rv = SummedObservationRV(dtype=observed.dtype)(size=shape, rng=rng, return_next_rng=True)
    return fgraph.model_observed_rv(rv, observed.owner.inputs[1], op.name, *op.dims)


def _find_unused_name(model: pm.Model, name: str) -> str:
    while name in model.named_vars or name in model.coords:
        name += "_"
    return name


def _convert_to_type(like: TensorVariable, x: TensorVariable) -> TensorVariable:
    return like.type.filter_variable(x.astype(like.dtype), allow_convert=True)
