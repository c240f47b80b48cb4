"""The window: simulated data sets, and the exact posterior of its edges."""

from .edges import Edge, Edges
from .extremes import Extremes
from .rounded import RoundedEdges, RoundedExtremes
from .simulation import (
    PUBLISHED_X,
    PUBLISHED_Y,
    TRUE_WINDOW,
    WALL,
    Window,
    our_night,
    simulate_night,
)

__all__ = [
    "PUBLISHED_X",
    "PUBLISHED_Y",
    "TRUE_WINDOW",
    "WALL",
    "Edge",
    "Edges",
    "Extremes",
    "RoundedEdges",
    "RoundedExtremes",
    "Window",
    "our_night",
    "simulate_night",
]
