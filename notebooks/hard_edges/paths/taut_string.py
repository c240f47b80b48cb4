"""The taut-string algorithm: the most probable path through gates, in linear time."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np


class _Vertex(NamedTuple):
    """An endpoint of a gate. Its value is center + offset, stored apart to avoid cancellation."""

    knot_index: int
    time: float
    center: float
    offset: float


def compute_taut_string(
    times: np.ndarray, centers: np.ndarray, lower_offsets: np.ndarray, upper_offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the path's offset from each center, and its slope between adjacent `times`.

    `times` must increase. Both ends of the path are free, unless a gate has zero width. If several
    constant paths are feasible, the middle one is returned.
    """
    lower, upper = (
        [_Vertex(k, *row) for k, row in enumerate(np.column_stack([times, centers, side]).tolist())]
        for side in (lower_offsets, upper_offsets)
    )
    slopes = np.zeros(times.size - 1)
    first, last = _find_first_contact(lower, upper), _find_first_contact(lower[::-1], upper[::-1])
    if first is None or last is None:
        shifts = centers - centers[0]
        level = ((shifts + lower_offsets).max() + (shifts + upper_offsets).min()) / 2
        return np.clip(level - shifts, lower_offsets, upper_offsets), slopes

    interior = slice(first.knot_index + 1, last.knot_index)
    contacts = _find_shortest_path(first, lower[interior], upper[interior], last)
    offsets = first.center - centers + first.offset
    for vertex, next_vertex in pairwise(contacts):
        segment = slice(vertex.knot_index, next_vertex.knot_index)
        slopes[segment] = _compute_slope(vertex, next_vertex)
        increments = slopes[segment] * (times[segment] - vertex.time)
        offsets[segment] = vertex.center - centers[segment] + vertex.offset + increments
    offsets[last.knot_index :] = last.center - centers[last.knot_index :] + last.offset
    return np.clip(offsets, lower_offsets, upper_offsets), slopes


def _compute_increment(a: _Vertex, b: _Vertex) -> float:
    return (b.center - a.center) + (b.offset - a.offset)


def _compute_slope(a: _Vertex, b: _Vertex) -> float:
    return _compute_increment(a, b) / (b.time - a.time)


def _find_first_contact(lower: list[_Vertex], upper: list[_Vertex]) -> _Vertex | None:
    """Return the vertex at which the initial constant segment ends, or None if it never does."""
    max_lower, min_upper = lower[0], upper[0]
    for lower_vertex, upper_vertex in zip(lower, upper, strict=True):
        if _compute_increment(min_upper, lower_vertex) > 0:
            return min_upper
        if _compute_increment(max_lower, upper_vertex) < 0:
            return max_lower
        if _compute_increment(max_lower, lower_vertex) > 0:
            max_lower = lower_vertex
        if _compute_increment(min_upper, upper_vertex) < 0:
            min_upper = upper_vertex
    return None


def _find_shortest_path(
    first: _Vertex, lower: list[_Vertex], upper: list[_Vertex], last: _Vertex
) -> list[_Vertex]:
    """Return the vertices of the shortest path from `first` to `last`, by the funnel algorithm.

    The two chains are the shortest paths from the funnel's apex to the latest upper and lower
    vertex. When one chain would cross the other, the apex advances along the other.
    """
    path = [first]
    upper_chain, lower_chain = deque([first]), deque([first])

    def extend_chain(
        chain: deque[_Vertex], opposite: deque[_Vertex], vertex: _Vertex, sign: int
    ) -> None:
        while len(chain) > 1 and (
            sign * _compute_slope(chain[-2], vertex) <= sign * _compute_slope(chain[-2], chain[-1])
        ):
            chain.pop()
        if len(chain) == 1:
            while len(opposite) > 1 and (
                sign * _compute_slope(opposite[0], vertex)
                < sign * _compute_slope(opposite[0], opposite[1])
            ):
                opposite.popleft()
                path.append(opposite[0])
            chain[0] = opposite[0]
        chain.append(vertex)

    for lower_vertex, upper_vertex in zip(lower, upper, strict=True):
        extend_chain(upper_chain, lower_chain, upper_vertex, 1)
        extend_chain(lower_chain, upper_chain, lower_vertex, -1)
    extend_chain(upper_chain, lower_chain, last, 1)
    return path + list(upper_chain)[1:]
