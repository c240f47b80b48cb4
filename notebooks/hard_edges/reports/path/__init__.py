"""The names that the notebook *Your path* calls."""

from ...paths.posterior import PRIOR_SD, rough_scale
from ..cross_check import cross_check
from ..formatting import readable, say
from ..saving import destination, save
from .figures import draw_path, draw_routes, draw_surprises
from .grids import choose_output_times
from .loading import load_series
from .messages import path_in_words, scale_in_words
from .residuals import brownian_checks, surprises
from .summary import path_posterior, path_table, picture_times

__all__ = [
    "PRIOR_SD",
    "brownian_checks",
    "choose_output_times",
    "cross_check",
    "destination",
    "draw_path",
    "draw_routes",
    "draw_surprises",
    "load_series",
    "path_in_words",
    "path_posterior",
    "path_table",
    "picture_times",
    "readable",
    "rough_scale",
    "save",
    "say",
    "scale_in_words",
    "surprises",
]
