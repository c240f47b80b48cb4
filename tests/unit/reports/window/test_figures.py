"""The figures of *Your window*."""

import numpy as np
from matplotlib.figure import Figure

from hard_edges.reports.window import draw_evenness, uniformity
from support.report_builders import build_axes


def test_curve_exits_band_exactly_when_density_check_fails():
    outcomes = set()
    for exponent in np.linspace(1, 1.6, 13):
        (axis,) = build_axes(np.linspace(0, 1, 300) ** exponent)
        checks = uniformity([axis])
        ax = draw_evenness(Figure().subplots(), axis, checks)
        exits_band = np.abs(ax.lines[-1].get_ydata()).max() > -ax.patches[0].get_y()
        assert exits_band == checks["alarm"].iloc[0]
        outcomes.add(exits_band)
    assert outcomes == {True, False}
