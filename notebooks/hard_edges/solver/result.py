"""The outcome of analysing a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from pytensor.tensor import TensorVariable

from .calibration.modes.search import Mode
from .calibration.state import Calibration
from .constraints.bounds import Bound
from .constraints.types import Constraint
from .ir.density import Density
from .tolerances import MAX_MODES
from .transforms.base import Transform


class CliffKind(StrEnum):
    """What a finding is. A kind that can be a reason for refusal has an entry in `advice`."""

    BOUND = "bound"
    CONFLICT = "conflict"
    EQUALITY = "equality"
    DISJUNCTION = "either"
    PENALTY = "penalty"
    JUMP = "jump"
    MIXTURE = "mixture"
    BRANCH = "branch"
    DISCRETE = "discrete"
    UNSOLVED = "unsolved"
    EMPTY_INTERVAL = "no room"
    MATRIX = "matrix"
    SIZE = "size"
    MODES = "modes"
    TIES = "ties"
    NOT_FINITE = "not finite"
    UNCONFIRMED = "unconfirmed"
    UNKNOWN = "unknown"

    __repr__ = str.__repr__  # users see a kind as its string


@dataclass(frozen=True)
class Obstacle:
    """What a plan leaves in the density. `discontinuity` is the expression that jumps.

    One that is not `is_refusal` is only reported.
    """

    kind: CliffKind
    term: str
    constraints: tuple[Constraint, ...] = ()
    discontinuity: TensorVariable | None = None
    detail: str = ""
    is_refusal: bool = True


@dataclass(frozen=True)
class AnalysisResult:
    """`transforms` keep the `enforced` constraints, and `obstacles` are all that they leave.

    `reachable` are the constraints that some probe violated. `calibration` is None if the model is
    smooth, or if no point with a finite density was found. If there are `regions`, they partition
    the space, and none of them has the `obstacles`.
    """

    density: Density
    obstacles: tuple[Obstacle, ...]
    enforced: Mapping[Constraint, tuple[Bound, ...]] = field(default_factory=dict)
    reachable: frozenset[Constraint] = frozenset()
    transforms: tuple[Transform, ...] = ()
    calibration: Calibration | None = None
    modes: tuple[Mode, ...] = ()
    regions: tuple[AnalysisResult, ...] = ()

    @property
    def is_refused(self) -> bool:
        return not self.regions and any(obstacle.is_refusal for obstacle in self.obstacles)

    @property
    def is_unchanged(self) -> bool:
        """Whether a plain copy of the model is its solution."""
        has_changes = self.enforced or self.density.rewrites or self.regions
        return not (has_changes or len(self.case_calibrations) > 1)

    @property
    def leaves(self) -> tuple[AnalysisResult, ...]:
        return self.regions or (self,)

    @property
    def case_calibrations(self) -> list[Calibration]:
        """One for each mode, if they are separate and few enough to sum over."""
        if can_sum_modes(self.density, self.modes):
            return [
                mode.calibration for mode in self.modes if mode is self.modes[0] or mode.is_separate
            ]
        return [self.calibration] if self.calibration else []


def can_sum_modes(density: Density, modes: Sequence[Mode]) -> bool:
    """Modes found at one value of an unsummed discrete variable say nothing of its others."""
    return 0 < sum(mode.is_separate for mode in modes) < MAX_MODES and not density.discrete
