"""Refine the factors of variables that depend on each other, so that each involves fewer."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, permutations

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..ir.dependence import INDEPENDENT, trace_dependence
from ..ir.graph import Graph
from ..ir.nodes import substitute_inputs
from ..ir.vectorization import vectorize_expressions
from ..tolerances import MAX_TABLE_ENTRIES
from .domains import Domain
from .factors import Factor
from .steps import find_steps

_MIN_SEGMENTED_VARIABLES, _MAX_SEGMENTED_VARIABLES = 3, 8


def separate_elements(
    graph: Graph, factor: Factor, domains: Mapping[Variable, Domain]
) -> Iterator[Factor]:
    """Group the elements of `factor` by the scalars on which they truly depend."""
    scalars = _list_scalars(graph, factor.logp, domains)
    if len(scalars) < 2:
        yield factor
        return
    traces = (
        trace_dependence(graph, [factor.logp], {x: np.zeros(x.type.shape, int)}) for x in scalars
    )
    depends = np.array([trace.labels[0].ravel() != INDEPENDENT for trace in traces]).T
    signatures, groups = np.unique(depends, axis=0, return_inverse=True)
    for group, signature in enumerate(signatures):
        unused = {
            x: domains[x].lower for x, uses in zip(scalars, signature, strict=True) if not uses
        }
        logp = graph.intern_expression(substitute_inputs([factor.logp], unused)[0])
        selected = graph.take_elements(logp, np.flatnonzero(groups == group))
        yield factor._replace(logp=graph.intern_expression(selected))


def separate_segments(
    graph: Graph, factor: Factor, factors: Sequence[Factor], domains: Mapping[Variable, Domain]
) -> Iterator[Factor]:
    """Split a factor of ordered change points into segments, each of which involves only two."""
    scalars = _list_scalars(graph, factor.logp, domains)
    if not _MIN_SEGMENTED_VARIABLES <= len(scalars) <= _MAX_SEGMENTED_VARIABLES:
        yield factor
        return
    lowest = min(domains[x].lower.item() for x in scalars)
    highest = max(domains[x].upper.item() for x in scalars)
    order = _find_order(graph, scalars, factors, domains)
    steps = [
        find_steps(graph, factor.logp, x, _list_cases(x, lowest, highest)) for x in order or ()
    ]
    first = steps[0] if steps else None
    if not (order and first and all(each and np.array_equal(each, first) for each in steps)):
        yield factor
        return
    thresholds = (lowest + first.positions).reshape(graph.get_shape(factor.logp))
    for index in range(len(order) + 1):
        values = {x: np.array(lowest if i < index else highest) for i, x in enumerate(order)}
        tests = [x.sum() < thresholds for x in order[max(index - 1, 0) : index]]
        tests += [x.sum() >= thresholds for x in order[index : index + 1]]
        (logp,) = substitute_inputs([factor.logp], values)
        segment = pt.switch(tests[0] & tests[-1], logp, 0.0)
        yield factor._replace(logp=graph.intern_expression(segment))


def _list_scalars(
    graph: Graph, logp: TensorVariable, domains: Mapping[Variable, Domain]
) -> list[Variable]:
    return [x for x in domains if x in graph.get_parameters(logp) and graph.get_size(x) == 1]


def _list_cases(x: Variable, lowest: int, highest: int) -> np.ndarray:
    return np.arange(lowest, highest + 1, dtype=x.dtype).reshape(-1, *x.type.shape)


def _find_order(
    graph: Graph,
    scalars: Sequence[Variable],
    factors: Sequence[Factor],
    domains: Mapping[Variable, Domain],
) -> list[Variable] | None:
    """Sort `scalars` so that each is at most the next, wherever the density is positive."""
    pairs = {
        pair for pair in permutations(scalars, 2) if _is_ordered(graph, *pair, factors, domains)
    }
    closure = set(pairs)
    for middle in scalars:
        closure |= {(a, d) for a, b in closure for c, d in closure if b is middle and c is middle}
    order = sorted(scalars, key=lambda x: sum(second is x for _, second in closure))
    return order if closure.issuperset(pairwise(order)) else None


def _is_ordered(
    graph: Graph,
    first: Variable,
    second: Variable,
    factors: Sequence[Factor],
    domains: Mapping[Variable, Domain],
) -> bool:
    """Whether the factors of these two alone exclude every case in which `first > second`."""
    ranges = [(domains[x].lower.item(), domains[x].upper.item()) for x in (first, second)]
    if ranges[0][1] <= ranges[1][0]:
        return True
    logps = [logp.sum() for _, logp in factors if graph.get_parameters(logp) == {first, second}]
    if not logps or domains[first].counts * domains[second].counts > MAX_TABLE_ENTRIES:
        return False
    table = graph.intern_expression(sum(logps))
    for x, limits in [(second, ranges[1]), (first, ranges[0])]:
        (table,) = vectorize_expressions(graph, [table], x, _list_cases(x, *limits))
    is_reversed = np.greater.outer(*(np.arange(low, high + 1) for low, high in ranges))
    return not (table.data[is_reversed] > -np.inf).any()
