"""The warnings in the result of *Your window*."""

import numpy as np
import pandas as pd
import pytest

from hard_edges.reports import window as report
from support.report_builders import build_axes


@pytest.mark.parametrize(
    ("x", "wall", "expected"),
    [
        (np.linspace(0, 1, 30), (-3, 3), "The data decide"),
        (np.linspace(0, 1, 30), (-3, 1.01), "decides the answer for: right."),
        ([0.5], (-3, 3), "decides the answer for: left, right."),
        ([0, 1], (-1e6, 1e6), "decides the answer for: left, right."),
        ([0, 0.5, 1], (-1e6, 1e6), "decides the sd of: left, right."),
        (1.7e9 + np.linspace(0, 1, 30), (0, 2e9), "The data decide"),
        ([0, 0.2013, 0.6, 1, 1], (-3, 3), "Warning: 2 stars share an extreme"),
        ([*np.linspace(0, 1, 30), -99.99], (-100, 3), "widest gap in 'x': row 32."),
    ],
)
def test_message_reports_wall_influence_ties_and_gaps(x, wall, expected):
    axes = build_axes(x, wall=wall)
    summary = pd.DataFrame(1.0, ["left", "right"], ["mean", "sd", "median", "lower_95", "upper_95"])
    influence = report.wall_influence(axes, [axes[0].posterior("flat")])
    paragraphs = report.window_in_words(axes, summary, report.uniformity(axes), influence)
    assert expected in " ".join(paragraphs)
