"""The types of constraint that `extraction` finds."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
from pytensor.tensor import TensorVariable

from ..ir.op_properties import Context


class Cause(IntEnum):
    """Why a constraint must hold. A later member often follows from an earlier one."""

    EXPLICIT_TEST = auto()
    PARAMETER_CHECK = auto()
    DOMAIN = auto()  # of a function that is NaN outside it


@dataclass(frozen=True, eq=False)
class Constraint:
    """The flat `index` of `test`, in the log density's `term`, must equal `expected`.

    Only a constraint with no `context` is necessary for a positive density.
    """

    term: str
    test: TensorVariable
    index: np.ndarray
    cause: Cause
    context: Context | None
    expected: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Inequality(Constraint):
    """`greater` exceeds `lesser`. Both broadcast to `test`, which need not be boolean."""

    greater: TensorVariable
    lesser: TensorVariable
    is_strict: bool = False


class Equality(Constraint):
    """A test that holds only on a set of measure zero."""


class Disjunction(Constraint):
    """A test that is not a conjunction of inequalities."""


class Penalty(Constraint):
    """A test whose failure lowers the log density by a large, finite amount."""


class Contradiction(Constraint):
    """A constant that makes the density zero everywhere."""


class ConflictError(Exception):
    """No value of the parameters satisfies all of `constraints`."""

    def __init__(self, *constraints: Constraint) -> None:
        self.constraints = tuple(dict.fromkeys(constraints))
