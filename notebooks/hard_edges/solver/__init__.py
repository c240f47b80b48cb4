"""A compiler from a PyMC model with hard constraints to one that is smooth and unconstrained.

`pipeline` calls the passes. A fault in a sound pass can corrupt a posterior, so such a pass gives
up when in doubt. A fault in a heuristic one costs a refusal, a missed edge or slow sampling.
The docstring of each subpackage says which it is.
"""

from .api import cliffs, compute_log_evidence, sample, solve
from .evidence.bridge import Evidence
from .model_rewrite.patches import apply_patches
from .reporting.cliff import Cliff, Cliffs

__all__ = ["Cliff", "Cliffs", "Evidence", "cliffs", "compute_log_evidence", "sample", "solve"]

apply_patches()
