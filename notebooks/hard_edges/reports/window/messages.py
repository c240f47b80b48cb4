"""Describe the window's posterior and its warnings in prose."""

from collections.abc import Sequence

import pandas as pd

from ..formatting import format_rows, readable
from .loading import Axis
from .uniformity import GAP_CHECK, find_rows_beyond_widest_gap

_MAX_WALL_INFLUENCE = 1.2  # a larger growth factor in `wall_influence` triggers a warning


def window_in_words(
    axes: Sequence[Axis], summary: pd.DataFrame, checks: pd.DataFrame, influence: pd.DataFrame
) -> list[str]:
    """Return paragraphs that state the result and any warnings."""
    paragraphs = [_describe_edges(axis, readable(summary)) for axis in axes]
    paragraphs += [_describe_uniformity(checks, axes[0].x.size), _describe_wall(influence)]
    for axis in axes:
        if checks["alarm"].get(GAP_CHECK.format(*axis.edge_names)):
            paragraphs.append(
                f"Beyond the widest gap in {axis.name!r}: "
                f"{format_rows(find_rows_beyond_widest_gap(axis))}. "
                "If those are typing errors, or codes for a missing value, empty their cells."
            )
        tie_count = max((axis.x == axis.x.min()).sum(), (axis.x == axis.x.max()).sum())
        if tie_count > 1 and not axis.is_rounded:
            paragraphs.append(
                f"Warning: {tie_count:,} stars share an extreme of {axis.name!r}, so the positions "
                "look rounded or clipped. They were taken as exact, so the intervals may be wrong. "
                "If they were rounded, set `step`."
            )
    return paragraphs


def _describe_edges(axis: Axis, formatted_summary: pd.DataFrame) -> str:
    n = axis.x.size
    text = f"From {n:,} star{'s' * (n > 1)} along {axis.name!r}, inside the wall {axis.wall}:"
    for name in axis.edge_names:
        median, lower, upper = formatted_summary.loc[name, ["median", "lower_95", "upper_95"]]
        text += f" The {name} edge is near {median}, and between {lower} and {upper}"
        text += " with 95% probability."
    return text


def _describe_uniformity(checks: pd.DataFrame, star_count: int) -> str:
    if checks.empty:
        return "With no stars between the outermost, uniformity cannot be checked."
    if checks["alarm"].any():
        return (
            f"Warning: the points do not look uniform. The checks found "
            f"{', '.join(checks.index[checks['alarm']])}. The intervals assume one evenly filled "
            "window, so do not rely on them. Chapter 5 treats two panes, and chapter 11 blurred "
            "edges and outliers."
        )
    caveat = " With so few stars they could find only a gross fault." if star_count < 20 else ""
    return f"The checks found nothing against an even spread of stars.{caveat}"


def _describe_wall(influence: pd.DataFrame) -> str:
    is_sensitive = influence > _MAX_WALL_INFLUENCE
    interval_edges, sd_edges = (", ".join(influence.index[is_sensitive[c]]) for c in influence)
    if interval_edges:
        return (
            f"Warning: the wall, and not the data, decides the answer for: {interval_edges}. A "
            "wall farther off would give a wider interval, so the result is only as good as your "
            "reason for putting the wall where it is."
        )
    if sd_edges:
        return (
            f"Warning: the wall, and not the data, decides the sd of: {sd_edges}. Quote the median "
            "and the interval, which hardly depend on it."
        )
    return "The data decide the answer: a wall ten times as far off would change little."
