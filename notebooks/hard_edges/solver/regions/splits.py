"""The ways to split a density in two or more, each by the case that one operation is in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..constraints.level_sets import is_atomless
from ..ir.density import Density, Rewrite
from ..ir.graph import Graph
from ..ir.nodes import TensorLike, get_moved_operands, is_result_of, substitute_inputs
from ..ir.op_rules import get_rule


class Region(NamedTuple):
    """Where all of `test` is true. There, each key of `replacements` equals its value."""

    test: TensorVariable
    replacements: Mapping[Variable, TensorLike]


@dataclass(frozen=True, eq=False, kw_only=True)
class Restriction(Rewrite):
    """To one of the regions that `subject` was split into."""

    subject: Variable


def restrict_density(density: Density, term: str, subject: Variable, region: Region) -> Density:
    """Add the region's indicator to `term`."""
    replaced = substitute_inputs(list(density.terms.values()), region.replacements)
    terms = dict(zip(density.terms, replaced, strict=True))
    terms[term] = terms[term].sum() + pt.switch(region.test, 0.0, -np.inf).sum()
    return density.apply_rewrite(
        Restriction(subject=subject, changed_terms=frozenset([term])), terms
    )


def fix_variable(density: Density, x: Variable, value: int) -> Density:
    """Restrict a discrete scalar to one `value`."""
    restriction = Restriction(subject=x, definitions={x: pt.constant(value, dtype=x.dtype)})
    return density.apply_rewrite(restriction, density.terms)


def split_comparison(graph: Graph, test: TensorVariable) -> Iterator[Region]:
    """Decide the first element of `test`. The others become scalar tests, to be split later."""
    first, *others = (
        test.owner.op(
            *(x.ravel()[graph.get_operand_index(test, x, index)[0]] for x in test.owner.inputs)
        )
        for index in np.arange(graph.get_size(test))[:, None]
    )
    for value in (True, False):
        decided = pt.stack([pt.constant(value), *others]).reshape(graph.get_shape(test))
        yield Region(first if value else ~first, {test: decided})


def split_maximum(graph: Graph, x: TensorVariable) -> Iterator[Region]:
    """One region for each element that can be the largest. `x` is a reduction to a scalar."""
    operands = x.owner.inputs[0].ravel()
    count = graph.get_size(graph.intern_expression(operands))
    for index in range(count):
        differences = operands[index] - operands
        # A tie goes to the first, so that the regions are disjoint.
        tests = [differences[:index] > 0] * (index > 0)
        tests += [differences[index + 1 :] >= 0] * (index < count - 1)
        yield Region(pt.concatenate(tests), {x: operands[index].reshape(graph.get_shape(x))})


def split_elementwise_maximum(graph: Graph, x: TensorVariable) -> Iterator[Region]:
    """One region for each choice of an operand at every element. A tie goes to the first."""
    sign, elements = -1 if is_result_of(x, ps.Minimum) else 1, np.arange(graph.get_size(x))
    first, second = (
        [operand.ravel()[index] for index in graph.get_operand_index(x, operand, elements)]
        for operand in x.owner.inputs
    )
    options = [
        [(a, sign * (a - b) >= 0), (b, sign * (b - a) > 0)]
        for a, b in zip(first, second, strict=True)
    ]
    for choices in product(*options):
        values, tests = zip(*choices, strict=True)
        yield Region(pt.stack(tests), {x: pt.stack(values).reshape(graph.get_shape(x))})


def split_sign(graph: Graph, x: TensorVariable, operand: TensorVariable) -> Iterator[Region]:
    """One region for each pattern of signs of `operand`, in which `x` shows what they are."""
    if not is_atomless(graph, operand).all():
        return
    for pattern in product([1.0, -1.0], repeat=graph.get_size(operand)):
        signs = np.reshape(pattern, graph.get_shape(operand))
        magnitude = signs * operand
        if is_result_of(x, ps.Sign):
            value = signs
        elif is_result_of(x, ps.Abs):
            value = magnitude
        elif get_rule(x.owner).exponent or x.owner.inputs == [operand] * 2:
            # These forms let interval arithmetic see the sign of any expression.
            base = magnitude if _is_variable(operand) else pt.maximum(magnitude, 0)
            value = base ** (get_rule(x.owner).exponent or 2)
        else:
            signed = operand if _is_variable(operand) else signs * abs(operand)
            value = x.owner.op(*(signed if each is operand else each for each in x.owner.inputs))
        yield Region(magnitude > 0, {x: value})


def _is_variable(x: Variable) -> bool:
    """Whether `x` is some elements of a variable, whose box then gives its sign."""
    operands = get_moved_operands(x)
    return all(map(_is_variable, operands)) if operands else x.owner is None
