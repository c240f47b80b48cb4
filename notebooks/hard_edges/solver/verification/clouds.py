"""Draw points around each mode of the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..calibration.modes.search import Mode
from ..calibration.state import Calibration
from ..ir.interpreter import Values

_RADII = np.array([0.1, *np.repeat([1.0, 2.0, 3.0, 4.0], 12)])  # in sds
_MAX_CENTRAL_RADIUS = 2
_EXTENDED_RADII, _EXTENDED_POINT_COUNT = 4 * 10.0 ** np.arange(13), 6


@dataclass(frozen=True, eq=False)
class Clouds:
    """A cloud of unconstrained vectors for each mode. The first cloud is the `calibration`'s own.

    Each starts with a vector close to its mode. Without a calibration there is no cloud.
    """

    calibration: Calibration | None = None
    vectors: Sequence[Sequence[np.ndarray]] = ()

    @cached_property
    def points(self) -> list[Values]:
        if self.calibration is None:
            return []
        return [self.calibration.compute_point(row) for cloud in self.vectors for row in cloud]

    @property
    def central_points(self) -> list[Values]:
        return self.points[: np.sum(_RADII <= _MAX_CENTRAL_RADIUS)]


def draw_clouds(
    calibration: Calibration | None, modes: Sequence[Mode], rng: np.random.Generator
) -> Clouds:
    if calibration is None:
        return Clouds()
    others = [mode.calibration for mode in modes if not mode.is_start]
    vectors = [
        [each.backward(radius * rng.normal(size=each.size)) for radius in _RADII]
        + _extend_cloud(each)
        for each in (calibration, *others)
    ]
    return Clouds(calibration, vectors)


def _extend_cloud(calibration: Calibration) -> list[np.ndarray]:
    """An edge beside the mode can collapse the sds. Go on outwards while the density stays flat."""
    rng, vectors = np.random.default_rng(0), []
    compute_logp = partial(
        calibration.reparameterization.compute_logp, parameters=calibration.parameters
    )
    peak = compute_logp(calibration.center)
    for index, radius in enumerate(_EXTENDED_RADII if calibration.size else []):
        offsets = radius * rng.normal(size=(_EXTENDED_POINT_COUNT, calibration.size))
        shell = [calibration.backward(offset) for offset in offsets]
        vectors += shell if index else []
        if not all(compute_logp(vector) > peak - 1 for vector in shell):
            break
    return vectors
