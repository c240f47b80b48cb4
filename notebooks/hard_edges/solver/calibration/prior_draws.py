"""Draw from a model's priors, as starting points for searches. Potentials are ignored."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm
import pytensor
from pymc.pytensorf import find_rng_nodes
from pytensor.graph.basic import Variable
from pytensor.graph.replace import graph_replace

from ..ir.density import Density
from ..ir.interpreter import Program, Values


def draw_priors(density: Density, count: int, rng: np.random.Generator) -> list[Values]:
    """Ancestral draws of every free variable. One with no sampler is spread around its start."""
    model, original = density.model, density.original
    draws: list[dict[Variable, np.ndarray]] = [{} for _ in range(count)]
    # A distribution with an inner graph compiles it, which by default takes seconds.
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        for rv in model.free_RVs:
            start = original.initial_point[original.variables[rv.name]]
            try:
                draw_value = _build_sampler(model, rv)
                values = [draw_value(draw, rng) for draw in draws]
            except Exception:  # Flat has no sampler, and a CustomDist's may raise anything
                scales = [np.maximum(np.abs(start), 1) * 10**k for k in rng.uniform(-2, 3, count)]
                values = [start + scale * rng.normal(size=start.shape) for scale in scales]
            for draw, value in zip(draws, values, strict=True):
                draw[rv] = np.asarray(value, rv.dtype)
    points = ({original.variables[rv.name]: value for rv, value in d.items()} for d in draws)
    return list(map(density.project_point, points))


def _build_sampler(
    model: pm.Model, rv: Variable
) -> Callable[[Values, np.random.Generator], np.ndarray]:
    parents = {other: other.type() for other in model.free_RVs if other is not rv}
    generators = {generator: generator.type() for generator in find_rng_nodes([rv])}
    observed = {other: model.rvs_to_values[other] for other in model.observed_RVs}
    program = Program(graph_replace([rv], parents | generators | observed, strict=False))

    def draw_value(draw: Values, rng: np.random.Generator) -> np.ndarray:
        inputs: dict[Variable, Any] = {parents[other]: value for other, value in draw.items()}
        inputs.update(zip(generators.values(), rng.spawn(len(generators)), strict=True))
        return program(inputs)[0]

    return draw_value
