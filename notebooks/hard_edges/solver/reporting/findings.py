"""Convert an `AnalysisResult` to `Cliffs`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from pytensor.graph.basic import Variable

from ..constraints.bounds import LOWER, Bound
from ..constraints.types import Cause, Constraint
from ..ir.density import Density
from ..ir.interpreter import Program
from ..result import AnalysisResult, CliffKind, Obstacle
from ..transforms.base import AffineTransform
from ..verification.violations import compute_slacks
from .advice import ADVICE, FIELD_GUIDE_REFERENCE, NOTES
from .cliff import Cliff, Cliffs
from .labels import MAX_LISTED, abbreviate_list, label_elements
from .printer import Printer, format_constraint
from .rewrites import describe_rewrites

_MAX_CONDITIONS = 4
_REGION_KINDS = {
    CliffKind.BRANCH,
    CliffKind.DISCRETE,
    CliffKind.JUMP,
    CliffKind.PENALTY,
    CliffKind.MIXTURE,
    CliffKind.EQUALITY,
}


def list_cliffs(analysis: AnalysisResult) -> Cliffs:
    """One entry for each rewrite, each enforced constraint that can fail, and each obstacle."""
    obstructed = {c for obstacle in analysis.obstacles for c in obstacle.constraints}
    shown = [c for c in analysis.enforced if c in analysis.reachable and c not in obstructed]
    cliffs = [
        *describe_rewrites(analysis.density),
        *(_describe_enforced(analysis, c) for c in shown),
    ]
    groups = defaultdict(list)
    for obstacle in analysis.obstacles:
        groups[obstacle.term, obstacle.kind].append(obstacle)
    cliffs += [_describe_obstacles(analysis, group) for group in groups.values()]
    terms = list(analysis.density.terms)

    def get_sort_key(cliff: Cliff) -> list[int]:
        return [terms.index(name) for name in (cliff.term, *cliff.parameters)]

    return Cliffs(sorted(dict.fromkeys(cliffs), key=get_sort_key))


def _list_parameter_names(density: Density, expressions: Iterable[Variable]) -> tuple[str, ...]:
    involved = frozenset().union(*map(density.graph.get_parameters, expressions))
    return density.list_original_names(involved)


def _describe_obstacles(analysis: AnalysisResult, obstacles: Sequence[Obstacle]) -> Cliff:
    """Merge `obstacles`, which share a term and a kind."""
    density, graph, first = analysis.density, analysis.density.graph, obstacles[0]
    constraints = [c for obstacle in obstacles for c in obstacle.constraints]
    # A transform repeats, as a function's domain, what its prior has already stated.
    stated_terms = {c.term for c in constraints if c.cause is not Cause.DOMAIN}
    constraints = [
        c for c in constraints if c.cause is not Cause.DOMAIN or c.term not in stated_terms
    ]
    if first.discontinuity is not None:
        expressions = [first.discontinuity]
        conditions = [Printer(graph).format_operation(first.discontinuity)]
    else:
        expressions = [c.test for c in constraints] or [density.terms[first.term]]
        suffixes = [f" (in {c.term})" * (first.kind is CliffKind.CONFLICT) for c in constraints]
        texts = (
            format_constraint(graph, c) + s for c, s in zip(constraints, suffixes, strict=True)
        )
        conditions = list(dict.fromkeys(texts))
    kind, remedy = _choose_remedy(analysis, first)
    return Cliff(
        term=first.term,
        kind=kind,
        condition=" and ".join(conditions[:_MAX_CONDITIONS]),
        count=max((c.index.size for c in constraints), default=graph.get_size(expressions[0])),
        parameters=_list_parameter_names(density, expressions),
        observations=(),
        remedy=remedy,
        solvable=bool(analysis.regions) or not first.is_refusal,
    )


def _choose_remedy(analysis: AnalysisResult, obstacle: Obstacle) -> tuple[CliffKind, str]:
    kind, detail = obstacle.kind, f"{obstacle.detail}. " if obstacle.detail else ""
    if obstacle.is_refusal and (count := len(analysis.regions)):
        remedy = f"Summed over {count} regions." if count > 1 else "Only one region is possible."
        return kind if kind in _REGION_KINDS else CliffKind.DISJUNCTION, remedy
    if kind is CliffKind.MODES and (count := len(analysis.case_calibrations)) > 1:
        return kind, f"{detail}Summed over {count} modes."
    if not obstacle.is_refusal and kind in NOTES:
        return kind, f"{detail}{NOTES[kind]}"
    return kind, f"{detail}{ADVICE[kind]} {FIELD_GUIDE_REFERENCE}"


def _describe_enforced(analysis: AnalysisResult, constraint: Constraint) -> Cliff:
    density, bounds = analysis.density, analysis.enforced[constraint]
    originals = set(density.original.variables.values())
    if all(bound.expression in originals for bound in bounds):
        rows = np.concatenate([bound.source_rows for bound in bounds])
        items = [item for bound in bounds for item in _format_direct_bound(density, bound)]
        remedy = abbreviate_list(items, rows.size)
    else:
        remedy, rows = _format_moving_bound(analysis, bounds), _find_tightest_rows(analysis, bounds)
    shape = density.graph.get_shape(constraint.test)
    deciding_rows = rows if rows.size < constraint.index.size else rows[:0]
    return Cliff(
        term=constraint.term,
        kind=CliffKind.BOUND,
        condition=format_constraint(density.graph, constraint),
        count=constraint.index.size,
        parameters=_list_parameter_names(density, [constraint.test]),
        observations=tuple(label_elements(density.model, constraint.term, shape, deciding_rows)),
        remedy=remedy,
        solvable=True,
    )


def _format_direct_bound(density: Density, bound: Bound) -> list[str]:
    x, symbol = bound.expression, ">" if bound.side == LOWER else "<"
    labels = label_elements(density.model, x.name, x.type.shape, bound.index[:MAX_LISTED])
    return [
        f"{label} {symbol} {limit:z.6g}" for label, limit in zip(labels, bound.limit, strict=False)
    ]


def _format_moving_bound(analysis: AnalysisResult, bounds: Sequence[Bound]) -> str:
    """The variable that is solved for is the last of those involved to be transformed."""
    names = _list_parameter_names(analysis.density, (bound.expression for bound in bounds))
    involved = frozenset().union(
        *(analysis.density.graph.get_parameters(b.expression) for b in bounds)
    )
    last = [transform for transform in analysis.transforms if transform.variable in involved][-1]
    is_original = last.variable in set(analysis.density.original.variables.values())
    if isinstance(last, AffineTransform) or not is_original:
        return f"a change of variables in {abbreviate_list(names)} keeps it"
    others = [name for name in names if name != last.variable.name]
    suffix = f", given {abbreviate_list(others)}" if others else ""
    return f"{last.variable.name} is bounded{suffix}"


def _find_tightest_rows(analysis: AnalysisResult, bounds: Sequence[Bound]) -> np.ndarray:
    """The source rows with the least slack at the centre of the posterior."""
    if analysis.calibration is None:
        return np.empty(0, int)
    center = analysis.calibration.compute_point(analysis.calibration.center)
    slacks = compute_slacks(bounds, Program([bound.expression for bound in bounds]), center)
    rows = np.concatenate([bound.source_rows for bound in bounds])
    return pd.unique(rows[np.argsort(np.concatenate(slacks))[:MAX_LISTED]])
