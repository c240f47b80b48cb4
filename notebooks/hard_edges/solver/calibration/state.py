"""The value that calibration refines."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..ir.interpreter import Values
from ..transforms.preconditioner import Preconditioner
from ..transforms.reparameterization import Reparameterization


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration(Preconditioner):
    """A preconditioner, with the `parameters` of the transforms that it was fitted under."""

    reparameterization: Reparameterization
    parameters: Values

    @property
    def size(self) -> int:
        return self.center.size

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite([self.center, np.log(self.sd)]).all())

    def compute_point(self, unconstrained: np.ndarray) -> Values:
        """Evaluate every variable."""
        return self.reparameterization.compute_point(unconstrained, self.parameters)

    def compute_logp_and_gradient(self, unconstrained: np.ndarray) -> tuple[float, np.ndarray]:
        return self.reparameterization.compute_logp_and_gradient(unconstrained, self.parameters)

    def compute_batch_logp(self, rows: np.ndarray) -> np.ndarray:
        return self.reparameterization.compute_batch_logp(rows, self.parameters)

    def compute_batch_logp_and_gradient(self, rows: np.ndarray) -> list[np.ndarray]:
        return self.reparameterization.compute_batch_logp_and_gradient(rows, self.parameters)

    def replace_scale(self, sd: np.ndarray, rotation: np.ndarray | None = None) -> Self:
        return replace(self, sd=sd, rotation=rotation, ridge=None)
