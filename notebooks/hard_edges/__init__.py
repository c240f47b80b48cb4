"""Exact answers, checks and data for the book *Hard Edges*."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import data, exercises, window
from .paths import Bridge, Gates, brownian_motion
from .quadrature import Grid
from .settings import sampling, seed, versions
from .tables import read_table
from .window import Edges

if TYPE_CHECKING:
    from . import checks, figures, models
    from .solver import cliffs, compute_log_evidence, sample, solve

__version__ = "0.3.3"

__all__ = [
    "Bridge",
    "Edges",
    "Gates",
    "Grid",
    "brownian_motion",
    "checks",
    "cliffs",
    "compute_log_evidence",
    "data",
    "exercises",
    "figures",
    "models",
    "read_table",
    "sample",
    "sampling",
    "seed",
    "solve",
    "versions",
    "window",
]


def __getattr__(name: str) -> Any:
    # These pull in ArviZ, Matplotlib and PyMC, which take seconds to import.
    if name in ("checks", "figures", "models", "solver"):
        return import_module(f"{__name__}.{name}")
    if name in ("cliffs", "compute_log_evidence", "sample", "solve"):
        return getattr(import_module(f"{__name__}.solver"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
