"""The planner's geometry holds in any units."""

import numpy as np
import pytest

from hard_edges.solver.ir.graph import Graph
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.planning.intervals import reduce_to_convex_hull
from hard_edges.solver.planning.linear_programs import find_chebyshev_center, normalize_polyhedron


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("column_count", [1, 2])
def test_row_reduction_preserves_extremes_of_linear_bound(unit, column_count):
    rng, graph = np.random.default_rng(0), Graph(check_bounds=True)
    X, y = unit * rng.normal(50, 1, (6000, column_count)), rng.exponential(size=6000)
    b = graph.add_parameter("b", np.zeros(column_count))
    reduced = reduce_to_convex_hull(graph, graph.intern_expression(y - X @ b))
    for value in rng.standard_cauchy((100, column_count)) / unit:
        (reduced_values,), all_values = Program([reduced])({b: value}), y - X @ value
        assert reduced_values.size < 300
        expected = pytest.approx([all_values.min(), all_values.max()], rel=1e-11)
        assert [reduced_values.min(), reduced_values.max()] == expected


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("is_bounded", [False, True])
def test_chebyshev_center_is_interior_with_degenerate_vertex(unit, is_bounded):
    end_faces = [np.eye(9)[0], -np.eye(9)[-1]][: 1 + is_bounded]
    matrix = np.vstack([np.diff(np.eye(9), axis=0), np.eye(9)[2:] - np.eye(9)[:-2], *end_faces])
    offset = unit * np.append(np.zeros(15), [-2500.1, 4000.3][: 1 + is_bounded])
    polyhedron, _ = find_chebyshev_center(normalize_polyhedron(matrix, offset))
    center = polyhedron.scales * polyhedron.origin
    assert (matrix @ center + offset).min() > 0.1 * unit
