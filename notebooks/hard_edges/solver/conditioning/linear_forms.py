"""Extract the sparse matrix of an expression that is linear in some variables, in linear time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor import TensorVariable, extra_ops, math
from scipy import sparse

from ..constraints.linearity import SystemTooLargeError
from ..ir.dependence import find_scatter_targets
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_result_of
from ..ir.op_rules import get_rule
from ..tolerances import MAX_EQUALITY_ENTRIES

# Above this many entries, closely spaced rows are cheaper to solve for the cumulative sums.
_MAX_CHEAP_ENTRIES, _MAX_SHORT_SPACING = 50_000, 16

type _Scale = frozenset[tuple[Variable, int]]  # a product of powers of scalars
type _Weights = dict[tuple[Variable, _Scale], sparse.csr_array]


class LinearForm(NamedTuple):
    """`scale * matrix @ coordinates` plus a constant, for flat variables `basis @ coordinates`.

    `scale` is a scalar function of the other parameters. `basis` is triangular.
    """

    matrix: sparse.csr_array
    scale: TensorVariable
    basis: sparse.csr_array


class _NonlinearError(Exception):
    """The expression has no `LinearForm`."""


def extract_linear_form(
    graph: Graph, expression: TensorVariable, variables: Sequence[Variable]
) -> LinearForm | None:
    try:
        return _Extractor(graph, variables).extract_form(expression)
    except _NonlinearError:
        return None


def build_selection(index: np.ndarray, column_count: int) -> sparse.csr_array:
    """The matrix whose row `i` selects element `index[i]`."""
    return sparse.eye_array(column_count, format="csr")[index]


class _Extractor:
    """Reverse-mode differentiation, with a sparse matrix of weights on each node's elements."""

    def __init__(self, graph: Graph, variables: Sequence[Variable]) -> None:
        self._graph, self._variables = graph, variables

    def extract_form(self, expression: TensorVariable) -> LinearForm:
        weights = self._pull_back(expression)
        matrix, scales = self._stack_columns(weights, self._graph.get_size(expression))
        basis = sparse.eye_array(matrix.shape[1], format="csr")
        deferred = [key for key in weights if key[0] not in self._variables]
        if len(deferred) > 1:
            raise SystemTooLargeError("equalities on more than one long cumulative sum")
        for x, scale in deferred:
            sums, basis, inner_scales = self._solve_for_sums(x.owner.inputs[0])
            matrix = matrix @ basis + weights[x, scale] @ sums
            scales |= {_multiply_scales(scale, inner) for inner in inner_scales}
        matrix.eliminate_zeros()
        if len(scales) != 1 or not matrix.nnz or not np.isfinite(matrix.data).all():
            raise _NonlinearError
        factors = sorted(scales.pop(), key=str)
        product = pt.mul(np.float64(1), 1.0, *(x.sum() ** float(power) for x, power in factors))
        return LinearForm(matrix, self._graph.intern_expression(product), basis)

    def _solve_for_sums(
        self, summands: TensorVariable
    ) -> tuple[sparse.csr_array, sparse.csr_array, set[_Scale]]:
        """Take the cumulative sums of `summands` as coordinates, in which the rows are sparse.

        Return the sums and the variables, each from the coordinates, and the summands' scales.
        """
        weights, size = self._pull_back(summands), self._graph.get_size(summands)
        matrix, scales = self._stack_columns(weights, size)
        (rows, columns), count = matrix.nonzero(), matrix.shape[1]
        is_injective = np.unique(rows).size == np.unique(columns).size == rows.size
        if not is_injective or any(x not in self._variables for x, _ in weights):
            raise SystemTooLargeError("equalities on a long cumulative sum of several terms")
        coefficients = np.ones(count)
        coefficients[columns] = matrix[rows, columns]
        previous = sparse.coo_array(
            (np.ones(rows.size - 1), (columns[1:], columns[:-1])), (count,) * 2
        )
        basis = sparse.diags_array(1 / coefficients) @ (sparse.eye_array(count) - previous)
        latest = np.searchsorted(rows, np.arange(size), "right") - 1
        sums = sparse.diags_array(1.0 * (latest >= 0)) @ build_selection(columns[latest], count)
        return sums, basis.tocsr(), scales

    def _stack_columns(
        self, weights: _Weights, row_count: int
    ) -> tuple[sparse.csr_array, set[_Scale]]:
        blocks = {
            x: sparse.csr_array((row_count, self._graph.get_size(x))) for x in self._variables
        }
        own = {key: matrix for key, matrix in weights.items() if key[0] in blocks}
        blocks |= {x: matrix for (x, _), matrix in own.items()}
        return sparse.hstack(list(blocks.values()), format="csr"), {scale for _, scale in own}

    def _depends_on_variables(self, x: Variable) -> bool:
        return not self._graph.get_parameters(x).isdisjoint(self._variables)

    def _pull_back(self, expression: TensorVariable) -> _Weights:
        """Return the weights on the variables, and on any cumulative sum too long to expand."""
        identity = sparse.eye_array(self._graph.get_size(expression), format="csr")
        pending: dict[Variable, dict[_Scale, sparse.csr_array]] = defaultdict(dict)
        pending[expression][frozenset()] = identity
        for node in reversed(list(toposort([expression]))):
            if any(x in pending for x in node.outputs[1:]):
                raise _NonlinearError
            x = node.outputs[0]
            if is_result_of(x, extra_ops.CumOp) and self._is_too_long(x, identity.shape[0]):
                continue
            for scale, weights in pending.pop(x, {}).items():
                for operand, matrix, factor in self._pull_back_node(node, weights):
                    if self._depends_on_variables(operand) and matrix.count_nonzero():
                        own, key = pending[operand], _multiply_scales(scale, factor)
                        own[key] = own[key] + matrix if key in own else matrix
        return {(x, scale): m for x, own in pending.items() for scale, m in own.items()}

    def _is_too_long(self, x: TensorVariable, row_count: int) -> bool:
        size = self._graph.get_size(x)
        limit = (
            _MAX_CHEAP_ENTRIES if size <= _MAX_SHORT_SPACING * row_count else MAX_EQUALITY_ENTRIES
        )
        return x.ndim == 1 and x.owner.op.mode == "add" and size * row_count > limit

    def _pull_back_node(
        self, node: Apply, weights: sparse.csr_array
    ) -> Iterator[tuple[Variable, sparse.csr_array, _Scale]]:
        graph, x, rule = self._graph, node.outputs[0], get_rule(node)
        rows, operands, one = np.arange(graph.get_size(x)), node.inputs, frozenset[tuple]()

        def select_rows(operand: Variable, index: np.ndarray) -> sparse.csr_array:
            return build_selection(index, graph.get_size(operand))

        def broadcast_rows(
            operand: Variable, factors: np.ndarray | float = 1.0
        ) -> sparse.csr_array:
            diagonal = sparse.diags_array(np.broadcast_to(1.0 * factors, rows.shape))
            return (
                weights @ diagonal @ select_rows(operand, graph.get_operand_index(x, operand, rows))
            )

        def broadcast_constant(constant: Variable) -> np.ndarray:
            return graph.take_elements(constant, graph.get_operand_index(x, constant, rows))

        varying = [i for i, operand in enumerate(operands) if self._depends_on_variables(operand)]
        if get_moved_operands(x):
            for operand, subset, index in graph.find_sources(x, rows):
                yield operand, weights[:, subset] @ select_rows(operand, index), one
        elif not (rule.is_affine_in and rule.is_affine_in(varying)):
            raise _NonlinearError
        elif rule.is_sum or is_result_of(x, ps.Cast):
            for position, operand in enumerate(operands):
                yield (
                    operand,
                    broadcast_rows(operand, -1 if position == rule.negated_operand else 1),
                    one,
                )
        elif is_result_of(x, ps.Mul, ps.TrueDiv):
            power = -1 if is_result_of(x, ps.TrueDiv) else 1
            others = [operand for i, operand in enumerate(operands) if i != varying[0]]
            constants = [
                broadcast_constant(other) ** power
                for other in others
                if isinstance(other, Constant)
            ]
            scalars = [self._split_scale(o, power) for o in others if not isinstance(o, Constant)]
            for _, constant in scalars:
                constants.append(broadcast_constant(constant) ** power)
            operand, scale = operands[varying[0]], _multiply_scales(*(s for s, _ in scalars))
            yield operand, broadcast_rows(operand, np.prod(constants, axis=0)), scale
        elif is_result_of(x, ps.Switch) and isinstance(operands[0], Constant):
            is_true = broadcast_constant(operands[0]) != 0
            yield operands[1], broadcast_rows(operands[1], is_true), one
            yield operands[2], broadcast_rows(operands[2], ~is_true), one
        elif is_result_of(x, math.Sum):
            targets = np.empty(graph.get_size(operands[0]), int)
            targets[graph.get_reduced_indices(x, rows)] = rows[:, None]
            yield operands[0], weights @ select_rows(x, targets).T, one
        elif is_result_of(x, extra_ops.CumOp):
            if np.prod(weights.shape) > MAX_EQUALITY_ENTRIES:
                raise SystemTooLargeError(f"{weights.shape[0]:,} equalities on {rows.size:,} sums")
            dense, axis = (
                weights.toarray().reshape(-1, *graph.get_shape(x)),
                1 + (node.op.axis or 0),
            )
            summed = np.flip(np.flip(dense, axis).cumsum(axis), axis)
            yield operands[0], sparse.csr_array(summed.reshape(weights.shape)), one
        elif is_result_of(x, math.Dot) and x.ndim == 2:
            scale, constant = self._split_scale(operands[1 - varying[0]], 1)
            matrix = np.broadcast_to(constant.data, graph.get_shape(operands[1 - varying[0]]))
            identity = sparse.eye_array(graph.get_shape(x)[varying[0]])
            pair = (matrix, identity) if varying[0] else (identity, matrix.T)
            yield operands[varying[0]], weights @ sparse.kron(*pair, format="csr"), scale
        elif (updated := find_scatter_targets(graph, node)) is not None:
            sources = np.arange(graph.get_size(operands[1])).reshape(graph.get_shape(operands[1]))
            index = np.broadcast_to(sources, updated.shape).ravel()
            yield operands[0], weights, one
            yield operands[1], weights[:, updated.ravel()] @ select_rows(operands[1], index), one
        else:
            raise _NonlinearError

    def _split_scale(self, x: Variable, power: int) -> tuple[_Scale, Constant]:
        """Write `x ** power` as a scale, and a constant still to be raised to `power`."""
        graph = self._graph
        if isinstance(x, Constant):
            return frozenset(), x
        while len(get_moved_operands(x)) == 1 and graph.get_size(x.owner.inputs[0]) == 1:
            x = x.owner.inputs[0]
        if graph.get_size(x) == 1:
            return frozenset([(x, power)]), pt.constant(1.0)
        if not is_result_of(x, ps.Mul):
            raise _NonlinearError
        scales, constants = zip(*(self._split_scale(o, power) for o in x.owner.inputs), strict=True)
        return _multiply_scales(*scales), graph.intern_expression(pt.mul(*constants))


def _multiply_scales(*scales: _Scale) -> _Scale:
    powers: Counter[Variable] = Counter()
    for x, power in (factor for scale in scales for factor in scale):
        powers[x] += power
    return frozenset((x, power) for x, power in powers.items() if power)
