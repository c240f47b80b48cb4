"""`Gates`, against tabulated values, closed forms and dense quadrature."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import hard_edges as he
from hard_edges.paths import message_passing

TIMES, VALUES = np.array([0.25, 0.5, 0.75, 1.0]), np.array([0.05, 0.15, 0.5, 0.3])


def integrate_densely(times, lows, highs, start):
    """Return the log probability, means and sds, from 300 Gauss-Legendre nodes on each gate."""
    nodes, weights = special.roots_legendre(300)
    half_widths = (highs - lows)[:, None] / 2
    x, log_weights = lows[:, None] + half_widths * (nodes + 1), np.log(half_widths * weights)
    log_transitions = [
        stats.norm.logpdf(x[k + 1], x[k][:, None], np.sqrt(time_step))
        for k, time_step in enumerate(np.diff(times))
    ]
    log_prior = stats.norm.logpdf(x[0], 0, np.sqrt(times[0])) if start else 0
    forward = [log_weights[0] + log_prior]
    backward = [np.zeros(300)]
    for k in range(len(log_transitions)):
        forward_terms = forward[-1][:, None] + log_transitions[k]
        forward.append(log_weights[k + 1] + special.logsumexp(forward_terms, axis=0))
        backward_terms = log_transitions[-1 - k] + log_weights[-1 - k] + backward[-1]
        backward.append(special.logsumexp(backward_terms, axis=1))
    probabilities = special.softmax(np.add(forward, backward[::-1]), axis=1)
    mean = (probabilities * x).sum(axis=1)
    sd = np.sqrt((probabilities * (x - mean[:, None]) ** 2).sum(axis=1))
    return special.logsumexp(forward[-1]), mean, sd


@pytest.mark.parametrize(
    ("tolerance", "probability", "mean", "sd", "mode"),
    [
        (
            0.10,
            4.409805e-4,
            [0.050702, 0.153210, 0.492844, 0.302556],
            [0.057427, 0.057378, 0.057166, 0.057549],
            [0.125, 0.25, 0.4, 0.4],
        ),
        (
            0.05,
            2.830583e-5,
            [0.050169, 0.150825, 0.498178, 0.300660],
            [0.028829, 0.028822, 0.028795, 0.028844],
            [0.1, 0.2, 0.45, 0.35],
        ),
    ],
)
def test_gates_matches_tabulated_values(tolerance, probability, mean, sd, mode):
    gates = he.Gates(TIMES, VALUES, tolerance)
    assert np.exp(gates.log_probability) == pytest.approx(probability, rel=3e-7)
    assert_allclose([gates.mean(TIMES), gates.std(TIMES)], [mean, sd], atol=5e-7)
    assert_allclose(gates.mode(TIMES), mode)


@pytest.mark.parametrize("seed", range(8))
def test_gates_matches_dense_quadrature(seed):
    rng = np.random.default_rng(seed)
    times, tolerance = rng.uniform(0.02, 1, 5).cumsum(), 10 ** rng.uniform(-2, 0.5, 5)
    values = rng.normal(0, 30 if seed < 4 else 1, 5)
    start = (0, 0) if seed % 2 else None
    gates = he.Gates(times, values, tolerance, start=start)
    log_probability, mean, sd = integrate_densely(
        times, values - tolerance, values + tolerance, start
    )
    assert gates.log_probability == pytest.approx(log_probability, abs=1e-7)
    assert_allclose((gates.mean(times) - mean) / sd, 0, atol=1e-7)
    assert_allclose(gates.std(times), sd, rtol=1e-7)


def test_moments_between_knots_match_inactive_gates():
    gates = he.Gates([1, 2], [0.5, 3], [2, 1.5])
    times, lows, highs = np.array([[1, 1.3, 2, 2.5], [-1.5, -9, 1.5, -9], [2.5, 12, 4.5, 15]])
    _, mean, sd = integrate_densely(times, lows, highs, (0, 0))
    assert_allclose([gates.mean(times), gates.std(times)], [mean, sd], rtol=1e-8)


@pytest.mark.parametrize(("value", "tolerance"), [(0.3, 1), (40, 1), (-40, 39), (0, 1e6)])
def test_single_gate_matches_truncated_normal(value, tolerance):
    gates, q = he.Gates(1, value, tolerance), np.array([1e-6, 0.05, 0.5, 0.99])
    expected = stats.truncnorm(value - tolerance, value + tolerance)
    assert_allclose([gates.mean(1), gates.std(1)], [expected.mean(), expected.std()], 1e-7, 1e-10)
    assert_allclose(gates.ppf(q, 1), expected.ppf(q), atol=1e-6 * expected.std())
    assert stats.kstest(gates.sample(1, 20_000, rng=0), expected.cdf).pvalue > 1e-4


def test_gates_keeps_precision_in_far_tail():
    gates = he.Gates(1, 1e6 + 1, 1)
    assert gates.log_probability == pytest.approx(stats.norm.logsf(1e6), abs=1e-3)
    assert_allclose([gates.mean(1) - 1e6, gates.std(1)], 1e-6, rtol=1e-3)


@pytest.mark.parametrize("start", [(0, 0), None])
@pytest.mark.parametrize("tolerance", [1e-6, 1e-20])
def test_narrow_gates_converge_to_bridge(tolerance, start):
    gates = he.Gates(TIMES, VALUES, tolerance, scale=2, start=start)
    bridge, t = he.Bridge(TIMES, VALUES, scale=2, start=start), [0.1, 0.6, 3]
    assert gates.log_probability - 4 * np.log(2 * tolerance) == pytest.approx(bridge.log_likelihood)
    assert_allclose(gates.std(TIMES), tolerance / np.sqrt(3), rtol=1e-8)
    assert_allclose(gates.ppf([[0.05], [0.7]], t), bridge.ppf([[0.05], [0.7]], t), atol=1e-7)


def test_wide_gates_converge_to_prior():
    t = np.linspace(0.01, 1, 100)
    gates = he.Gates(t, np.sin(t), 1e9)
    assert gates.log_probability == pytest.approx(0, abs=1e-8)
    assert_allclose([gates.mean(t), gates.std(t)], [0 * t, np.sqrt(t)], atol=1e-8)


def test_log_probability_matches_sparre_andersen_theorem():
    n = 200
    gates = he.Gates(np.arange(1, n + 1), np.full(n, 1e4), 1e4)
    assert gates.log_probability == pytest.approx(stats.binom.logpmf(n, 2 * n, 0.5), abs=1e-8)


@pytest.mark.parametrize("time_step", [0, 5e-17, 1e-14])
def test_coincident_gates_equal_their_intersection(time_step):
    gates = he.Gates([0.3, 0.3 + time_step, 1], [0.2, 0.5, 0], 0.25)
    intersection, t = he.Gates([0.3, 1], [0.35, 0], [0.1, 0.25]), [0.1, 0.3, 0.5]
    assert gates.log_probability == pytest.approx(intersection.log_probability)
    assert_allclose(
        [gates.mean(t), gates.std(t)], [intersection.mean(t), intersection.std(t)], rtol=1e-6
    )


def test_gate_containing_start_has_no_effect():
    gates = he.Gates(0, 0.5, 1)
    assert gates.log_probability == 0
    assert_allclose([gates.mean(4), gates.std(4), gates.ppf(0.9, 0)], [0, 2, 0])


@pytest.mark.parametrize("start", [(0, 0), None])
def test_sample_matches_rejection_sampling(start):
    times, values = np.array([1, 1.02, 1.5, 3]), np.array([1, 1.4, 0.5, 2])
    tolerance, t = np.array([1, 0.8, 1, 1.5]), np.array([*times, 0.4, 1.2, 4])
    rng = np.random.default_rng(0)
    # Under a flat prior, the value at the first gate is uniform given that gate alone.
    origin, level = (start, 0) if start else ((1, 0), rng.uniform(0, 2, (200_000, 1)))
    proposed = he.Bridge(*origin, start=None).sample(t, 200_000, rng=rng) + level
    accepted = proposed[(np.abs(proposed[:, :4] - values) < tolerance).all(axis=1)]
    gates = he.Gates(times, values, tolerance, start=start)
    draws = gates.sample(t, 20_000, rng=rng)
    assert (np.abs(draws[:, :4] - values) <= tolerance).all()
    for contrast in [*np.eye(7), *np.diff(np.eye(7), axis=0)]:
        assert stats.ks_2samp(draws @ contrast, accepted @ contrast).pvalue > 1e-5
    for count_below in (accepted < gates.ppf(0.1, t)).sum(axis=0):
        assert stats.binomtest(count_below, len(accepted), 0.1).pvalue > 1e-5


@pytest.mark.parametrize("seed", range(20))
def test_mode_matches_bounded_least_squares(seed):
    rng = np.random.default_rng(seed)
    times, values = rng.uniform(0.1, 1, 30).cumsum(), rng.normal(size=30).cumsum().round()
    tolerance, start = rng.choice([0.5, 1, 3], 30), (0, 0) if seed % 2 else None
    differences = np.eye(30) - np.eye(30, k=-1)
    design = differences / np.sqrt(np.diff(times, prepend=0))[:, None]
    design = design if start else design[1:]
    bounds = (values - tolerance, values + tolerance)
    optimum = optimize.lsq_linear(design, np.zeros(len(design)), bounds, method="bvls", tol=1e-14)
    mode = he.Gates(times, values, tolerance, start=start).mode(times)
    assert_allclose(mode, optimum.x, atol=1e-7)


def test_mode_is_middle_of_feasible_constant_paths():
    assert_allclose(he.Gates([1, 2], [0, 1], 2, start=None).mode([0, 1, 5]), 0.5)


def test_gates_raises_when_width_exceeds_increment_resolution():
    with pytest.raises(ArithmeticError, match="cannot be integrated accurately"):
        he.Gates([1, 2], [0, 0], 1e20, start=None)


@pytest.mark.parametrize(
    ("constant", "value", "message"),
    [("TAIL_THRESHOLD", 1e-2, "truncated tail"), ("KERNEL_RADIUS", 3, "")],
)
def test_gates_detects_inaccurate_quadrature(monkeypatch, constant, value, message):
    monkeypatch.setattr(message_passing, constant, value)
    with pytest.raises(ArithmeticError, match=f"cannot be integrated accurately.*{message}"):
        he.Gates([1, 1.001, 2], [0, 0, 0], 5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: he.Gates([1, 1], [0, 3], 1), "time 1.0 do not overlap"),
        (lambda: he.Gates([1, 1], [0, 2], 1, start=None), "do not overlap"),
        (lambda: he.Gates([0, 1], [5, 5], 1), "outside a gate"),
        (lambda: he.Gates([1, 2], [0, 0], [1, 0]), "use `he.Bridge`"),
        (lambda: he.Gates([1, 2], [0, 0], -1), "`tolerance` cannot be negative"),
        (lambda: he.Gates([1, 2], [0, 0], np.inf), "`tolerance` has NaN or infinity"),
        (lambda: he.Gates(1, 0, 1).ppf(1e-9, 1), "away from 0"),
    ],
)
def test_gates_rejects_invalid_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("start", [(0, 0), None])
def test_compute_log_probability_matches_attribute(start):
    points = [0.5, 1, 3], [0.2, -1, 0.4], 0.3
    expected = he.Gates(*points, scale=0.7, start=start).log_probability
    actual = he.Gates.compute_log_probability(*points, scale=0.7, start=start)
    assert actual == pytest.approx(expected, abs=1e-8)
