"""Brownian paths: the prior, and exact posteriors through points or through gates."""

from .bridge import Bridge
from .brownian import brownian_motion
from .gates import Gates

__all__ = ["Bridge", "Gates", "brownian_motion"]
