"""Walk the subexpressions through which a continuous parameter can change a term."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import walk

from ..constraints.predicates import PredicateEvaluator
from ..ir.density import Density
from ..ir.nodes import is_result_of
from ..ir.safe_sums import StopGradient


def walk_live_expressions(
    density: Density,
    outputs: Iterable[Variable],
    is_constant: Callable[[Variable], bool] = lambda _: False,
) -> Iterator[Variable]:
    """Yield results of operations, those inside loops too.

    A test that is decided almost everywhere, or for which `is_constant` holds, is left out with its
    operands. So is a branch that is never taken.
    """
    graph, predicates = density.graph, PredicateEvaluator(density.graph)

    def is_live(x: Variable) -> bool:
        if x.owner is None or graph.get_parameters(x) <= density.discrete:
            return False
        is_test = getattr(x, "dtype", None) == "bool"
        return not (is_test and (np.logical_or(*predicates.decide_test(x)).all() or is_constant(x)))

    def list_operands(x: Variable) -> list[Variable]:
        if is_result_of(x, StopGradient):
            return []
        operands = [*x.owner.inputs, *graph.scan_steps.get(x, ())]
        if is_result_of(x, ps.Switch):
            is_true, is_false = predicates.decide_test(operands[0])
            masks = [False, is_false.all(), is_true.all()]
            operands = [
                operand for operand, is_dead in zip(operands, masks, strict=True) if not is_dead
            ]
        return [*filter(is_live, operands)]

    return walk(filter(is_live, outputs), list_operands)
