"""Infer the step to which values were rounded."""

import math

import numpy as np

_SIGNIFICANCE_LEVEL = 1e-3  # a lattice that unrounded values would fit more often is ignored


def infer_rounding_steps(x: np.ndarray) -> np.ndarray:
    """Return each value's step, or 0. Steps vary only under rounding to significant figures."""
    steps = np.full(x.shape, _infer_common_step(x))
    with np.errstate(divide="ignore"):
        exponents = np.floor(np.log10(np.abs(x)))
    for exponent in np.unique(exponents[np.isfinite(exponents)])[1:]:
        in_decade = exponents == exponent
        distinct, common_step = np.unique(x[in_decade]), steps[in_decade][0] or math.inf
        # A single value, such as 1.000 at the top of a range, is no evidence of a step.
        unit = _find_decimal_unit(distinct) if distinct.size > 1 else 0
        if unit > common_step and _is_significant(common_step / unit, in_decade.sum()):
            steps[in_decade] = unit
    return steps


def _is_significant(probability: float, trial_count: int) -> bool:
    return probability < 1 and probability**trial_count <= _SIGNIFICANCE_LEVEL


def _are_multiples(values: np.ndarray, step: float) -> bool:
    # Testing a prefix first rejects most steps without a pass over all the values.
    return all(
        (np.abs(batch - np.round(batch / step) * step) <= 4 * np.spacing(np.abs(batch))).all()
        for batch in (values[:20], values)
    )


def _find_decimal_unit(values: np.ndarray) -> float:
    """Return the largest power of ten that divides all `values`, or 0 at full precision."""
    max_exponent = math.floor(math.log10(np.abs(values).max() or 1))
    units = (10.0**exponent for exponent in range(max_exponent, max_exponent - 14, -1))
    return next((unit for unit in units if _are_multiples(values, unit)), 0.0)


def _infer_common_step(x: np.ndarray) -> float:
    distinct = np.unique(x)
    unit = _find_decimal_unit(distinct)
    # A few integers may all end in 0, or all be even, by chance.
    while unit > 1 and not _is_significant(0.1, x.size):
        unit /= 10
    candidates = (k * unit for k in (25, 5, 2) if unit and _is_significant(1 / k, x.size))
    step = next((step for step in candidates if _are_multiples(distinct, step)), unit)
    if not 1 < distinct.size < x.size:
        return step
    # Ties may indicate a non-decimal lattice: thirds, or inches converted to centimetres.
    gaps = np.diff(distinct)
    indices = np.append(0, np.round(gaps / gaps[gaps < 1.5 * gaps.min()].mean()).cumsum())
    spacing = (distinct[-1] - distinct[0]) / indices[-1]
    residual = np.ptp(distinct - distinct[0] - spacing * indices)
    if residual < 1e-6 * spacing and unit:
        is_lattice = _is_significant(unit / spacing, x.size - 2)
    else:
        limit = max(2 * unit, 1e-3 * spacing)
        is_lattice = residual <= limit and _is_significant(limit / spacing, distinct.size - 2)
    return float(f"{spacing:.12g}") if is_lattice and spacing > 1.2 * step else step
