"""The log density at many points in one call, in coordinates standardised at one peak."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
from pytensor.graph.traversal import toposort
from scipy import stats

from ...ir.kernels import is_slow
from ...tolerances import UNBOUNDED
from ...transforms.base import DefaultTransform
from ..state import Calibration

_FULL_EFFORT_ELEMENTS = 2000
_SLOW_KERNEL_FACTOR = 500
_MIN_EFFORT = 1 / 8
_PRIOR_SCALE_FRACTION = 0.05


class Target:
    """Points are rows of `z`. A row with no finite value gets a `logp` of -inf.

    `effort`, at most 1, scales the number of points that a search should try.
    """

    def __init__(self, calibration: Calibration) -> None:
        self.size, outputs = calibration.size, calibration.reparameterization.logp_and_gradient
        self._calibration = replace(calibration, ridge=None)
        element_count = calibration.reparameterization.density.max_tensor_size
        if any(map(is_slow, toposort(outputs))):
            element_count *= _SLOW_KERNEL_FACTOR
        self.effort = float(np.clip(np.sqrt(_FULL_EFFORT_ELEMENTS / element_count), _MIN_EFFORT, 1))

    def rescale_to_calibration(self, calibration: Calibration) -> Self:
        """The same density, in coordinates standardised at another `calibration`."""
        rescaled = copy(self)
        rescaled._calibration = calibration
        return rescaled

    def rescale_to_prior(self, prior_draws: np.ndarray) -> Self:
        """The same density, in units that are a fraction of the spread of `prior_draws`."""
        spread = stats.iqr(prior_draws, axis=0)
        sd = _PRIOR_SCALE_FRACTION * np.where(spread > 0, spread, 1)
        return self.rescale_to_calibration(self._build_calibration(np.zeros(self.size), sd))

    def convert_to_unconstrained(self, z: np.ndarray) -> np.ndarray:
        center, sd, rotation = (
            self._calibration.center,
            self._calibration.sd,
            self._calibration.rotation,
        )
        return center + sd * (z if rotation is None else z @ rotation.T)

    def convert_to_calibration(self, center: np.ndarray, root: np.ndarray) -> Calibration:
        """Convert a normal in `z`, whose `root` is a matrix or a diagonal."""
        sd, rotation = self._calibration.sd, self._calibration.rotation
        if root.ndim == 1 and rotation is None:
            return self._build_calibration(self.convert_to_unconstrained(center), sd * root)
        root = root if root.ndim == 2 else np.diag(root)
        root = root if rotation is None else rotation @ root
        lengths = np.linalg.norm(root, axis=1)
        return self._build_calibration(
            self.convert_to_unconstrained(center), sd * lengths, root / lengths[:, None]
        )

    def convert_from_unconstrained(self, unconstrained: np.ndarray) -> np.ndarray:
        return self._standardize_offsets(unconstrained - self._calibration.center)

    def convert_from_unconstrained_sd(self, sd: np.ndarray) -> np.ndarray:
        """The `root`, in `z`, of independent unconstrained values with this `sd`."""
        is_diagonal = self._calibration.rotation is None
        return (
            self._standardize_offsets(sd)
            if is_diagonal
            else self._standardize_offsets(np.diag(sd)).T
        )

    def wrap_angles(self, z: np.ndarray) -> np.ndarray:
        """Move each angle to within half a turn of the centre, since its peaks repeat."""
        is_angle = np.zeros(self.size, bool)
        for transform, part in self._calibration.reparameterization.slices.items():
            is_angle[part] = isinstance(transform, DefaultTransform) and transform.graph.is_periodic
        offsets = self.convert_to_unconstrained(z) - self._calibration.center
        return z - self._standardize_offsets(2 * np.pi * np.round(offsets / (2 * np.pi)) * is_angle)

    def get_axis_direction(self, axis: int) -> np.ndarray:
        """The change in `z` that adds 1 to one unconstrained value."""
        return self._standardize_offsets(np.eye(1, self.size, axis)[0])

    def _build_calibration(
        self, center: np.ndarray, sd: np.ndarray, rotation: np.ndarray | None = None
    ) -> Calibration:
        return replace(self._calibration, center=center, sd=sd, rotation=rotation)

    def _standardize_offsets(self, offsets: np.ndarray) -> np.ndarray:
        sd, rotation = self._calibration.sd, self._calibration.rotation
        return offsets / sd if rotation is None else (offsets / sd) @ np.linalg.inv(rotation).T

    def compute_logp(self, z: np.ndarray) -> np.ndarray:
        logp = self._calibration.compute_batch_logp(self.convert_to_unconstrained(z))
        return np.where(np.isfinite(logp), logp, -np.inf)

    def compute_logp_and_gradient(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = self.convert_to_unconstrained(z)
        logp, gradient = self._calibration.compute_batch_logp_and_gradient(rows)
        sd, rotation = self._calibration.sd, self._calibration.rotation
        gradient = gradient * sd if rotation is None else (gradient * sd) @ rotation
        is_finite = np.isfinite(logp) & (np.abs(gradient) < UNBOUNDED).all(axis=1)
        return np.where(is_finite, logp, -np.inf), np.where(is_finite[:, None], gradient, 0)

    def compute_peak_objective(self, z: np.ndarray) -> np.ndarray:
        """The log density plus the log distance from 0, so that a plateau has a maximum."""
        logp = self.compute_logp(z.reshape(-1, self.size)).reshape(z.shape[:-1])
        return _add_log_distance(logp, z)

    def compute_peak_objective_and_gradient(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logp, gradient = self.compute_logp_and_gradient(z)
        return _add_log_distance(logp, z), gradient + z / (1 + np.vecdot(z, z))[:, None]


def _add_log_distance(logp: np.ndarray, z: np.ndarray) -> np.ndarray:
    squares = 1 + np.vecdot(z, z)
    return np.where(np.isfinite(squares), logp + np.log(squares) / 2, -np.inf)
