"""From one calibrated peak to all the modes that hold mass."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from ...ir.interpreter import Values
from ...tolerances import UNBOUNDED
from ..calibrator import calibrate_near_mode, retune_calibration
from ..initialization import project_point
from ..prior_draws import draw_priors
from ..state import Calibration
from .barriers import measure_barrier
from .funnels import fit_variational_components
from .masses import Component, estimate_shares, fit_component
from .peaks import find_peaks, polish_peak
from .target import Target

MIN_SHARE = 1e-3
_PRIOR_DRAW_COUNT = 64
# NUTS visits a mode of share w behind a valley of depth d about 1,300 w exp(-d) times in 4,000
# draws. It must do so three times, and no valley outside these depths is in doubt.
_MIN_VISIT_RATE = 0.002
_DEPTH_LIMITS = (1.0, 2.5)
_NEAR_DISTANCE = 3.0  # in sds, beyond the radius of a typical draw
_MIN_START_SHARE = 0.05


class PeakKind(Enum):
    """A funnel's density rises without limit into its `NECK`, while its mass is in the `BULK`."""

    MAXIMUM, BULK, NECK = range(3)


class Mode(NamedTuple):
    """`barrier` is 0 if NUTS can cross from the dominant mode, and inf if the support has a gap."""

    calibration: Calibration
    share: float
    barrier: float
    is_start: bool  # whether the calibration that was searched from stands for this mode
    kind: PeakKind
    is_separate: bool  # whether the barrier is between two modes, and not along a funnel


def locate_dominant_mode(
    calibration: Calibration, rng: np.random.Generator
) -> tuple[Calibration, list[Mode]]:
    """Search from `calibration`, and move it to the dominant mode. Return it, and all the modes."""
    density = calibration.reparameterization.density
    starts = [
        density.initial_point,
        *draw_priors(density, _PRIOR_DRAW_COUNT, np.random.default_rng(0)),
    ]
    modes = _search_modes(calibration, starts)
    start = next(mode for mode in modes if mode.is_start)
    is_refused = any(mode.is_separate for mode in modes)
    if is_refused or (start.share > _MIN_START_SHARE and not start.barrier):
        return calibration, modes
    if modes[0].kind is not PeakKind.MAXIMUM:  # the optimiser would run into the funnel's neck
        return retune_calibration(modes[0].calibration, rng), []
    # Recalibrating retunes the transforms, so known modes are kept as values of the variables.
    starts[:0] = [calibration.compute_point(mode.calibration.center) for mode in modes]
    if moved := calibrate_near_mode(modes[0].calibration, rng):
        calibration, modes = moved, _search_modes(moved, starts)
    if any(mode.is_start and mode.barrier for mode in modes):
        return modes[0].calibration, modes
    return calibration, modes


def _search_modes(calibration: Calibration, starts: Sequence[Values]) -> list[Mode]:
    """Return the modes that hold `MIN_SHARE` or more, dominant first, and that of `calibration`."""
    rng, target = np.random.default_rng(0), Target(calibration)

    def find_barrier(first: Component, second: Component, share: float) -> float:
        limit = float(np.clip(np.log(share / _MIN_VISIT_RATE), *_DEPTH_LIMITS))
        depth = measure_barrier(target, first, second, limit, rng)
        return depth if depth >= limit else 0.0

    with np.errstate(all="ignore"):
        starts = starts[: int(len(starts) * target.effort)]
        draws = np.array([project_point(calibration, point) for point in starts])
        draws = np.where(np.abs(draws) < UNBOUNDED, draws, calibration.center)
        fitted = _fit_components(target, draws, rng)
        fitted.sort(key=lambda pair: np.linalg.norm(pair[0].center))
        origin = Component(np.zeros(target.size), np.ones(target.size))
        components = [origin, *(component for component, _ in fitted)]
        origin_kind = PeakKind.MAXIMUM if polish_peak(target, origin)[1] else PeakKind.NECK
        kinds = [origin_kind, *(kind for _, kind in fitted)]
        shares, start = estimate_shares(target, components, rng), 0
        # The start and its own peak are one mode, which the better fit of the two stands for.
        max_distance = _NEAR_DISTANCE + np.sqrt(target.size)
        is_near = fitted and np.linalg.norm(components[1].center) < max_distance
        if is_near and not find_barrier(components[0], components[1], 1):
            start = int(shares[:2].argmax())
            shares[start], shares[1 - start] = shares[:2].sum(), 0
            kinds[start] = kinds[1 - start] if kinds[start] is PeakKind.NECK else kinds[start]
        dominant, modes = int(shares.argmax()), []
        for index in np.argsort(-shares, kind="stable").tolist():
            component, share = components[index], float(shares[index])
            if share >= MIN_SHARE or index == start:
                barrier = find_barrier(components[dominant], component, share)
                is_separate = (
                    barrier > 0 and share >= MIN_SHARE and kinds[index] is not PeakKind.NECK
                )
                local = target.convert_to_calibration(*component)
                modes.append(Mode(local, share, barrier, index == start, kinds[index], is_separate))
        return modes


def _fit_components(
    target: Target, prior_draws: np.ndarray, rng: np.random.Generator
) -> list[tuple[Component, PeakKind]]:
    """Fit a component at each peak and, if any is a funnel's neck, in each funnel's bulk."""
    fitted = []
    for peak in find_peaks(target, prior_draws, rng):
        component = fit_component(target, peak, rng)
        end, is_maximum = polish_peak(target, component)
        if not is_maximum:  # the first optimisation may only have stopped short
            refitted = fit_component(target, end, rng)
            is_maximum = polish_peak(target, refitted)[1]
            component = refitted if is_maximum else component
        fitted.append((component, PeakKind.MAXIMUM if is_maximum else PeakKind.NECK))
    if any(kind is PeakKind.NECK for _, kind in fitted):
        bulks = fit_variational_components(target, prior_draws, rng)
        fitted += [(component, PeakKind.BULK) for component in bulks]
    return fitted
