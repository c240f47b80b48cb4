"""Recognise affine expressions, and extract their coefficients."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from pytensor.graph.basic import Constant, Variable

from ..ir.graph import Graph
from ..ir.interpreter import Program
from ..ir.nodes import get_moved_operands
from ..ir.op_rules import get_rule
from ..tolerances import MAX_COLUMNS, MAX_ENTRIES, ROW_DIGITS
from .bounds import Bound

_PROBE_STEP = 2.0**70  # so large that subtracting an offset costs no digits


class SystemTooLargeError(Exception):
    """A linear system exceeds `MAX_COLUMNS` or `MAX_ENTRIES`."""


def check_system_size(row_count: int, column_count: int) -> None:
    if column_count > MAX_COLUMNS or row_count * column_count > MAX_ENTRIES:
        raise SystemTooLargeError(f"{row_count:,} linear inequalities on {column_count:,} numbers")


def is_affine(x: Variable) -> bool:
    """Whether `x` is a constant plus a linear function of the parameters."""

    @cache
    def is_affine_subgraph(x: Variable) -> bool:
        if x.owner is None:
            return True
        operands, is_affine_in = x.owner.inputs, get_rule(x.owner).is_affine_in
        varying = [i for i, operand in enumerate(operands) if not isinstance(operand, Constant)]
        is_affine_node = get_moved_operands(x) or (is_affine_in and is_affine_in(varying))
        return bool(is_affine_node) and all(map(is_affine_subgraph, operands))

    return is_affine_subgraph(x)


def extract_bound_coefficients(
    graph: Graph, bounds: Sequence[Bound], variables: Sequence[Variable]
) -> tuple[np.ndarray, np.ndarray]:
    return extract_coefficients(graph, [(b.expression, b.index) for b in bounds], variables)


def extract_coefficients(
    graph: Graph, elements: Sequence[tuple[Variable, np.ndarray]], variables: Sequence[Variable]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix and the offset of affine `elements`, over the flattened `variables`."""
    sizes = [graph.get_size(x) for x in variables]
    column_count = sum(sizes)
    check_system_size(sum(index.size for _, index in elements), column_count)
    program = Program([x for x, _ in elements])

    def evaluate_rows(point: np.ndarray) -> np.ndarray:
        parts = zip(variables, np.split(point, np.cumsum(sizes)), strict=False)
        values = program({x: part.reshape(graph.get_shape(x)) for x, part in parts})
        return np.concatenate(
            [np.ravel(value)[index] for value, (_, index) in zip(values, elements, strict=True)]
        )

    offset = evaluate_rows(np.zeros(column_count))
    probed = np.column_stack([evaluate_rows(_PROBE_STEP * axis) for axis in np.eye(column_count)])
    # A variable that cancels has absorbed the offset first.
    return np.where(probed == 0, 0, (probed - offset[:, None]) / _PROBE_STEP), offset


def group_parallel_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct directions, and each row's index among them and multiple of its own."""
    largest = np.abs(matrix).max(axis=1, keepdims=True)
    leading = np.take_along_axis(matrix, (np.abs(matrix) > 0.5 * largest).argmax(1)[:, None], 1)
    directions = matrix / leading
    mantissas, exponents = np.frexp(directions)
    rounded = np.ldexp(mantissas.round(ROW_DIGITS), exponents) + 0.0
    _, first_rows, groups = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    return directions[first_rows], groups, leading[:, 0]
