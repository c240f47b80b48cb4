"""Report the operations in which the solver could miss an edge or a jump."""

from collections.abc import Sequence

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable

from ..constraints.constraint_set import ConstraintSet
from ..ir.density import Density
from ..ir.interpreter import Program, Values
from ..ir.nodes import is_result_of
from ..ir.op_properties import Continuity
from ..ir.op_rules import get_rule
from ..result import CliffKind, Obstacle
from .liveness import walk_live_expressions
from .smoothness import SmoothnessProver


def find_unknown_ops(constraints: ConstraintSet, probes: Sequence[Values]) -> tuple[Obstacle, ...]:
    """Return, for each term that has one, the outermost operation that may hide an edge."""
    density, obstacles = constraints.density, []
    for name, term in density.terms.items():
        for x in walk_live_expressions(density, [term]):
            steps = density.graph.scan_steps.get(x)
            if _has_hidden_edge(constraints, steps, probes) if steps else _is_unknown(density, x):
                obstacles.append(
                    Obstacle(CliffKind.UNKNOWN, name, discontinuity=x, is_refusal=False)
                )
                break
    return tuple(obstacles)


def _is_unknown(density: Density, x: Variable) -> bool:
    """A function of integers alone changes only when they do, which the jump check sees."""
    return get_rule(x.owner).continuity is Continuity.UNKNOWN and any(
        not density.graph.get_parameters(operand) <= density.discrete
        and np.dtype(getattr(operand.type, "dtype", int)).kind in "fc"
        for operand in x.owner.inputs
    )


def _has_hidden_edge(
    constraints: ConstraintSet, steps: Sequence[Variable], probes: Sequence[Values]
) -> bool:
    """Whether a loop's step can give -inf by a test that is not wholly among the `constraints`.

    Extraction does not follow a state back to earlier steps, as it must for a running total.
    """
    density, prover = constraints.density, SmoothnessProver(constraints)
    for x in walk_live_expressions(density, steps):
        if not (is_result_of(x, ps.Switch) and any(map(_has_infinity, x.owner.inputs[1:]))):
            continue
        test = x.owner.inputs[:1]
        if not all(map(prover.is_continuous, prover.list_expressions(test))):
            first, *others = map(Program(test), probes)
            if not all(np.array_equal(first, other) for other in others):
                return True
    return False


def _has_infinity(x: Variable) -> bool:
    return isinstance(x, Constant) and bool(np.isinf(x.data).any())
