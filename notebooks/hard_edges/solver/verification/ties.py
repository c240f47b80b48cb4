"""Detect values tied at a bound that leave the posterior improper.

One value at a bound can give the density a pole, `gap ** (shape - 1)`, which is integrable. With k
tied values it is `gap ** (k * (shape - 1))`, which is not if `shape <= 1 - 1 / k`. The exponent is
measured numerically, with the other parameters at values that their priors allow.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..calibration.state import Calibration
from ..constraints.bounds import normalize_inequality
from ..constraints.types import Constraint, Inequality
from ..ir.interpreter import Program, Values
from ..transforms.base import Transform
from ..transforms.reparameterization import Reparameterization
from .boundaries import find_boundary_values
from .violations import compute_slacks

_MAX_BOUNDARIES = 4
_SCAN_COUNT, _MAX_RESCANNED_SIZE = 4, 5000
_MAX_AXES_PER_TRANSFORM = 8
_AXIS_POSITIONS = np.linspace(-9, 9, 13)  # arcsinh of the distance in posterior sds
_AXIS_REFINEMENTS = 7
_MAX_PRIOR_DEFICIT = 5000.0  # in log density; 100 sds of a normal prior
_MIN_RELATIVE_GAP = 1e-10  # closer to a bound than this, rounding spoils the gap
_LOG_STEP = np.log(30)
_SLOPE_TOLERANCE, _CURVATURE_TOLERANCE = 1e-3, 1e-5
_MIN_LOG_EXCESS = 50.0
_MAX_LOGP_SIZE = 1e8  # beyond it, rounding spoils the differences


class Ties(NamedTuple):
    """The `rows` of `constraint` that reach their bound together."""

    constraint: Constraint
    rows: np.ndarray


class _Boundary(NamedTuple):
    transform: Transform
    key: int


class _Approach(NamedTuple):
    """`slope` is -(exponent + 1) near a boundary. `ties` is set if the integral diverges."""

    slope: float = -np.inf
    ties: Ties | None = None


def find_improper_ties(
    reparameterization: Reparameterization,
    inequalities: Sequence[Inequality],
    calibration: Calibration | None,
    probes: list[Values],
) -> Ties | None:
    """Return ties at which the density cannot be integrated, if any are found."""
    points = [calibration.compute_point(calibration.center), *probes] if calibration else probes
    with np.errstate(all="ignore"):
        tester = _PoleTester(
            reparameterization, inequalities, points[0], has_peak=calibration is not None
        )
        # Which rows decide a moving bound depends on the point, but each point costs a full scan.
        scan_count = (
            _SCAN_COUNT if reparameterization.density.max_tensor_size <= _MAX_RESCANNED_SIZE else 1
        )
        if not (boundaries := tester.find_tied_boundaries(points[:scan_count])):
            return None
        for group in [[boundary] for boundary in boundaries] + [boundaries] * (len(boundaries) > 1):
            measure = partial(tester.measure_approach, boundaries=group)
            approaches = chain(map(measure, points), _search_axes(calibration, measure))
            if ties := next((approach.ties for approach in approaches if approach.ties), None):
                return ties
    return None


def _search_axes(
    calibration: Calibration | None, measure: Callable[[Values], _Approach]
) -> Iterator[_Approach]:
    """Move one variable, or one element, far from the posterior, seeking the steepest pole."""
    if calibration is None:
        return
    for part in calibration.reparameterization.slices.values():
        indices = np.arange(calibration.size)[part]
        for moved in [indices] * (indices.size > 1) + list(indices[:_MAX_AXES_PER_TRANSFORM]):
            direction = calibration.sd * np.isin(np.arange(calibration.size), moved)
            slopes: dict[float, float] = {}
            positions, spacing = _AXIS_POSITIONS, np.diff(_AXIS_POSITIONS)[0]
            for _ in range(1 + _AXIS_REFINEMENTS):
                for position in positions:
                    point = calibration.compute_point(
                        calibration.center + np.sinh(position) * direction
                    )
                    yield (approach := measure(point))
                    slopes[position] = approach.slope
                finite = [slope for slope in slopes.values() if np.isfinite(slope)]
                if not finite or np.ptp(finite) < _SLOPE_TOLERANCE:
                    break
                spacing /= 2
                positions = max(slopes, key=slopes.__getitem__) + spacing * np.array([-1, 1])


class _PoleTester:
    def __init__(
        self,
        reparameterization: Reparameterization,
        inequalities: Sequence[Inequality],
        reference: Values,
        *,
        has_peak: bool,
    ) -> None:
        density = reparameterization.density
        self._reparameterization, self._logp_program = reparameterization, Program([density.logp])
        self._prior_program = Program(
            [term.sum() for name, term in density.terms.items() if name in density.variables]
        )
        self._min_log_prior = sum(self._prior_program(reference)) - _MAX_PRIOR_DEFICIT
        self._peak_logp = float(self._logp_program(reference)[0]) if has_peak else np.inf
        bounds = [normalize_inequality(density.graph, c) for c in inequalities if c.index.size > 1]
        slacks = compute_slacks(bounds, Program([b.expression for b in bounds]), reference)
        self._bounds = [
            bound
            for bound, slack in zip(bounds, slacks, strict=True)
            if np.unique(slack).size < slack.size
        ]
        self._slack_program = Program([bound.expression for bound in self._bounds])

    def _compute_slacks(self, point: Values) -> list[np.ndarray]:
        return compute_slacks(self._bounds, self._slack_program, point)

    def _find_ties(self, slacks: list[np.ndarray], at_boundary: Values) -> Ties | None:
        """The largest set of two or more rows whose `slacks` vanish at a boundary."""
        largest = None
        for bound, before, after in zip(
            self._bounds, slacks, self._compute_slacks(at_boundary), strict=True
        ):
            rows = bound.source_rows[np.abs(after / before) < 1e-6]
            if rows.size > (largest.rows.size if largest else 1):
                largest = Ties(bound.origins[0], rows)
        return largest

    def find_tied_boundaries(self, points: Sequence[Values]) -> list[_Boundary]:
        """The boundaries with the most ties, at any of `points`."""
        counts: dict[_Boundary, int] = {}
        for point in points if self._bounds else []:
            slacks = self._compute_slacks(point)
            for transform in self._reparameterization.transforms:
                for key, value in find_boundary_values(transform, point):
                    if ties := self._find_ties(
                        slacks, self._replace_values(point, {transform: value})
                    ):
                        counts[_Boundary(transform, key)] = ties.rows.size
        return sorted(counts, key=counts.__getitem__, reverse=True)[:_MAX_BOUNDARIES]

    def _replace_values(self, point: Values, values: dict[Transform, np.ndarray]) -> Values:
        for transform, value in values.items():
            point = self._reparameterization.replace_value(point, transform, value)
        return point

    def measure_approach(self, point: Values, boundaries: list[_Boundary]) -> _Approach:
        """Approach all of `boundaries` at once from `point`, and see if the integral diverges."""
        starts = {transform: np.ravel(point[transform.variable]) for transform, _ in boundaries}
        ends = dict(starts)
        for transform, key in boundaries:
            if (end := dict(find_boundary_values(transform, point, key)).get(key)) is None:
                return _Approach()
            ends[transform] = np.where(end != starts[transform], end, ends[transform])
        ratios = np.concatenate([np.abs(ends[t] / (starts[t] - ends[t])) for t in starts])
        min_fraction = _MIN_RELATIVE_GAP * ratios[np.isfinite(ratios)].max(initial=1e-2)

        def compute_log_integrand(index: int) -> float:
            """The log density of the log of the gap, `index` steps out from the least gap."""
            fraction = min_fraction * np.exp(index * _LOG_STEP)
            near = {t: ends[t] + fraction * (starts[t] - ends[t]) for t in starts}
            logp = self._logp_program(self._replace_values(point, near))[0]
            return float(logp) + len(boundaries) * np.log(fraction)

        if not (min_fraction < 1e-7 and sum(self._prior_program(point)) > self._min_log_prior):
            return _Approach()
        values = [compute_log_integrand(index) for index in range(2)]
        if not (np.abs(values) < _MAX_LOGP_SIZE).all():
            return _Approach()
        # Tied values at two bounds that meet diverge at a slope of exactly 0.
        slope = (values[0] - values[1]) / _LOG_STEP
        if slope < _SLOPE_TOLERANCE * (1 if len(boundaries) == 1 else -1):
            return _Approach(slope)
        values += [compute_log_integrand(index) for index in range(2, 5)]
        if not _is_divergent(np.array(values), self._peak_logp):
            return _Approach(slope)
        return _Approach(
            slope, self._find_ties(self._compute_slacks(point), self._replace_values(point, ends))
        )


def _is_divergent(values: np.ndarray, peak_logp: float) -> bool:
    """Whether five log integrands, which rise towards the first, rise without limit.

    A power law is straight apart from terms that die out. A log-normal's is a parabola, which
    counts if its extrapolated vertex is far above the posterior's peak.
    """
    slopes = -np.diff(values) / _LOG_STEP
    inner, middle, outer = np.diff(slopes) / _LOG_STEP
    if not abs(inner) * _LOG_STEP < 0.1 * max(slopes[0], 0.01):  # too rough to extrapolate
        return False
    limit = inner - (middle - inner) ** 2 / (outer - 2 * middle + inner)  # Aitken's extrapolation
    if abs(inner) < _CURVATURE_TOLERANCE or abs(limit) < 0.2 * abs(inner):
        return True
    return bool(
        inner > 0 and values[0] + slopes[0] ** 2 / (2 * inner) > peak_logp + _MIN_LOG_EXCESS
    )
