"""`Grid`, against distributions with closed forms."""

import numpy as np
import pytest
from scipy import stats

import hard_edges as he


def test_grid_matches_correlated_normal():
    grid = he.Grid(
        lambda a, b: 1e4 + stats.norm.logpdf(a, 1, 2) + stats.norm.logpdf(b, a, 1.5),
        a=np.linspace(-15, 17, 300),
        b=np.linspace(-20, 22, 401),
    )
    assert list(grid) == ["a", "b"]
    for name, expected in [("a", stats.norm(1, 2)), ("b", stats.norm(1, 2.5))]:
        x = np.array([-50, -2, 1, 3.3, 50])
        assert grid[name].mean() == pytest.approx(expected.mean())
        assert grid[name].std() == pytest.approx(expected.std())
        assert grid[name].pdf(x) == pytest.approx(expected.pdf(x), abs=2e-4)
        assert grid[name].cdf(x) == pytest.approx(expected.cdf(x), abs=2e-4)
    assert grid.moments(lambda a, b: b - a) == pytest.approx((0, 1.5), abs=1e-9)


def test_grid_weights_uneven_cells_by_width():
    marginal = he.Grid(lambda x: -x, x=np.geomspace(1e-6, 40, 2000))["x"]
    assert (marginal.mean(), marginal.std()) == pytest.approx((1, 1), abs=1e-4)


def test_grid_matches_exact_window_posterior():
    edges = he.Edges.from_extremes(8, -0.4, 1.1, wall=(-3, 3))
    grid = he.Grid(
        lambda left, right: -8 * np.log(right - left),
        left=np.linspace(-3, -0.4, 500),
        right=np.linspace(1.1, 3, 400),
    )
    assert grid["left"].mean() == pytest.approx(edges.lower.mean(), abs=1e-4)
    assert grid["right"].std() == pytest.approx(edges.upper.std(), abs=1e-4)
    assert grid["left"].pdf(-0.39) == 0


UNIT_INTERVAL = np.linspace(0, 1, 50)


@pytest.mark.parametrize(
    ("log_density", "boundaries", "message"),
    [
        (lambda: 0, {}, "at least one parameter"),
        (lambda x: x, {"x": [0]}, "boundaries of `x`"),
        (lambda x: x, {"x": UNIT_INTERVAL[::-1]}, "boundaries of `x`"),
        (lambda x: x, {"x": [0, 1, np.inf]}, "boundaries of `x`"),
        (lambda x: np.log(x - 0.5), {"x": UNIT_INTERVAL}, "NaN"),
        (lambda x: np.log(0 * x), {"x": UNIT_INTERVAL}, "zero on the whole grid"),
        (lambda x: -1e5 * (x - 0.3) ** 2, {"x": UNIT_INTERVAL}, "cells finer"),
        (lambda **_: 0, dict.fromkeys("abcde", UNIT_INTERVAL), "the limit is"),
    ],
)
def test_grid_rejects_invalid_arguments(log_density, boundaries, message):
    with pytest.raises(ValueError, match=message):
        he.Grid(log_density, **boundaries)


@pytest.mark.parametrize("cell_count", [100, 103])
def test_grid_rejects_ridge_narrower_than_cells(cell_count):
    def compute_logp(a, b):
        return stats.norm.logpdf(a) + stats.norm.logpdf(a - b, 0, 0.005)

    with pytest.raises(ValueError, match="too coarse"):
        he.Grid(compute_logp, a=np.linspace(-5, 5, 101), b=np.linspace(-5, 5, cell_count + 1))


def test_grid_matches_normal_quantiles_and_normalizer():
    grid = he.Grid(lambda x: 500 - x**2 / 2, x=np.linspace(-8, 8, 4001))
    assert grid["x"].ppf([0.025, 0.5]) == pytest.approx([-1.959964, 0], abs=1e-5)
    assert grid.log_total == pytest.approx(500 + np.log(2 * np.pi) / 2, abs=1e-9)
