"""Replace the sign of a product by the signs of its factors, where only one choice is feasible.

`p * (1 - p) > 0` means that both factors are positive, since they cannot both be negative. Several
products may decide that only together, as the variances of a stationary autoregression do.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Constant

from ..ir.graph import Graph
from ..ir.nodes import is_elementwise, is_result_of
from ..ir.op_rules import get_op_type, get_rule
from .bounds import SIDES, Bound, compute_boxes
from .cancellation import Elements
from .interval_arithmetic import IntervalEvaluator
from .inversion import Inverter
from .partial_evaluation import PartialEvaluator
from .polynomials import Polynomial, bound_given_premises
from .types import ConflictError, Constraint

_MAX_FACTORS = 8  # whose signs are enumerated together
_MAX_SIGN_TABLE_SIZE = 4_000_000  # rows times choices of signs


class _Product(NamedTuple):
    """In each row, `sign` times the product of `factors`, which are nonzero and of unknown sign."""

    sign: np.ndarray
    factors: list[Elements]


def resolve_factor_signs(
    graph: Graph, necessary: Mapping[Constraint, Sequence[Bound]]
) -> dict[Constraint, tuple[Bound, ...]]:
    """Return new bounds for some constraints, which are equivalent given all of `necessary`."""
    bounds = [bound for own_bounds in necessary.values() for bound in own_bounds]
    indirect = [bound for bound in bounds if not bound.is_direct]
    replacements: dict[Bound, list[Bound]] = {}
    with suppress(ConflictError), np.errstate(all="ignore"):  # a later pass reports a conflict
        intervals = IntervalEvaluator(graph, compute_boxes(graph, bounds))
        factorizer = _Factorizer(intervals)
        products = {b: p for b in indirect if (p := factorizer.factorize_slack(b)) is not None}
        for bound, factored in products.items():
            if bound not in replacements and len(factored.factors) > 1 and not bound.limit.any():
                replacements |= _resolve_group(intervals, _collect_group(graph, bound, products))
    return {
        constraint: tuple(part for bound in own_bounds for part in replacements.get(bound, [bound]))
        for constraint, own_bounds in necessary.items()
        if any(bound in replacements for bound in own_bounds)
    }


def _get_key(elements: Elements) -> tuple[object, bytes]:
    return elements.x, elements.index.tobytes()


def _collect_group(
    graph: Graph, first: Bound, products: Mapping[Bound, _Product]
) -> dict[Bound, _Product]:
    """`first`, and as many products of the same parameters and row count as can be enumerated."""
    group: dict[Bound, _Product] = {}
    keys: set[tuple[object, bytes]] = set()
    parameters, row_count = graph.get_parameters(first.expression), first.index.size
    for bound in (first, *products):
        is_related = not parameters.isdisjoint(graph.get_parameters(bound.expression))
        merged = keys | set(map(_get_key, products[bound].factors))
        fits = len(merged) <= _MAX_FACTORS and row_count * 2 ** len(merged) <= _MAX_SIGN_TABLE_SIZE
        if is_related and bound.index.size == row_count and fits:
            group[bound], keys = products[bound], merged
    return group


def _resolve_group(
    intervals: IntervalEvaluator, group: Mapping[Bound, _Product]
) -> dict[Bound, list[Bound]]:
    factors = {_get_key(x): x for factored in group.values() for x in factored.factors}
    if not factors:
        return {}
    evaluator = PartialEvaluator(intervals, {})
    values = [evaluator.add_node(factor).value for factor in factors.values()]
    columns = {
        bound: [list(factors).index(_get_key(x)) for x in factored.factors]
        for bound, factored in group.items()
    }
    choices = np.array(list(product(SIDES, repeat=len(factors))))
    is_feasible = np.all(
        [choices[:, columns[b]].prod(axis=1)[:, None] * group[b].sign > 0 for b in group], axis=0
    )
    _exclude_conflicts(is_feasible, choices, values)
    # For each factor and row, whether it can be positive, and whether it can be negative.
    can_be_positive, can_be_negative = ((side == choices.T) @ is_feasible for side in SIDES)
    is_decided = (can_be_positive != can_be_negative).all(axis=1)
    inverter, replacements = Inverter(IntervalEvaluator(intervals.graph, {})), {}
    for bound, factored in group.items():
        if len(factored.factors) > 1 and is_decided[columns[bound]].all():
            zero = np.zeros(bound.index.size)
            template = replace(bound, limit=zero, is_strict=True, admits_nan=False)
            replacements[bound] = [
                part
                for column, (x, index) in dict(
                    zip(columns[bound], factored.factors, strict=True)
                ).items()
                for side, rows in zip(SIDES, (can_be_positive, can_be_negative), strict=True)
                for part in inverter.invert_bound(
                    replace(template, expression=x, index=index, side=side).select_rows(
                        rows[column]
                    )
                )
            ]
    return replacements


def _exclude_conflicts(
    is_feasible: np.ndarray, choices: np.ndarray, values: Sequence[Polynomial]
) -> None:
    """Clear `is_feasible`, for each choice of signs and row, where two or three signs conflict."""

    @cache
    def has_conflict(*signed_columns: tuple[int, int]) -> np.ndarray:
        first, *others = (values[column].scale_rows(sign) for column, sign in signed_columns)
        return bound_given_premises(first, others) <= 0

    for size in (2, 3):
        for signs, is_open in zip(choices.tolist(), is_feasible, strict=True):
            for subset in combinations(enumerate(signs), size):
                if is_open.any():
                    is_open &= ~has_conflict(*subset)


class _Factorizer:
    def __init__(self, intervals: IntervalEvaluator) -> None:
        self._graph, self._intervals = intervals.graph, intervals

    def factorize_slack(self, bound: Bound) -> _Product | None:
        """A product with the sign of the slack of `bound`, or None if that may be NaN or 0."""
        x, index = bound.expression, bound.index
        if bound.limit.any():
            if not is_result_of(x, ps.TrueDiv):
                return None
            x, index = self._build_elements(self._graph.take_elements(x, index) - bound.limit)
        if not self._intervals.is_finite(x):
            return None
        sign, factors = self._factorize_elements(Elements(x, index))
        if not all(self._intervals.is_nonzero(x).flat[index].all() for x, index in factors):
            return None
        return _Product(bound.side * sign, factors) if sign.all() else None

    def _build_elements(self, vector: pt.TensorVariable | np.ndarray) -> Elements:
        x = self._graph.intern_expression(vector)
        return Elements(x, np.arange(self._graph.get_size(x)))

    def _factorize_elements(self, elements: Elements) -> _Product:
        x, index = elements = elements.trace_source(self._graph)
        if not np.isnan(signs := self._intervals.get_signs(x, index)).any():
            return _Product(signs, [])
        sign, parts = np.ones(index.size), []
        if is_elementwise(x):
            op_type, operands = get_op_type(x.owner), elements.list_operands(self._graph)
            if op_type in (ps.Mul, ps.TrueDiv):
                parts = operands
            elif op_type is ps.Neg:
                sign, parts = -sign, operands
            elif get_rule(x.owner).preserves_sign:
                parts = operands[:1]
            elif op_type is ps.Sub:
                parts = self._split_difference(*(x.trace_source(self._graph) for x in operands))
        if not parts:
            return _Product(sign, [elements])
        products = list(map(self._factorize_elements, parts))
        signs = np.prod([sign, *(factored.sign for factored in products)], axis=0)
        return _Product(signs, [x for factored in products for x in factored.factors])

    def _split_difference(self, first: Elements, second: Elements) -> list[Elements]:
        """Factors with the sign of a difference of squares, or of a quotient and a constant."""
        roots = [self._find_square_root(side) for side in (first, second)]
        if roots[0] is not None and roots[1] is not None:
            (a, b), (c, d) = roots[0], roots[1]
            return [self._build_elements(a * d + sign * c * b) for sign in SIDES]
        for quotient, other, sign in [(first, second, 1), (second, first, -1)]:
            if is_result_of(quotient.x, ps.TrueDiv) and isinstance(other.x, Constant):
                numerator, denominator = self._take_operands(quotient)
                cleared = numerator - self._graph.take_elements(*other) * denominator
                return [self._build_elements(sign * cleared), self._build_elements(denominator)]
        return []

    def _find_square_root(self, elements: Elements) -> list | None:
        """The numerator and denominator of a square root, if `elements` are written as a square."""
        x, ones = elements.x, np.ones(elements.index.size)
        if isinstance(x, Constant):
            values = self._graph.take_elements(*elements)
            return [np.sqrt(values), ones] if (values >= 0).all() else None
        is_self_product = is_result_of(x, ps.Mul) and x.owner.inputs == x.owner.inputs[:1] * 2
        if not (is_self_product or (x.owner and get_rule(x.owner).exponent == 2)):
            return None
        base = elements.list_operands(self._graph)[0].trace_source(self._graph)
        if is_result_of(base.x, ps.TrueDiv):
            return self._take_operands(base)
        return [self._graph.take_elements(*base), ones]

    def _take_operands(self, elements: Elements) -> list:
        return [self._graph.take_elements(*x) for x in elements.list_operands(self._graph)]
