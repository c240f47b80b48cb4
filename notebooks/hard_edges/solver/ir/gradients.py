"""Differentiate a log density for the interpreter, whether or not PyTensor can."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pytensor
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op
from pytensor.graph.traversal import explicit_graph_inputs
from pytensor.tensor import TensorVariable
from pytensor.tensor.elemwise import Elemwise

from .interpreter import Program
from .op_rules import get_op_type
from .stabilization import rewrite_nodes, stabilize_expressions

_RELATIVE_STEP = np.float64(1e-6)


def differentiate_logp(
    logp: TensorVariable, x: TensorVariable
) -> tuple[TensorVariable, TensorVariable]:
    """Return a stable form of `logp`, and its gradient with respect to the vector `x`."""
    (logp,) = rewrite_nodes(stabilize_expressions([logp]), _replace_series_gradient)
    try:
        return logp, pt.as_tensor(pytensor.grad(logp, x, disconnected_inputs="ignore"))
    except Exception:  # an operation with no gradient may raise anything
        others = [other for other in explicit_graph_inputs([logp]) if other is not x]
        return logp, _CentralDifferences(logp, [x, *others])(x, *others)


class _CentralDifferences(Op):
    """The gradient of `logp` with respect to the first of its `inputs`."""

    def __init__(self, logp: TensorVariable, inputs: Sequence[Variable]) -> None:
        self._program, self._inputs = Program([logp]), inputs

    def make_node(self, *inputs: Variable) -> Apply:
        return Apply(self, inputs, [inputs[0].type()])

    def perform(self, node: Apply, inputs: Sequence[np.ndarray], outputs: list) -> None:
        values, center = dict(zip(self._inputs, inputs, strict=True)), inputs[0]
        steps = _RELATIVE_STEP * np.maximum(np.abs(center), 1)
        above, below = (
            np.array([self._program({**values, self._inputs[0]: row})[0] for row in rows])
            for rows in (center + np.diag(steps), center - np.diag(steps))
        )
        outputs[0][0] = (above - below) / (2 * steps)


def _replace_series_gradient(node: Apply) -> Variable | None:
    """PyTensor sums a series for these gradients, element by element."""
    if (op_type := get_op_type(node)) in (ps.GammaInc, ps.GammaIncC, ps.BetaInc):
        return _build_differenced_op(op_type)(*node.inputs)
    return None


@cache
def _build_differenced_op(op_type: type) -> Elemwise:
    """A copy of a distribution function, with central differences for its positive shapes."""

    def pullback(self: ps.ScalarOp, inputs: list, _outputs: list, cotangents: list) -> list:
        *shapes, x = (ps.cast(operand, "float64") for operand in inputs)
        derivatives = []
        for index, shape in enumerate(shapes):
            step = _RELATIVE_STEP * shape
            above, below = (
                self(*shapes[:index], moved, *shapes[index + 1 :], x)
                for moved in (shape + step, shape - step)
            )
            derivatives.append((above - below) / (2 * step))
        log_density = (shapes[0] - 1) * ps.log(x) - sum(map(ps.gammaln, shapes))
        if op_type is ps.BetaInc:
            log_density += (shapes[1] - 1) * ps.log1p(-x) + ps.gammaln(shapes[0] + shapes[1])
        else:
            log_density -= x
        derivatives.append(ps.exp(log_density) * (-1 if op_type is ps.GammaIncC else 1))
        return [cotangents[0] * derivative for derivative in derivatives]

    subclass = type(f"Differenced{op_type.__name__}", (op_type,), {"pullback": pullback})
    return Elemwise(subclass())
