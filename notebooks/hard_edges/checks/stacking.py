"""Restore the `chain` and `draw` dimensions of draws that were stacked, as by `az.extract`."""

from collections.abc import Hashable

import numpy as np
import xarray as xr

_ADVICE = "Pass the fit itself, or `az.extract(fit)` without `num_samples`."


def find_stacked_dimension(data: xr.DataArray | xr.Dataset) -> Hashable | None:
    """Return the dimension that pools the draws of `data`, or None if it is not stacked."""
    if "draw" in data.dims:
        return None
    if "draw" in data.coords and data["draw"].ndim == 1:
        return data["draw"].dims[0]
    return "sample" if "sample" in data.dims else None


def restore_chains[T: (xr.DataArray, xr.Dataset)](data: T, name: str) -> T:
    """Return `data` unstacked and in sampling order, on which R-hat and the ESS depend.

    Raises ValueError, naming `name`, if the draws do not form chains of equal length.
    """
    if (dimension := find_stacked_dimension(data)) is not None:
        data = _unstack_chains(data, dimension, name)
    if "draw" not in data.indexes:
        return data
    if not data.indexes["draw"].is_unique:
        raise ValueError(
            f"The `draw` coordinate of {name} has duplicate values, so the order of the draws is "
            "unknown. Do not resample the draws, and concatenate separate runs along `chain`."
        )
    return data if data.indexes["draw"].is_monotonic_increasing else data.sortby("draw")


def _unstack_chains[T: (xr.DataArray, xr.Dataset)](data: T, dimension: Hashable, name: str) -> T:
    if not all(key in data.coords and data[key].dims == (dimension,) for key in ("chain", "draw")):
        raise ValueError(
            f"The dimension {dimension!r} of {name} lacks a `chain` or `draw` coordinate, so its "
            f"chains cannot be restored. {_ADVICE}"
        )
    chains, chain_index = np.unique(data["chain"].values, return_inverse=True)
    draws, draw_index = np.unique(data["draw"].values, return_inverse=True)
    sample_count = data.sizes[dimension]
    sample_index = np.full((chains.size, draws.size), -1)
    sample_index[chain_index, draw_index] = np.arange(sample_count)
    if sample_index.size != sample_count or (sample_index < 0).any():
        raise ValueError(
            f"The {sample_count:,} stacked draws of {name} do not hold each (chain, draw) pair "
            "exactly once: they were subsampled, resampled or filtered, which leaves R-hat and "
            f"the ESS undefined. {_ADVICE}"
        )
    stacked_coordinates = [key for key in data.coords if dimension in data[key].dims]
    indexer = xr.DataArray(sample_index, {"chain": chains, "draw": draws}, ("chain", "draw"))
    return data.drop_vars(stacked_coordinates).isel({dimension: indexer})
