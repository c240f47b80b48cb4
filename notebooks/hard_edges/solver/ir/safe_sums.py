"""A log-sum-exp over cases that stays finite, with its gradient, when some cases are impossible."""

from collections.abc import Sequence

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Variable
from pytensor.tensor import TensorVariable
from pytensor.tensor.elemwise import Elemwise

from ..tolerances import MOST_NEGATIVE


class _Identity(ps.UnaryScalarOp):
    """Unlike a `ViewOp`, it survives the rewrites that PyMC applies before it differentiates."""

    nfunc_spec = ("positive", 1, 1)

    def impl(self, x: float) -> float:
        return x

    def c_code(
        self, node: Apply, name: str, inputs: list[str], outputs: list[str], sub: dict
    ) -> str:
        return f"{outputs[0]} = {inputs[0]};"


class FiniteGradient(_Identity):
    """Replaces a NaN gradient, such as an impossible case's 0 times inf, by 0."""

    def pullback(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], gradients: Sequence[Variable]
    ) -> list[Variable]:
        return [ps.switch(ps.isnan(gradients[0]), 0.0, gradients[0])]


class StopGradient(_Identity):
    """Marks a value, such as a first guess at a root, that changes the result only by rounding."""

    def pullback(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], gradients: Sequence[Variable]
    ) -> list[Variable]:
        return [inputs[0].zeros_like()]


keep_gradient_finite = Elemwise(FiniteGradient())
stop_gradient = Elemwise(StopGradient())


def replace_nan(logp: TensorVariable) -> TensorVariable:
    """A sampler rejects a NaN log density, so it counts as -inf."""
    return pt.switch(pt.isnan(logp), -np.inf, logp)


def sum_cases(table: TensorVariable) -> TensorVariable:
    """The log of the sum of `exp(table)` over its first axis."""
    shift, weights = _scale_cases(table)
    return shift + pt.log(weights.sum(axis=0))


def select_case(table: TensorVariable, noise: TensorVariable) -> TensorVariable:
    """Draw an index of the first axis from `softmax(table)`, given standard normal `noise`."""
    cumulative = accumulate_cases(_scale_cases(table)[1])
    probability = pt.erfc(-noise / np.sqrt(2)) / 2
    return (cumulative < probability * cumulative[-1]).sum(axis=0)


def accumulate_cases(table: TensorVariable) -> TensorVariable:
    """The cumulative sum over the first axis. Compiled for a matrix, it allocates for each row."""
    if table.ndim == 2 and table.type.shape[1] == 1:
        return pt.cumsum(table[:, 0])[:, None]
    return pt.cumsum(table, axis=0)


def _scale_cases(table: TensorVariable) -> tuple[TensorVariable, TensorVariable]:
    shift = stop_gradient(pt.maximum(table.max(axis=0), MOST_NEGATIVE))
    return shift, pt.exp(table - shift)
