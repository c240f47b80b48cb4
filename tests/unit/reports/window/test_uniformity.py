"""The false-alarm rate and the power of the uniformity checks."""

import numpy as np

from benchmarks.report_rates import simulate_uniformity_alarm
from hard_edges.reports.window import uniformity
from support.report_builders import build_axes


def get_alarms(*columns):
    checks = uniformity(build_axes(*columns))
    return " ".join(checks.index[checks["alarm"]])


def test_false_alarm_rate_for_exact_stars():
    rng = np.random.default_rng(0)
    alarm_count = sum(bool(get_alarms(*rng.random((2, n)))) for n in [3, 10, 40, 200] * 75)
    assert alarm_count <= 10  # exceeded with probability 3e-4 at a rate of 1%


def test_false_alarm_rate_for_rounded_stars():
    rng = np.random.default_rng(0)
    assert sum(simulate_uniformity_alarm(rng, n) for n in [10, 100, 3000] * 100) <= 10


def test_each_check_detects_its_alternative():
    rng = np.random.default_rng(0)
    x, y = rng.random((2, 2000))
    assert "uneven density from bottom" in get_alarms(x, rng.normal(size=2000))
    assert "empty stretch from left" in get_alarms(x[np.abs(x - 0.5) > 0.01])
    assert "tilt" in get_alarms(x[:12], x[:12])
    checkerboard = (x * 4 // 1 + y * 4 // 1) % 2 == 0
    assert "patches" in get_alarms(x[checkerboard], y[checkerboard])


def test_gap_check_ignores_rounding():
    assert "empty" not in get_alarms(np.random.default_rng(0).random(50_000).round(3))
