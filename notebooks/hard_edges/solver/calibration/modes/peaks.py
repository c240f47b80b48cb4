"""Find the local maxima of a posterior, from starts spread over its prior."""

import numpy as np

from ...tolerances import MAX_MODES
from .barriers import measure_straight_depths
from .masses import Component, estimate_rough_log_masses
from .optimization import maximize_batch
from .target import Target

_SCAN_POINTS, _MAX_SCANNED_AXES, _MAX_SCAN_DISTANCES = 2048, 64, 40
_SCAN_STARTS, _LOCAL_STARTS = 24, 16
_MAX_ITERATIONS, _POLISH_ITERATIONS = 50, 20
_MAX_GAIN = 2.0
_TAIL_STRETCH = 2.5
_MIN_PEAKS, _MAX_PEAKS = MAX_MODES + 1, 8
_MERGE_DISTANCE, _MERGE_DEPTH = 0.02, 0.5
_NEGLIGIBLE_LOG_MASS = -20.0  # relative to the heaviest peak


def find_peaks(target: Target, prior_draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the distinct peaks that may hold mass. `prior_draws` are unconstrained vectors."""
    local_count = int(_LOCAL_STARTS * target.effort)
    starts = [
        np.zeros((1, target.size)),
        target.convert_from_unconstrained(prior_draws[::2]),
        _maximize_at_prior_scale(target, prior_draws),
        np.geomspace(2, 300, local_count)[:, None] * rng.normal(size=(local_count, target.size)),
        scan_axes(target, prior_draws, rng),
    ]
    points, values = maximize_batch(
        lambda z, _: target.compute_peak_objective_and_gradient(z),
        np.vstack(starts),
        _MAX_ITERATIONS,
    )
    # Density alone would favour the neck of a funnel, which holds no mass.
    points = target.wrap_angles(points[values > -np.inf])
    log_masses = estimate_rough_log_masses(target, points, rng)
    order = np.argsort(-log_masses)
    threshold = log_masses.max(initial=-np.inf) + _NEGLIGIBLE_LOG_MASS - target.size
    return _select_distinct(target, points[order[log_masses[order] > threshold]])


def polish_peak(target: Target, component: Component) -> tuple[np.ndarray, bool]:
    """Maximise at `component`'s scale. Return the result, and whether its centre was a maximum."""

    def compute_objective(u: np.ndarray, _rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, gradients = target.compute_peak_objective_and_gradient(
            component.center + component.scale_offsets(u)
        )
        return values, component._replace(root=component.root.T).scale_offsets(gradients)

    origin = np.zeros((1, target.size))
    (end,), (value,) = maximize_batch(compute_objective, origin, _POLISH_ITERATIONS)
    gain = value - target.compute_peak_objective_and_gradient(component.center[None])[0][0]
    return component.center + component.scale_offsets(end), gain < _MAX_GAIN + target.size / 4


def _maximize_at_prior_scale(target: Target, prior_draws: np.ndarray) -> np.ndarray:
    """Maximise from half of the draws without the start's scale, which may not suit other modes."""
    rescaled = target.rescale_to_prior(prior_draws)
    points, _ = maximize_batch(
        lambda z, _: rescaled.compute_logp_and_gradient(z),
        rescaled.convert_from_unconstrained(prior_draws[1::2]),
        _MAX_ITERATIONS // 2,
    )
    return target.convert_from_unconstrained(rescaled.convert_to_unconstrained(points))


def scan_axes(target: Target, prior_draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move one coordinate at a time across its prior, and return the best local maxima."""
    center = target.convert_to_unconstrained(np.zeros(target.size))
    axes = rng.permutation(target.size)[: int(_MAX_SCANNED_AXES * target.effort)]
    count = max(6, int(_SCAN_POINTS * target.effort**2 / axes.size))
    distances = np.geomspace(2, 3000, min(count // 6, _MAX_SCAN_DISTANCES))
    levels = np.linspace(0, 1, count - 2 * distances.size)
    lines = []
    for axis in axes:
        direction = target.get_axis_direction(axis)
        length, quantiles = np.linalg.norm(direction), np.quantile(prior_draws[:, axis], levels)
        # The draws are too few to reach the prior's tails, so every third point goes further out.
        quantiles[1::3] += (_TAIL_STRETCH - 1) * (quantiles[1::3] - np.median(quantiles))
        offsets = quantiles - center[axis]
        positions = np.sort(np.concatenate([offsets * length, distances, -distances, [0]]))
        lines.append(np.outer(positions, direction / length))
    points = np.array(lines)
    values = target.compute_peak_objective(points)
    padded = np.pad(values, [(0, 0), (1, 1)], constant_values=-np.inf)
    is_maximum = (values > padded[:, :-2]) & (values >= padded[:, 2:])
    return points[is_maximum][np.argsort(-values[is_maximum])[: int(_SCAN_STARTS * target.effort)]]


def _select_distinct(target: Target, points: np.ndarray) -> np.ndarray:
    """Drop each point that has no valley between it and an earlier one."""
    peaks: list[np.ndarray] = []
    while len(points) and len(peaks) < max(_MIN_PEAKS, _MAX_PEAKS * target.effort):
        peaks.append(points[0])
        points = points[np.linalg.norm(points - peaks[-1], axis=1) > _MERGE_DISTANCE]
        if len(points):
            points = points[measure_straight_depths(target, peaks[-1], points) > _MERGE_DEPTH]
    return np.reshape(peaks, (-1, target.size))
