"""A hash-consed copy of a model's graph, with constants folded and inner graphs inlined."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pymc.logprob.utils import CheckParameterValue
from pytensor.assumptions import LOWER_TRIANGULAR, FactState
from pytensor.assumptions.specify import SpecifyAssumptions
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.ops import DeepCopyOp, ViewOp
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.conditional.op import IfElse
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.replace import vectorize_graph
from pytensor.graph.traversal import toposort
from pytensor.raise_op import CheckAndRaise
from pytensor.scan.op import Scan
from pytensor.sparse import as_sparse_variable
from pytensor.tensor import TensorVariable, basic
from pytensor.tensor.elemwise import CAReduce, DimShuffle
from pytensor.tensor.linalg import Cholesky
from pytensor.tensor.math import Dot
from pytensor.tensor.shape import Shape, Shape_i, SpecifyShape
from scipy import sparse

from .kernels import build_kernel
from .masking import LengthMasker
from .nodes import TensorLike, get_moved_operands, is_result_of, move_elements
from .op_properties import Continuity
from .op_rules import get_op_type, get_rule, get_uniform_value
from .scans import assemble_outputs, list_step_inputs


class Source(NamedTuple):
    """Entries `rows` of a flat index are copies of the elements `index` of `operand`."""

    operand: TensorVariable
    rows: np.ndarray
    index: np.ndarray  # type: ignore[assignment]


class Graph:
    """Equal expressions are one variable here, and each has a test value at an arbitrary point."""

    def __init__(self, *, check_bounds: bool = True) -> None:
        self.names: dict[Variable, str] = {}
        self.parameter_checks: set[Variable] = set()  # switches that replace `check_parameters`
        # For each output of a loop, its steps. `scans` explains them.
        self.scan_steps: dict[Variable, Sequence[TensorVariable]] = {}
        self.masker = LengthMasker(self.intern_expression, self.get_shape)
        self._check_bounds = check_bounds
        self._lower_triangular: set[Variable] = set()
        self._copies: dict[Variable, Variable] = {}
        self._outputs_by_key: dict[Hashable, Sequence[Variable]] = {}
        self._constants_by_key: dict[Hashable, Constant] = {}
        self._parameters: dict[Variable, frozenset[Variable]] = {}
        self._test_values: dict[Variable, np.ndarray] = {}
        self._rng = np.random.default_rng(0)

    def add_parameter(self, name: str, like: np.ndarray) -> TensorVariable:
        """Create an input with the shape and the kind of dtype of `like`."""
        is_discrete = like.dtype.kind != "f"
        x = pt.TensorType(like.dtype if is_discrete else "float64", like.shape)(name)
        self._copies[x], self._parameters[x], self.names[x] = x, frozenset([x]), name
        self._test_values[x] = (
            like if is_discrete else np.asarray(self._rng.uniform(0.1, 0.9, like.shape))
        )
        return x

    def intern_expression(
        self, x: TensorLike, inputs: Mapping[Variable, Variable] | None = None
    ) -> TensorVariable:
        """Return this graph's copy of `x`. `inputs` maps foreign inputs to parameters."""
        self._copies.update(inputs or {})
        return self._copy_outputs([pt.as_tensor(x)], self._copies)[0]

    def get_parameters(self, x: Variable) -> frozenset[Variable]:
        """The parameters on which `x` depends."""
        return self._parameters.get(x, frozenset())

    def has_constant(self, x: Constant) -> bool:
        return self._copies.get(x) is x

    def get_test_value(self, x: Variable) -> np.ndarray:
        if isinstance(x, Constant):
            return x.data
        if x not in self._test_values:
            for node in toposort([x], blockers=self._test_values):
                self._test_values.update(zip(node.outputs, self._evaluate_node(node), strict=True))
        return self._test_values[x]

    def get_shape(self, x: Variable) -> tuple[int, ...]:
        static_shape = getattr(x.type, "shape", ())
        return np.shape(self.get_test_value(x)) if None in static_shape else static_shape

    def get_size(self, x: Variable) -> int:
        return math.prod(self.get_shape(x))

    def get_operand_index(self, x: Variable, operand: Variable, index: np.ndarray) -> np.ndarray:
        """The flat indices of `operand` that broadcast to the flat `index` of `x`."""
        if self.get_size(operand) == self.get_size(x):
            return index
        return np.broadcast_to(self._enumerate_elements(operand), self.get_shape(x)).flat[index]

    def get_reduced_indices(self, x: Variable, index: np.ndarray) -> np.ndarray:
        """For each flat `index` of a reduction `x`, a row of the flat indices that it reduces."""
        operand, axes = x.owner.inputs[0], x.owner.op.axis
        axes = tuple(range(operand.ndim)) if axes is None else axes
        indices = np.moveaxis(self._enumerate_elements(operand), axes, range(-len(axes), 0))
        return indices.reshape(self.get_size(x), -1)[index]

    def find_sources(self, x: Variable, index: np.ndarray) -> Iterator[Source]:
        """Trace the flat `index` of `x`, which only moves elements, back to its operands."""
        operands = get_moved_operands(x)
        starts = np.cumsum([0, *map(self.get_size, operands)])
        labels = [
            start + self._enumerate_elements(operand)
            for start, operand in zip(starts, operands, strict=False)
        ]
        moved = move_elements(x.owner, labels).ravel()[index].astype(int)
        for operand, start, stop in zip(operands, starts, starts[1:], strict=False):
            if (rows := np.flatnonzero((start <= moved) & (moved < stop))).size:
                yield Source(operand, rows, moved[rows] - start)

    def take_elements(self, x: TensorVariable, index: np.ndarray) -> TensorVariable | np.ndarray:
        """The flat `index` of `x`, as an array if `x` is a constant."""
        if isinstance(x, Constant):
            return np.ravel(x.data)[index].astype(float)
        if np.array_equal(index, np.arange(self.get_size(x))):
            return x.ravel()
        return pt.alloc(x.ravel(), index.size) if self.get_size(x) == 1 else x.ravel()[index]

    def _enumerate_elements(self, x: Variable) -> np.ndarray:
        return np.arange(self.get_size(x)).reshape(self.get_shape(x))

    def _copy_outputs(
        self, outputs: Sequence[Variable], copies: dict[Variable, Variable]
    ) -> list[Variable]:
        def get_copy(x: Variable) -> Variable:
            if x not in copies:
                if not isinstance(x, Constant | SharedVariable):
                    raise ValueError(
                        f"`model` depends on {x}, which is none of its variables or data."
                    )
                value = x.data if isinstance(x, Constant) else x.get_value()
                record_copy(x, self._intern_constant(x, value))
            return copies[x]

        def record_copy(old: Variable, new: Variable) -> None:
            copies[old] = self._copies[new] = new
            if old.name and (not isinstance(new, Constant) or np.size(new.data) > 1):
                self.names.setdefault(new, old.name)

        for node in toposort(outputs, blockers=copies):
            new_outputs = self._rewrite_node(node, [*map(get_copy, node.inputs)])
            for old, new in zip(node.outputs, new_outputs, strict=True):
                record_copy(old, new)
        return [get_copy(x) for x in outputs]

    def _rewrite_node(self, node: Apply, inputs: list[Variable]) -> Sequence[Variable]:
        op, op_type = node.op, get_op_type(node)
        has_fixed_shapes = not any(map(self.masker.is_tracked, inputs))
        if isinstance(op, Shape | Shape_i) and has_fixed_shapes:
            shape = np.array(self.get_shape(inputs[0]), dtype="int64")
            return [self._intern_constant(node.outputs[0], shape[getattr(op, "i", ...)])]
        if isinstance(op, CheckParameterValue) and self._check_bounds:
            conditions = [x.owner.inputs[0] if x.owner else bool(x.data) for x in inputs[1:]]
            checked = self.intern_expression(pt.switch(pt.all(conditions), inputs[0], -np.inf))
            self.parameter_checks.add(checked)
            return [checked]
        if isinstance(op, CAReduce) and not inputs[0].ndim:  # it may name an axis all the same
            return [self.intern_expression(inputs[0].astype(node.out.dtype))]
        if op_type is ps.Mul and (power := _match_odd_power(inputs)) is not None:
            return [self.intern_expression(power)]
        if isinstance(op, SpecifyAssumptions):
            if (LOWER_TRIANGULAR, FactState.TRUE) in op.assumptions:
                self._lower_triangular.add(inputs[0])
            return inputs
        core_op = getattr(op, "core_op", op)
        if isinstance(core_op, Cholesky) and core_op.lower:
            factor = self._match_triangular_product(inputs[0])
            if factor is not None:
                return [self.intern_expression(pt.atleast_Nd(factor, n=node.out.ndim))]
        if (
            isinstance(op, ViewOp | DeepCopyOp | SpecifyShape | CheckAndRaise)
            or op_type is ps.Identity
        ):
            return inputs[:1]
        if op_type in (ps.Floor, ps.Ceil) and "int" in inputs[0].dtype:
            return [self.intern_expression(inputs[0].astype(node.out.dtype))]
        if op_type is ps.Second and has_fixed_shapes:  # its first input supplies only a shape
            broadcast_shape = np.broadcast_shapes(*map(self.get_shape, inputs))
            return [self.intern_expression(pt.alloc(inputs[1], *broadcast_shape))]
        if isinstance(op, IfElse) and has_fixed_shapes:
            pairs = list(zip(inputs[1 : op.n_outs + 1], inputs[op.n_outs + 1 :], strict=True))
            if all(self.get_shape(first) == self.get_shape(second) for first, second in pairs):
                return [self.intern_expression(pt.switch(inputs[0], *pair)) for pair in pairs]
        if isinstance(core_op, OpFromGraph) and get_rule(node).continuity is Continuity.UNKNOWN:
            if core_op is not op:
                return self._vectorize_inner_graph(core_op, inputs)
            inner_inputs = dict(zip(op.inner_inputs, inputs, strict=True))
            return self._copy_outputs(op.inner_outputs, inner_inputs)
        if (key := (op, *inputs)) not in self._outputs_by_key:
            self._outputs_by_key[key] = self._add_node(op.make_node(*inputs))
        return self._outputs_by_key[key]

    def _add_node(self, node: Apply) -> Sequence[Variable]:
        parameters = frozenset().union(*map(self.get_parameters, node.inputs))
        if not parameters:
            values = self._evaluate_node(node)
            return list(map(self._intern_constant, node.outputs, values, strict=False))
        if isinstance(node.op, basic.ARange) and None in node.out.type.shape:
            raise ValueError(
                f"The length of an `arange` depends on {', '.join(sorted(map(str, parameters)))}. "
                "Use a fixed length and a mask, or call pm.sample on the model as it is."
            )
        if outputs := self.masker.rewrite_node(node):
            self._parameters.update(dict.fromkeys(node.outputs, parameters))
            return outputs
        is_alloc = isinstance(node.op, basic.Alloc)
        if is_alloc and self.get_shape(node.inputs[0]) == self.get_shape(node.out):
            return node.inputs[:1]
        self._parameters.update(dict.fromkeys(node.outputs, parameters))
        return self._expose_scan(node) if isinstance(node.op, Scan) else node.outputs

    def _match_triangular_product(self, matrix: Variable) -> Variable | None:
        """Return `factor` if `matrix` is `factor @ factor.T`. PyMC then compiles no Cholesky."""
        while is_result_of(matrix, DimShuffle) and matrix.owner.op.is_left_expand_dims:
            matrix = matrix.owner.inputs[0]
        if not is_result_of(matrix, Dot):
            return None
        factor, transpose = matrix.owner.inputs
        is_match = (
            factor in self._lower_triangular and self.intern_expression(factor.mT) is transpose
        )
        return factor if is_match and factor.dtype == "float64" else None

    def _expose_scan(self, node: Apply) -> Sequence[Variable]:
        self._copies.update(zip(node.outputs, node.outputs, strict=True))
        if (inputs := list_step_inputs(node, self.get_shape)) is None:
            return node.outputs
        batch_shape = (int(node.inputs[0].data),)
        steps = self._vectorize_inner_graph(
            node.op, self._copy_outputs(inputs, self._copies), batch_shape
        )
        self.scan_steps.update(dict.fromkeys(node.outputs, steps))
        return self._copy_outputs(assemble_outputs(node, steps), self._copies)

    def _vectorize_inner_graph(
        self, op: OpFromGraph | Scan, inputs: Sequence[Variable], batch_shape: tuple[int, ...] = ()
    ) -> list[TensorVariable]:
        """Apply the inner graph of `op` to `inputs`, which may have leading batch axes."""
        # A graph of its own first removes the shapes and the checks, which vectorise badly.
        inner_graph, copies, replacements = Graph(check_bounds=self._check_bounds), {}, {}
        for inner, outer in zip(op.inner_inputs, inputs, strict=True):
            shape = self.get_shape(outer)
            batch_ndim = len(shape) - getattr(inner, "ndim", 0)
            if isinstance(outer, Constant) and set(shape[:batch_ndim]) <= {1}:
                value = outer.data[(0,) * batch_ndim] if batch_ndim > 0 else outer.data
                copies[inner] = inner_graph._intern_constant(inner, value)
            else:
                like = (
                    self.get_test_value(outer)[(0,) * batch_ndim] if "int" in outer.dtype else None
                )
                like = (
                    np.zeros(shape[batch_ndim:], outer.dtype) if like is None else np.asarray(like)
                )
                copies[inner] = inner_graph.add_parameter("inner", like)
                replacements[copies[inner]] = pt.specify_shape(
                    outer.astype(copies[inner].dtype), shape
                )
            batch_shape = np.broadcast_shapes(batch_shape, shape[:batch_ndim])
        outputs = inner_graph._copy_outputs(op.inner_outputs, copies)
        return [
            self.intern_expression(pt.alloc(batched, *batch_shape, *inner_graph.get_shape(x)))
            for x, batched in zip(outputs, vectorize_graph(outputs, replacements), strict=True)
        ]

    def _evaluate_node(self, node: Apply) -> Sequence[np.ndarray]:
        with np.errstate(all="ignore"):
            return build_kernel(node)(*map(self.get_test_value, node.inputs))

    def _intern_constant(self, like: Variable, value: object) -> Constant:
        if sparse.issparse(value):
            return like if isinstance(like, Constant) else as_sparse_variable(value)
        if not isinstance(like.type, pt.TensorType):
            if isinstance(value, np.random.Generator):
                raise ValueError(
                    "The log density of `model` is random, as with a minibatch, a Simulator, or a "
                    "scan whose step uses a variable that is not among its `non_sequences`."
                )
            constant = like.type.make_constant(value)
            return self._constants_by_key.setdefault((like.type, repr(value)), constant)
        array = np.asarray(value, dtype=like.dtype)
        if (key := (array.dtype, array.shape, array.tobytes())) not in self._constants_by_key:
            self._constants_by_key[key] = pt.constant(array, dtype=like.dtype)
        return self._constants_by_key[key]


def _match_odd_power(factors: Sequence[Variable]) -> TensorVariable | None:
    """Return `x ** n` for `abs(x) ** n * switch(x >= 0, 1, -1)`, as PyMC inverts an odd power."""
    power, sign = factors[0], factors[-1]
    if len(factors) != 2 or not (is_result_of(power, ps.Pow) and is_result_of(sign, ps.Switch)):
        return None
    (magnitude, exponent), (test, *signs) = power.owner.inputs, sign.owner.inputs
    if not (is_result_of(magnitude, ps.Abs) and is_result_of(test, ps.GE)):
        return None
    (x,), constants = magnitude.owner.inputs, [test.owner.inputs[1], *signs]
    is_sign = test.owner.inputs[0] is x and [*map(get_uniform_value, constants)] == [0, 1, -1]
    is_odd = (get_uniform_value(exponent) or 0) % 2 == 1
    return (
        x**exponent if is_sign and is_odd and power.type == sign.type.clone(power.dtype) else None
    )
