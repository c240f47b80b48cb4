"""Rewrite a vector in auxiliary variables, when it cannot be solved for as a whole.

One with a fixed total, such as a simplex, becomes all its elements but the last. A short one in a
nonlinear bound becomes scalars, so that one can be solved for given the others.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable, math

from ..constraints.bounds import Bound
from ..constraints.linearity import is_affine
from ..ir.density import Density
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_elementwise, is_result_of, substitute_inputs
from ..transforms.base import AffineTransform, IdentityTransform
from .chain import Chain

_MAX_SIZE = 6  # elements


@dataclass(frozen=True)
class Scalarization:
    """`bounds` are on `auxiliary` variables, in terms of which `definitions` give the vectors."""

    bounds: list[Bound]
    auxiliary: Mapping[Variable, TensorVariable]
    definitions: Mapping[Variable, TensorVariable]
    log_determinants: Mapping[Variable, float]

    def wrap_chain(self, chain: Chain) -> Chain:
        """Extend a `chain` that keeps `bounds` to one that produces the original vectors."""
        planned = {transform.variable for transform in chain.transforms}
        before = tuple(IdentityTransform(x) for x in self.auxiliary if x not in planned)
        after = tuple(
            AffineTransform(x, value, self.log_determinants.get(x, 0.0))
            for x, value in self.definitions.items()
        )
        return Chain(before, self.auxiliary) + chain + Chain(after)


def scalarize_bounds(
    density: Density, eliminable: Sequence[Variable], bounds: Sequence[Bound]
) -> Scalarization:
    graph, auxiliary, definitions, scalars = density.graph, {}, {}, {}

    def add_auxiliary(x: Variable, part: TensorVariable) -> TensorVariable:
        variable = graph.add_parameter(f"part of {x.name}", np.zeros(part.type.shape))
        auxiliary[variable] = part
        return variable

    expressions = [bound.expression for bound in bounds]
    involved = {x for e in expressions for x in graph.get_parameters(e)}
    nonlinear = {x for e in expressions if not is_affine(e) for x in graph.get_parameters(e)}
    for x in density.continuous:
        total = density.transforms[x].fixed_total if x in density.transforms else None
        if x in involved and total is not None:
            head = add_auxiliary(x, x[..., :-1])
            definitions[x] = pt.concatenate([head, total - head.sum(-1, keepdims=True)], -1)
        elif x in nonlinear and x in eliminable and 1 < graph.get_size(x) <= _MAX_SIZE:
            scalars[x] = [add_auxiliary(x, x.ravel()[i]) for i in range(graph.get_size(x))]
            definitions[x] = pt.stack(scalars[x])
    rewriter = _Rewriter(graph, definitions, scalars)
    rewritten = [part for bound in bounds for part in rewriter.rewrite_bound(bound)]
    ratios = {x: transform.log_surface_ratio for x, transform in density.transforms.items()}
    return Scalarization(rewritten, auxiliary, definitions, ratios)


class _Rewriter:
    def __init__(
        self,
        graph: Graph,
        definitions: Mapping[Variable, TensorVariable],
        scalars: Mapping[Variable, list[TensorVariable]],
    ) -> None:
        self._graph, self._definitions, self._scalars = graph, definitions, scalars
        self._cache: dict[tuple[Variable, bytes], TensorVariable] = {}

    def rewrite_bound(self, bound: Bound) -> Iterator[Bound]:
        if self._graph.get_parameters(bound.expression).isdisjoint(self._definitions):
            yield bound
            return
        rows = np.arange(bound.index.size)
        for part in map(bound.select_rows, rows[:, None] if rows.size <= _MAX_SIZE else [rows]):
            x = self._graph.intern_expression(self._get_elements(part.expression, part.index))
            yield replace(part, expression=x, index=np.arange(part.index.size), is_scalarized=True)

    def _get_elements(self, x: TensorVariable, index: np.ndarray) -> TensorVariable:
        if (key := (x, index.tobytes())) not in self._cache:
            self._cache[key] = self._build_elements(x, index)
        return self._cache[key]

    def _build_elements(self, x: TensorVariable, index: np.ndarray) -> TensorVariable:
        """Build the flat `index` of `x` from only those scalars on which it depends."""
        graph, get_elements = self._graph, self._get_elements
        if x in self._scalars and np.ptp(index) == 0:
            return pt.alloc(self._scalars[x][index[0]], index.size)
        if x.owner and not graph.get_parameters(x).isdisjoint(self._scalars):
            operands = x.owner.inputs
            if is_elementwise(x):
                indices = [graph.get_operand_index(x, operand, index) for operand in operands]
                return x.owner.op(*map(get_elements, operands, indices, strict=True))
            if get_moved_operands(x) and len(sources := [*graph.find_sources(x, index)]) == 1:
                return get_elements(sources[0].operand, sources[0].index)
            is_short = graph.get_size(operands[0]) <= _MAX_SIZE * graph.get_size(x)
            if is_result_of(x, math.Sum) and is_short:
                columns = graph.get_reduced_indices(x, index).T
                return pt.add(*(get_elements(operands[0], column) for column in columns))
            if is_result_of(x, math.Dot) and x.ndim == 2:
                (left, right), (inner_size, width) = operands, graph.get_shape(operands[1])
                if inner_size <= _MAX_SIZE:
                    row, column = np.divmod(index, width)
                    terms = (
                        get_elements(left, row * inner_size + k)
                        * get_elements(right, k * width + column)
                        for k in range(inner_size)
                    )
                    return pt.add(*terms)
        return substitute_inputs([x.ravel()[index]], self._definitions)[0]
