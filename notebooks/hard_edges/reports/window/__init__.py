"""The names that the notebook *Your window* calls."""

from ..cross_check import cross_check
from ..formatting import label, readable, say
from ..saving import destination, save
from .figures import draw_evenness, draw_reach, draw_window
from .loading import load_stars
from .messages import window_in_words
from .posteriors import by_name, in_spans, wall_influence
from .uniformity import uniformity

__all__ = [
    "by_name",
    "cross_check",
    "destination",
    "draw_evenness",
    "draw_reach",
    "draw_window",
    "in_spans",
    "label",
    "load_stars",
    "readable",
    "save",
    "say",
    "uniformity",
    "wall_influence",
    "window_in_words",
]
