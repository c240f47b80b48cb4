"""Detection of the rounding step, and coverage of the intervals that depend on it."""

import numpy as np
import pytest

import hard_edges as he
from benchmarks.report_rates import simulate_coverage
from hard_edges.reports.rounding import infer_rounding_steps

X = np.random.default_rng(0).uniform(10.3, 59.7, 300)


@pytest.mark.parametrize(
    ("x", "step"),
    [
        (X, 0),
        (X.round(), 1),
        (X.round(3), 0.001),
        (np.append(X / 60, [1, 1, 1]).round(3), 0.001),
        (X.round() + 0.5, 1),
        (X.round(1) + 1.7e9, 0.1),
        (X.round(1).astype("float32").astype(float), 0.1),
        ((X * 100).round(-1), 10),
        ((X * 4).round() / 4, 0.25),
        ((X / 5).round() * 5, 5),
        (((X * 3).round() / 3).round(4), 1 / 3),
        (X.round() * 2.54, 2.54),
        (((X.round() - 32) / 1.8).round(1), 5 / 9),
        (np.array([float(f"{value:.0f}e-9") for value in X]), 1e-9),
        (np.array([20.0, 40.0]), 1),
        (np.array([0.2, 0.4, 0.6]), 0.1),
    ],
)
def test_rounding_step_is_detected(x, step):
    assert infer_rounding_steps(x) == pytest.approx(step, rel=5e-3, abs=1e-3 * step + 1e-11)


def test_rounding_step_varies_with_significant_figures():
    x = np.array([float(f"{value:.2g}") for value in X - 8])
    assert infer_rounding_steps(x)[[x.argmin(), x.argmax()]].tolist() == [0.1, 1]


@pytest.mark.parametrize("n", [40, 200, 1000])
def test_rounded_intervals_have_nominal_coverage(n):
    rng = np.random.default_rng(he.seed())
    he.checks.count_agrees(round(2 * sum(simulate_coverage(rng, n) for _ in range(15))), 30, 0.95)
