"""MCMC fits of `he.models` against the exact posteriors, in cases that no chapter covers."""

import numpy as np
import pymc as pm
import pytest

import hard_edges as he
from hard_edges.window import Extremes, RoundedEdges


@pytest.mark.parametrize(("n", "prior"), [(2, "sequential"), (10**9, "flat")])
def test_window_fit_matches_edges_with_wall_per_axis(n, prior):
    axes, walls = [Extremes(n, 0.0, 1.0), Extremes(n, 110.0, 150.0)], [(-3, 3), (100, 200)]
    fit = pm.sample(4000, model=he.models.window(*axes, wall=walls, prior=prior), **he.sampling())
    x, y = (
        he.Edges.from_extremes(*axis, wall=wall, prior=prior)
        for axis, wall in zip(axes, walls, strict=True)
    )
    he.checks.diagnose(fit, min_ess=1000)
    exact = {"left": x.lower, "right": x.upper, "bottom": y.lower, "top": y.upper}
    assert len(he.checks.agree(fit, exact)) == 4


def test_window_fit_matches_rounded_edges():
    edges = RoundedEdges(np.random.default_rng(0).uniform(10.3, 59.7, 200).round(), 1, wall=(0, 60))
    fit = pm.sample(2000, model=he.models.window(edges.extremes, wall=(0, 60)), **he.sampling())
    he.checks.agree(fit, {"left": edges.lower, "right": edges.upper})


@pytest.mark.parametrize("start", [None, (1.7e9 - 60, 1002.0)])
def test_spline_fit_matches_gates_for_ill_conditioned_points(start):
    times = 1.7e9 + np.array([70, 0, 31.5, 70, 33])
    values, tolerance = [1003, 1000, 1001, 1003.5, 1001.4], [1, 2, 1e-6, 0.8, 0.7]
    grid = 1.7e9 + np.array([100, -60, 32, 70, 10, 10, -5])
    options = {"scale": 0.3, "start": start}
    model = he.models.spline(times, values, tolerance, grid=grid, **options)
    fit = pm.sample(2000, model=model, **he.sampling())
    gates, knots = he.Gates(times, values, tolerance, **options), np.unique(times)
    he.checks.diagnose(fit, min_ess=1000)
    he.checks.agree(fit, {"path": (gates.mean(grid), gates.std(grid))})
    he.checks.agree(fit, {"height": (gates.mean(knots), gates.std(knots))})
