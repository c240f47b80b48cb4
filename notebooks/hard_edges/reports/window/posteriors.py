"""Rescale the edges' posteriors, and measure their sensitivity to the wall."""

from collections.abc import Sequence

import pandas as pd

from ...window import Edge, Edges, RoundedEdges
from .loading import Axis, Posterior


def by_name(axes: Sequence[Axis], posteriors: Sequence[Posterior]) -> dict[str, Edge]:
    """Map each edge's name, such as "left", to its marginal posterior."""
    return {
        name: edge
        for axis, edges in zip(axes, posteriors, strict=True)
        for name, edge in zip(axis.edge_names, (edges.lower, edges.upper), strict=True)
    }


def in_spans(edges: Posterior, *, wall_factor: float = 1) -> Posterior:
    """Rescale `edges` so that the edges' inner limits are 0 and about 1.

    `wall_factor` multiplies the distances to the wall. For one star the unit is the wall's length.
    """
    (wall_lower, first), (last, wall_upper) = edges.lower.support(), edges.upper.support()
    unit = edges.largest - edges.smallest or wall_upper - wall_lower
    below, span, above = (x / unit for x in (first - wall_lower, last - first, wall_upper - last))
    wall = (-wall_factor * below, span + max(wall_factor * above, 1e-15))  # 1 + 1e-16 == 1
    if isinstance(edges, Edges):
        return Edges.from_extremes(edges.n, 0, span, wall=wall, prior=edges.prior)
    lower_step, upper_step = (step / unit for step in edges.extremes.steps)
    extremes = edges.extremes._replace(
        smallest=-lower_step / 2, largest=span + upper_step / 2, steps=(lower_step, upper_step)
    )
    return RoundedEdges(extremes, wall=wall, prior=edges.prior)


def wall_influence(axes: Sequence[Axis], posteriors: Sequence[Posterior]) -> pd.DataFrame:
    """Tabulate the growth of each edge's 95% interval and sd when the wall is ten times as far."""

    def compute_spreads(wall_factor: float) -> pd.DataFrame:
        marginals = by_name(axes, [in_spans(e, wall_factor=wall_factor) for e in posteriors])
        spreads = {name: (_compute_width(edge), edge.std()) for name, edge in marginals.items()}
        return pd.DataFrame(spreads, index=["interval grows by", "sd grows by"]).T

    return compute_spreads(10) / compute_spreads(1)


def _compute_width(edge: Edge) -> float:
    lower, upper = edge.interval(0.95)
    return float(upper - lower)
