"""PyMC models that later notebooks reuse. The chapter that introduces a model derives it."""

from .spline import spline
from .window import window

__all__ = ["spline", "window"]
