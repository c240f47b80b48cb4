"""The power of the checks for Brownian motion."""

import numpy as np

from support.report_builders import get_brownian_alarms


def test_each_check_detects_its_alternative():
    rng = np.random.default_rng(0)
    increments, t = rng.normal(size=400), np.arange(400)
    walk = increments.cumsum()
    assert "too large" in get_brownian_alarms(walk, scale=2)
    assert "jump" in get_brownian_alarms(walk + 10 * (t > 200))
    assert "roughness" in get_brownian_alarms((increments * t / 230).cumsum())
    assert "drift" in get_brownian_alarms(walk + t / 2)
    assert "depend on the last" in get_brownian_alarms(walk + rng.normal(0, 2, 400), scale=3)
