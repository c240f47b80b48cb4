"""The false-alarm rate of the checks for Brownian motion."""

import numpy as np

from benchmarks.report_rates import simulate_walk_alarm
from support.report_builders import get_brownian_alarms


def test_false_alarm_rate_for_brownian_series():
    rng = np.random.default_rng(0)
    alarm_count = 0
    for n in [2, 10, 40, 200] * 25:
        paths = rng.normal(size=(3, n)).cumsum(axis=1)
        alarm_count += bool(get_brownian_alarms(paths[0]))
        alarm_count += bool(get_brownian_alarms(paths[1] + rng.normal(0, 2, n), error=2))
        alarm_count += bool(get_brownian_alarms(paths[2] + rng.uniform(-3, 3, n), tolerance=3))
    assert alarm_count <= 10  # exceeded with probability 3e-4 at a rate of 1%


def test_false_alarm_rate_for_rounded_walks():
    rng = np.random.default_rng(0)
    alarm_count = sum(
        simulate_walk_alarm(rng, 60, scale, is_scale_known=True, tolerance=0.5)
        for scale in [0.05, 0.2] * 30
    )
    assert alarm_count <= 4  # exceeded with probability 4e-4 at a rate of 1%
