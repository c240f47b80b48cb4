"""Print expressions and constraints with the names that the user gave their parts."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable
from pytensor.scan.op import Scan
from pytensor.tensor import math, subtensor

from ..constraints.types import Constraint, Contradiction, Inequality
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_result_of
from ..ir.op_rules import get_op_type, get_rule, get_uniform_value
from .labels import abbreviate_list

_MAX_DEPTH, _MAX_ARGUMENTS = 5, 4
MAX_EXPRESSION_LENGTH = 60  # in characters, unless the user's own names are longer
_INTERNAL_NAME = re.compile(r".*(_logprob|_logcdf|_logccdf|_icdf)")  # that PyMC gives
# On the scale of `Infix.precedence`.
_COMPARISON, _SUM, _PRODUCT, _INDEXING = 1, 2, 3, 5


class Printer:
    """Unnamed arrays are numbered as they appear: "data", "data2" and so on."""

    def __init__(self, graph: Graph) -> None:
        self._names = {
            x: name for x, name in graph.names.items() if not _INTERNAL_NAME.fullmatch(name)
        }
        self._graph = graph
        self._array_numbers: dict[Constant, int] = {}

    def format_expression(self, x: Variable, precedence: int = 0) -> str:
        """Print `x`, in parentheses if its operator binds less tightly than `precedence`."""
        return self._fit_length(partial(self._format_variable, x, precedence))

    def format_operation(self, x: Variable) -> str:
        """Print the operation that gives `x`, even if `x` has a name or is only a conversion."""
        if is_result_of(x, ps.Cast):
            return f"{x.dtype}({self.format_expression(x.owner.inputs[0])})"
        return self._fit_length(partial(self._format_node, x, 0))

    def _fit_length(self, format_to_depth: Callable[[int], str]) -> str:
        """Elide the deepest operations until the text is short."""
        numbers = self._array_numbers
        for depth in range(_MAX_DEPTH, 0, -1):
            self._array_numbers = dict(numbers)
            if len(text := format_to_depth(depth)) <= MAX_EXPRESSION_LENGTH:
                break
        return text

    def _format_variable(self, x: Variable, precedence: int, depth: int) -> str:
        if x in self._names:
            return self._names[x]
        if isinstance(x, Constant):
            value = get_uniform_value(x)
            return self._name_array(x) if value is None else f"{value:g}"
        return self._format_node(x, precedence, depth) if x.owner else "..."

    def _format_node(self, x: Variable, precedence: int, depth: int) -> str:
        node, operands = x.owner, x.owner.inputs
        if isinstance(node.op, Scan):  # its operands are buffers and counts
            return f"scan({abbreviate_list(sorted(map(str, self._graph.get_parameters(x))))})"
        if x in self._graph.parameter_checks:
            return self._format_variable(operands[1], precedence, depth)
        if is_result_of(x, ps.Cast) or len(get_moved_operands(x)) == 1:
            if not isinstance(node.op, subtensor.Subtensor | subtensor.AdvancedSubtensor):
                return self._format_variable(operands[0], precedence, depth)
            indices = subtensor.indices_from_subtensor(operands[1:], node.op.idx_list)
            subscript = ", ".join(map(self._format_index, indices))
            return f"{self._format_variable(operands[0], _INDEXING, depth)}[{subscript}]"
        if not depth:
            return "..."
        if (minimized := _match_minimum(x)) is not None:
            return f"min({self._format_variable(minimized, 0, depth - 1)})"
        if is_result_of(x, ps.Neg):
            return f"-{self._format_variable(operands[0], _PRODUCT, depth)}"
        if not (infix := (rule := get_rule(node)).infix):
            tensors = [operand for operand in operands if hasattr(operand.type, "broadcastable")]
            arguments = [self._format_variable(t, 0, depth - 1) for t in tensors[:_MAX_ARGUMENTS]]
            arguments += ["..."] * (len(tensors) > _MAX_ARGUMENTS)
            # A function that a user wrapped keeps its own name.
            name = getattr(node.op, "_FromFunctionOp__fn", get_op_type(node)).__name__.lower()
            return f"{rule.name or name}({', '.join(arguments)})"
        first = infix.precedence
        later = first if infix.symbol in ("+", "*") else first + 1
        if infix.precedence < _COMPARISON:  # in Python, & and | bind more tightly than a comparison
            first = later = _SUM
        texts = [
            self._format_variable(operand, later if position else first, depth - 1)
            for position, operand in enumerate(operands[:_MAX_ARGUMENTS])
        ]
        text = f" {infix.symbol} ".join(texts + ["..."] * (len(operands) > _MAX_ARGUMENTS))
        return f"({text})" if infix.precedence < precedence else text

    def _name_array(self, x: Constant) -> str:
        key = next((seen for seen in self._array_numbers if _has_same_elements(seen, x)), x)
        number = self._array_numbers.setdefault(key, len(self._array_numbers) + 1)
        return "data" if number == 1 else f"data{number}"

    def _format_index(self, index: Variable | slice) -> str:
        if isinstance(index, slice):
            parts = (index.start, index.stop, index.step)
            texts = ["" if part is None else self._format_index(part) for part in parts]
            return ":".join(texts).removesuffix(":")
        if isinstance(index, Constant) and index not in self._names:
            return "index" if index.ndim else str(int(index.data))
        return self._format_variable(index, 0, 1)


def format_constraint(graph: Graph, constraint: Constraint) -> str:
    if isinstance(constraint, Contradiction):
        return "the data lie outside the support"
    if not isinstance(constraint, Inequality):
        text = Printer(graph).format_expression(constraint.test)
        return text if constraint.expected else f"not ({text})"
    sides, symbol = [constraint.greater, constraint.lesser], ">"
    greater, lesser = (Printer(graph).format_expression(side, _SUM) for side in sides)
    # The term's own variable goes on the left, and a plain number on the right.
    is_unnamed = isinstance(constraint.greater, Constant) and constraint.greater not in graph.names
    is_number_first = lesser in graph.names.values() and greater[0].isdigit()
    if is_unnamed or is_number_first or lesser == constraint.term:
        sides, symbol = sides[::-1], "<"
    printer, symbol = Printer(graph), symbol if constraint.is_strict else f"{symbol}="
    return f" {symbol} ".join(printer.format_expression(side, _SUM) for side in sides)


def _has_same_elements(first: Constant, second: Constant) -> bool:
    """In any shape. Hashing would copy an array, which may have millions of elements."""
    arrays = [x.data for x in (first, second) if isinstance(x.data, np.ndarray)]
    if first is second or len(arrays) < 2 or len({(x.dtype, x.size) for x in arrays}) > 1:
        return first is second
    return np.array_equal(arrays[0].ravel(), arrays[1].ravel(), equal_nan=True)


def _match_minimum(x: Variable) -> Variable | None:
    """Return `operand` if `x` is `-max(-operand)`, which is how PyTensor writes a minimum."""
    for op_type in (ps.Neg, math.Max, ps.Neg):
        if not is_result_of(x, op_type):
            return None
        x = x.owner.inputs[0]
    return x
