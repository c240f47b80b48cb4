"""Find a finite range for each element of a discrete variable, by bound propagation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pytensor.graph.basic import Variable

from ..constraints.bounds import Bound
from ..constraints.propagation import propagate_bounds
from ..ir.graph import Graph
from ..ir.intervals import Interval
from ..tolerances import MAX_CAP_WIDTH

INITIAL_CAP_WIDTH = 16
_MAX_INTEGER = 2.0**52


class UnsummableError(Exception):
    """A variable cannot be summed out. The message gives the reason."""


class Domain(NamedTuple):
    """The flat, inclusive limits. Where `is_capped`, the true range continues past `upper`."""

    lower: np.ndarray
    upper: np.ndarray
    is_capped: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return self.upper - self.lower + 1

    @property
    def tail_start(self) -> np.ndarray:
        """The first value of the last eighth of a capped range, which must hold no mass."""
        return self.upper + 1 - self.is_capped * np.maximum(self.counts // 8, 1)

    def list_values(self) -> np.ndarray:
        """A row for each case. An element with fewer cases repeats its last."""
        return np.minimum(self.lower + np.arange(self.counts.max())[:, None], self.upper)


def find_domains(
    graph: Graph,
    bounds: Sequence[Bound],
    variables: Sequence[Variable],
    boxes: Mapping[Variable, Interval],
    cap_widths: Mapping[str, int],
) -> dict[Variable, Domain]:
    """An element with no upper limit gets as many values as `cap_widths` has for its variable."""
    boxes, is_capped = propagate_bounds(graph, bounds, variables, boxes), {}
    for x in variables:
        lower, upper = boxes[x]
        if not (lower > -_MAX_INTEGER).all():
            raise UnsummableError("it has no lower limit")
        is_capped[x] = ~(upper < _MAX_INTEGER)
        if is_capped[x].any():
            if (width := cap_widths.get(x.name, INITIAL_CAP_WIDTH)) > MAX_CAP_WIDTH:
                raise UnsummableError(f"its posterior reaches past {MAX_CAP_WIDTH:,} values")
            cap = lower + width - 1
            boxes[x] = lower, np.where(is_capped[x], cap, upper)
            uncapped = [other for other in variables if other not in is_capped]
            boxes = propagate_bounds(graph, bounds, uncapped, boxes)
    limits = {x: np.reshape(boxes[x], (2, -1)).astype(int) for x in variables}
    return {x: Domain(ends[0], ends[1], np.ravel(is_capped[x])) for x, ends in limits.items()}
