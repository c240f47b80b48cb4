"""The order of the passes, from a model to an `AnalysisResult`.

Equalities are solved first, and then discrete variables and change points are summed out. What is
left goes to `refinement`. If an obstacle remains, each region of a split goes through it all again.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

import pymc as pm
import pytensor

from .calibration.caps import CapTooLowError, require_wide_caps
from .conditioning.equations import condition_on_equalities, find_equalities
from .constraints.linearity import SystemTooLargeError
from .constraints.types import ConflictError, Constraint, Equality
from .ir.density import Density, build_density
from .planning.size_limits import find_oversized_system
from .refinement import refine_plan
from .regions.selection import split_density
from .result import AnalysisResult, CliffKind, Obstacle
from .summation.detection import find_change_points
from .summation.elimination import sum_discrete_variables
from .summation.thresholds import expand_to_comparisons
from .tolerances import MAX_REGIONS
from .verification.discrete import report_unsummed

_MAX_EQUALITY_ATTEMPTS = 3


def analyze_model(model: pm.Model, initvals: Mapping | None = None) -> AnalysisResult:
    with pytensor.config.change_flags(traceback__limit=0):  # a stack trace for each node is slow
        return _analyze_density(build_density(model, initvals))


def _analyze_density(density: Density) -> AnalysisResult:
    try:
        if oversized := find_oversized_system(density):
            system, detail = oversized
            obstacle = Obstacle(CliffKind.SIZE, system[0].term, system, detail=detail)
            return AnalysisResult(density, (obstacle,))
        return _analyze_region(density, MAX_REGIONS)
    except ConflictError as error:
        conflict = Obstacle(CliffKind.CONFLICT, error.constraints[0].term, error.constraints)
        return AnalysisResult(density, (conflict,))


def _analyze_region(density: Density, region_limit: int) -> AnalysisResult:
    """Raise `ConflictError` if the region is empty."""
    equalities = tuple(find_equalities(density))
    if equalities and (result := _analyze_equalities(density, equalities, region_limit)):
        return result
    return _split_if_refused(density, _analyze_sums(density), region_limit)


def _analyze_equalities(
    density: Density, equalities: tuple[Constraint, ...], region_limit: int
) -> AnalysisResult | None:
    """Return None if they cannot be solved and may have volume, as `floor(x) == 2` has."""
    kind, detail, refusals = CliffKind.EQUALITY, "", []
    has_no_volume = any(isinstance(equality, Equality) for equality in equalities)
    try:
        for each in islice(condition_on_equalities(density, equalities), _MAX_EQUALITY_ATTEMPTS):
            if not (result := _analyze_sums(each)).is_refused:
                return result
            refusals.append((each, result))
        if refusals:
            return _split_if_refused(*refusals[0], region_limit)
    except SystemTooLargeError as error:
        kind, detail = CliffKind.SIZE, str(error)
    except ConflictError as error:
        if has_no_volume:
            raise ConflictError(*equalities, *error.constraints) from None
    if not has_no_volume:
        return None
    obstacles = tuple(Obstacle(kind, each.term, (each,), detail=detail) for each in equalities)
    return _split_if_refused(density, AnalysisResult(density, obstacles), region_limit)


def _analyze_sums(density: Density) -> AnalysisResult:
    """If summing over change points does not solve it, report `density` in the user's own terms."""
    terms = {name: expand_to_comparisons(density.graph, t) for name, t in density.terms.items()}
    expanded, jump_detail = replace(density, terms=terms), ""
    if discretized := find_change_points(expanded):
        reasons = sum_discrete_variables(discretized, {})[1]
        if added := [x for x in reasons if x not in density.discrete]:
            jump_detail = f"It is not summed over, because {reasons[added[0]]}"
        elif not (result := _sum_and_refine(discretized)).is_refused:
            return result
    return _sum_and_refine(expanded if density.discrete else density, jump_detail)


def _sum_and_refine(unsummed: Density, jump_detail: str = "") -> AnalysisResult:
    """Start again with wider caps on the unbounded counts, until they are wide enough."""
    widths: dict[str, int] = {}
    while True:
        summed, reasons = sum_discrete_variables(unsummed, widths)
        check_caps = partial(require_wide_caps, unsummed, summed, widths)
        try:
            try:
                return report_unsummed(refine_plan(summed, check_caps), reasons, jump_detail)
            except ConflictError:
                check_caps(None)
                raise
        except CapTooLowError as error:
            widths = widths | error.widths


def _split_if_refused(density: Density, result: AnalysisResult, limit: int) -> AnalysisResult:
    """Return `result` with its regions, or as it is if any of them is refused."""
    if not result.is_refused or limit < 2:
        return result
    parts, leaves = split_density(density, result), list[AnalysisResult]()
    for index, part in enumerate(parts):
        try:
            analysis = _analyze_region(part, limit - len(leaves) - (len(parts) - index - 1))
        except ConflictError:
            if index == len(parts) - 1 and not leaves:
                raise
            continue
        if analysis.is_refused or analysis.leaves[0].density.discrete:
            return result
        leaves += analysis.leaves
    # A region with an equality of its own has no volume beside the others.
    sizes = [leaf.case_calibrations[0].size for leaf in leaves]
    regions = [leaf for leaf, size in zip(leaves, sizes, strict=True) if size == max(sizes)]
    return replace(result, regions=tuple(regions)) if len(regions) <= limit else result
