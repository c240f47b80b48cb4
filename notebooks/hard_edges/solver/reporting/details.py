"""Describe separate modes and tied values in the model's own variables."""

from collections.abc import Sequence

import numpy as np

from ..calibration.modes.search import Mode
from ..constraints.types import Constraint
from ..ir.density import Density
from ..ir.interpreter import Program, Values
from .labels import MAX_LISTED, abbreviate_list, label_elements

_SD_DRAW_COUNT = 20


def describe_modes(modes: Sequence[Mode]) -> tuple[str, str]:
    """Name the variable that best separates the first two of `modes`, and list them by it."""
    dominant = modes[0].calibration
    density = dominant.reparameterization.density
    noise = {u: np.zeros(u.type.shape) for rewrite in density.rewrites for u in rewrite.noise}
    program = Program([density.recovered_variables[x] for x in density.original.continuous])

    def compute_variables(unconstrained: np.ndarray) -> Values:
        values = program({**dominant.compute_point(unconstrained), **noise})
        return dict(zip(density.original.continuous, values, strict=True))

    centers = [compute_variables(mode.calibration.center) for mode in modes]
    offsets = np.random.default_rng(0).normal(size=(_SD_DRAW_COUNT, dominant.size))
    draws = [compute_variables(dominant.backward(z)) for z in offsets]
    separations = {}
    for x in density.original.continuous:
        sd = np.std([draw[x] for draw in draws], axis=0)
        separations[x] = np.abs(centers[1][x] - centers[0][x]) / np.where(sd > 0, sd, np.inf)
    x = max(separations, key=lambda x: separations[x].max())
    index = separations[x].argmax()
    (label,) = label_elements(density.model, x.name, x.type.shape, np.array([index]))
    items = [
        f"{np.ravel(center[x])[index]:z.4g} (about {mode.share:.{int(mode.share < 0.1)}%})"
        for mode, center in zip(modes, centers, strict=True)
    ]
    return x.name, f"The posterior's mass lies around {label} = {abbreviate_list(items)}"


def describe_ties(density: Density, constraint: Constraint, rows: np.ndarray) -> str:
    shape = density.graph.get_shape(constraint.test)
    labels = label_elements(density.model, constraint.term, shape, rows[: MAX_LISTED + 1])
    return f"The data have {rows.size:,} tied values ({abbreviate_list(labels, rows.size)})"
