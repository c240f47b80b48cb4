"""Build the sampler's density and the model's variables, from one unconstrained vector.

Each region, and each separate mode, is a case with its own map from that vector. The density is
their sum. The vector ends in standard normal noise, which draws the case and the summed variables.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..calibration.modes.partition import build_log_shares
from ..constraints.linearity import is_affine
from ..ir.density import Density
from ..ir.nodes import substitute_inputs
from ..ir.safe_sums import keep_gradient_finite, replace_nan, select_case, sum_cases
from ..result import AnalysisResult
from ..summation.elimination import Summation
from ..tolerances import MOST_NEGATIVE
from .guards import require_below_cap


class SolvedGraph(NamedTuple):
    """`values` has every variable of the model but the discrete ones that are left to PyMC."""

    logp: TensorVariable
    values: dict[Variable, TensorVariable]


def count_coordinates(analysis: AnalysisResult) -> int:
    """At least 1, since a sampler needs a dimension even if the equalities fix every variable."""
    return max(1, count_continuous_coordinates(analysis) + count_noise_coordinates(analysis))


def count_continuous_coordinates(analysis: AnalysisResult) -> int:
    return analysis.leaves[0].case_calibrations[0].size


def count_noise_coordinates(analysis: AnalysisResult) -> int:
    size = max(sum(_list_noise_sizes(leaf.density)) for leaf in analysis.leaves)
    return size + (count_cases(analysis) > 1)


def count_cases(analysis: AnalysisResult) -> int:
    return sum(len(leaf.case_calibrations) for leaf in analysis.leaves)


def build_solved_graph(
    analysis: AnalysisResult, coordinates: TensorVariable, excluded_terms: Collection[str] = ()
) -> SolvedGraph:
    """`logp` is the joint density of the continuous coordinates and the noise that follows them."""
    size = count_continuous_coordinates(analysis)
    if size == coordinates.type.shape[0]:
        return build_marginal_graph(analysis, coordinates, coordinates[size:], excluded_terms)
    z, noise = coordinates[:size], coordinates[size:]
    logp, values = build_marginal_graph(analysis, z, noise, excluded_terms)
    return SolvedGraph(logp + compute_noise_logp(noise), values)


def compute_noise_logp(noise: TensorVariable) -> TensorVariable:
    return -(noise**2 + np.log(2 * np.pi)).sum() / 2


def build_marginal_graph(
    analysis: AnalysisResult,
    z: TensorVariable,
    noise: TensorVariable,
    excluded_terms: Collection[str] = (),
) -> SolvedGraph:
    """`logp` is the marginal density of `z`. Only `values` depend on `noise`."""
    has_many = count_cases(analysis) > 1
    cases = [
        _build_case(leaf, index, keep_gradient_finite(z) if has_many else z, noise, excluded_terms)
        for leaf in analysis.leaves
        for index in range(len(leaf.case_calibrations))
    ]
    logp, values = cases[0]
    if has_many:
        table = replace_nan(pt.stack([case.logp for case in cases]))
        logp, selected = sum_cases(table), select_case(table, noise[-1])
        values = {x: pt.stack([case.values[x] for case in cases])[selected] for x in values}
    for leaf in analysis.leaves:
        for rewrite in (each for each in leaf.density.rewrites if isinstance(each, Summation)):
            for x, domain in rewrite.domains.items():
                if domain.is_capped.any():
                    values[x] = require_below_cap(x.name, values[x], _find_cap(analysis, x))
    return SolvedGraph(logp, values)


def block_quotient_rewrite(analysis: AnalysisResult, term: str) -> TensorVariable | None:
    """Stop PyTensor from expanding the nonlinear expressions that bound `term`, or return None.

    Close to a limit the gradient is a difference of two huge numbers, which cancel only if both
    were rounded alike.
    """
    bounds = [b for c, own in analysis.enforced.items() if c.term == term for b in own]
    nonlinear = [bound.expression for bound in bounds if not is_affine(bound.expression)]
    opaque = {x: pt.maximum(x, MOST_NEGATIVE) for x in nonlinear}
    return substitute_inputs([analysis.density.terms[term]], opaque)[0] if opaque else None


def _find_cap(analysis: AnalysisResult, x: Variable) -> np.ndarray:
    rewrites = [rewrite for leaf in analysis.leaves for rewrite in leaf.density.rewrites]
    domains = [r.domains[x] for r in rewrites if isinstance(r, Summation) and x in r.domains]
    return np.max([domain.tail_start for domain in domains], axis=0).reshape(x.type.shape)


def _list_noise_sizes(density: Density) -> list[int]:
    return [u.type.shape[0] for rewrite in density.rewrites for u in rewrite.noise]


def _build_case(
    leaf: AnalysisResult,
    index: int,
    z: TensorVariable,
    noise: TensorVariable,
    excluded_terms: Collection[str],
) -> SolvedGraph:
    density, calibration = leaf.density, leaf.case_calibrations[index]
    unconstrained = calibration.backward(z)
    values, logp = calibration.reparameterization.backward_and_log_jac_det(
        unconstrained, calibration.parameters
    )
    logp += calibration.log_jac_det(z)
    if len(leaf.case_calibrations) > 1:
        logp += build_log_shares(leaf.case_calibrations, unconstrained)[index]
    inputs = {x: values[x] for x in density.continuous}
    potentials = {potential.name for potential in density.model.potentials}
    terms = []
    for name, term in density.terms.items():
        if name not in excluded_terms:
            blocked = block_quotient_rewrite(leaf, name) if name in potentials else None
            terms.append((term if blocked is None else blocked).sum())
    logp += substitute_inputs([sum(terms)], inputs)[0]

    stops = np.cumsum(_list_noise_sizes(density))
    symbols = [u for rewrite in density.rewrites for u in rewrite.noise]
    inputs |= {
        u: noise[stop - u.type.shape[0] : stop] for u, stop in zip(symbols, stops, strict=True)
    }
    recovered = {x: v for x, v in density.recovered_variables.items() if x not in density.discrete}
    outputs = substitute_inputs(list(recovered.values()), inputs)
    return SolvedGraph(logp, dict(zip(recovered, outputs, strict=True)))
