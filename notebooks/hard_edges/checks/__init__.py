"""Convergence diagnostics, comparison with exact answers, and simulation-based calibration."""

from .agreement import agree, compare, count_agrees
from .calibration import calibrated, calibration_p_values, calibration_ranks
from .densities import same_density
from .diagnostics import Problem, diagnose, problems
from .failure import CheckFailed, must_fail

__all__ = [
    "CheckFailed",
    "Problem",
    "agree",
    "calibrated",
    "calibration_p_values",
    "calibration_ranks",
    "compare",
    "count_agrees",
    "diagnose",
    "must_fail",
    "problems",
    "same_density",
]
