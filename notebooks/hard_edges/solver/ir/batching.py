"""Evaluate a log density at many points in one call, about ten times faster."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.replace import vectorize_graph
from pytensor.tensor import TensorVariable

from .interpreter import Program, Values

_MAX_BATCH_ELEMENTS = 100_000  # rows times the largest array; larger batches leave the CPU's cache


class BatchProgram:
    """`outputs` are a log density of the vector `x` and, optionally, its gradient."""

    def __init__(
        self, outputs: Sequence[TensorVariable], x: TensorVariable, max_tensor_size: int
    ) -> None:
        self._outputs, self._x = list(outputs), x
        self._rows = pt.tensor(shape=(None, *x.type.shape))
        self._batch_size = max(1, _MAX_BATCH_ELEMENTS // max_tensor_size)

    def __call__(self, rows: np.ndarray, inputs: Values) -> list[np.ndarray]:
        """Each of `rows` is a value of `x`. `inputs` has the values that they share."""
        if self._batch_size > 1:
            try:
                starts = range(0, len(rows), self._batch_size)
                batches = [self._run_batch(rows[i : i + self._batch_size], inputs) for i in starts]
                return [np.concatenate(parts) for parts in zip(*batches, strict=True)]
            except Exception:  # not every graph vectorises: a shape may depend on a parameter
                self._batch_size = 1
        results = [self._row_program({**inputs, self._x: row}) for row in rows]
        return [np.array(parts) for parts in zip(*results, strict=True)]

    def _run_batch(self, rows: np.ndarray, inputs: Values) -> list[np.ndarray]:
        results = self._batch_program({**inputs, self._x: rows[0], self._rows: rows})
        # An output that depends on no parameter has no batch axis.
        return [*map(np.broadcast_to, results, (rows.shape[:1], rows.shape), strict=False)]

    @cached_property
    def _batch_program(self) -> Program:
        return self._build_program(vectorize_graph(self._outputs, {self._x: self._rows}))

    @cached_property
    def _row_program(self) -> Program:
        return self._build_program(self._outputs)

    @staticmethod
    def _build_program(outputs: Sequence[TensorVariable]) -> Program:
        return Program(outputs, is_gradient=len(outputs) > 1, expect_nan=len(outputs) > 1)
