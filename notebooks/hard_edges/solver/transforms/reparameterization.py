"""A whole change of variables: one unconstrained vector, through a sequence of transforms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..ir.batching import BatchProgram
from ..ir.density import Density
from ..ir.gradients import differentiate_logp
from ..ir.interpreter import Program, Values
from ..ir.nodes import TensorLike, substitute_inputs
from .base import AffineTransform, Transform


class _TransformGraph(NamedTuple):
    unconstrained: TensorVariable
    value: TensorVariable
    log_jac_det: TensorLike


@dataclass(frozen=True, eq=False)
class Reparameterization:
    """`auxiliary` defines each variable that planning introduced, from earlier variables.

    Discrete variables are held at their initial values.
    """

    density: Density
    transforms: tuple[Transform, ...]
    auxiliary: Mapping[Variable, TensorVariable] = field(default_factory=dict)

    @cached_property
    def slices(self) -> dict[Transform, slice]:
        """Each transform's part of the unconstrained vector."""
        ends = accumulate((t.unconstrained_size for t in self.transforms), initial=0)
        return {t: slice(*pair) for t, pair in zip(self.transforms, pairwise(ends), strict=True)}

    @cached_property
    def size(self) -> int:
        return sum(transform.unconstrained_size for transform in self.transforms)

    @cached_property
    def unconstrained(self) -> TensorVariable:
        return pt.tensor("free", shape=(self.size,))

    @cached_property
    def default_parameters(self) -> Values:
        return {x: value for t in self.transforms for x, value in t.default_parameters.items()}

    @cached_property
    def discrete_values(self) -> Values:
        return {x: self.density.initial_point[x] for x in self.density.discrete}

    @cached_property
    def initial_point(self) -> Values:
        return self.add_auxiliary_values(self.density.initial_point)

    @cached_property
    def logp_and_gradient(self) -> tuple[TensorVariable, TensorVariable]:
        """The log density of `unconstrained`, Jacobian included, and its gradient."""
        values, log_jac_det = self._composed
        logp = substitute_inputs([self.density.logp], values)[0] + log_jac_det
        return differentiate_logp(logp, self.unconstrained)

    def backward_and_log_jac_det(
        self, unconstrained: TensorVariable, parameters: Values
    ) -> tuple[dict[Variable, TensorVariable], TensorVariable]:
        """Build each variable, and the log Jacobian. Those in `parameters` become constants."""
        values: dict[Variable, TensorVariable] = {}
        total = pt.zeros(())
        for transform, graph in self._graphs.items():
            inputs = {**values, graph.unconstrained: unconstrained[self.slices[transform]]}
            value, log_jac_det = substitute_inputs(graph[1:], {**inputs, **parameters})
            if not transform.shape:  # the gradient of `reshape` would loop over a batch
                value = value.squeeze(tuple(range(value.ndim)))
            elif value.ndim != len(transform.shape):
                value = value.reshape(transform.shape)
            values[transform.variable] = value
            total += log_jac_det
        return values, total

    def get_inputs(self, unconstrained: np.ndarray, parameters: Values) -> Values:
        """The inputs of a `Program` whose outputs depend on `self.unconstrained`."""
        return {self.unconstrained: unconstrained, **parameters, **self.discrete_values}

    def compute_point(self, unconstrained: np.ndarray, parameters: Values) -> Values:
        """Evaluate every variable."""
        values = self._point_program(self.get_inputs(unconstrained, parameters))
        return {**self.discrete_values, **dict(zip(self._composed[0], values, strict=True))}

    def compute_logp(self, unconstrained: np.ndarray, parameters: Values) -> np.ndarray:
        return self._logp_program(self.get_inputs(unconstrained, parameters))[0]

    def compute_logp_and_gradient(
        self, unconstrained: np.ndarray, parameters: Values
    ) -> tuple[float, np.ndarray]:
        """The log density is -inf unless it and its gradient are finite."""
        logp, gradient = self._gradient_program(self.get_inputs(unconstrained, parameters))
        is_finite = np.isfinite(logp) and np.isfinite(gradient).all()
        return float(logp) if is_finite else -np.inf, gradient

    def compute_batch_logp(self, rows: np.ndarray, parameters: Values) -> np.ndarray:
        """Each of `rows` is an unconstrained vector."""
        return self._batch_logp_program(rows, {**parameters, **self.discrete_values})[0]

    def compute_batch_logp_and_gradient(
        self, rows: np.ndarray, parameters: Values
    ) -> list[np.ndarray]:
        return self._batch_gradient_program(rows, {**parameters, **self.discrete_values})

    def evaluate_transform(
        self, transform: Transform, unconstrained: np.ndarray, inputs: Values
    ) -> np.ndarray:
        """Evaluate one transform's `backward`, on its own part of the unconstrained vector."""
        inputs = {**inputs, self._graphs[transform].unconstrained: unconstrained}
        return np.reshape(self._transform_programs[transform](inputs)[0], transform.shape)

    def add_auxiliary_values(self, point: Values) -> Values:
        values = dict(point)
        for x, program in self._auxiliary_programs.items():
            (values[x],) = program(values)
        return values

    def replace_value(self, point: Values, transform: Transform, value: np.ndarray) -> Values:
        """Set one transform's variable in a copy of `point`, and update those computed from it."""
        result = {**point, transform.variable: value.reshape(transform.shape)}
        for later in self.transforms[self.transforms.index(transform) + 1 :]:
            if isinstance(later, AffineTransform):
                result[later.variable] = later.evaluate_expression(result)
        return result

    @cached_property
    def _graphs(self) -> dict[Transform, _TransformGraph]:
        inputs = {t: pt.tensor(shape=(t.unconstrained_size,)) for t in self.transforms}
        return {t: _TransformGraph(x, *t.backward_and_log_jac_det(x)) for t, x in inputs.items()}

    @cached_property
    def _composed(self) -> tuple[dict[Variable, TensorVariable], TensorVariable]:
        return self.backward_and_log_jac_det(self.unconstrained, {})

    @cached_property
    def _point_program(self) -> Program:
        return Program(list(self._composed[0].values()))

    @cached_property
    def _logp_program(self) -> Program:
        return Program(self.logp_and_gradient[:1])

    @cached_property
    def _gradient_program(self) -> Program:
        return Program(self.logp_and_gradient, is_gradient=True)

    @cached_property
    def _batch_logp_program(self) -> BatchProgram:
        outputs = self.logp_and_gradient[:1]
        return BatchProgram(outputs, self.unconstrained, self.density.max_tensor_size)

    @cached_property
    def _batch_gradient_program(self) -> BatchProgram:
        outputs = self.logp_and_gradient
        return BatchProgram(outputs, self.unconstrained, self.density.max_tensor_size)

    @cached_property
    def _transform_programs(self) -> dict[Transform, Program]:
        return {transform: Program([graph.value]) for transform, graph in self._graphs.items()}

    @cached_property
    def _auxiliary_programs(self) -> dict[Variable, Program]:
        return {x: Program([expression]) for x, expression in self.auxiliary.items()}
