"""`RoundedEdges`, against grid quadrature and its limiting cases."""

import numpy as np
import pytest
from scipy import stats

import hard_edges as he
from hard_edges.window import RoundedEdges, RoundedExtremes


@pytest.mark.parametrize("prior", ["flat", "sequential"])
@pytest.mark.parametrize("x", [[0, 1], [0, 0, 0, 1, 1], [0, 1, 1, 2, 4, 4, 4], [0, 3] + [1, 2] * 9])
def test_rounded_edges_matches_grid_quadrature(x, prior):
    def compute_logp(left, right):
        window = stats.uniform(left, right - left)
        logp = sum(np.log(window.cdf(value + 0.5) - window.cdf(value - 0.5)) for value in x)
        return logp - (prior == "sequential") * np.log(6 - left)

    edges = RoundedEdges(x, 1, wall=(-2, 6), prior=prior)
    fractions = np.linspace(0, 1, 401) ** 2
    grid = he.Grid(
        compute_logp,
        left=(0.5 - 2.5 * fractions)[::-1],
        right=max(x) - 0.5 + (6.5 - max(x)) * fractions,
    )
    for edge, marginal in [(edges.lower, grid["left"]), (edges.upper, grid["right"])]:
        expected = [marginal.mean(), marginal.std(), *marginal.interval(0.95)]
        assert [edge.mean(), edge.std(), *edge.interval(0.95)] == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("n", [3, 1000])
def test_rounded_edges_converges_to_edges_for_small_step(n):
    x = np.linspace(0, 1, n)
    rounded, exact = RoundedEdges(x, 1e-9, wall=(-1e6, 2)), he.Edges(x, wall=(-1e6, 2))
    for edge, exact_edge in [(rounded.lower, exact.lower), (rounded.upper, exact.upper)]:
        expected = [exact_edge.std(), *exact_edge.interval(0.99)]
        assert [edge.std(), *edge.interval(0.99)] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1, 1.7e9)])
def test_rounded_edge_follows_outer_cell_count_for_large_n(unit, offset):
    extremes = RoundedExtremes(10**7, offset, offset + 10 * unit, (200_000, 800_000), (unit, unit))
    edge = RoundedEdges(extremes, wall=(offset - 50 * unit, offset + 50 * unit)).lower
    assert (edge.median() - offset) / unit == pytest.approx(0.3, abs=1e-5)
    assert edge.std() / unit == pytest.approx(0.2 * np.sqrt(1 / 2e5 + 1 / 9e6), rel=1e-3)


@pytest.mark.parametrize(
    ("x", "step"), [([1, 1], 1), ([1, 2], 5), ([1, 2], 0), ([1, 2], [1, 1, 1])]
)
def test_rounded_edges_rejects_invalid_step(x, step):
    with pytest.raises(ValueError, match="step"):
        RoundedEdges(x, step, wall=(-9, 9))
