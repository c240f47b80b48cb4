"""Find necessary tests that `extraction` misses, by failed-literal probing.

Assume that one test fails, and evaluate the density partially. If that gives a fatal value, the
test is necessary. This finds a condition that all components of a mixture or both branches of a
switch share, and the point past which a difference of two distribution functions is zero.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from pytensor.graph.basic import Variable

from ..ir.graph import Graph
from ..ir.op_properties import Fatal
from .bounds import LOWER, compute_boxes, normalize_inequality
from .cancellation import Elements
from .extraction import Extractor, Fact, is_fatal_value
from .interval_arithmetic import IntervalEvaluator
from .inversion import Inverter
from .partial_evaluation import PartialEvaluator
from .polynomials import Polynomial
from .predicates import Truth
from .types import ConflictError, Constraint, Inequality

_MAX_ROUNDS, _MAX_LITERALS = 3, 48


def extract_joint_constraints(graph: Graph, terms: Mapping[str, Variable]) -> list[Constraint]:
    """Return the constraints of the sum of `terms`. What one term requires, the others assume."""
    extractors = [Extractor(graph, name) for name in terms]
    for extractor, term in zip(extractors, terms.values(), strict=True):
        extractor.add_fact(Fact(term, np.arange(graph.get_size(term)), Fatal.MINUS_INF))
    for _ in range(_MAX_ROUNDS if any(extractor.frontier for extractor in extractors) else 0):
        constraints = [c for extractor in extractors for c in extractor.constraints]
        try:
            intervals = _assume_constraints(graph, constraints)
        except ConflictError:
            break  # a later pass reports it
        truths = _collect_truths(extractors)
        for extractor in extractors:
            for fact in list(extractor.frontier):
                for necessary in _probe_literals(intervals, truths, fact):
                    extractor.add_fact(necessary)
        if sum(len(extractor.constraints) for extractor in extractors) == len(constraints):
            break
    return [constraint for extractor in extractors for constraint in extractor.constraints]


def _probe_literals(
    intervals: IntervalEvaluator, truths: Mapping[Variable, Truth], fact: Fact
) -> Iterator[Fact]:
    """Yield facts about the tests whose outcome alone gives `fact` its fatal value."""

    def find_fatal_rows(value: Polynomial) -> np.ndarray:
        return value.is_constant & is_fatal_value(value.offset, fact.fatal)

    evaluator = PartialEvaluator(intervals, {x: truths[x] for x in truths if x is not fact.x})
    root = evaluator.add_node(Elements(fact.x, fact.index))
    is_possible = ~find_fatal_rows(root.value)
    for literal in evaluator.list_literals()[:_MAX_LITERALS]:
        test, index = literal.elements
        for outcome, fatal in [(False, Fatal.ZERO), (True, Fatal.NONZERO)]:
            is_fatal = find_fatal_rows(evaluator.evaluate_assuming(root, literal, outcome))
            if (rows := is_fatal & is_possible & ~literal.value.is_constant).any():
                yield replace(fact, x=test, index=index[rows], fatal=fatal)


def _collect_truths(extractors: Sequence[Extractor]) -> dict[Variable, Truth]:
    truths: dict[Variable, Truth] = {}
    for extractor in extractors:
        for test, truth in extractor.generate_necessary_tests():
            truths[test] = Truth(*np.logical_or(truth, truths.get(test, truth)))
    return truths


def _assume_constraints(graph: Graph, constraints: Sequence[Constraint]) -> IntervalEvaluator:
    """Intervals that hold wherever the necessary inequalities among `constraints` do."""
    inverter = Inverter(IntervalEvaluator(graph, {}))
    bounds = [
        bound
        for c in constraints
        if isinstance(c, Inequality) and not c.context
        for bound in inverter.invert_bound(normalize_inequality(graph, c))
    ]
    boxes = compute_boxes(graph, bounds)
    natural = IntervalEvaluator(graph, boxes)
    for bound in (bound for bound in bounds if not bound.is_direct):
        x = bound.expression
        lower, upper = (np.array(end) for end in boxes.get(x) or natural.get_interval(x))
        end, tighten = (lower, np.maximum) if bound.side == LOWER else (upper, np.minimum)
        end.flat[bound.index] = tighten(end.flat[bound.index], bound.limit)
        boxes[x] = lower, upper
    return IntervalEvaluator(graph, boxes)
