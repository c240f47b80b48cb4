"""The properties that `op_rules` can state of an operation. Each default claims nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from pytensor.tensor import TensorVariable

from .intervals import Interval

REALS = (-np.inf, np.inf)


class Fatal(Enum):
    """A value of an element that would make the log density -inf or NaN.

    NaN is fatal too, wherever the element is a float.
    """

    MINUS_INF = auto()
    PLUS_INF = auto()
    ZERO = auto()
    NONZERO = auto()
    NAN = auto()


class Context(Enum):
    """What can keep the density positive although an operand has its fatal value."""

    MIXTURE = auto()  # another summand
    FLOOR = auto()  # a finite lower limit
    BRANCH = auto()  # a switch that does not select the operand


class Continuity(Enum):
    CONTINUOUS = auto()  # on its domain, apart from poles
    PIECEWISE_CONSTANT = auto()
    PIECEWISE_CONTINUOUS = auto()  # it jumps only where its `identify_branch` changes
    UNKNOWN = auto()


class Connective(Enum):
    AND = auto()
    OR = auto()


class Inverse(NamedTuple):
    """The inverse of a strictly monotone function, and that function's range and direction."""

    function: Callable[[TensorVariable], TensorVariable]
    lower: float = -np.inf
    upper: float = np.inf
    direction: int = 1


class Comparison(NamedTuple):
    is_first_greater: bool
    is_strict: bool


class Infix(NamedTuple):
    symbol: str
    precedence: int


@dataclass(frozen=True, kw_only=True)
class OpRule:
    # Evaluation, where PyTensor's `nfunc_spec` names no NumPy or SciPy function.
    numpy_function: Callable[..., np.ndarray] | None = None
    # It only selects, copies or rearranges the elements of this many leading operands.
    moved_operand_count: int = 0

    # Extraction.
    domain: tuple[float, float] = REALS  # of the first operand; the result is NaN outside it
    propagates_nan: bool = False  # from any operand
    # For a fatal result, the fatal value of any one operand, and what else may avert it.
    preimages: Mapping[Fatal, tuple[Fatal, Context | None]] = field(default_factory=dict)
    absorbing_values: tuple[Fatal, ...] = ()  # one such element decides a reduction by this op
    connective: Connective | None = None  # its meaning on booleans
    comparison: Comparison | None = None

    # Inversion.
    inverse: Inverse | None = None
    is_sum: bool = False
    negated_operand: int | None = None  # of a sum
    exponent: float | None = None  # abs(result) == abs(first operand) ** exponent
    preserves_sign: bool = False  # of the first operand

    # Interval arithmetic. An operation with an `inverse` needs neither.
    is_nondecreasing: bool = False  # in every operand
    bound_result: Callable[..., Interval | None] | None = None  # from its operands' intervals

    # Whether it is affine, given the indices of the operands that are not constant.
    is_affine_in: Callable[[list[int]], bool] | None = None

    # Continuity.
    continuity: Continuity = Continuity.UNKNOWN
    identify_branch: Callable[..., TensorVariable] | None = None  # from its operands
    # For a function of several arguments, a range of each operand in which it is defined.
    operand_domains: tuple[tuple[float, float], ...] = ()

    # Level sets. A meromorphic function has no branch point, so `sqrt` and `log` are not.
    is_meromorphic: bool = False
    is_countable_to_one: bool = False  # it takes each value at countably many points

    # Printing. The default is a call, by the lower-case name of the operation's class.
    infix: Infix | None = None
    name: str | None = None
