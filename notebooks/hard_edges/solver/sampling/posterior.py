"""The posterior of an analysed model in its unconstrained coordinates, compiled for sampling."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import nutpie
import pytensor.tensor as pt
import xarray as xr
from nutpie.compile_pymc import CompiledPyMCModel
from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..calibration.initialization import initialize_calibration
from ..calibration.ridge_tracing import MAX_RIDGE_SIZE
from ..calibration.state import Calibration
from ..model_rewrite.cases import (
    build_marginal_graph,
    compute_noise_logp,
    count_continuous_coordinates,
    count_noise_coordinates,
)
from ..planning.plan import build_default_plan
from ..result import AnalysisResult
from ..transforms.preconditioner import RidgeTransform
from .compilation import compile_density

_MAX_DENSE_SIZE = 40  # up to here, a rotation by the identity costs almost nothing
_MIN_RIDGE_CONDITION_NUMBER = 3.0


@dataclass(frozen=True)
class CompiledPosterior:
    """`values` has each of the model's variables, as a function of `coordinates` and `noise`.

    `noise` is independent and standard normal, so it is drawn directly, and NUTS does not see it.
    """

    compiled: CompiledPyMCModel
    coordinates: TensorVariable
    noise: TensorVariable
    values: dict[Variable, TensorVariable]

    @property
    def size(self) -> int:
        return self.compiled.n_dim

    def sample_coordinates(
        self,
        draws: int = 1000,
        tune: int | None = None,
        chains: int = 4,
        random_seed: int | np.random.Generator | None = None,
        **options: Any,
    ) -> xr.DataTree:
        """The posterior has the coordinates as `free`. `options` are those of `nutpie.sample`."""
        seed = int(np.random.default_rng(random_seed).integers(2**30))
        options = {"progress_bar": False, "save_warmup": False} | options
        return nutpie.sample(
            self.compiled, draws=draws, tune=tune, chains=chains, seed=seed, **options
        )

    def compute_logp(self, points: np.ndarray) -> np.ndarray:
        """The log density of each row of `points`, Jacobians included."""
        function, data = (
            self.compiled.compiled_logp_func.ctypes,
            self.compiled.user_data.ctypes.data,
        )
        point, gradient = (np.ctypeslib.as_ctypes(np.empty(self.size)) for _ in range(2))
        view, logp, results = np.ctypeslib.as_array(point), ctypes.c_double(), np.empty(len(points))
        for index, row in enumerate(points):
            view[:], logp.value = row, np.nan
            function(self.size, point, gradient, logp, data)
            results[index] = logp.value
        return np.where(np.isnan(results), -np.inf, results)


def compile_posterior(
    analysis: AnalysisResult,
    on_compile: Callable[[], None] = lambda: None,
    smooth_calibration: Calibration | None = None,
) -> CompiledPosterior:
    """`analysis` is not refused, and leaves no discrete variable.

    If it is unchanged, `smooth_calibration` replaces PyMC's own coordinates.
    """
    if analysis.is_unchanged:
        calibration = smooth_calibration or build_default_calibration(analysis)
        analysis = replace(analysis, calibration=calibration, modes=())
    elif analysis.regions:
        analysis = replace(analysis, regions=tuple(map(_standardize_structure, analysis.regions)))
    else:
        analysis = _standardize_structure(analysis)
    size = count_continuous_coordinates(analysis)
    coordinates = pt.tensor(shape=(max(size, 1),))
    noise = pt.tensor(shape=(count_noise_coordinates(analysis),))
    logp, values = build_marginal_graph(analysis, coordinates if size else coordinates[:0], noise)
    if not size:  # nutpie needs one dimension
        logp += compute_noise_logp(coordinates)
    compiled = compile_density(analysis.density.graph, logp, coordinates, on_compile)
    return CompiledPosterior(compiled, coordinates, noise, values)


def build_default_calibration(analysis: AnalysisResult) -> Calibration:
    """PyMC's own coordinates and starting point, so that scattered chains can disagree."""
    reparameterization = build_default_plan(analysis.density).reparameterization
    start = initialize_calibration(reparameterization, reparameterization.initial_point, {})
    return replace(start, sd=np.ones(start.size))


def _standardize_structure(leaf: AnalysisResult) -> AnalysisResult:
    """Add an identity for a rotation or a ridge that other data may need."""

    def add_rotation(calibration: Calibration) -> Calibration:
        is_missing = calibration.rotation is None and 0 < calibration.size <= _MAX_DENSE_SIZE
        return (
            replace(calibration, rotation=np.eye(calibration.size)) if is_missing else calibration
        )

    if (calibration := leaf.calibration) is None:
        return leaf
    rotation = calibration.rotation if calibration.size <= MAX_RIDGE_SIZE else None
    is_elongated = rotation is not None and np.linalg.cond(rotation) > _MIN_RIDGE_CONDITION_NUMBER
    if calibration.ridge is None and is_elongated:
        calibration = replace(calibration, ridge=RidgeTransform.build_identity(calibration.size))
    modes = tuple(mode._replace(calibration=add_rotation(mode.calibration)) for mode in leaf.modes)
    return replace(leaf, calibration=add_rotation(calibration), modes=modes)
