"""Polynomials with one set of coefficients for each row, and proofs that their signs conflict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..ir.intervals import Interval, multiply_intervals
from ..tolerances import PARAMETER_RTOL


@dataclass(frozen=True, eq=False)
class Symbol:
    """An unknown number in each row, within `interval`."""

    interval: Interval


type Monomial = tuple[Symbol, ...]


@dataclass(frozen=True, eq=False)
class Polynomial:
    """`offset` plus each monomial times its coefficient. Every array has one entry for each row."""

    offset: np.ndarray
    coefficients: dict[Monomial, np.ndarray]

    @cached_property
    def is_constant(self) -> np.ndarray:
        is_zero = [coefficient == 0 for coefficient in self.coefficients.values()]
        return np.all([np.ones(self.offset.size, bool), *is_zero], axis=0)

    def has_value(self, value: np.ndarray | float) -> np.ndarray:
        return self.is_constant & (self.offset == value)

    def __add__(self, other: Polynomial) -> Polynomial:
        coefficients = dict(self.coefficients)
        for monomial, coefficient in other.coefficients.items():
            total = coefficients.get(monomial, 0) + coefficient
            cancels = np.abs(total) < PARAMETER_RTOL * np.abs(coefficient)
            coefficients[monomial] = np.where(cancels, 0, total)
        return _normalize_polynomial(self.offset + other.offset, coefficients)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other.scale_rows(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        """Valid in the rows where both offsets are finite."""
        terms: dict[Monomial, np.ndarray] = {}
        factors = ({(): x.offset, **x.coefficients}.items() for x in (self, other))
        for (first, first_weight), (second, second_weight) in product(*factors):
            monomial = tuple(sorted(first + second, key=id))
            terms[monomial] = terms.get(monomial, 0) + first_weight * second_weight
        return _normalize_polynomial(terms.pop(()), terms)

    def scale_rows(self, factor: np.ndarray | float) -> Polynomial:
        scaled = {monomial: factor * weight for monomial, weight in self.coefficients.items()}
        return _normalize_polynomial(factor * self.offset, scaled)

    def replace_rows(self, mask: np.ndarray, other: Polynomial) -> Polynomial:
        """Take the rows in `mask` from `other`."""
        if mask.all() or not mask.any():
            return other if mask.any() else self
        coefficients = {
            key: np.where(mask, other.coefficients.get(key, 0), self.coefficients.get(key, 0))
            for key in self.coefficients | other.coefficients
        }
        return _normalize_polynomial(np.where(mask, other.offset, self.offset), coefficients)

    def compute_upper_bound(self) -> np.ndarray:
        terms = (
            multiply_intervals((weight, weight), *(symbol.interval for symbol in monomial))[1]
            for monomial, weight in self.coefficients.items()
        )
        return sum(terms, self.offset)


def build_constant(values: np.ndarray) -> Polynomial:
    return Polynomial(np.asarray(values, float), {})


def build_symbol(interval: Interval) -> Polynomial:
    row_count = interval[0].size
    return Polynomial(np.zeros(row_count), {(Symbol(interval),): np.ones(row_count)})


def bound_given_premises(target: Polynomial, premises: Sequence[Polynomial]) -> np.ndarray:
    """An upper bound on `target`, in each row, wherever no polynomial of `premises` is negative.

    Each premise equals a new nonnegative symbol, and can replace a monomial as a pivot of the
    simplex method does. Every order is tried, so the cost is factorial in the number of premises.
    """
    nonnegative = np.zeros(target.offset.size), np.full(target.offset.size, np.inf)
    return _bound_given_equations(target, [x - build_symbol(nonnegative) for x in premises])


def _bound_given_equations(target: Polynomial, zeros: Sequence[Polynomial]) -> np.ndarray:
    upper = target.compute_upper_bound()
    for zero in zeros:
        for pivot in (key for key in target.coefficients if key in zero.coefficients):
            reduced, *others = (
                _eliminate_monomial(x, zero, pivot) for x in (target, *zeros) if x is not zero
            )
            upper = np.fmin(upper, _bound_given_equations(reduced, others))
    return upper


def _eliminate_monomial(x: Polynomial, zero: Polynomial, monomial: Monomial) -> Polynomial:
    ratio = x.coefficients.get(monomial, 0) / zero.coefficients[monomial]
    is_pivot = np.isfinite(ratio) & np.isfinite(zero.offset)
    return x.replace_rows(is_pivot, x - zero.scale_rows(ratio))


def _normalize_polynomial(
    offset: np.ndarray, coefficients: dict[Monomial, np.ndarray]
) -> Polynomial:
    """Drop the monomials that vanish. An infinite or NaN `offset` absorbs the rest of its row."""
    if not (is_finite := np.isfinite(offset)).all():
        coefficients = {key: np.where(is_finite, value, 0) for key, value in coefficients.items()}
    return Polynomial(offset, {key: value for key, value in coefficients.items() if value.any()})
