"""Split a log density into additive factors, so that each involves few variables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor import TensorVariable, basic, math
from pytensor.tensor.elemwise import DimShuffle
from pytensor.tensor.shape import Reshape

from ..ir.graph import Graph
from ..ir.nodes import is_result_of
from ..ir.op_rules import get_uniform_value


class Factor(NamedTuple):
    """The sum of the elements of `logp` is a part of the model's `term`."""

    term: str
    logp: TensorVariable


def split_terms(
    graph: Graph, terms: Mapping[str, TensorVariable], variables: Iterable[Variable]
) -> list[Factor]:
    """Split `terms` as far as they depend on `variables`."""
    splitter = _Splitter(graph, frozenset(variables))
    return [
        Factor(name, graph.intern_expression(part))
        for name, term in terms.items()
        for part in splitter.split_sum(term)
    ]


def join_factors(names: Iterable[str], factors: Iterable[Factor]) -> dict[str, TensorVariable]:
    parts: dict[str, list[TensorVariable]] = {name: [pt.zeros(())] for name in names}
    for term, logp in factors:
        parts[term].append(logp.sum())
    return {name: pt.add(*logps) if logps[1:] else logps[0] for name, logps in parts.items()}


class _Splitter:
    def __init__(self, graph: Graph, variables: frozenset[Variable]) -> None:
        self._graph, self._variables = graph, variables

    def split_sum(self, x: TensorVariable) -> Iterator[TensorVariable]:
        """Yield tensors whose elements have the same total as those of `x`."""
        graph = self._graph
        if x.owner is None or self._variables.isdisjoint(graph.get_parameters(x)):
            yield x
            return
        operands, is_scalar = x.owner.inputs, graph.get_size(x) == 1
        if is_result_of(x, math.Sum, DimShuffle, Reshape) or _is_widening_cast(x):
            yield from self.split_sum(operands[0])
        elif is_result_of(x, basic.MakeVector) or (is_scalar and is_result_of(x, ps.Add)):
            for operand in operands:
                yield from self.split_sum(operand)
        elif is_scalar and is_result_of(x, ps.Sub):
            yield from self.split_sum(operands[0])
            yield from self._split_scaled(operands[1], -1.0)
        elif is_scalar and (scaled := _match_scaling(x)):
            yield from self._split_scaled(*scaled)
        elif is_scalar and is_result_of(x, ps.Log) and operands[0].dtype == "bool":
            yield from self._split_test(operands[0])
        elif (
            is_result_of(x, ps.Switch)
            and graph.get_size(operands[0]) == 1
            and get_uniform_value(operands[2]) == -np.inf
        ):
            # A check of all the elements at once would link them.
            yield from self._split_test(operands[0])
            yield from self.split_sum(graph.intern_expression(pt.second(x, operands[1])))
        else:
            yield x

    def _split_scaled(self, x: TensorVariable, weight: float) -> Iterator[TensorVariable]:
        if weight > 0:
            yield from (weight * part for part in self.split_sum(x))
        elif is_result_of(x, math.Sum):
            yield weight * x.owner.inputs[0]
        else:
            yield weight * x

    def _split_test(self, test: TensorVariable) -> Iterator[TensorVariable]:
        """Yield indicators that are all 0 if every element of `test` is true."""
        is_conjunction = is_result_of(test, math.All, basic.MakeVector, DimShuffle, ps.AND)
        if is_conjunction and test.dtype == "bool":
            for operand in test.owner.inputs:
                yield from self._split_test(operand)
        else:
            yield pt.switch(test, np.float64(0), -np.inf)


def _is_widening_cast(x: TensorVariable) -> bool:
    return is_result_of(x, ps.Cast) and x.dtype == "float64"


def _match_scaling(x: TensorVariable) -> tuple[TensorVariable, float] | None:
    """Return `(operand, weight)` if the scalar `x` is a constant multiple of one operand."""
    if is_result_of(x, ps.Neg):
        return x.owner.inputs[0], -1.0
    if not is_result_of(x, ps.Mul, ps.TrueDiv) or len(x.owner.inputs) != 2:
        return None
    first, second = x.owner.inputs
    if isinstance(second, Constant):
        return first, second.data.item() ** (1.0 if is_result_of(x, ps.Mul) else -1.0)
    is_product = isinstance(first, Constant) and is_result_of(x, ps.Mul)
    return (second, float(first.data.item())) if is_product else None
