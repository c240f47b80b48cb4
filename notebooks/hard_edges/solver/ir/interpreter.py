"""Evaluate a PyTensor graph with NumPy. Compiling one would take longer than all the solving."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial, reduce
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pytensor.scalar as ps
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort

from .kernels import build_function, build_kernel
from .op_rules import get_op_type
from .stabilization import stabilize_expressions

type Values = Mapping[Variable, np.ndarray]


class _Instruction(NamedTuple):
    """Store `function` of the registers that `get_operands` selects in register `target`."""

    function: Callable[..., Any]
    get_operands: Callable[[list], Sequence]
    target: int


class _Operation(NamedTuple):
    function: Callable[..., Any]
    operands: Sequence[Hashable]
    result: Hashable
    is_product: bool = False


class Program:
    """`outputs`, as a function of a mapping that holds a value for each of their inputs.

    If `is_gradient`, zero times NaN is zero, as PyTensor arranges when it compiles a gradient: a
    branch that is not taken may be NaN. `expect_nan` applies that rule from the first call.
    """

    def __init__(
        self, outputs: Sequence[Variable], *, is_gradient: bool = False, expect_nan: bool = False
    ) -> None:
        self._is_gradient, self._zero_absorbs_nan = is_gradient, expect_nan
        # A gradient must be taken of a graph that is stable already.
        outputs = list(outputs) if is_gradient else stabilize_expressions(outputs)
        builder = _OperationBuilder()
        with np.errstate(all="ignore"):
            for node in toposort(outputs):
                builder.add_node(node)
        outputs = [*map(builder.resolve_variable, outputs)]
        self._operations = builder.operations
        registers = _allocate_registers(builder.operations, outputs)
        self._instructions = [
            _Instruction(
                function, _build_getter([registers[x] for x in operands]), registers[result]
            )
            for function, operands, result, _ in builder.operations
        ]
        self._initial_values: list = [None] * (max(registers.values(), default=-1) + 1)
        for x in builder.constants.keys() & registers.keys():
            self._initial_values[registers[x]] = builder.constants[x]
        self._inputs = [(x, registers[x]) for x in builder.inputs]
        self._output_registers = [registers[x] for x in outputs]

    def __call__(self, inputs: Values) -> list[np.ndarray]:
        if self._zero_absorbs_nan:
            return self._run_instructions(self._absorbing_instructions, inputs)
        results = self._run_instructions(self._instructions, inputs)
        # Testing every product for NaN is slow, so it waits until a graph is seen to need it.
        if self._is_gradient and _has_nan(results):
            results = self._run_instructions(self._absorbing_instructions, inputs)
            self._zero_absorbs_nan = not _has_nan(results)
        return results

    @cached_property
    def _absorbing_instructions(self) -> list[_Instruction]:
        return [
            instruction._replace(function=partial(_absorb_nan, instruction.function))
            if operation.is_product
            else instruction
            for instruction, operation in zip(self._instructions, self._operations, strict=True)
        ]

    def _run_instructions(self, instructions: list[_Instruction], inputs: Values) -> list:
        values = self._initial_values.copy()
        for x, register in self._inputs:
            values[register] = inputs[x]
        with np.errstate(all="ignore"):
            for function, get_operands, target in instructions:
                values[target] = function(*get_operands(values))
        results = map(values.__getitem__, self._output_registers)
        return [np.asarray(x) if isinstance(x, np.generic) else x for x in results]


class _OperationBuilder:
    """Lower nodes to operations with one result, folding constants and merging duplicates."""

    def __init__(self) -> None:
        self.operations: list[_Operation] = []
        self.constants: dict[Variable, Any] = {}
        self.inputs: list[Variable] = []
        self._representatives: dict[Variable, Variable] = {}
        self._outputs_by_key: dict[Hashable, Sequence[Variable]] = {}

    def resolve_variable(self, x: Variable) -> Variable:
        """Return the first variable that was seen to equal `x`."""
        if x not in self._representatives:
            self._representatives[x] = x
            if isinstance(x, Constant | SharedVariable):
                self._add_constant(x, x.data if isinstance(x, Constant) else x.get_value())
            else:
                self.inputs.append(x)
        return self._representatives[x]

    def add_node(self, node: Apply) -> None:
        operands = [*map(self.resolve_variable, node.inputs)]
        outputs = self._outputs_by_key.setdefault((node.op, *operands), node.outputs)
        if outputs is not node.outputs:
            merged = map(self.resolve_variable, outputs)
            self._representatives.update(zip(node.outputs, merged, strict=True))
            return
        self._representatives.update(zip(outputs, outputs, strict=True))
        if all(x in self.constants for x in operands):
            values = build_kernel(node)(*map(self.constants.get, operands))
            for x, value in zip(outputs, values, strict=True):
                self._add_constant(x, value)
        elif function := build_function(node):
            is_product = get_op_type(node) in (ps.Mul, ps.TrueDiv)
            self.operations.append(_Operation(function, operands, outputs[0], is_product))
        else:
            self.operations.append(_Operation(build_kernel(node), operands, node))
            self.operations += [_Operation(itemgetter(i), [node], x) for i, x in enumerate(outputs)]

    def _add_constant(self, x: Variable, value: object) -> None:
        self.constants[x] = value
        if isinstance(value, np.ndarray) and value.size == 1:
            key = (x.type, value.tobytes())
            self._representatives[x] = self._outputs_by_key.setdefault(key, [x])[0]


def _allocate_registers(
    operations: Sequence[_Operation], outputs: Sequence[Hashable]
) -> dict[Hashable, int]:
    """Reuse the register of each result after its last use, which frees its array."""
    last_uses = {x: index for index, op in enumerate(operations) for x in op.operands}
    last_uses |= dict.fromkeys(outputs, len(operations))
    results = {operation.result for operation in operations}
    registers = {x: index for index, x in enumerate(x for x in last_uses if x not in results)}
    register_count, free_registers = len(registers), []
    for index, operation in enumerate(operations):
        released = (x for x in dict.fromkeys(operation.operands) if last_uses[x] == index)
        free_registers += [registers[x] for x in released]
        if not free_registers:
            free_registers.append(register_count)
            register_count += 1
        registers[operation.result] = free_registers.pop()
    return registers


def _build_getter(registers: Sequence[int]) -> Callable[[list], Sequence]:
    """`itemgetter` of a single index would not return a sequence."""
    if len(registers) == 1:
        return itemgetter(slice(registers[0], registers[0] + 1))
    return itemgetter(*registers)


def _absorb_nan(function: Callable[..., np.ndarray], *operands: np.ndarray) -> np.ndarray:
    result = function(*operands)
    if not (is_nan := np.isnan(result)).any():
        return result
    return np.where(is_nan & reduce(np.logical_or, [x == 0 for x in operands]), 0.0, result)


def _has_nan(arrays: Sequence[np.ndarray]) -> bool:
    return any(np.isnan(array).any() for array in arrays)
