"""The package's only changes to PyMC: three calls that it would get wrong, for solved models alone.

PyMC offers no hook for any. Every other model passes through unchanged.
"""

from functools import wraps
from importlib import import_module
from typing import Any

import pymc as pm
from pytensor.tensor import TensorVariable

from .guards import SolvedCoordinatesRV, SummedObservationRV, require_current_data


def apply_patches() -> None:
    _patch_initial_values()
    _patch_log_densities()
    _patch_dtypes()


def _find_solved_coordinates(model: pm.Model) -> list[TensorVariable]:
    return [rv for rv in model.free_RVs if isinstance(rv.owner.op, SolvedCoordinatesRV)]


def _patch_initial_values() -> None:
    """Every sampler passes `initvals` through this function, which ignores a Deterministic."""
    module = import_module("pymc.initial_point")
    convert = module.convert_str_to_rv_dict

    @wraps(convert)
    def convert_checked(model: pm.Model, start: dict) -> dict:
        if _find_solved_coordinates(model):
            require_current_data(model)
            free = {*model.free_RVs, *(x.name for x in (*model.free_RVs, *model.value_vars))}
            if ignored := [str(key) for key in start if key not in free]:
                raise ValueError(
                    f"`initvals` names {', '.join(ignored)}, which a solved model does not sample. "
                    "It needs no initial values. To have he.solve search from a point, give the "
                    "variable an `initval` in the original model."
                )
        return convert(model, start)

    module.convert_str_to_rv_dict = convert_checked  # type: ignore[attr-defined]


def _patch_log_densities() -> None:
    """A solved model's priors and sums over cases are in a Potential, which PyMC leaves out."""
    module = import_module("pymc.stats.log_density")
    compute = module.compute_log_density

    @wraps(compute)
    def compute_checked(idata: Any, **options: Any) -> Any:
        model = pm.modelcontext(options.get("model"))
        if options.get("kind") == "prior" and _find_solved_coordinates(model):
            raise ValueError(
                "A solved model does not hold its priors as distributions. Pass the original "
                "model: pm.stats.compute_log_prior(idata, model=original)."
            )
        if any(isinstance(rv.owner.op, SummedObservationRV) for rv in model.observed_RVs):
            raise ValueError(
                "This solved model holds its likelihood as a sum over cases. Pass the original "
                "model: pm.compute_log_likelihood(idata, model=original)."
            )
        return compute(idata, **options)

    module.compute_log_density = compute_checked  # type: ignore[attr-defined]


def _patch_dtypes() -> None:
    """nutpie stores every variable as a float, so a summed one could no longer be an index."""
    module = import_module("pymc.sampling.mcmc")
    sample = module._sample_external_nuts

    @wraps(sample)
    def sample_with_dtypes(*arguments: Any, model: pm.Model, **options: Any) -> Any:
        idata = sample(*arguments, model=model, **options)
        for x in model.deterministics if _find_solved_coordinates(model) else []:
            if "float" not in x.dtype and x.name in idata["posterior"]:
                idata["posterior"][x.name] = idata["posterior"][x.name].astype(x.dtype)
        return idata

    module._sample_external_nuts = sample_with_dtypes  # type: ignore[attr-defined]
