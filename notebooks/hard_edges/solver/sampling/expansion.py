"""From draws of the unconstrained coordinates to a fit in the model's own variables."""

from collections.abc import Mapping, Sequence

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from pymc.backends.arviz import (
    coords_and_dims_for_inferencedata,
    find_constants,
    find_observations,
)
from pytensor.graph.basic import Variable
from pytensor.graph.replace import graph_replace, vectorize_graph
from pytensor.tensor import TensorVariable

from ...log_density import find_observed_deterministics
from ..ir.density import Density
from ..ir.interpreter import Program
from .callbacks import COORDINATES_NAME
from .posterior import CompiledPosterior

_MAX_BATCH_ELEMENTS = 500_000


def build_fit(
    density: Density, posterior: CompiledPosterior, raw: xr.DataTree, rng: np.random.Generator
) -> xr.DataTree:
    """`raw` is the result of `sample_coordinates`."""
    model, draws = density.model, np.asarray(raw["posterior"][COORDINATES_NAME])
    batch_size = max(1, _MAX_BATCH_ELEMENTS // density.max_tensor_size)
    points = draws.reshape(-1, posterior.size)
    noise = rng.standard_normal((len(points), *posterior.noise.type.shape))
    inputs = {posterior.coordinates: points, posterior.noise: noise}
    rows = evaluate_rows(list(posterior.values.values()), inputs, batch_size)
    values = {
        x.name: row.astype(model[x.name].dtype)
        for x, row in zip(posterior.values, rows, strict=True)
    }
    values |= _compute_deterministics(model, values, batch_size)

    coords, dims = coords_and_dims_for_inferencedata(model)
    groups = {
        "posterior": {
            name: v.reshape(*draws.shape[:2], *v.shape[1:]) for name, v in values.items()
        },
        "observed_data": find_observations(model),
        "constant_data": find_constants(model),
    }
    fit = az.from_dict(
        {name: group for name, group in groups.items() if group}, coords=coords, dims=dims
    )
    # This column mixes strings with None, which a file cannot store.
    statistics = raw["sample_stats"].to_dataset().drop_vars("divergence_message", errors="ignore")
    fit["sample_stats"] = statistics
    return fit


def evaluate_rows(
    outputs: Sequence[TensorVariable], inputs: Mapping[Variable, np.ndarray], batch_size: int
) -> list[np.ndarray]:
    """Evaluate `outputs` for each row of `inputs`, in batches if the graph can be vectorised."""
    program, row_count = Program(outputs), len(next(iter(inputs.values())))

    def evaluate_row(index: int) -> list[np.ndarray]:
        return program({x: rows[index, ...] for x, rows in inputs.items()})

    try:
        batches = {x: pt.tensor(dtype=x.dtype, shape=(None, *x.type.shape)) for x in inputs}
        batch_program, last = Program(vectorize_graph(list(outputs), batches)), evaluate_row(-1)
        results = [np.empty((row_count, *np.shape(value)), value.dtype) for value in last]
        for start in range(0, row_count, batch_size):
            rows = slice(start, start + batch_size)
            values = batch_program({batches[x]: inputs[x][rows] for x in inputs})
            for result, value in zip(results, values, strict=True):
                result[rows] = value
        if all(
            np.allclose(r[-1], v, 1e-6, 0, equal_nan=True)
            for r, v in zip(results, last, strict=True)
        ):
            return results
    except Exception:  # a length may depend on a variable; any other error is raised again below
        pass
    return [np.array(column) for column in zip(*map(evaluate_row, range(row_count)), strict=True)]


def _compute_deterministics(
    model: pm.Model, values: Mapping[str, np.ndarray], batch_size: int
) -> dict[str, np.ndarray]:
    exact = find_observed_deterministics(model)
    if not (deterministics := [*model.deterministics, *exact]):
        return {}
    inputs = {rv: rv.type() for rv in model.free_RVs}
    observed = {rv: model.rvs_to_values[rv] for rv in model.observed_RVs if rv not in exact}
    outputs = graph_replace(deterministics, inputs | observed, strict=False)
    rows = evaluate_rows(outputs, {x: values[rv.name] for rv, x in inputs.items()}, batch_size)
    return {x.name: row for x, row in zip(deterministics, rows, strict=True)}
