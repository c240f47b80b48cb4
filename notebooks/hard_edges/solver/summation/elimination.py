"""Variable elimination: replace the factors of each discrete variable by their sum over its cases.

The variable is then a function of the others and of standard normal noise, which draws it from its
conditional distribution. So the sampler's draws are from the joint posterior.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable
from scipy import sparse

from ..constraints.constraint_set import collect_constraints
from ..constraints.propagation import find_constant_boxes, list_necessary_bounds
from ..ir.density import Density, Rewrite
from ..ir.dependence import label_each_element, trace_dependence
from ..ir.graph import Graph
from ..ir.nodes import substitute_inputs
from ..ir.safe_sums import keep_gradient_finite, select_case, sum_cases
from ..tolerances import MAX_JOINT_CASES
from .domains import Domain, UnsummableError, find_domains
from .factors import Factor, join_factors, split_terms
from .separation import separate_elements, separate_segments
from .tables import build_table

_MAX_SPLIT_SIZE = 12  # elements of a vector that is eliminated one at a time


@dataclass(frozen=True, eq=False, kw_only=True)
class Summation(Rewrite):
    """The variables of `domains`, which share factors, are summed out."""

    domains: Mapping[Variable, Domain]


def sum_discrete_variables(
    density: Density, cap_widths: Mapping[str, int], excluded: Collection[Variable] = ()
) -> tuple[Density, dict[Variable, str]]:
    """Sum out all that can be, but `excluded`. Return also the reason for each one that is left."""
    graph, reasons = density.graph, dict[Variable, str]()
    variables = [x for x in density.variables.values() if x in density.discrete]
    if not set(variables) - set(excluded):
        return density, {}
    constraints = collect_constraints(density)
    bounds, boxes = list_necessary_bounds(constraints), find_constant_boxes(constraints)
    for group in _group_variables(density, variables):
        try:
            domains = find_domains(graph, bounds, group, boxes, cap_widths)
            domains = {x: domain for x, domain in domains.items() if x not in excluded}
            density = _sum_group(density, domains) if domains else density
        except UnsummableError as error:
            reasons |= dict.fromkeys(group, str(error))
        except NotImplementedError, TypeError, IndexError, ValueError:
            reasons |= dict.fromkeys(group, "PyTensor cannot evaluate all of its cases at once")
    return density, reasons


def _group_variables(density: Density, variables: Sequence[Variable]) -> Iterator[list[Variable]]:
    """Variables that share a term are summed together, or not at all."""
    incidence = np.array(
        [[x in density.graph.get_parameters(t) for t in density.terms.values()] for x in variables]
    )
    labels = sparse.csgraph.connected_components(incidence @ incidence.T, directed=False)[1]
    for label in np.unique(labels):
        yield [variables[index] for index in np.flatnonzero(labels == label).tolist()]


def _sum_group(density: Density, domains: Mapping[Variable, Domain]) -> Density:
    graph = density.graph
    for x, transform in density.transforms.items():
        if not graph.get_parameters(transform.backward).isdisjoint(domains):
            raise UnsummableError(f"it sets a limit of {x.name}")
    terms = {n: t for n, t in density.terms.items() if graph.get_parameters(t) & domains.keys()}
    factors = split_terms(graph, terms, domains)
    summands = [factor for factor in factors if graph.get_parameters(factor.logp) & domains.keys()]
    factors, part_domains, vectors = _split_vectors(graph, factors, domains)
    factors = [part for f in factors for part in separate_elements(graph, f, part_domains)]
    factors = [part for f in factors for part in separate_segments(graph, f, factors, part_domains)]

    draws, noise = {}, []
    # A child comes before its parents, and a vector before the scalars that its elements share.
    for x in sorted(reversed(part_domains), key=lambda x: graph.get_size(x) == 1):
        own = [factor for factor in factors if x in graph.get_parameters(factor.logp)]
        factors = [factor for factor in factors if x not in graph.get_parameters(factor.logp)]
        table = build_table(graph, x, part_domains[x], [factor.logp for factor in own])
        # No analysis looks inside this operation: an edge of one case is not an edge of the sum.
        total = graph.intern_expression(keep_gradient_finite(sum_cases(table.logp)))
        term = max(
            (factor.term for factor in own), key=list(terms).index, default=next(iter(terms))
        )
        factors += [Factor(term, logp) for logp in (total, *table.remainders)]
        noise.append(pt.tensor(f"noise of {x.name}", shape=graph.get_shape(total)))
        cases = select_case(table.logp, noise[-1])[table.components]
        draw = pt.constant(table.values)[cases, np.arange(cases.type.shape[0])]
        draws[x] = draw.reshape(x.type.shape)

    definitions: dict[Variable, TensorVariable] = {}
    for x, expression in [*reversed(draws.items()), *vectors.items()]:
        (definitions[x],) = substitute_inputs([expression], definitions)
    summation = Summation(
        definitions={x: definitions[x] for x in domains},
        noise=tuple(noise),
        changed_terms=frozenset(terms),
        domains=domains,
    )
    summed = density.apply_rewrite(summation, {**density.terms, **join_factors(terms, factors)})
    return replace(summed, summands=(*density.summands, *summands))


def _split_vectors(
    graph: Graph, factors: list[Factor], domains: Mapping[Variable, Domain]
) -> tuple[list[Factor], dict[Variable, Domain], dict[Variable, TensorVariable]]:
    """Write as scalars each short vector that has too many joint cases to list."""
    part_domains, vectors = {}, {}
    for x, domain in domains.items():
        if 1 < graph.get_size(x) <= _MAX_SPLIT_SIZE and _has_many_joint_cases(
            graph, x, domain, factors
        ):
            scalars = [graph.add_parameter(x.name, np.array(v, x.dtype)) for v in domain.lower]
            vectors[x] = pt.stack(scalars).reshape(x.type.shape)
            for index, scalar in enumerate(scalars):
                part_domains[scalar] = Domain(*(field[[index]] for field in domain))
        else:
            part_domains[x] = domain
    logps = map(graph.intern_expression, substitute_inputs([f.logp for f in factors], vectors))
    factors = [factor._replace(logp=logp) for factor, logp in zip(factors, logps, strict=True)]
    return factors, part_domains, vectors


def _has_many_joint_cases(graph: Graph, x: Variable, domain: Domain, factors: list[Factor]) -> bool:
    logps = [factor.logp for factor in factors]
    components = trace_dependence(graph, logps, label_each_element(graph, x)).components
    log_counts = np.bincount(components, np.log2(domain.counts))[np.bincount(components) > 1]
    # Indicators that all meet in one factor gain nothing from being split.
    return bool((log_counts > np.log2(MAX_JOINT_CASES)).any() and domain.counts.max() > 2)
