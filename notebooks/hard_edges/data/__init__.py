"""The data sets that ship with the book. NOTICE.md gives their origins and licences."""

from .datasets import NAMES, load, path

__all__ = ["NAMES", "load", "path"]
