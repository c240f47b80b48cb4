"""Decide boolean tests that have one value for almost all values of the parameters."""

from typing import NamedTuple

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable

from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_result_of
from ..ir.op_properties import Connective
from ..ir.op_rules import get_rule
from .level_sets import is_unequal


class Truth(NamedTuple):
    """Masks of the elements that are true, and that are false, almost everywhere."""

    is_true: np.ndarray
    is_false: np.ndarray


class PredicateEvaluator:
    """Three-valued logic over a graph's tests, with a cache."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._truths: dict[Variable, Truth] = {}

    def decide_test(self, test: Variable) -> Truth:
        if test not in self._truths:
            self._truths[test] = self._derive_truth(test)
        return self._truths[test]

    def _derive_truth(self, test: Variable) -> Truth:
        graph, shape = self._graph, self._graph.get_shape(test)
        if isinstance(test, Constant):
            return Truth(test.data != 0, test.data == 0)
        if is_result_of(test, ps.EQ, ps.NEQ):
            unequal, is_equality = is_unequal(graph, *test.owner.inputs), is_result_of(test, ps.EQ)
            return Truth(unequal & (not is_equality), unequal & is_equality)
        if test.dtype == "bool" and is_result_of(test, ps.Invert):
            return Truth(*self.decide_test(test.owner.inputs[0])[::-1])
        if test.dtype == "bool" and test.owner and (connective := get_rule(test.owner).connective):
            masks = [
                [np.broadcast_to(mask, shape) for mask in self.decide_test(operand)]
                for operand in test.owner.inputs
            ]
            is_true, is_false = np.swapaxes(masks, 0, 1)
            if connective is Connective.OR:
                return Truth(is_true.any(0), is_false.all(0))
            return Truth(is_true.all(0), is_false.any(0))
        flat_masks = np.zeros((2, graph.get_size(test)), bool)
        if get_moved_operands(test):
            for operand, rows, index in graph.find_sources(test, np.arange(flat_masks.shape[1])):
                flat_masks[:, rows] = [np.ravel(mask)[index] for mask in self.decide_test(operand)]
        return Truth(*(mask.reshape(shape) for mask in flat_masks))
