"""Convert the supported containers of draws to arrays of shape (chain, draw, element)."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from .stacking import restore_chains

type Fit = xr.DataTree | xr.Dataset | xr.DataArray
type Draws = Fit | Mapping[str, ArrayLike]


def get_posterior(draws: Draws) -> Mapping[Any, ArrayLike]:
    """Return the variables of a fit, `fit.posterior`, `az.extract(fit)` or a mapping, by name."""
    if isinstance(draws, xr.DataTree):
        return (draws["posterior"] if "posterior" in draws.children else draws).to_dataset()
    if isinstance(draws, xr.DataArray):  # `az.extract` returns one for a single variable
        if draws.name is None:
            raise ValueError("The DataArray of draws has no name. Pass {name: draws} instead.")
        return {draws.name: draws}
    return draws


def flatten_variable(name: str, draws: ArrayLike) -> xr.DataArray:
    """Reshape `draws` to (chain, draw, element), labelling each element by its coordinates.

    `attrs["is_markov"]` is False for a plain array, whose rows are treated as independent draws.
    """
    if isinstance(draws, pd.Series) and {"chain", "draw"} <= set(draws.index.names):
        draws = xr.DataArray(draws)
    if isinstance(draws, xr.DataArray):
        draws = restore_chains(draws, f"`{name}`")
    if isinstance(draws, xr.DataArray) and "draw" in draws.dims:
        is_markov, chains = True, draws if "chain" in draws.dims else draws.expand_dims("chain")
    elif not np.ndim(draws):
        raise ValueError(f"`{name}` must be an array of draws, got the scalar {draws}.")
    else:
        is_markov = False
        chains = xr.DataArray(np.asarray(draws)[None]).rename(dim_0="chain", dim_1="draw")
    chains = chains.transpose("chain", "draw", ...)
    indices = product(*(map(_format_coordinate, chains[dim].to_index()) for dim in chains.dims[2:]))
    return xr.DataArray(
        chains.values.reshape(*chains.shape[:2], -1),
        dims=("chain", "draw", "element"),
        coords={"element": [f"{name}[{', '.join(index)}]" if index else name for index in indices]},
        attrs={"shape": chains.shape[2:], "is_markov": is_markov},
    )


def get_labels(variable: xr.DataArray) -> list[str]:
    return variable["element"].values.tolist()


def _format_coordinate(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
