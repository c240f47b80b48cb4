"""Recognise a factor that is a step function of a discrete variable, as at a change point."""

from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from ..ir.dependence import INDEPENDENT, label_each_element, trace_dependence
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_result_of, substitute_inputs
from ..ir.op_rules import get_rule, get_uniform_value
from ..ir.vectorization import vectorize_expressions

_MAX_EVALUATED_ENTRIES = 1_000_000


class Steps(NamedTuple):
    """Each flat element of a factor changes once: where element `owners` reaches case `positions`.

    An element that never changes has position 0.
    """

    owners: np.ndarray
    positions: np.ndarray


def find_steps(graph: Graph, logp: TensorVariable, x: Variable, values: np.ndarray) -> Steps | None:
    """`values` has a row of `x` for each case, and rises down each column."""
    sources: dict[Variable, np.ndarray] = {}
    for test in ancestors([logp]):
        is_comparison = test.owner and get_rule(test.owner).comparison
        if is_comparison and x in graph.get_parameters(test):
            labels = _label_comparison(graph, test, x, values)
            sources |= {} if labels is None else {test: labels}
    if not sources or x in ancestors([logp], blockers=sources):
        return None
    dependence = trace_dependence(graph, [logp], sources)
    labels = np.maximum(dependence.labels[0].ravel(), 0)
    return Steps(*np.divmod(labels, len(values))) if dependence.is_separable else None


def _label_comparison(
    graph: Graph, test: TensorVariable, x: Variable, values: np.ndarray
) -> np.ndarray | None:
    """Label each element of `test` with `owner * len(values) + position`."""
    first, second = test.owner.inputs
    # The sign of a rounded difference is exact.
    if is_result_of(first, ps.Sub) and get_uniform_value(second) == 0:
        first, second = first.owner.inputs
    elif is_result_of(second, ps.Sub) and get_uniform_value(first) == 0:
        second, first = second.owner.inputs
    varying, constant = (second, first) if isinstance(first, Constant) else (first, second)
    if not isinstance(constant, Constant):
        return None
    comparison, rows = get_rule(test.owner).comparison, np.arange(graph.get_size(test))
    assert comparison is not None
    is_greater = comparison.is_first_greater == (varying is first)
    levels = np.ravel(constant.data)[graph.get_operand_index(test, constant, rows)].astype(float)
    index = graph.get_operand_index(test, varying, rows)
    while len(get_moved_operands(varying)) == 1:
        ((varying, _, index),) = graph.find_sources(varying, index)
    if not (evaluated := _evaluate_cases(graph, varying, x, values)):
        return None

    owners, columns = evaluated
    labels, order = np.full(rows.size, INDEPENDENT), np.argsort(index, kind="stable")
    elements, starts = np.unique(index[order], return_index=True)
    for element, group in zip(elements, np.split(order, starts[1:]), strict=True):
        column = columns[:, element]
        sign = 1 if column[-1] >= column[0] else -1
        if owners[element] == INDEPENDENT:
            continue
        if not (sign * column[1:] >= sign * column[:-1]).all():
            return None
        is_right = (is_greater == (sign > 0)) == comparison.is_strict
        positions = np.searchsorted(
            sign * column, sign * levels[group], "right" if is_right else "left"
        )
        changes = (positions > 0) & (positions < len(values))
        labels[group[changes]] = owners[element] * len(values) + positions[changes]
    return labels.reshape(graph.get_shape(test))


def _evaluate_cases(
    graph: Graph, expression: TensorVariable, x: Variable, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the element of `x` on which each of `expression` depends, and its values.

    None if one depends on anything else as well.
    """
    size, others = graph.get_size(expression), graph.get_parameters(expression) - {x}
    if size > 16 * graph.get_size(x) and size * len(values) > _MAX_EVALUATED_ENTRIES:
        return None
    dependence = trace_dependence(graph, [expression], label_each_element(graph, x))
    owners = dependence.labels[0].ravel()
    if not dependence.is_separable:
        return None
    if others:
        sources = {other: np.zeros(graph.get_shape(other), int) for other in others}
        labels = trace_dependence(graph, [expression], sources).labels[0].ravel()
        if ((labels != INDEPENDENT) & (owners != INDEPENDENT)).any():
            return None
        constants = {other: graph.get_test_value(other) for other in others}
        expression = graph.intern_expression(substitute_inputs([expression], constants)[0])
    (columns,) = vectorize_expressions(graph, [expression], x, values)
    return owners, columns.data.reshape(len(values), size).astype(float)
