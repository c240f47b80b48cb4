"""Recognise a linear system that planning is certain to refuse, before any point is evaluated."""

from ..constraints.bounds import compute_boxes
from ..constraints.constraint_set import collect_constraints
from ..constraints.interval_arithmetic import IntervalEvaluator
from ..constraints.linearity import SystemTooLargeError, check_system_size, is_affine
from ..constraints.simplification import drop_proved_rows
from ..ir.density import Density
from ..tolerances import MAX_ENTRIES
from .plan import OversizedSystem


def find_oversized_system(density: Density) -> OversizedSystem | None:
    """Find too many affine rows on one vector, which nothing but a box restricts otherwise.

    Then each row that the box does not prove can fail, and no other variable can take the bound.
    """
    if density.max_tensor_size <= MAX_ENTRIES or density.discrete:
        return None
    graph, constraints = density.graph, collect_constraints(density)
    for x in density.continuous:
        own = [c for c in constraints.from_terms if x in graph.get_parameters(c.test)]
        if not all(map(constraints.is_enforceable, own)):
            continue
        own += constraints.from_transforms.get(x, ())
        bounds = [bound for constraint in own for bound in constraints.bounds[constraint]]
        rows = [bound for bound in bounds if not bound.is_direct]
        expressions = {bound.expression for bound in rows}
        if len(expressions) != 1 or not all(
            is_affine(each) and graph.get_parameters(each) == {x} for each in expressions
        ):
            continue
        if boxes := compute_boxes(graph, bounds):
            intervals = IntervalEvaluator(graph, boxes)
            rows = [drop_proved_rows(bound, intervals) for bound in rows]
        largest = max(rows, key=lambda bound: bound.index.size)
        try:
            check_system_size(largest.index.size, graph.get_size(x) if largest.index.size else 0)
        except SystemTooLargeError as error:
            return OversizedSystem(largest.origins[:1], str(error))
    return None
