"""Tabulate the log density of every case of one discrete variable."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable
from pytensor.tensor.subtensor import IncSubtensor

from ..ir.dependence import INDEPENDENT, label_each_element, trace_dependence
from ..ir.graph import Graph
from ..ir.interpreter import Program
from ..ir.nodes import is_result_of, substitute_inputs
from ..ir.safe_sums import accumulate_cases, replace_nan
from ..ir.vectorization import vectorize_expressions
from ..tolerances import MAX_JOINT_CASES, MAX_TABLE_ENTRIES
from .domains import Domain, UnsummableError
from .steps import Steps, find_steps

_MIN_STEP_CASES = 4  # with fewer, a dense table is as cheap as prefix sums


class Table(NamedTuple):
    """`logp[k, c]` is the log density when the elements of component `c` have `values[k]`.

    Components are independent, given the other variables. `components` has that of each element.
    `remainders` are the parts of the factors that depend on no element.
    """

    logp: TensorVariable
    values: np.ndarray
    components: np.ndarray
    remainders: list[TensorVariable]


def build_table(
    graph: Graph, x: Variable, domain: Domain, factors: Sequence[TensorVariable]
) -> Table:
    """Raise `UnsummableError` before any large array is made, if the table is past a limit."""
    dependence = trace_dependence(graph, factors, label_each_element(graph, x))
    components, shape = dependence.components, (-1, *graph.get_shape(x))
    case_counts = _count_cases(domain, components)
    case_count, component_count = int(case_counts.max()), case_counts.size
    _check_size(case_count * components.size)
    values = _list_joint_values(domain, components, case_count).astype(x.dtype)
    rows = values.reshape(shape)

    _check_shapes(graph, factors, x, rows[[0, -1]])
    may_step = dependence.is_separable and case_count >= _MIN_STEP_CASES
    steps = [find_steps(graph, factor, x, rows) if may_step else None for factor in factors]
    dense = [index for index, step in enumerate(steps) if step is None]
    _check_size(case_count * _measure_largest_tensor(graph, [factors[i] for i in dense], x))

    is_padding = np.arange(case_count)[:, None] >= case_counts
    parts, remainders = [pt.constant(np.where(is_padding, -np.inf, 0))], []
    batches = vectorize_expressions(graph, [factors[index] for index in dense], x, rows)
    for index, batch in zip(dense, batches, strict=True):
        labels, flat = dependence.labels[index].ravel(), batch.reshape((case_count, -1))
        if (is_independent := labels == INDEPENDENT).any():
            (at_first,) = substitute_inputs([factors[index]], {x: rows[0]})
            remainders.append(at_first.ravel()[np.flatnonzero(is_independent)])
            flat, labels = flat[:, np.flatnonzero(~is_independent)], labels[~is_independent]
        if labels.size:
            parts.append(_sum_by_label(flat, components[labels], case_count, component_count))
    for factor, step in zip(factors, steps, strict=True):
        if step is not None:
            (ends,) = vectorize_expressions(graph, [factor], x, rows[[0, -1]])
            parts.append(_sum_prefixes(ends, step, case_count, component_count))
    logp = graph.intern_expression(replace_nan(pt.add(*parts) if parts[1:] else parts[0]))
    return Table(logp, values, components, list(map(graph.intern_expression, remainders)))


def _count_cases(domain: Domain, components: np.ndarray) -> np.ndarray:
    counts = np.ones(components.max() + 1)
    with np.errstate(over="ignore"):
        np.multiply.at(counts, components, domain.counts)
    if (counts[np.bincount(components) > 1] > MAX_JOINT_CASES).any():
        raise UnsummableError(
            f"its elements depend on each other, and have more than {MAX_JOINT_CASES:,} joint cases"
        )
    return counts


def _list_joint_values(domain: Domain, components: np.ndarray, case_count: int) -> np.ndarray:
    """Enumerate each component's cases, as the digits of a number in a mixed radix."""
    if components.max() + 1 == components.size:
        return domain.list_values()
    strides, next_strides = np.empty_like(components, int), np.ones(components.max() + 1, int)
    for element, (component, count) in enumerate(zip(components, domain.counts, strict=True)):
        strides[element] = next_strides[component]
        next_strides[component] *= count
    return domain.lower + np.arange(case_count)[:, None] // strides % domain.counts


def _check_size(entry_count: int) -> None:
    if entry_count > MAX_TABLE_ENTRIES:
        raise UnsummableError(
            f"its table would have {entry_count:,} entries, and the limit is {MAX_TABLE_ENTRIES:,}"
        )


def _list_dependent_tensors(
    graph: Graph, factors: Sequence[TensorVariable], x: Variable
) -> list[TensorVariable]:
    tensors = (each for each in ancestors(factors) if isinstance(each, TensorVariable))
    return [tensor for tensor in tensors if x in graph.get_parameters(tensor)]


def _measure_largest_tensor(graph: Graph, factors: Sequence[TensorVariable], x: Variable) -> int:
    return max(map(graph.get_size, _list_dependent_tensors(graph, factors, x)), default=0)


def _check_shapes(
    graph: Graph, factors: Sequence[TensorVariable], x: Variable, rows: np.ndarray
) -> None:
    """The graph has one shape for each tensor, which is false of `y[:x]`."""
    tensors = _list_dependent_tensors(graph, factors, x)
    parameters = frozenset().union(*map(graph.get_parameters, tensors))
    slices = (t.owner for t in tensors if is_result_of(t, IncSubtensor))
    if any(
        x in graph.get_parameters(node.inputs[-1]) and isinstance(node.op.idx_list[-1], slice)
        for node in slices
    ):
        raise UnsummableError("it sets a limit of a slice")
    point, program = {each: graph.get_test_value(each) for each in parameters}, Program(tensors)
    for row in rows:
        try:
            shapes = [np.shape(value) for value in program({**point, x: np.asarray(row)})]
        except IndexError as error:
            raise UnsummableError("some of its values are out of range as an index") from error
        except ValueError:
            shapes = None
        if shapes != list(map(graph.get_shape, tensors)):
            raise UnsummableError("it sets the length of an array")


def _sum_by_label(
    rows: TensorVariable, labels: np.ndarray, row_count: int, label_count: int
) -> TensorVariable:
    """Add up the columns of `rows` that share a label."""
    group_size = labels.size // label_count
    if np.array_equal(labels, np.arange(label_count).repeat(group_size)):
        return rows if group_size == 1 else rows.reshape((row_count, label_count, -1)).sum(-1)
    return pt.zeros((row_count, label_count))[:, labels].inc(rows)


def _sum_prefixes(
    ends: TensorVariable, steps: Steps, case_count: int, component_count: int
) -> TensorVariable:
    """Tabulate a step function in linear time, from its `ends` in the first and the last case.

    No term is subtracted, so one that is huge or -inf spoils only the cases that include it.
    """
    labels = steps.positions * component_count + steps.owners
    binned = _sum_by_label(ends.reshape((2, -1)), labels, 2, (case_count + 1) * component_count)
    before, after = (binned[end].reshape((case_count + 1, component_count)) for end in (0, 1))
    return accumulate_cases(after[:-1]) + accumulate_cases(before[:0:-1])[::-1]
