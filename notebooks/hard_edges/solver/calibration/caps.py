"""Check that the cap on each unbounded count omits a negligible part of the posterior."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable

from ..constraints.types import ConflictError
from ..ir.density import Density, Rewrite
from ..ir.interpreter import Program, Values
from ..summation.domains import Domain
from ..summation.elimination import Summation, sum_discrete_variables
from ..tolerances import MAX_OMITTED_MASS
from .lbfgs import maximize_objective
from .prior_draws import draw_priors
from .state import Calibration

_TAIL_NOISE = 6.5  # in sds; the conditional quantile with 4e-11 above it
_SCAN_RATIO, _SCAN_RTOL, _MAX_SCANNED_OFFSET = 1.25, 1e-6, 1e7
_PRIOR_DRAW_COUNT, _OPTIMIZATION_ROUNDS = 32, 3
_GROWTH_LIMITS, _MAX_BLIND_WIDTH = (1.2, 4), 4096


class CapTooLowError(Exception):
    """`widths` has the number of values to try next, for each variable whose cap is too low."""

    def __init__(self, widths: dict[str, int]) -> None:
        self.widths = widths


def require_wide_caps(
    unsummed: Density, summed: Density, widths: Mapping[str, int], calibration: Calibration | None
) -> None:
    """`summed` has caps of these `widths`. `calibration` is None if it has no feasible point."""
    wider: dict[str, int] = {}
    for rewrite in (each for each in summed.rewrites if isinstance(each, Summation)):
        for x, domain in rewrite.domains.items():
            if not domain.is_capped.any():
                continue
            width = int(domain.counts[domain.is_capped].max())
            if calibration is None:  # every feasible value may lie past the cap
                needed = 4 * width if width < _MAX_BLIND_WIDTH else width
            else:
                with np.errstate(all="ignore"):
                    needed = _CapChecker(unsummed, calibration, widths, rewrite, x).estimate_width(
                        width
                    )
            wider |= {x.name: needed} if needed > width else {}
    if wider:
        raise CapTooLowError(wider)


class _CapChecker:
    def __init__(
        self,
        unsummed: Density,
        calibration: Calibration,
        widths: Mapping[str, int],
        summation: Summation,
        x: Variable,
    ) -> None:
        self._unsummed, self._calibration, self._widths = unsummed, calibration, widths
        self._summation, self._x, self._domain = summation, x, summation.domains[x]
        self._center = calibration.compute_point(calibration.center)
        self._log_tolerance = np.log(MAX_OMITTED_MASS / self._domain.is_capped.sum())

    def estimate_width(self, width: int) -> int:
        """Return `width` if it suffices."""
        domain, program = self._domain, Program([self._summation.definitions[self._x].ravel()])
        typical, extreme = (
            program(
                {**self._center, **{u: np.full(u.type.shape, level) for u in self._summation.noise}}
            )[0]
            for level in (0, _TAIL_NOISE)
        )
        draws = draw_priors(self._unsummed, _PRIOR_DRAW_COUNT, np.random.default_rng(0))
        prior_extreme = np.max([np.ravel(draw[self._x]) for draw in draws], axis=0)
        element, prior_element = (_find_highest(domain, each) for each in (extreme, prior_extreme))
        reach = self._scan_past_cap(typical, {element, prior_element}, width)
        deficit = self._measure_tail_deficit(element)
        if not reach and deficit > -self._log_tolerance:
            return width
        # The deficit grows about in proportion to the width, if the tail is exponential.
        growth = np.clip(-1.1 * self._log_tolerance / max(deficit, 1), *_GROWTH_LIMITS)
        return max(int(growth * width), reach)

    def _scan_past_cap(self, typical: np.ndarray, elements: set[int], width: int) -> int:
        """The width that takes in every point past the cap where the density is high, or rises."""
        x, lower = self._x, self._domain.lower
        program = Program([sum_discrete_variables(self._unsummed, self._widths, [x])[0].logp])
        others = {each: self._unsummed.initial_point[each] for each in self._unsummed.discrete}

        def compute_logp(element: int, value: int) -> float:
            values = typical.copy()
            values[element] = value
            point: Values = {**others, **self._center, x: values.reshape(x.type.shape)}
            return float(program(point)[0])

        step_count = np.log(_MAX_SCANNED_OFFSET / width) / np.log(_SCAN_RATIO)
        offsets = (width * _SCAN_RATIO ** np.arange(max(step_count, 2))).astype(int)
        reach = 0
        for element in elements:
            peak = compute_logp(element, typical[element])
            logp = np.array([compute_logp(element, lower[element] + offset) for offset in offsets])
            # The values from one offset to the next number about a quarter of it.
            is_heavy = logp + np.log(offsets / 4) > peak + self._log_tolerance
            is_heavy[1:] |= np.diff(logp) > _SCAN_RTOL * np.abs(logp[1:])
            reach = max(reach, int(_SCAN_RATIO**2 * offsets[is_heavy].max(initial=0)))
        return reach

    def _measure_tail_deficit(self, element: int) -> float:
        """How far the tail's log density is below the peak, at the best other parameters."""
        x, unsummed, calibration = self._x, self._unsummed, self._calibration
        in_tail = pt.switch(x.ravel()[element] >= self._domain.tail_start[element], 0.0, -np.inf)
        terms = {**unsummed.terms, x.name: unsummed.terms[x.name].sum() + in_tail}
        restricted = unsummed.apply_rewrite(Rewrite(), terms)
        try:
            tail, _ = sum_discrete_variables(restricted, self._widths)
        except ConflictError:
            return np.inf
        reparameterization = replace(calibration.reparameterization, density=tail)
        local = replace(calibration, reparameterization=reparameterization, ridge=None)

        def compute_objective(z: np.ndarray) -> tuple[float, np.ndarray]:
            logp, gradient = local.compute_logp_and_gradient(local.backward(z))
            return logp, local.pull_back_gradient(gradient)

        for _ in range(_OPTIMIZATION_ROUNDS if local.size else 0):
            z, gain = maximize_objective(compute_objective, local.size)
            local = replace(local, center=local.backward(z))
            if gain < 1:
                break
        peak, tail_peak = (
            each.compute_logp_and_gradient(each.center)[0] for each in (calibration, local)
        )
        return peak - tail_peak


def _find_highest(domain: Domain, values: np.ndarray) -> int:
    """The capped element whose value is furthest above its lower limit."""
    return int(np.argmax(np.where(domain.is_capped, values - domain.lower, -np.inf)))
