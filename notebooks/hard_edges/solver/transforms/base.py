"""The interface of a transform, and the transforms that enforce no new bound."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pytensor.tensor import TensorVariable

from ..ir.density import TransformGraph
from ..ir.interpreter import Program, Values
from ..ir.nodes import TensorLike, substitute_inputs


@dataclass(frozen=True, eq=False)
class Transform(ABC):
    """Maps a flat unconstrained vector to `variable`, given the earlier transforms' variables."""

    variable: TensorVariable

    @property
    def shape(self) -> tuple[int, ...]:
        return self.variable.type.shape

    @property
    def unconstrained_size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def default_parameters(self) -> Values:
        return {}

    @property
    def has_kinks(self) -> bool:
        """Whether `backward` follows the nearest of several faces, so that its derivative jumps."""
        return False

    @abstractmethod
    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        """Map a flat, feasible `value`. `inputs` has the earlier variables and the parameters."""

    @abstractmethod
    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        """Build both, so that they share their graph. The variable may be flattened."""

    def backward(self, unconstrained: TensorVariable) -> TensorVariable:
        return self.backward_and_log_jac_det(unconstrained)[0]

    def log_jac_det(self, unconstrained: TensorVariable) -> TensorLike:
        return self.backward_and_log_jac_det(unconstrained)[1]


class IdentityTransform(Transform):
    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        return value

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        return unconstrained, 0.0


@dataclass(frozen=True, eq=False)
class DefaultTransform(Transform):
    """The transform that PyMC gave `variable`."""

    graph: TransformGraph

    @property
    def unconstrained_size(self) -> int:
        return int(np.prod(self.graph.unconstrained.type.shape))

    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        return self._forward_program({**inputs, self.variable: value.reshape(self.shape)})[
            0
        ].ravel()

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        outputs = [self.graph.backward, self.graph.log_jac_det]
        value, log_jac_det = substitute_inputs(outputs, {self.graph.unconstrained: unconstrained})
        return value, log_jac_det

    def evaluate_backward(self, unconstrained: np.ndarray, inputs: Values) -> np.ndarray:
        reshaped = unconstrained.reshape(self.graph.unconstrained.type.shape)
        return self._backward_program({**inputs, self.graph.unconstrained: reshaped})[0]

    @cached_property
    def _forward_program(self) -> Program:
        return Program([self.graph.forward])

    @cached_property
    def _backward_program(self) -> Program:
        return Program([self.graph.backward])


@dataclass(frozen=True, eq=False)
class AffineTransform(Transform):
    """`variable` is an affine `expression` of auxiliary variables, and takes no new input."""

    expression: TensorVariable
    log_determinant: float = 0.0

    @property
    def unconstrained_size(self) -> int:
        return 0

    def forward(self, value: np.ndarray, inputs: Values) -> np.ndarray:
        return np.empty(0)

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable
    ) -> tuple[TensorVariable, TensorLike]:
        return self.expression, self.log_determinant

    def evaluate_expression(self, inputs: Values) -> np.ndarray:
        return self._program(inputs)[0].reshape(self.shape)

    @cached_property
    def _program(self) -> Program:
        return Program([self.expression])
