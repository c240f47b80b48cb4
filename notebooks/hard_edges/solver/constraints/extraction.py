"""Extract constraints from a log density, by a backward dataflow analysis of fatal values.

A value is fatal for an element if it would make the total -inf or NaN. It is propagated only
through operations that must pass it on, so each constraint found that way is necessary. Past a
mixture, a floor or a branch the analysis continues, but what it finds has a `context`, and is only
reported.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import EllipsisType

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import TensorVariable, extra_ops, math
from pytensor.tensor.elemwise import CAReduce

from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_elementwise, is_result_of
from ..ir.op_properties import Connective, Context, Fatal, OpRule
from ..ir.op_rules import RULES, get_op_type, get_rule, get_uniform_value
from ..tolerances import MIN_PENALTY
from .cancellation import Elements
from .level_sets import is_atomless
from .predicates import PredicateEvaluator, Truth
from .sorting import find_inverted_pairs
from .types import Cause, Constraint, Contradiction, Disjunction, Equality, Inequality, Penalty

_OPPOSITE_INFINITY = {Fatal.MINUS_INF: Fatal.PLUS_INF, Fatal.PLUS_INF: Fatal.MINUS_INF}
_NEGATION = {Fatal.ZERO: Fatal.NONZERO, Fatal.NONZERO: Fatal.ZERO}
_FATAL_NUMBERS = {Fatal.MINUS_INF: -np.inf, Fatal.PLUS_INF: np.inf, Fatal.ZERO: 0}

type _Rows = np.ndarray | EllipsisType


@dataclass(frozen=True, eq=False)
class Fact:
    """The value `fatal` is fatal for the flat `index` of `x`."""

    x: TensorVariable
    index: np.ndarray
    fatal: Fatal
    cause: Cause = Cause.EXPLICIT_TEST
    context: Context | None = None

    def select_rows(self, rows: _Rows) -> Fact:
        return replace(self, index=self.index[rows])


type _Consequences = Iterator[Fact | Constraint]


def extract_constraints(
    graph: Graph, term: str, x: Variable, fatal: Fatal = Fatal.MINUS_INF
) -> list[Constraint]:
    """Return the constraints under which no element of `x` has the value `fatal`."""
    extractor = Extractor(graph, term)
    extractor.add_fact(Fact(x, np.arange(graph.get_size(x)), fatal))
    return extractor.constraints


class Extractor:
    """The worklist algorithm for one term.

    `frontier` has the necessary facts that no single operand accounts for, such as a mixture's.
    """

    def __init__(self, graph: Graph, term: str) -> None:
        self.constraints: list[Constraint] = []
        self.frontier: list[Fact] = []
        self._graph, self._propagator = graph, _Propagator(graph, term)
        self._visited_masks: dict[tuple, np.ndarray] = {}
        self._domain_positions: dict[tuple, int] = {}

    def add_fact(self, fact: Fact) -> None:
        worklist = [fact]
        while worklist:
            fact = worklist.pop()
            is_selected = np.zeros(self._graph.get_size(fact.x), bool)
            key = (fact.x, fact.fatal, fact.cause, fact.context)
            is_visited = self._visited_masks.setdefault(key, is_selected.copy())
            is_selected[fact.index] = True
            if (index := np.flatnonzero(is_selected & ~is_visited)).size:
                is_visited |= is_selected
                fact = replace(fact, index=index)
                consequences = [c for c in self._propagator.propagate_fact(fact) if c.index.size]
                worklist += [c for c in consequences if isinstance(c, Fact)]
                for constraint in (c for c in consequences if not isinstance(c, Fact)):
                    self._record_constraint(constraint)
                if _is_on_frontier(fact, consequences):
                    self.frontier.append(fact)

    def _record_constraint(self, constraint: Constraint) -> None:
        """Facts with different fatal values reach the same domain, whose rows are merged."""
        if isinstance(constraint, Inequality) and constraint.cause is Cause.DOMAIN:
            key = (constraint.test, constraint.greater, constraint.lesser)
            if (position := self._domain_positions.get(key)) is not None:
                index = np.union1d(self.constraints[position].index, constraint.index)
                self.constraints[position] = replace(constraint, index=index)
                return
            self._domain_positions[key] = len(self.constraints)
        self.constraints.append(constraint)

    def generate_necessary_tests(self) -> Iterator[tuple[Variable, Truth]]:
        """Yield tests, with the outcomes that they have wherever the density is positive."""
        for (x, fatal, _, context), mask in self._visited_masks.items():
            if x.dtype == "bool" and fatal in _NEGATION and not context:
                yield x, Truth(mask & (fatal is Fatal.ZERO), mask & (fatal is Fatal.NONZERO))


def _is_on_frontier(fact: Fact, consequences: list[Fact | Constraint]) -> bool:
    x, is_product = fact.x, is_result_of(fact.x, ps.Mul, ps.TrueDiv)
    if fact.context or fact.fatal is Fatal.NAN or not x.owner or is_product:
        return False
    if any(c.context or isinstance(c, Disjunction) for c in consequences):
        return True
    if fact.fatal is Fatal.ZERO:
        return all(
            c.fatal is Fatal.NAN if isinstance(c, Fact) else c.cause is Cause.DOMAIN
            for c in consequences
        )
    return fact.fatal is Fatal.MINUS_INF and is_result_of(x, ps.Log1mexp, ps.Log1p, math.Max)


class _Propagator:
    """The transfer functions: from a fact about a node to facts about its operands."""

    def __init__(self, graph: Graph, term: str) -> None:
        self._graph, self._term, self._predicates = graph, term, PredicateEvaluator(graph)

    def propagate_fact(self, fact: Fact) -> _Consequences:
        x, fatal = fact.x, fact.fatal
        if isinstance(x, Constant):
            if not fact.context:
                rows = is_fatal_value(np.ravel(x.data)[fact.index], fatal)
                yield self._build_constraint(Contradiction, fact.select_rows(rows))
        elif get_moved_operands(x):
            for operand, _, index in self._graph.find_sources(x, fact.index):
                yield replace(fact, x=operand, index=index)
        elif is_result_of(x, ps.Switch):
            yield from self._propagate_switch(fact)
        elif x.owner and isinstance(x.owner.op, CAReduce):
            yield from self._propagate_reduction(fact)
        elif x.dtype == "bool" and fatal in _NEGATION:
            yield from self._propagate_logic(fact)
        elif is_elementwise(x):
            yield from self._require_domain(fact)
            yield from self._propagate_arithmetic(fact)
        elif is_result_of(x, math.Dot):
            yield from self._propagate_matmul(fact)
        elif is_result_of(x, extra_ops.CumOp) and fatal in _OPPOSITE_INFINITY:
            yield replace(fact, x=x.owner.inputs[0], context=fact.context or Context.BRANCH)

    def _build_constraint(
        self, kind: type[Constraint], fact: Fact, expected: bool = True, **fields: object
    ) -> Constraint:
        return kind(self._term, fact.x, fact.index, fact.cause, fact.context, expected, **fields)

    def _move_to_operand(
        self,
        fact: Fact,
        operand: Variable,
        fatal: Fatal,
        rows: _Rows = ...,
        context: Context | None = None,
    ) -> Fact:
        index = self._graph.get_operand_index(fact.x, operand, fact.index[rows])
        # A mixture is more informative than the branches that keep its sum from overflowing.
        context = context if context is Context.MIXTURE else fact.context or context
        return Fact(operand, index, fatal, fact.cause, context)

    def _gather_values(
        self, fact: Fact, operand: Variable, values: np.ndarray | None = None
    ) -> np.ndarray:
        """For each row of `fact`, the element of a constant `operand`, or of `values` like it."""
        index = self._graph.get_operand_index(fact.x, operand, fact.index)
        return np.ravel(operand.data if values is None else values)[index]

    def _decide_rows(self, fact: Fact, test: Variable) -> list[np.ndarray]:
        """For the rows of `fact`, masks of where `test` is true and where it is false."""
        truth = self._predicates.decide_test(test)
        return [self._gather_values(fact, test, mask) for mask in truth]

    def _propagate_switch(self, fact: Fact) -> _Consequences:
        test, *branches = fact.x.owner.inputs
        is_fatal = [
            is_fatal_value(self._gather_values(fact, branch), fact.fatal)
            if isinstance(branch, Constant)
            else np.zeros(fact.index.size, bool)
            for branch in branches
        ]
        is_check = fact.x in self._graph.parameter_checks
        test_fact = replace(fact, cause=Cause.PARAMETER_CHECK) if is_check else fact
        yield self._move_to_operand(test_fact, test, Fatal.NONZERO, is_fatal[0] & ~is_fatal[1])
        yield self._move_to_operand(test_fact, test, Fatal.ZERO, is_fatal[1] & ~is_fatal[0])
        is_taken = self._decide_rows(fact, test)
        for side, branch in enumerate(branches):
            is_required = is_fatal[1 - side] | (is_taken[side] & ~is_fatal[side])
            yield self._move_to_operand(fact, branch, fact.fatal, is_required)
            if fact.fatal is not Fatal.NAN:
                is_optional = ~(is_required | is_taken[1 - side] | is_fatal[side])
                yield self._move_to_operand(fact, branch, fact.fatal, is_optional, Context.BRANCH)
            if isinstance(branch, Constant) and fact.fatal is Fatal.MINUS_INF:
                is_large = self._gather_values(fact, branch) <= -MIN_PENALTY
                rows = is_large & ~np.any([*is_fatal, *is_taken], axis=0)
                penalized = self._move_to_operand(fact, test, Fatal.NONZERO, rows)
                yield self._build_constraint(Penalty, penalized, expected=bool(side))

    def _propagate_logic(self, fact: Fact) -> _Consequences:
        x, expected = fact.x, fact.fatal is Fatal.ZERO
        rule, operands = (get_rule(x.owner), x.owner.inputs) if x.owner else (OpRule(), [])
        if is_result_of(x, ps.Invert):
            yield self._move_to_operand(fact, operands[0], _NEGATION[fact.fatal])
        elif rule.comparison:
            greater, lesser = operands[:: 1 if rule.comparison.is_first_greater == expected else -1]
            is_strict = rule.comparison.is_strict == expected
            yield self._build_constraint(
                Inequality, fact, expected, greater=greater, lesser=lesser, is_strict=is_strict
            )
            for operand in operands if expected else []:
                yield self._move_to_operand(fact, operand, Fatal.NAN)
        elif is_result_of(x, ps.IsNan) and not expected:
            yield self._move_to_operand(fact, operands[0], Fatal.NAN)
        elif is_result_of(x, ps.EQ, ps.NEQ):
            holds, fails = self._decide_rows(fact, x)[:: 1 if expected else -1]
            yield self._build_constraint(Equality, fact.select_rows(fails), expected)
            yield self._build_constraint(Disjunction, fact.select_rows(~(holds | fails)), expected)
            if expected == is_result_of(x, ps.EQ):
                for test in find_inverted_pairs(self._graph, Elements(x, fact.index)):
                    index = np.arange(self._graph.get_size(test))
                    yield replace(fact, x=test, index=index, fatal=Fatal.NONZERO)
        elif rule.connective is (Connective.AND if expected else Connective.OR):
            for operand in operands:
                yield self._move_to_operand(fact, operand, fact.fatal)
        elif rule.connective:  # any one operand suffices: unit propagation
            masks = [self._decide_rows(fact, operand) for operand in operands]
            holds, fails = np.swapaxes(masks, 0, 1)[:: 1 if expected else -1]
            undecided_count = np.where(holds.any(0), -1, (~fails).sum(0))
            # If all fail almost everywhere, an equality among them can still hold.
            is_constant = np.array([[isinstance(operand, Constant)] for operand in operands])
            fails = np.where(undecided_count == 0, is_constant, fails)
            undecided_count = np.where(holds.any(0), -1, (~fails).sum(0))
            for operand, operand_fails in zip(operands, fails, strict=True):
                rows = (undecided_count == 1) & ~operand_fails
                yield self._move_to_operand(fact, operand, fact.fatal, rows)
            undecided = fact.select_rows(undecided_count > 1)
            yield self._build_constraint(Disjunction, undecided, expected)
        else:
            yield self._build_constraint(Disjunction, fact, expected)

    def _propagate_reduction(self, fact: Fact) -> _Consequences:
        op, fatal, is_boolean = fact.x.owner.op, fact.fatal, fact.x.dtype == "bool"
        indices = self._graph.get_reduced_indices(fact.x, fact.index)
        inner = replace(fact, x=fact.x.owner.inputs[0], index=indices.ravel())
        rule = RULES.get(type(op.scalar_op))
        is_absorbing = isinstance(rule, OpRule) and fatal in rule.absorbing_values
        if (is_absorbing and (is_boolean or fatal is not Fatal.NONZERO)) or indices.shape[1] == 1:
            yield inner
        elif is_boolean and fatal in _NEGATION:
            yield self._build_constraint(Disjunction, fact, expected=fatal is Fatal.ZERO)
        elif isinstance(op, math.Sum) and fatal is Fatal.ZERO:
            yield replace(inner, context=Context.MIXTURE)
            yield replace(inner, fatal=Fatal.NAN)

    def _propagate_matmul(self, fact: Fact) -> _Consequences:
        """A matrix product is a weighted sum, so each row or column with weight is a summand."""
        if fact.x.ndim != 2 or fact.fatal is Fatal.NONZERO:
            return
        is_selected = np.zeros(self._graph.get_shape(fact.x), bool)
        is_selected.flat[fact.index] = True
        context = Context.MIXTURE if fact.fatal is Fatal.ZERO else fact.context
        left, right = fact.x.owner.inputs
        if _is_nonnegative_constant(right):
            index = np.flatnonzero(is_selected @ (right.data > 0).T)
            yield replace(fact, x=left, index=index, context=context)
        if _is_nonnegative_constant(left):
            index = np.flatnonzero((left.data > 0).T @ is_selected)
            yield replace(fact, x=right, index=index, context=context)

    def _require_domain(self, fact: Fact) -> _Consequences:
        """Constrain an elementwise function's argument to where the result is not NaN."""
        if fact.context:
            return
        if not is_result_of(fact.x, ps.Pow):
            yield from self._bound_argument(fact, *get_rule(fact.x.owner).domain)
            return
        base, exponent = fact.x.owner.inputs
        if isinstance(exponent, Constant):
            values = self._gather_values(fact, exponent)
            yield from self._bound_argument(fact.select_rows(values % 1 != 0), 0, np.inf)
            yield self._move_to_operand(fact, base, Fatal.NAN, values != 0)
        else:
            is_fractional = self._gather_values(fact, exponent, is_atomless(self._graph, exponent))
            yield from self._bound_argument(fact.select_rows(is_fractional), 0, np.inf)

    def _bound_argument(self, fact: Fact, lower: float, upper: float) -> _Consequences:
        argument = fact.x.owner.inputs[0]
        for end, sides in [(lower, (argument, lower)), (upper, (upper, argument))]:
            if np.isfinite(end):
                greater, lesser = map(self._graph.intern_expression, sides)
                yield self._build_constraint(
                    Inequality, replace(fact, cause=Cause.DOMAIN), greater=greater, lesser=lesser
                )

    def _propagate_arithmetic(self, fact: Fact) -> _Consequences:
        node, fatal = fact.x.owner, fact.fatal
        op_type, operands = get_op_type(node), node.inputs
        if fatal is Fatal.NONZERO and op_type is not ps.Cast:
            yield self._build_constraint(Disjunction, fact, expected=False)
        elif op_type in (ps.Mul, ps.TrueDiv):
            yield from self._propagate_product(fact)
        elif op_type is ps.Cast and (operands[0].dtype == "bool" or fact.x.dtype == "float64"):
            yield self._move_to_operand(fact, operands[0], fatal)
        elif fatal is Fatal.ZERO and op_type is ps.Sub and _is_complemented_test(*operands):
            yield self._move_to_operand(fact, operands[1], Fatal.NONZERO)
        elif fatal is Fatal.ZERO and op_type in (ps.Maximum, ps.Clip):
            yield from self._require_above_zero_floor(fact)
        else:
            rule = get_rule(node)
            for position, operand in enumerate(operands):
                preimage, context = _get_preimage(rule, position, fatal)
                if preimage:
                    yield self._move_to_operand(fact, operand, preimage, context=context)
                if (context or not preimage) and rule.propagates_nan and not fact.context:
                    yield self._move_to_operand(fact, operand, Fatal.NAN)

    def _propagate_product(self, fact: Fact) -> _Consequences:
        operands, fatal = fact.x.owner.inputs, fact.fatal
        divisor = operands[1] if is_result_of(fact.x, ps.TrueDiv) else None
        varying = [operand for operand in operands if not isinstance(operand, Constant)]
        sign = np.ones(fact.index.size)
        for constant in (operand for operand in operands if isinstance(operand, Constant)):
            sign *= np.sign(1.0 * self._gather_values(fact, constant))
        # Zero times NaN is NaN, unless PyTensor folds the product because a factor is all zeros.
        is_folded = any(get_uniform_value(operand) == 0 for operand in operands)
        for operand in varying:
            if not (is_folded or fact.context):
                yield self._move_to_operand(fact, operand, Fatal.NAN, sign == 0)
            if operand is divisor or fatal is Fatal.NAN:
                yield self._move_to_operand(fact, operand, Fatal.NAN, sign != 0)
            elif fatal is Fatal.ZERO:
                yield self._move_to_operand(fact, operand, Fatal.ZERO, sign != 0)
            elif len(varying) == 1:
                yield self._move_to_operand(fact, operand, fatal, sign > 0)
                yield self._move_to_operand(fact, operand, _OPPOSITE_INFINITY[fatal], sign < 0)
            else:  # the sign of the other factor is unknown
                yield self._move_to_operand(fact, operand, fatal, sign != 0, Context.BRANCH)
                yield self._move_to_operand(fact, operand, Fatal.NAN, sign != 0)

    def _require_above_zero_floor(self, fact: Fact) -> _Consequences:
        first, second = fact.x.owner.inputs[:2]
        for operand, floor in [(first, second), (second, first)]:
            if isinstance(floor, Constant):
                floored = fact.select_rows(self._gather_values(fact, floor) == 0)
                yield self._build_constraint(
                    Inequality, floored, False, greater=operand, lesser=floor, is_strict=True
                )


def is_fatal_value(values: np.ndarray, fatal: Fatal) -> np.ndarray:
    if fatal is Fatal.NONZERO:
        return values != 0
    return (values == _FATAL_NUMBERS.get(fatal, np.nan)) | np.isnan(values)


def _is_nonnegative_constant(x: Variable) -> bool:
    return isinstance(x, Constant) and bool((x.data >= 0).all())


def _is_complemented_test(minuend: Variable, subtrahend: Variable) -> bool:
    """Whether a difference is `1 - test`."""
    test = subtrahend.owner.inputs[0] if is_result_of(subtrahend, ps.Cast) else subtrahend
    is_one = isinstance(minuend, Constant) and bool((minuend.data == 1).all())
    return is_one and test.dtype == "bool"


def _get_preimage(rule: OpRule, position: int, fatal: Fatal) -> tuple[Fatal | None, Context | None]:
    """The fatal value of the operand at `position`, and what else may avert it."""
    if rule.is_sum and fatal in _OPPOSITE_INFINITY:
        return _OPPOSITE_INFINITY[fatal] if position == rule.negated_operand else fatal, None
    return rule.preimages.get(fatal, (None, None))
