"""Checks that make a solved model raise wherever it would otherwise give a wrong result.

They are nodes of the model's graph, so they survive `copy()`, `pm.observe`, `pm.do` and compiling.
"""

from collections.abc import Iterator
from typing import NoReturn

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.continuous import FlatRV
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.traversal import ancestors, explicit_graph_inputs
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor import TensorVariable

from ..ir.interpreter import Program


class SolvedCoordinatesRV(FlatRV):
    """The unconstrained vector of a solved model. Its prior density is in a Potential."""

    @classmethod
    def rng_fn(cls, rng: np.random.Generator, size: tuple[int, ...] | None) -> NoReturn:
        raise ValueError(
            "A solved model cannot draw from its prior. Pass the original model to "
            "pm.sample_prior_predictive, pm.draw or pm.sample_smc."
        )


class SummedObservationRV(FlatRV):
    """An observed variable whose density is in a Potential, inside a sum over cases."""

    @classmethod
    def rng_fn(cls, rng: np.random.Generator, size: tuple[int, ...] | None) -> NoReturn:
        raise ValueError(
            "This solved model holds its likelihood as a sum over cases, and cannot predict. "
            "Pass the original model to pm.sample_posterior_predictive."
        )


def require_below_cap(name: str, draw: TensorVariable, limit: np.ndarray) -> TensorVariable:
    """Return `draw`, but raise if it reaches the part of a capped range that must hold no mass."""
    check = CheckAndRaise(
        ValueError,
        f"A draw of {name} came close to the cap of its sum, so he.solve put that cap too low. "
        f"Give {name} an upper limit in the original model, as pm.Truncated does.",
    )
    return check(draw, (draw < limit).all())


class StalenessCheck(CheckAndRaise):
    """Raises if something that the bounds were derived from has changed."""


def build_staleness_checks(
    model: pm.Model, original: pm.Model, coordinates: TensorVariable
) -> TensorVariable:
    """Build a zero that raises if the density's data or Deterministics are later replaced."""
    # A check on a constant would be folded, and its error swallowed by the graph's rewriter.
    checked = coordinates[0]
    for name, is_unchanged in _compare_dependencies(model, original):
        checked = StalenessCheck(
            ValueError,
            f"{name} has changed since he.solve derived this model's bounds from it. "
            "Make the change in the original model, and solve again.",
        )(checked, is_unchanged)
    return checked - coordinates[0]


def require_current_data(model: pm.Model) -> None:
    """Evaluate the checks on data now, since nutpie hides the message of an error in a density."""
    for x in ancestors(model.replace_rvs_by_values(model.potentials)):
        if x.owner and isinstance(x.owner.op, StalenessCheck):
            is_unchanged = x.owner.inputs[1]
            has_inputs = bool([*explicit_graph_inputs([is_unchanged])])
            if not has_inputs and not Program([is_unchanged])({})[0]:
                raise ValueError(x.owner.op.msg)


def _compare_dependencies(
    model: pm.Model, original: pm.Model
) -> Iterator[tuple[str, TensorVariable]]:
    """Yield each replaceable variable's name, and a test that it still has its value."""
    values = {rv: model.rvs_to_values[rv] for rv in model.observed_RVs}
    roots = [*model.basic_RVs, *model.potentials, *values.values()]
    # A term that was rewritten holds its data as constants, so the original shows what it read.
    named = {x: model[name] for name, x in original.named_vars.items()}
    for x in ancestors(
        [*original.rvs_to_values.values(), *original.basic_RVs, *original.potentials]
    ):
        if x in named or (isinstance(x, SharedVariable) and x not in original.dim_lengths.values()):
            roots.append(named.get(x, x))
    deterministics, data = set(model.deterministics), set(model.data_vars)
    for x in ancestors(roots):
        if x in deterministics:
            # PyTensor reduces this to True unless `pm.do` has cut the two apart.
            definition = x.owner.inputs[0]
            yield x.name, (pt.eq(x, definition) | pt.isnan(definition)).all()
        elif isinstance(x, TensorVariable) and (
            x in values or x in data or isinstance(x, SharedVariable)
        ):
            (expected,) = Program([values.get(x, x)])({})
            yield x.name or "A shared variable", _compare_to_array(x, np.array(expected))


def _compare_to_array(x: TensorVariable, expected: np.ndarray) -> TensorVariable:
    """Like `np.array_equal` with `equal_nan`, for an `x` whose shape may change."""
    flat = x.ravel()[: expected.size]
    expected_flat = pt.constant(expected.ravel())[: flat.size]
    is_equal = pt.eq(flat, expected_flat)
    if np.isnan(expected).any():
        is_equal |= pt.isnan(flat) & pt.isnan(expected_flat)
    return pt.eq(x.shape, np.array(expected.shape, int)).all() & is_equal.all()
