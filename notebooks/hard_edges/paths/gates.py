"""Brownian motion constrained to an interval (a gate) at each observed time.

Write the path as its mode, the taut string, plus a deviation u. The Brownian density factors into
the mode's density, a Brownian density for u, and exp(-multiplier * u) at each active constraint,
where `multiplier` is its Lagrange multiplier. Every gate contains u = 0, so nothing underflows
however far the data are from the prior. The deviations at the gates form a Markov chain, which the
forward-backward algorithm integrates by quadrature.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import log

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import convert_to_floats
from .knots import KnotPosterior
from .message_passing import Factor, Message, PointMass
from .piecewise_polynomial import (
    WEIGHTS,
    PiecewisePolynomial,
    QuadratureError,
    compute_nodes,
    merge_breakpoints,
)
from .taut_string import compute_taut_string
from .validation import Start, merge_gates, validate_probabilities

_MIN_TAIL_PROBABILITY = 1e-6
_MAX_LOG_DECAY = 60.0  # a gate is truncated where exp(-multiplier * u) falls to exp(-60)
_RELATIVE_TOLERANCE = 1e-6


@contextmanager
def _add_error_context() -> Iterator[None]:
    try:
        yield
    except QuadratureError as error:
        raise QuadratureError(f"The gates cannot be integrated accurately: {error}.") from None


class Gates(KnotPosterior):
    """The exact posterior of Brownian motion that passes within a tolerance of each point.

    It has SciPy's distribution methods and ``mode``, each of which takes any times ``t`` as its
    last argument. It integrates numerically, to six digits or better, at a cost that is linear in
    the number of points.

    Parameters
    ----------
    times : array_like
        Observation times, in any order. Gates that share a time are intersected.
    values : array_like
        The centre of the gate at each time.
    tolerance : array_like
        The gates' positive half-width: one number, or one for each point.
    scale : float, default 1.0
        The path's standard deviation per root unit of time.
    start : (float, float) or None, default (0, 0)
        A known initial (time, value), or None for a flat prior on the level.

    Attributes
    ----------
    log_probability : float
        The log probability that a prior path passes every gate. With ``start=None`` the
        probability is integrated over the initial value, so it has the unit of ``values``.

    Raises
    ------
    ValueError
        If gates at one time do not overlap or exclude the start, if a time is before the start, or
        if an argument is not finite or has the wrong shape or sign.
    ArithmeticError
        If the quadrature cannot reach six digits.

    Examples
    --------
    >>> import hard_edges as he
    >>> times, values = [0.25, 0.5, 0.75, 1], [0.05, 0.15, 0.5, 0.3]
    >>> gates = he.Gates(times, values, 0.05)
    >>> gates.mean(times).round(3)
    array([0.05 , 0.151, 0.498, 0.301])
    >>> round(gates.log_probability, 3)
    -10.472
    """

    def __init__(
        self,
        times: ArrayLike,
        values: ArrayLike,
        tolerance: ArrayLike,
        *,
        scale: float = 1.0,
        start: Start = (0, 0),
    ) -> None:
        self._prepare_gates(times, values, tolerance, scale, start)
        with _add_error_context():
            self._run_forward_pass()
            self._run_backward_pass()
            log_mass, mean_deviations = self._integrate_knot_moments()
        self._means = self._centers + (self._mode_offsets + self._scale * mean_deviations)
        self.log_probability = float(log_mass + self._mode_logp)

    @classmethod
    def compute_log_probability(
        cls,
        times: ArrayLike,
        values: ArrayLike,
        tolerance: ArrayLike,
        *,
        scale: float = 1.0,
        start: Start = (0, 0),
    ) -> float:
        """Compute ``log_probability`` alone, from the arguments of ``Gates``.

        Only the forward pass runs. It takes a third of the time, and skips the accuracy checks
        that need both passes.
        """
        gates = cls.__new__(cls)
        gates._prepare_gates(times, values, tolerance, scale, start)
        with _add_error_context():
            gates._run_forward_pass()
        if not gates._forward:
            return gates._mode_logp
        last_message = gates._forward[gates._knots.size - 1]
        return last_message.log_scale + log(last_message.polynomial.total) + gates._mode_logp

    def mode(self, t: ArrayLike) -> np.ndarray:
        """Return the most probable path, which is a taut string through the gates.

        If several constant paths pass every gate, the middle one is returned.

        Parameters
        ----------
        t : array_like
            Times, none of them before a known start.

        Returns
        -------
        float or ndarray
            The mode, with the shape of ``t``.

        Examples
        --------
        >>> import hard_edges as he
        >>> times = [0.25, 0.5, 0.75, 1]
        >>> he.Gates(times, [0.05, 0.15, 0.5, 0.3], 0.05).mode(times).round(3)
        array([0.1 , 0.2 , 0.45, 0.35])
        """
        return self._interpolate_knots(self._knot_modes, self._validate_times(t))

    def ppf(self, q: ArrayLike, t: ArrayLike) -> np.ndarray:
        q = validate_probabilities(q)
        if (is_extreme := (q < _MIN_TAIL_PROBABILITY) | (q > 1 - _MIN_TAIL_PROBABILITY)).any():
            raise ValueError(
                f"`q` must be at least {_MIN_TAIL_PROBABILITY} away from 0 and from 1, "
                f"got {q[is_extreme][0]}."
            )
        deviations = self._evaluate_marginals(PiecewisePolynomial.ppf, q, t, 0.0)
        return self.mode(t) + self._scale * deviations

    def cdf(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        deviations = self._compute_deviations(x, t)
        return self._evaluate_marginals(PiecewisePolynomial.cdf, deviations, t, deviations >= 0)

    def pdf(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        deviations = self._compute_deviations(x, t)
        start_density = np.where(deviations == 0, np.inf, 0.0)
        density = self._evaluate_marginals(PiecewisePolynomial.pdf, deviations, t, start_density)
        return density / self._scale

    def _prepare_gates(
        self, times: ArrayLike, values: ArrayLike, tolerance: ArrayLike, scale: float, start: Start
    ) -> None:
        """Validate the arguments, find the mode, and express the gates as deviations from it."""
        super().__init__(scale, start)
        self._knots, self._centers, lower, upper = merge_gates(
            times, values, tolerance, self._start
        )
        self._mode_offsets, slopes = compute_taut_string(self._knots, self._centers, lower, upper)
        self._knot_modes = self._centers + self._mode_offsets

        # Deviations are in units of `scale`.
        slopes = slopes / self._scale
        self._increment_sds = np.sqrt(np.diff(self._knots))
        self._multipliers = -np.diff(slopes, prepend=0.0, append=0.0)
        self._lower_bounds = (lower - self._mode_offsets) / self._scale
        self._upper_bounds = (upper - self._mode_offsets) / self._scale
        self._first_free_index = 0 if self._start is None else 1
        log_jacobian = log(self._scale) if self._start is None else 0.0
        self._mode_logp = float(log_jacobian - np.sum((slopes * self._increment_sds) ** 2) / 2)

    def _run_forward_pass(self) -> None:
        """Compute each free knot's message from the gates up to and including it."""
        self._forward: dict[int, Message] = {}
        for k in range(self._first_free_index, self._knots.size):
            low, high = self._lower_bounds[k], self._upper_bounds[k]
            multiplier = self._multipliers[k]
            if multiplier * high > _MAX_LOG_DECAY:
                high = _MAX_LOG_DECAY / multiplier
            if multiplier * low > _MAX_LOG_DECAY:
                low = _MAX_LOG_DECAY / multiplier
            factors = [(self._get_forward_message(k - 1), self._increment_sds[k - 1])] if k else []
            self._forward[k] = Message.from_product(factors, low, high, multiplier)

    def _run_backward_pass(self) -> None:
        """Compute each free knot's message from its own gate and the later ones."""
        last_index = self._knots.size - 1
        self._backward: dict[int, Message] = {}
        for k, forward in reversed(self._forward.items()):
            factors = [(self._backward[k + 1], self._increment_sds[k])] if k < last_index else []
            self._backward[k] = Message.from_product(
                factors, forward.low, forward.high, self._multipliers[k]
            )

    def _get_forward_message(self, k: int) -> Message | PointMass:
        return self._forward[k] if k >= self._first_free_index else PointMass()

    def _integrate_knot_moments(self) -> tuple[float, np.ndarray]:
        """Set the knots' variances and covariances. Return the log mass and the mean deviations."""
        knot_count = self._knots.size
        means, self._variances, self._covariances = np.zeros((3, knot_count))
        log_masses = []
        for k, forward in reversed(self._forward.items()):
            backward, has_next = self._backward[k], k + 1 < knot_count
            candidates = forward.polynomial.breakpoints, backward.polynomial.breakpoints
            breakpoints = merge_breakpoints(backward.low, backward.high, *candidates)
            x = compute_nodes(breakpoints[:-1], breakpoints[1:]).ravel()
            weights = (np.diff(breakpoints)[:, None] * WEIGHTS).ravel()
            density = forward_density = forward.polynomial(x)
            log_scale = forward.log_scale
            if has_next:
                next_message, sd = self._backward[k + 1], self._increment_sds[k]
                x_indices, next_x, terms = next_message.compute_convolution_terms(x, sd)
                density = forward_density * np.bincount(x_indices, terms.sum(axis=1), x.size)
                log_scale += next_message.log_scale
            mass = weights @ density
            self._check_truncated_tails(k, density)
            log_masses.append(log_scale + log(mass))
            probabilities = weights * density / mass
            means[k] = probabilities @ x
            self._variances[k] = probabilities @ (x - means[k]) ** 2
            if has_next:
                weighted_x = (weights * forward_density / mass * (x - means[k]))[x_indices]
                self._covariances[k] = weighted_x @ np.vecdot(terms, next_x - means[k + 1])
        # Every knot gives the same mass from a different pair of messages.
        if log_masses and not np.ptp(log_masses) <= _RELATIVE_TOLERANCE:
            raise QuadratureError("the forward and backward passes disagree")
        return log_masses[0] if log_masses else 0.0, means

    def _check_truncated_tails(self, k: int, density: np.ndarray) -> None:
        """Raise unless `density` is negligible at each end where gate `k` was truncated."""
        message = self._backward[k]
        is_truncated = [message.low > self._lower_bounds[k], message.high < self._upper_bounds[k]]
        if not (density[[0, -1]] * is_truncated <= _RELATIVE_TOLERANCE * density.max()).all():
            raise QuadratureError(
                f"the posterior at time {self._knots[k]} has mass in a truncated tail"
            )

    def _compute_deviations(self, x: ArrayLike, t: ArrayLike) -> np.ndarray:
        return (convert_to_floats("x", x) - self.mode(t)) / self._scale

    def _evaluate_marginals(
        self,
        method: Callable[[PiecewisePolynomial, np.ndarray], np.ndarray],
        x: np.ndarray,
        t: ArrayLike,
        start_result: ArrayLike,
    ) -> np.ndarray:
        """Apply `method` to each distinct time's marginal; use `start_result` at a known start."""
        x, times = np.broadcast_arrays(x, self._validate_times(t))
        order = times.argsort(axis=None)
        unique_times, first_indices = np.unique(times.flat[order], return_index=True)
        result = np.full(times.shape, start_result, dtype=float)
        for time, indices in zip(unique_times, np.split(order, first_indices)[1:], strict=True):
            if self._start is None or time > self._start[0]:
                result.flat[indices] = method(self._compute_marginal(time), x.flat[indices])
        return result[()]

    def _compute_marginal(self, time: float) -> PiecewisePolynomial:
        """Return the unnormalised posterior density of the deviation at `time`."""
        k = int(self._knots.searchsorted(time, side="right"))
        factors: list[Factor] = []
        if k > 0:
            factors.append((self._get_forward_message(k - 1), np.sqrt(time - self._knots[k - 1])))
        if k < self._knots.size:
            factors.append((self._backward[k], np.sqrt(self._knots[k] - time)))
        return Message.from_product(factors).polynomial

    def _sample_knots(self, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        deviations = np.zeros(size)
        sds = np.append(self._increment_sds, np.inf)  # the last knot is unconditioned
        for k in reversed(range(self._knots.size)):
            deviations = self._get_forward_message(k).sample_conditional(deviations, sds[k], rng)
            yield self._knot_modes[k] + self._scale * deviations
