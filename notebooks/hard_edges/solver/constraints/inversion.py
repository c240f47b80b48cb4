"""Isolate a parameter in a bound, by inverting one operation at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add, mul

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import TensorVariable, math

from ..ir.interpreter import Program
from ..ir.intervals import Interval
from ..ir.nodes import get_moved_operands, is_elementwise
from ..ir.op_properties import Inverse, OpRule
from ..ir.op_rules import get_op_type, get_rule, get_uniform_value
from ..tolerances import MAX_RELEVANT_GAP, MIN_FACTOR
from .bounds import LOWER, SIDES, UPPER, Bound, compare_vectors
from .cancellation import Elements, cancel_common_operation, cancel_monotone_function, pair_sources
from .interval_arithmetic import IntervalEvaluator
from .level_sets import is_atomless
from .types import ConflictError

type _Rewrite = list[Bound] | None  # None if the operation cannot be inverted


class Inverter:
    """Inverts the operations around `target` or, if that is None, around any single parameter."""

    def __init__(self, intervals: IntervalEvaluator, target: Variable | None = None) -> None:
        self._graph, self._intervals, self._target = intervals.graph, intervals, target

    def invert_bound(self, bound: Bound) -> Iterator[Bound]:
        """Yield bounds whose conjunction is equivalent to `bound`, each as deep as possible."""
        worklist = [bound]
        while worklist:
            bound = self._drop_redundant_rows(worklist.pop())
            if not bound.index.size:
                continue
            is_invertible = not bound.is_direct and self._depends_on_target(bound.expression)
            if is_invertible and (rewritten := self._invert_node(bound)) is not None:
                worklist += rewritten
            else:
                yield bound

    def _depends_on_target(self, x: Variable) -> bool:
        parameters = self._graph.get_parameters(x)
        return bool(parameters) if self._target is None else self._target in parameters

    def _get_flat_interval(self, x: TensorVariable | np.ndarray) -> Interval:
        if isinstance(x, np.ndarray):
            return x.ravel(), x.ravel()
        lower, upper = self._intervals.get_interval(self._graph.intern_expression(x))
        return lower.ravel(), upper.ravel()

    def _get_operand_index(self, bound: Bound, operand: Variable) -> np.ndarray:
        return self._graph.get_operand_index(bound.expression, operand, bound.index)

    def _move_to_operand(self, bound: Bound, operand: Variable, **changes: object) -> Bound:
        index = self._get_operand_index(bound, operand)
        return replace(bound, expression=operand, index=index, **changes)  # type: ignore[arg-type]

    def _take_operand(self, bound: Bound, operand: Variable) -> TensorVariable | np.ndarray:
        return self._graph.take_elements(operand, self._get_operand_index(bound, operand))

    def _get_signs(self, bound: Bound, operand: Variable) -> np.ndarray:
        return self._intervals.get_signs(operand, self._get_operand_index(bound, operand))

    def _drop_redundant_rows(self, bound: Bound) -> Bound:
        """Drop the rows that always hold, and keep the tightest row for each element."""
        if not bound.has_constant_limit:
            return bound
        bound = bound.select_rows(bound.side * bound.limit != -np.inf)
        if is_constant := isinstance(bound.expression, Constant):
            values = self._graph.take_elements(bound.expression, bound.index)
            bound = _select_violated_rows(bound, values)
        if not bound.index.size:
            return bound
        signed_limits = bound.side * bound.limit
        if is_constant or (signed_limits == np.inf).any():
            raise ConflictError(*bound.origins)
        if np.bincount(bound.index).max() == 1:
            return bound
        tightest = np.full(self._graph.get_size(bound.expression), -np.inf)
        np.fmax.at(tightest, bound.index, signed_limits)
        ties = np.flatnonzero(signed_limits == tightest[bound.index])
        return bound.select_rows(ties[np.unique(bound.index[ties], return_index=True)[1]])

    def _invert_node(self, bound: Bound) -> _Rewrite:
        x, graph = bound.expression, self._graph
        op_type, operands = get_op_type(x.owner), x.owner.inputs
        if get_moved_operands(x):
            return [
                replace(bound.select_rows(rows), expression=operand, index=index)
                for operand, rows, index in graph.find_sources(x, bound.index)
            ]
        if op_type in (math.Max, math.Sum):
            indices = graph.get_reduced_indices(x, bound.index)
            if indices.shape[1] == 1 or (op_type is math.Max and bound.side == UPPER):
                repeated = bound.select_rows(np.arange(bound.index.size).repeat(indices.shape[1]))
                return [replace(repeated, expression=operands[0], index=indices.ravel())]
        if not is_elementwise(x):
            return None
        if op_type in (ps.Maximum, ps.Minimum, ps.Clip, ps.Switch):
            return self._invert_selection(bound)
        is_sign_test = bound.has_constant_limit and not bound.limit.any()
        if is_sign_test and (rewritten := self._invert_sign_test(bound)):
            return rewritten
        if op_type is ps.Mul and operands == operands[:1] * 2:
            return [replace(bound, expression=graph.intern_expression(pt.sqr(operands[0])))]
        dependent = [operand for operand in operands if self._depends_on_target(operand)]
        if len(dependent) == 1:
            return self._invert_arithmetic(bound, dependent[0])
        return self._cancel_across_difference(bound) if op_type is ps.Sub and is_sign_test else None

    def _cancel_across_difference(self, bound: Bound) -> _Rewrite:
        graph, groups, is_simpler = self._graph, [], False
        sides = Elements(bound.expression, bound.index).list_operands(graph)
        for rows, first, second in pair_sources(graph, *sides):
            inner = cancel_common_operation(self._intervals, first, second)
            if not (inner or bound.admits_nan):
                inner = cancel_monotone_function(self._intervals, first, second)
            is_simpler |= bool(inner) or any(isinstance(x, Constant) for x in (first.x, second.x))
            groups.append((bound.select_rows(rows), (inner or (first, second))[:: bound.side]))
        if not is_simpler:
            return None
        return [
            compare_vectors(graph, group, *(graph.take_elements(*side) for side in ordered))
            for group, ordered in groups
        ]

    def _invert_selection(self, bound: Bound) -> _Rewrite:
        op_type, operands = get_op_type(bound.expression.owner), bound.expression.owner.inputs
        if op_type is ps.Clip:
            x, lower, upper = operands
            expanded = self._graph.intern_expression(pt.minimum(pt.maximum(x, lower), upper))
            return [self._move_to_operand(bound, expanded)]
        if op_type is ps.Switch:
            if not isinstance(operands[0], Constant):
                return None
            is_true = self._take_operand(bound, operands[0]) != 0
            return [
                self._move_to_operand(bound.select_rows(is_true), operands[1]),
                self._move_to_operand(bound.select_rows(~is_true), operands[2]),
            ]
        if (op_type is ps.Minimum) == (bound.side == LOWER):
            return [self._move_to_operand(bound, operand) for operand in operands]
        constant = next((operand for operand in operands if isinstance(operand, Constant)), None)
        if constant is None or not bound.has_constant_limit:
            return None
        violated = _select_violated_rows(bound, self._take_operand(bound, constant))
        return [self._move_to_operand(violated, x) for x in operands if x is not constant]

    def _invert_sign_test(self, bound: Bound) -> _Rewrite:
        """Against a limit of 0 only signs matter, so a factor of known sign drops out."""
        node = bound.expression.owner
        if get_rule(node).preserves_sign:
            return [self._move_to_operand(bound, node.inputs[0])]
        if get_op_type(node) not in (ps.Mul, ps.TrueDiv):
            return None
        signs = [self._get_signs(bound, operand) for operand in node.inputs]
        unknown = [position for position, sign in enumerate(signs) if np.isnan(sign).any()]
        if len(unknown) != 1:
            return self._split_nonnegative_factor(bound, unknown)
        operand = node.inputs[unknown[0]]
        del signs[unknown[0]]
        product = np.prod(signs, axis=0)
        return [
            self._move_to_operand(
                bound.select_rows(product == sign), operand, side=bound.side * sign
            )
            for sign in (1, -1)
        ]

    def _split_nonnegative_factor(self, bound: Bound, positions: list[int]) -> _Rewrite:
        """In a product that must not be 0, a factor that is never negative must be positive."""
        node = bound.expression.owner
        if not bound.is_strict or bound.admits_nan or get_op_type(node) is not ps.Mul:
            return None
        for position in positions:
            factor = node.inputs[position]
            lower = self._intervals.get_interval(factor)[0]
            if (lower.flat[self._get_operand_index(bound, factor)] >= 0).all():
                others = [x for i, x in enumerate(node.inputs) if i != position]
                cofactor = self._graph.intern_expression(reduce(mul, others))
                positive = self._move_to_operand(bound, factor, side=LOWER)
                return [positive, self._move_to_operand(bound, cofactor)]
        return None

    def _invert_arithmetic(self, bound: Bound, x: Variable) -> _Rewrite:
        """Invert an elementwise operation for `x`, its only operand that depends on the target."""
        node, intern_expression = bound.expression.owner, self._graph.intern_expression
        op_type, rule = get_op_type(node), get_rule(node)
        others = [operand for operand in node.inputs if operand is not x]
        if rule.is_sum:
            terms = [self._take_operand(bound, other) for other in others]
            if node.inputs.index(x) == rule.negated_operand:
                limit = reduce(add, terms, -bound.limit)
                return [self._move_to_operand(bound, x, side=-bound.side, limit=limit)]
            total = reduce(add, terms)
            limit = bound.limit - total if rule.negated_operand is None else bound.limit + total
            return [self._move_to_operand(bound, x, limit=limit)]
        if op_type is ps.Mul:
            return self._invert_scaling(bound, x, intern_expression(reduce(mul, others)))
        if op_type is ps.TrueDiv and x is node.inputs[0]:
            return self._invert_scaling(bound, x, node.inputs[1], is_divisor=True)
        if op_type is ps.TrueDiv:
            return self._invert_scaling(bound, intern_expression(pt.reciprocal(x)), node.inputs[0])
        if op_type is ps.Cast and bound.expression.dtype == "float64":
            return [self._move_to_operand(bound, x)]
        index = self._get_operand_index(bound, x)
        lower, upper = (end.flat[index] for end in self._intervals.get_interval(x))
        if bound.admits_nan and ((lower < rule.domain[0]) | (upper > rule.domain[1])).any():
            return None
        if rule.inverse:
            return self._invert_monotone(bound, x, rule.inverse)
        is_even_or_odd = rule.exponent and not rule.exponent % 1
        if is_even_or_odd and (upper <= 0).all() and is_atomless(self._graph, x).flat[index].all():
            return self._invert_monotone(bound, x, _build_negative_root(rule))
        return self._invert_power(bound, x, rule, is_nonnegative=bool((lower >= 0).all()))

    def _invert_power(
        self, bound: Bound, x: Variable, rule: OpRule, *, is_nonnegative: bool
    ) -> _Rewrite:
        if not (exponent := rule.exponent):
            return None
        root = Inverse(lambda y: y ** (1 / exponent), lower=0, direction=int(np.sign(exponent)))
        if is_nonnegative or exponent % 1:
            return self._invert_monotone(bound, x, root)
        if rule.preserves_sign:
            odd_root = Inverse(lambda y: pt.sign(y) * abs(y) ** (1 / exponent))
            if exponent > 0:
                return self._invert_monotone(bound, x, odd_root)
            if not (bound.has_constant_limit and (bound.side * bound.limit > 0).all()):
                return None
            # 1 / x > c > 0 means 0 < x < 1 / c.
            if not (far := self._invert_monotone(bound, x, odd_root._replace(direction=-1))):
                return far
            zeros = np.zeros_like(far[0].limit)
            return [*far, replace(far[0], side=bound.side, limit=zeros, is_strict=False)]
        if (rewritten := self._invert_monotone(bound, x, root)) is None:
            return None
        magnitude = rewritten[0]
        if magnitude.side == LOWER and magnitude.index.size:  # abs(x) > c is a disjunction
            return None
        return [*rewritten, replace(magnitude, side=LOWER, limit=-magnitude.limit)]

    def _invert_monotone(self, bound: Bound, x: Variable, inverse: Inverse) -> _Rewrite:
        """Return the bound on `x`, then any bound that keeps a moving limit within the range."""
        side, implied = bound.side, []
        # A limit before `start` always holds, and one past `end` never does.
        start, end = (inverse.lower, inverse.upper)[::side]
        if bound.has_constant_limit:
            # A limit at an end of the range matters if `x` can rest there, as a clipped value can.
            has_atom = (bound.limit == start) | (bound.limit == end)
            if has_atom.any():
                has_atom &= ~is_atomless(self._graph, x).flat[self._get_operand_index(bound, x)]
            is_attained = has_atom & (bound.limit == end) & (not bound.is_strict)
            if ((side * bound.limit >= side * end) & ~is_attained).any():
                raise ConflictError(*bound.origins)
            bound = bound.select_rows(
                (side * bound.limit > side * start) | (has_atom & bound.is_strict)
            )
            inverted = inverse.function(pt.constant(bound.limit, dtype="float64"))
            limit = self._graph.intern_expression(inverted).data
        else:
            loosest, tightest = self._get_flat_interval(bound.limit)[::side]
            may_be_vacuous = (side * loosest < side * start).any()
            if may_be_vacuous and not self._can_clamp_limit(bound, x):
                return None
            limit = bound.limit
            if (side * tightest > side * end).any():
                limit = (pt.minimum if side == LOWER else pt.maximum)(limit, end)
                sides = np.full(bound.index.size, float(end)), bound.limit
                template = replace(bound, is_implied=True)
                implied = [compare_vectors(self._graph, template, *sides[::side])]
            if may_be_vacuous:
                if (limit := _invert_clamped_limit(inverse, limit, side)) is None:
                    return None
                bound = replace(bound, is_clamped=True)
            else:
                limit = inverse.function(limit)
        new_side = side * inverse.direction
        moved = self._move_to_operand(bound, x, side=new_side, limit=limit, slack_scale=None)
        return [moved, *implied]

    def _can_clamp_limit(self, bound: Bound, x: Variable) -> bool:
        """Whether a row that always holds can become a bound on `x` at the end of its domain."""
        is_defined = self._intervals.is_defined(self._graph.intern_expression(bound.limit))
        index = self._get_operand_index(bound, x)
        return is_defined and bool(is_atomless(self._graph, x).flat[index].all())

    def _invert_scaling(
        self, bound: Bound, x: Variable, factor: Variable, *, is_divisor: bool = False
    ) -> _Rewrite:
        signs, rewritten = self._get_signs(bound, factor), []
        is_uniform = self._graph.get_size(factor) == 1 or get_uniform_value(factor) is not None
        for sign in (1, -1):
            part = bound.select_rows(signs == sign)
            multiplier = self._take_operand(part, factor)
            multiplier, scale = multiplier if is_divisor else 1 / multiplier, part.slack_scale
            if not isinstance(factor, Constant):
                scale = sign * multiplier if scale is None else sign * multiplier * scale
            rewritten.append(
                self._move_to_operand(
                    part,
                    x,
                    side=bound.side * sign,
                    limit=part.limit * multiplier,
                    slack_scale=scale,
                    has_uniform_coefficient=bound.has_uniform_coefficient and is_uniform,
                )
            )
        if (vanishing := bound.select_rows(signs == 0)).index.size:
            zero = self._graph.intern_expression(np.zeros(1))
            rewritten.append(replace(vanishing, expression=zero, index=0 * vanishing.index))
        if not (unsigned := bound.select_rows(np.isnan(signs))).index.size:
            return rewritten
        two_sided = self._invert_unsigned_factor(unsigned, x, factor)
        return None if is_divisor or two_sided is None else rewritten + two_sided

    def _invert_unsigned_factor(self, bound: Bound, x: Variable, factor: Variable) -> _Rewrite:
        """A factor of either sign bounds `x` on either side, provided that `x = 0` is feasible."""
        slack_at_zero = -bound.side * bound.limit
        lower, upper = self._get_flat_interval(slack_at_zero)
        if (lower < 0).any() or (upper <= 0).any():
            return None
        coefficient = bound.side * self._take_operand(bound, factor)
        return [
            self._move_to_operand(
                bound,
                x,
                side=side,
                limit=-side * slack_at_zero / pt.maximum(side * coefficient, MIN_FACTOR),
                slack_scale=None,
                has_pole=True,
            )
            for side in SIDES
        ]


def _build_negative_root(rule: OpRule) -> Inverse:
    """The inverse of an integer power, or of `abs`, on the negative numbers."""
    assert rule.exponent
    degree, direction = 1 / rule.exponent, int(np.sign(rule.exponent))
    if rule.preserves_sign:
        return Inverse(lambda y: -((-y) ** degree), upper=0, direction=direction)
    return Inverse(lambda y: -(y**degree), lower=0, direction=-direction)


def _invert_clamped_limit(
    inverse: Inverse, limit: TensorVariable, side: int
) -> TensorVariable | None:
    """Invert a `limit` that can leave the range on the side where its bound always holds.

    The gradient is finite everywhere. Return None if the result would diverge at that end.
    """
    start, end = (inverse.lower, inverse.upper)[::side]
    (extreme,) = Program([inverse.function(pt.constant(start, dtype="float64"))])({})
    if not abs(extreme) < MAX_RELEVANT_GAP:
        return None
    is_in_range = side * limit > side * start
    interior = start + side * min(1, abs(end - start) / 2)
    inverted = inverse.function(pt.switch(is_in_range, limit, interior))
    return pt.switch(is_in_range, inverted, extreme)


def _select_violated_rows(bound: Bound, values: np.ndarray) -> Bound:
    """The rows that fail if `bound.expression` has `values`."""
    slack = bound.side * (values - bound.limit)
    return bound.select_rows(slack <= 0 if bound.is_strict else slack < 0)
