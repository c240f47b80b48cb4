"""Choose the split that is likeliest to remove an obstacle."""

from collections.abc import Iterator, Sequence

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable, math

from ..constraints.constraint_set import ConstraintSet, collect_constraints
from ..constraints.interval_arithmetic import IntervalEvaluator
from ..constraints.propagation import (
    build_interval_evaluator,
    find_constant_boxes,
    list_necessary_bounds,
    propagate_bounds,
)
from ..constraints.types import Inequality
from ..ir.density import Density
from ..ir.nodes import is_result_of
from ..ir.op_rules import get_rule
from ..result import AnalysisResult, CliffKind, Obstacle
from ..tolerances import MAX_REGIONS
from .splits import (
    Region,
    Restriction,
    fix_variable,
    restrict_density,
    split_comparison,
    split_elementwise_maximum,
    split_maximum,
    split_sign,
)

_MAX_BINARY_CHOICES = int(np.log2(MAX_REGIONS))
_MAX_ALTERNATIVES = 8  # each adds one region, where an independent choice doubles them
_SIGN_KINDS = {CliffKind.UNSOLVED, CliffKind.EMPTY_INTERVAL, CliffKind.EQUALITY}
_TEST_KINDS = {CliffKind.DISJUNCTION, CliffKind.PENALTY, CliffKind.JUMP, CliffKind.MIXTURE}


def split_density(density: Density, analysis: AnalysisResult) -> list[Density]:
    """`analysis` is that of `density`, perhaps after sums. The list is empty if no split helps."""
    obstacles = [obstacle for obstacle in analysis.obstacles if obstacle.is_refusal]
    if any(obstacle.kind in (CliffKind.SIZE, CliffKind.CONFLICT) for obstacle in obstacles):
        return []
    done = [rewrite.subject for rewrite in density.rewrites if isinstance(rewrite, Restriction)]
    if len(done) >= _MAX_ALTERNATIVES:  # a split whose other regions are empty can recur
        return []
    constraints = collect_constraints(density)
    intervals = build_interval_evaluator(constraints)
    present = set(ancestors(density.terms.values()))
    for obstacle in [] if analysis.density.discrete else obstacles:
        for x in _list_candidates(density, obstacle):
            if x not in present or density.graph.get_parameters(x) & density.discrete:
                continue
            if is_result_of(x, ps.Abs) and x.owner.inputs[0] in done:  # `split_sign` wrote it
                continue
            for subject, regions in _generate_splits(intervals, x, obstacle.kind):
                if regions and not (subject in done and subject is not x):
                    return [restrict_density(density, obstacle.term, subject, r) for r in regions]
    return _split_discrete_scalar(constraints)


def _list_candidates(density: Density, obstacle: Obstacle) -> list[TensorVariable]:
    """The expressions under `obstacle`, outermost first."""
    constraints, roots = obstacle.constraints, []
    if obstacle.discontinuity is not None:
        roots = [obstacle.discontinuity]
    elif obstacle.kind is CliffKind.BRANCH:
        roots = list(_find_guards(density.terms[obstacle.term], constraints[0].test))
    elif obstacle.kind in _SIGN_KINDS | _TEST_KINDS:
        for constraint in (c for c in constraints if c.index.size <= _MAX_BINARY_CHOICES):
            is_signed = obstacle.kind in _SIGN_KINDS and isinstance(constraint, Inequality)
            roots += [constraint.greater, constraint.lesser] if is_signed else [constraint.test]  # type: ignore[attr-defined]
    return [x for x in ancestors(roots) if x.owner]


def _find_guards(term: TensorVariable, test: Variable) -> Iterator[Variable]:
    """Yield what decides whether `test` counts: a switch's condition, or another factor."""
    for x in ancestors([term]):
        if is_result_of(x, ps.Switch, ps.Mul):
            operands = x.owner.inputs
            guards, guarded = (
                (operands[:1], operands[1:]) if is_result_of(x, ps.Switch) else (operands, operands)
            )
            if x not in ancestors([test]) and test in ancestors(guarded) and not _is_check(x):
                yield from (guard for guard in guards if test not in ancestors([guard]))


def _is_check(x: Variable) -> bool:
    branches = x.owner.inputs[1:] if is_result_of(x, ps.Switch) else []
    return any(isinstance(each, Constant) and np.all(each.data == -np.inf) for each in branches)


def _generate_splits(
    intervals: IntervalEvaluator, x: TensorVariable, kind: CliffKind
) -> Iterator[tuple[Variable, Sequence[Region]]]:
    graph, rule, operands = intervals.graph, get_rule(x.owner), x.owner.inputs
    size, splits_products = graph.get_size(x), kind in _SIGN_KINDS
    max_test_size = _MAX_ALTERNATIVES if kind is CliffKind.DISJUNCTION else _MAX_BINARY_CHOICES
    if rule.comparison and size <= max_test_size:
        yield x, list(split_comparison(graph, x))
    elif is_result_of(x, math.Max) and size == 1:
        is_small = graph.get_size(operands[0]) <= _MAX_ALTERNATIVES
        if is_small and not any(isinstance(operand, Constant) for operand in operands):
            yield x, list(split_maximum(graph, x))
    elif is_result_of(x, ps.Maximum, ps.Minimum):
        is_small = size <= _MAX_BINARY_CHOICES
        if is_small and not any(isinstance(operand, Constant) for operand in operands):
            yield x, list(split_elementwise_maximum(graph, x))
    is_even = is_result_of(x, ps.Abs) or (rule.exponent is not None and rule.exponent % 2 == 0)
    is_product = splits_products and is_result_of(x, ps.Mul, ps.TrueDiv)
    if is_result_of(x, ps.Sign, ps.Abs) or (splits_products and is_even):
        subjects = operands[:1]
    else:
        varying = [operand for operand in operands if not isinstance(operand, Constant)]
        # A divisor's sign matters even if it is the only factor that varies.
        is_linear = len(varying) == 1 and (is_result_of(x, ps.Mul) or varying[0] is operands[0])
        subjects = varying[::-1] if is_product and not is_linear else []
    for operand in subjects:
        lower, upper = intervals.get_interval(operand)
        if graph.get_size(operand) <= _MAX_BINARY_CHOICES and ((lower < 0) & (upper > 0)).any():
            yield operand if is_product else x, list(split_sign(graph, x, operand))


def _split_discrete_scalar(constraints: ConstraintSet) -> list[Density]:
    """The cases of a sum share their transforms. Separate ones can each have their own."""
    density = constraints.density
    scalars = [x for x in density.variables.values() if x in density.discrete and not x.ndim]
    bounds, boxes = list_necessary_bounds(constraints), find_constant_boxes(constraints)
    boxes = propagate_bounds(density.graph, bounds, scalars, boxes)
    for x in scalars:
        lower, upper = boxes[x]
        if upper - lower < _MAX_ALTERNATIVES:
            return [fix_variable(density, x, value) for value in range(int(lower), int(upper) + 1)]
    return []
