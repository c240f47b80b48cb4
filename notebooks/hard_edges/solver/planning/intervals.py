"""From many bounds on the elements of one variable to one interval for each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable
from scipy import linalg, spatial, stats

from ..constraints.bounds import LOWER, SIDES, Bound
from ..constraints.linearity import extract_coefficients, is_affine
from ..ir.graph import Graph
from ..tolerances import HULL_RANK_RTOL, MAX_ENTRIES, UNBOUNDED
from ..transforms.interval import IntervalTransform

_MIN_HULL_ROWS, _MAX_HULL_PARAMETERS = 5_000, 2


def build_interval_transform(
    graph: Graph, x: TensorVariable, bounds: Sequence[Bound]
) -> IntervalTransform:
    """Build the transform that keeps `x` within all of `bounds`, which are direct."""
    size = graph.get_size(x)
    lower, upper = (
        _build_limit(graph, size, [bound for bound in bounds if bound.side == side])
        for side in SIDES
    )
    scales = (
        bound.slack_scale
        for bound in bounds
        if bound.slack_scale is not None and np.array_equal(bound.index, np.arange(size))
    )
    has_pole = any(bound.has_pole for bound in bounds)
    return IntervalTransform(x, lower, upper, next(scales, pt.ones(size)), has_pole)


def reduce_to_tightest(graph: Graph, bounds: Sequence[Bound]) -> Bound:
    """Merge `bounds` on one side of one variable into a single row for each bounded element."""
    first, index = bounds[0], np.concatenate([bound.index for bound in bounds])
    limits = pt.concatenate([b.limit for b in bounds]) if bounds[1:] else pt.as_tensor(first.limit)
    order = np.argsort(index, kind="stable")
    elements, starts, counts = np.unique(index[order], return_index=True, return_counts=True)
    if counts.max() == 1:
        tightest = limits if (order == np.arange(order.size)).all() else limits[order]
    elif elements.size == 1:
        limits = reduce_to_convex_hull(graph, graph.intern_expression(limits))
        # Unlike that of a maximum, this gradient does not count a tie twice.
        tightest = limits[pt.argmax(first.side * limits)][None]
    else:
        # Elements with similar row counts share a table, so that padding at most doubles the work.
        buckets = np.ceil(np.log2(counts)) * (counts.max() * counts.size > 2 * counts.sum())
        tables = [np.flatnonzero(buckets == bucket) for bucket in np.unique(buckets)]
        selected = []
        for members in tables:
            columns = np.minimum(np.arange(counts[members].max()), counts[members, None] - 1)
            rows = pt.constant(order[starts[members, None] + columns])
            best_columns = pt.argmax(first.side * limits[rows], axis=1)
            selected.append(rows[np.arange(members.size), best_columns])
        tightest, elements = limits[pt.concatenate(selected)], elements[np.concatenate(tables)]
    source_rows = first.source_rows[np.zeros_like(elements)]
    return replace(first, index=elements, limit=tightest, source_rows=source_rows, slack_scale=None)


def reduce_to_convex_hull(graph: Graph, x: TensorVariable) -> TensorVariable:
    """Return a vector with the extremes of `x`: of a long affine one, its rows' convex hull."""
    variables = sorted(graph.get_parameters(x), key=str)
    row_count, size = graph.get_size(x), sum(map(graph.get_size, variables))
    is_tall = _MIN_HULL_ROWS < row_count <= MAX_ENTRIES / 2 and 0 < size <= _MAX_HULL_PARAMETERS
    if not (is_tall and is_affine(x) and all(v.dtype == "float64" for v in variables)):
        return x
    matrix, offset = extract_coefficients(graph, [(x, np.arange(row_count))], variables)
    points = np.column_stack([matrix, offset])
    if not np.isfinite(points).all() or (is_varying := np.ptp(points, axis=0) > 0).sum() < 2:
        return x
    # Whitening keeps the points far from degenerate in any units, and drops dependent columns.
    whitened, singular_values, _ = linalg.svd(
        stats.zscore(points[:, is_varying]), full_matrices=False
    )
    whitened = whitened[:, singular_values > HULL_RANK_RTOL * singular_values[0]]
    if whitened.shape[1] < 2:
        return x
    rows = spatial.ConvexHull(whitened).vertices
    return pt.dot(matrix[rows], pt.concatenate([v.ravel() for v in variables])) + offset[rows]


def _build_limit(graph: Graph, size: int, bounds: Sequence[Bound]) -> TensorVariable | None:
    """The tightest limit on each of `size` elements, from `bounds` that share a side."""
    if not bounds:
        return None
    side, signed_limit = bounds[0].side, np.full(size, -UNBOUNDED)
    for bound in (bound for bound in bounds if bound.has_constant_limit):
        np.maximum.at(signed_limit, bound.index, side * bound.limit)
    limit = constant_limit = side * signed_limit
    if moving := [bound for bound in bounds if not bound.has_constant_limit]:
        tightest = reduce_to_tightest(graph, moving)
        limit = tightest.limit
        if not np.array_equal(tightest.index, np.arange(size)):
            limit = pt.constant(constant_limit)[tightest.index].set(limit)
        if (signed_limit > -UNBOUNDED).any():
            limit = (pt.maximum if side == LOWER else pt.minimum)(limit, constant_limit)
    return graph.intern_expression(limit)
