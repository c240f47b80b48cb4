"""The normal form of an inequality: lower or upper bounds on some elements of one expression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import TensorVariable

from ..ir.graph import Graph
from ..ir.intervals import Interval
from .types import ConflictError, Constraint, Inequality

LOWER, UPPER = SIDES = (1, -1)


@dataclass(frozen=True, eq=False)
class Bound:
    """Rows of `side * expression.flat[index] > side * limit`.

    `source_rows` are the flat indices, in the first of `origins`, that the rows came from.
    """

    expression: TensorVariable
    index: np.ndarray
    side: int
    limit: TensorVariable | np.ndarray
    source_rows: np.ndarray
    origins: tuple[Constraint, ...]
    is_strict: bool = False
    admits_nan: bool = False  # as a comparison does that must be false
    is_implied: bool = False  # it keeps a later variable's interval from being empty
    slack_scale: TensorVariable | None = None  # change per unit of slack, if that is not constant
    has_pole: bool = False  # the limit stays on one side of 0, and can diverge
    is_clamped: bool = False  # the limit is constant where the bound always holds, so it has a cusp
    has_uniform_coefficient: bool = True  # `expression` is scaled alike in every row
    is_scalarized: bool = False  # it is on auxiliary variables, which have no PyMC transform

    @property
    def has_constant_limit(self) -> bool:
        return isinstance(self.limit, np.ndarray)

    @property
    def is_direct(self) -> bool:
        """Whether `expression` is a parameter itself."""
        return self.expression.owner is None

    def select_rows(self, rows: np.ndarray) -> Self:
        """Keep the `rows` given by a mask or by indices."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        if np.array_equal(rows, np.arange(self.index.size)):
            return self
        return replace(
            self,
            index=self.index[rows],
            limit=self.limit[rows],
            source_rows=self.source_rows[rows],
            slack_scale=None if self.slack_scale is None else self.slack_scale[rows],
        )


def normalize_inequality(graph: Graph, inequality: Inequality) -> Bound:
    """Rewrite `inequality` as a bound with a constant limit."""
    test, index = inequality.test, inequality.index
    expression, limit, side = inequality.greater, inequality.lesser, LOWER
    if isinstance(expression, Constant):
        expression, limit, side = limit, expression, UPPER
    if not isinstance(limit, Constant):
        expression, limit = graph.intern_expression(expression - limit), pt.constant(0.0)
    return Bound(
        expression,
        graph.get_operand_index(test, expression, index),
        side,
        graph.take_elements(limit, graph.get_operand_index(test, limit, index)),
        index,
        (inequality,),
        inequality.is_strict,
        admits_nan=not inequality.expected,
    )


def compare_vectors(
    graph: Graph,
    template: Bound,
    greater: TensorVariable | np.ndarray,
    lesser: TensorVariable | np.ndarray,
) -> Bound:
    """Return `template` with each row replaced by `greater > lesser`, and a constant limit."""
    first, second = graph.intern_expression(greater), graph.intern_expression(lesser)
    bound = replace(template, index=np.arange(template.index.size), slack_scale=None)
    if isinstance(first, Constant):
        return replace(bound, expression=second, side=UPPER, limit=first.data)
    if isinstance(second, Constant):
        return replace(bound, expression=first, side=LOWER, limit=second.data)
    difference = graph.intern_expression(first - second)
    return replace(bound, expression=difference, side=LOWER, limit=np.zeros(bound.index.size))


def compute_boxes(graph: Graph, bounds: Sequence[Bound]) -> dict[Variable, Interval]:
    """Intersect the constant bounds on each parameter. Raise `ConflictError` if a box is empty."""
    direct = [
        bound
        for bound in bounds
        if bound.is_direct and bound.has_constant_limit and graph.get_parameters(bound.expression)
    ]
    boxes = {}
    for x in dict.fromkeys(bound.expression for bound in direct):
        own_bounds = [bound for bound in direct if bound.expression is x]
        limits = {side: np.full(graph.get_size(x), -side * np.inf) for side in SIDES}
        for bound in own_bounds:
            tighten = np.maximum if bound.side == LOWER else np.minimum
            tighten.at(limits[bound.side], bound.index, bound.limit)
        lower, upper = limits[LOWER], limits[UPPER]
        if (is_empty := lower >= upper if x.dtype == "float64" else lower > upper).any():
            element = is_empty.argmax()
            active = [
                bound
                for bound in own_bounds
                if ((bound.index == element) & (bound.limit == limits[bound.side][element])).any()
            ]
            raise ConflictError(*(origin for bound in active for origin in bound.origins))
        boxes[x] = lower.reshape(graph.get_shape(x)), upper.reshape(graph.get_shape(x))
    return boxes
