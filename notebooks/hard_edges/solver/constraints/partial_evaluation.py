"""Evaluate elements of an expression as polynomials, given the outcomes of some tests.

All arrays have one entry for each row, and rows do not interact. Almost everywhere, a float element
equals its polynomial or is NaN, and a boolean element equals its polynomial.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import math
from pytensor.tensor.elemwise import CAReduce

from ..ir.intervals import raise_interval
from ..ir.kernels import build_kernel
from ..ir.nodes import get_moved_operands, is_elementwise, is_result_of
from ..ir.op_properties import Connective
from ..ir.op_rules import get_op_type, get_rule
from .cancellation import Elements
from .interval_arithmetic import IntervalEvaluator
from .level_sets import is_unequal
from .polynomials import Polynomial, bound_given_premises, build_constant, build_symbol
from .predicates import Truth

# Past each of these limits, a subexpression is one symbol, or a premise is unused.
_MAX_DEPTH, _MAX_NODES, _MAX_MONOMIALS, _MAX_PREMISES = 60, 1500, 16, 6
_MAX_REDUCED_FLOATS, _MAX_REDUCED_TESTS = 32, 8

# Selections, as switches on comparisons that can then be assumed or decided.
_SELECTIONS: dict[type, Callable[..., Variable]] = {
    ps.Maximum: lambda a, b: pt.switch(a > b, a, b),
    ps.Minimum: lambda a, b: pt.switch(a < b, a, b),
    ps.Clip: lambda x, lower, upper: pt.switch(x < lower, lower, pt.switch(x > upper, upper, x)),
    ps.Abs: lambda x: pt.switch(x < 0, -x, x),
    ps.Sign: lambda x: pt.switch(x > 0, 1.0, pt.switch(x < 0, -1.0, 0.0)),
}


@dataclass(eq=False)
class Node:
    """`combine` maps the values of `operands` to a value, and the rows in which it is valid.

    `value` holds with no assumption, and `fallback` is the value in the other rows.
    """

    elements: Elements
    fallback: Polynomial
    operands: Sequence[Node] = ()
    combine: Callable[..., _Result] | None = None
    value: Polynomial = field(init=False)
    premises: Sequence[Polynomial] = ()  # of a comparison: related slacks that are not negative

    @property
    def is_literal(self) -> bool:
        """Whether it is an undecided test that no other tests determine."""
        x = self.elements.x
        is_atomic = not self.operands or bool(get_rule(x.owner).comparison)
        return x.dtype == "bool" and is_atomic and not self.value.is_constant.all()


class _Result(NamedTuple):
    is_known: np.ndarray
    value: Polynomial


class PartialEvaluator:
    """`truths` are the tests whose outcomes are known. All `Elements` must have the same size."""

    def __init__(self, intervals: IntervalEvaluator, truths: Mapping[Variable, Truth]) -> None:
        self._graph, self._intervals, self._truths = intervals.graph, intervals, truths
        self._nodes: dict[tuple[Variable, bytes], Node] = {}  # in topological order
        self._assumption: tuple[Node, bool] | None = None

    def list_literals(self) -> list[Node]:
        return [node for node in dict.fromkeys(self._nodes.values()) if node.is_literal]

    @np.errstate(all="ignore")
    def evaluate_assuming(self, root: Node, literal: Node, outcome: bool) -> Polynomial:
        """The value of `root` wherever the test `literal` has `outcome`."""
        parameters = self._graph.get_parameters(literal.elements.x)
        values = {literal: build_constant(np.full(literal.elements.index.size, outcome))}
        self._assumption = literal, outcome
        for node in dict.fromkeys(self._nodes.values()):
            if node is literal:
                continue
            is_related = (
                is_result_of(node.elements.x, ps.LT, ps.LE, ps.GT, ps.GE, ps.EQ, ps.NEQ)
                and not parameters.isdisjoint(self._graph.get_parameters(node.elements.x))
                and not node.value.is_constant.all()
            )
            if is_related or any(operand in values for operand in node.operands):
                values[node] = self._evaluate_node(node, values)
        self._assumption = None
        return values.get(root, root.value)

    @np.errstate(all="ignore")
    def add_node(self, elements: Elements, depth: int = 0) -> Node:
        x, index = elements
        if (key := (x, index.tobytes())) in self._nodes:
            return self._nodes[key]
        is_expanded = bool(x.owner) and depth < _MAX_DEPTH and len(self._nodes) < _MAX_NODES
        if is_expanded and x.dtype == "float64" and get_op_type(x.owner) in _SELECTIONS:
            operands = [operand.astype("float64") for operand in x.owner.inputs]
            switch = self._graph.intern_expression(_SELECTIONS[get_op_type(x.owner)](*operands))
            node = self.add_node(Elements(switch, index), depth)
        else:
            node = Node(elements, self._build_fallback(elements))
            if is_expanded:
                self._expand_node(node, depth + 1)
            node.value = self._evaluate_node(node, {})
        self._nodes[key] = node
        return node

    def _build_fallback(self, elements: Elements) -> Polynomial:
        x, index = elements
        if isinstance(x, Constant):
            return build_constant(np.ravel(x.data)[index])
        lower, upper = self._intervals.get_interval(x)
        value = build_symbol((lower.flat[index], upper.flat[index]))
        if x in self._truths:
            is_true, is_false = (mask.flat[index] for mask in self._truths[x])
            return value.replace_rows(is_true | is_false, build_constant(is_true))
        return value

    def _evaluate_node(self, node: Node, values: Mapping[Node, Polynomial]) -> Polynomial:
        if node.combine is None:
            return node.fallback
        is_known, value = node.combine(*(values.get(x, x.value) for x in node.operands))
        if len(value.coefficients) > _MAX_MONOMIALS:
            is_known = is_known & value.is_constant
        return node.fallback.replace_rows(is_known & ~node.fallback.is_constant, value)

    def _expand_node(self, node: Node, depth: int) -> None:
        """Set the operands of `node` and the function that combines them, if it has a rule."""
        graph, (x, index), operands = self._graph, node.elements, []
        if get_moved_operands(x):
            masks = []
            for operand, rows, source_index in graph.find_sources(x, index):
                padded = np.full(index.size, source_index[0])
                padded[rows] = source_index
                operands.append(Elements(operand, padded))
                masks.append(np.bincount(rows, minlength=index.size) > 0)
            node.combine = partial(_select_rows, masks)
        elif isinstance(x.owner.op, CAReduce):
            operand = x.owner.inputs[0]
            max_count = _MAX_REDUCED_TESTS if operand.dtype == "bool" else _MAX_REDUCED_FLOATS
            if 0 < graph.get_size(operand) <= max_count * graph.get_size(x):
                node.combine = _REDUCTIONS.get((type(x.owner.op.scalar_op), operand.dtype, x.dtype))
                operands = [Elements(operand, i) for i in graph.get_reduced_indices(x, index).T]
        elif is_result_of(x, math.Dot) and x.ndim == 2 and x.dtype == "float64":
            (left, right), (count, width) = x.owner.inputs, graph.get_shape(x.owner.inputs[1])
            if 0 < count <= _MAX_REDUCED_TESTS:
                row, column = np.divmod(index, width)
                for k in range(count):
                    operands += Elements(left, row * count + k), Elements(right, k * width + column)
                node.combine = _add_products
        elif is_elementwise(x):
            operands = node.elements.list_operands(graph)
            node.combine = self._find_elementwise_rule(node, operands, depth)
        if node.combine:
            node.operands = [self.add_node(operand, depth) for operand in operands]

    def _find_elementwise_rule(
        self, node: Node, operands: list[Elements], depth: int
    ) -> Callable[..., _Result] | None:
        x = node.elements.x
        op_type, rule = get_op_type(x.owner), get_rule(x.owner)
        if op_type is ps.Switch:
            return None if "float" in operands[0].x.dtype else _switch_values  # NaN is true
        if op_type is ps.Cast and (x.dtype == "float64" or operands[0].x.dtype == "bool"):
            return _add_values
        if rule.comparison or op_type in (ps.EQ, ps.NEQ):
            if x not in self._truths:
                node.premises = self._collect_premises(node.elements, depth)
            return partial(self._compare_values, node)
        if op_type is ps.IsInf:
            return lambda a: _Result(
                a.is_constant & ~np.isinf(a.offset), build_constant(np.zeros(a.offset.size))
            )
        if x.dtype == "bool":
            if op_type is ps.Invert:
                return lambda a: _Result(a.is_constant, build_constant(a.offset == 0))
            return rule.connective and partial(_connect_tests, rule.connective)
        if x.dtype[0] == "u":  # unsigned arithmetic wraps
            return None
        if rule.is_sum:
            return partial(_add_values, negated=rule.negated_operand)
        if op_type is ps.Mul:
            return _multiply_values
        if op_type is ps.TrueDiv:
            reciprocal = self._build_reciprocal(operands[1])
            return lambda a, b: _multiply_values(a, reciprocal.replace_rows(*_raise_value(b, -1)))
        if (exponent := rule.exponent) and op_type is not ps.Abs:
            return lambda a, *_: _raise_value(a, exponent)
        if op_type in (ps.Pow, ps.GammaInc):  # 0 at an argument of 0, for a positive parameter
            position = int(op_type is ps.GammaInc)
            is_positive = self._intervals.get_signs(*operands[1 - position]) > 0
            return lambda *a: _Result(a[position].has_value(0) & is_positive, a[position])
        if rule.inverse:
            kernel = build_kernel(x.owner)
            return lambda a: _Result(a.is_constant, build_constant(kernel(a.offset)[0]))
        return None

    def _build_reciprocal(self, elements: Elements) -> Polynomial:
        """One symbol for each denominator, so that quotients by it can be compared."""
        x, index = elements.trace_source(self._graph)
        reciprocal = self._graph.intern_expression(pt.reciprocal(x.astype("float64")))
        if (key := (reciprocal, index.tobytes())) not in self._nodes:
            lower, upper = (end.flat[index] for end in self._intervals.get_interval(x))
            symbol = build_symbol(raise_interval((lower, upper), -1))
            self._nodes[key] = Node(Elements(reciprocal, index), symbol)
            self._nodes[key].value = symbol
        return self._nodes[key].value

    def _collect_premises(self, elements: Elements, depth: int) -> list[Polynomial]:
        """The slacks of the known comparisons between expressions that broadcast to `elements`."""
        graph, (x, index) = self._graph, elements
        premises: list[Polynomial] = []
        shape = graph.get_shape(x)
        for test, truth in self._truths.items():
            is_relation = (
                test.owner
                and get_rule(test.owner).comparison
                and all(map(graph.get_parameters, test.owner.inputs))
                and not graph.get_parameters(test).isdisjoint(graph.get_parameters(x))
            )
            if is_relation and (graph.get_size(test) == 1 or graph.get_shape(test) == shape):
                rows = index if graph.get_size(test) > 1 else np.zeros_like(index)
                for outcome, mask in zip((True, False), truth, strict=True):
                    if mask.flat[rows].all() and len(premises) < _MAX_PREMISES:
                        node = self.add_node(Elements(test, rows), depth)
                        premises += self._list_slacks(node, outcome)
        return premises

    def _list_slacks(self, node: Node, outcome: bool) -> list[Polynomial]:
        """The polynomial, if any, that is not negative wherever the test `node` has `outcome`."""
        x = node.elements.x
        comparison = get_rule(x.owner).comparison if node.operands else None
        if not comparison or not all(map(self._intervals.is_defined, x.owner.inputs)):
            return []
        greater, lesser = node.operands[:: 1 if comparison.is_first_greater == outcome else -1]
        return [greater.value - lesser.value]

    def _compare_values(self, node: Node, first: Polynomial, second: Polynomial) -> _Result:
        x = node.elements.x
        comparison, difference = get_rule(x.owner).comparison, first - second
        is_defined = all(map(self._intervals.is_defined, x.owner.inputs))
        # The sign of `difference`, where it is known.
        is_equal = first.is_constant & second.has_value(first.offset)
        is_below = difference.is_constant & (difference.offset < 0)
        is_above = difference.is_constant & (difference.offset > 0)
        if is_defined and not (node.fallback.is_constant | is_equal).all():
            is_below, is_above = (
                self._prove_negative(difference.scale_rows(sign), node) for sign in (1, -1)
            )
            is_equal |= difference.has_value(0)
            is_below, is_above = is_below & ~is_equal, is_above & ~is_equal
        if comparison:
            outcome = is_above if comparison.is_first_greater else is_below
            outcome = outcome | (is_equal & (not comparison.is_strict))
        else:
            outcome = is_equal == is_result_of(x, ps.EQ)
        agrees_with_nan = outcome == is_result_of(x, ps.NEQ)
        is_known = (is_below | is_equal | is_above) & (is_defined | agrees_with_nan)
        has_infinity = np.isinf([first.offset, second.offset]).any(axis=0)
        if (may_tie := has_infinity & ~(first.is_constant & second.is_constant)).any():
            is_known &= ~may_tie | self._excludes_tie(node)  # the other side may be infinite too
        return _Result(is_known, build_constant(outcome))

    def _prove_negative(self, difference: Polynomial, comparison: Node) -> np.ndarray:
        """The rows where `difference`, between the sides of `comparison`, is negative."""
        assumed = self._list_slacks(*self._assumption) if self._assumption else []
        choices = [[premise] for premise in comparison.premises] or [[]]
        upper = np.fmin.reduce([bound_given_premises(difference, assumed + x) for x in choices])
        if not (is_tight := upper == 0).any():
            return upper < 0
        excludes_tie = self._excludes_tie(comparison)
        if self._assumption and assumed:  # a tie here may need one in the assumed test
            needs_tie = bound_given_premises(assumed[0], [difference]) <= 0
            excludes_tie = excludes_tie | (needs_tie & self._excludes_tie(self._assumption[0]))
        return (upper < 0) | (is_tight & excludes_tie)

    def _excludes_tie(self, comparison: Node) -> np.ndarray:
        x, index = comparison.elements
        return is_unequal(self._graph, *x.owner.inputs).flat[index]


def _select_rows(masks: Sequence[np.ndarray], *values: Polynomial) -> _Result:
    result = values[0]
    for mask, value in zip(masks[1:], values[1:], strict=True):
        result = result.replace_rows(mask, value)
    return _Result(np.ones(result.offset.size, bool), result)


def _switch_values(test: Polynomial, first: Polynomial, second: Polynomial) -> _Result:
    is_nan = [value.is_constant & np.isnan(value.offset) for value in (first, second)]
    is_common = (first.is_constant & second.has_value(first.offset)) | is_nan[0] | is_nan[1]
    takes_second = np.where(test.is_constant, test.offset == 0, is_nan[0])
    return _Result(test.is_constant | is_common, first.replace_rows(takes_second, second))


def _connect_tests(connective: Connective, *tests: Polynomial) -> _Result:
    absorbing = connective is Connective.OR
    is_absorbed = np.any([test.has_value(absorbing) for test in tests], axis=0)
    is_known = is_absorbed | np.all([test.is_constant for test in tests], axis=0)
    return _Result(is_known, build_constant(is_absorbed == absorbing))


def _add_values(*values: Polynomial, negated: int | None = None) -> _Result:
    total = reduce(add, (x.scale_rows(-1) if i == negated else x for i, x in enumerate(values)))
    return _Result(np.ones(total.offset.size, bool), total)


def _multiply_values(*values: Polynomial) -> _Result:
    offsets = np.array([value.offset for value in values])
    is_constant = np.all([value.is_constant for value in values], axis=0)
    has_zero = np.any([value.has_value(0) for value in values], axis=0)
    constant = build_constant(np.where(is_constant, offsets.prod(axis=0), 0))
    if np.prod([len(value.coefficients) + 1.0 for value in values]) > 4 * _MAX_MONOMIALS:
        return _Result(is_constant | has_zero, constant)
    expanded = reduce(Polynomial.__mul__, values).replace_rows(is_constant | has_zero, constant)
    return _Result(is_constant | has_zero | np.isfinite(offsets).all(axis=0), expanded)


def _raise_value(base: Polynomial, exponent: float) -> _Result:
    is_pole = (base.offset == 0) & (exponent < 0)  # whose sign is unknown
    return _Result(base.is_constant & ~is_pole, build_constant(base.offset**exponent))


def _add_products(*factors: Polynomial) -> _Result:
    is_known, products = zip(
        *map(_multiply_values, factors[::2], factors[1::2], strict=True), strict=True
    )
    return _Result(np.all(is_known, axis=0), reduce(add, products))


def _maximize_values(*values: Polynomial) -> _Result:
    is_constant = np.all([value.is_constant for value in values], axis=0)
    return _Result(is_constant, build_constant(np.max([x.offset for x in values], axis=0)))


# Keyed by the scalar operation, and the dtypes of the operand and the result.
_REDUCTIONS: dict[tuple[type, str, str], Callable[..., _Result]] = {
    (ps.AND, "bool", "bool"): partial(_connect_tests, Connective.AND),
    (ps.OR, "bool", "bool"): partial(_connect_tests, Connective.OR),
    (ps.Add, "float64", "float64"): _add_values,
    (ps.Mul, "float64", "float64"): _multiply_values,
    (ps.Maximum, "float64", "float64"): _maximize_values,
}
