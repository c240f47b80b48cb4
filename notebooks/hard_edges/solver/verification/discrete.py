"""Report the discrete variables that are left in a density."""

from collections.abc import Mapping
from dataclasses import replace

from pytensor.graph.basic import Variable

from ..result import AnalysisResult, CliffKind, Obstacle


def report_unsummed(
    analysis: AnalysisResult, reasons: Mapping[Variable, str], jump_detail: str
) -> AnalysisResult:
    """Add a finding for each of `reasons`. It is a refusal if PyMC's samplers would fail."""
    density = analysis.density
    obstacles = [
        replace(each, detail=jump_detail) if each.discontinuity is not None else each
        for each in analysis.obstacles
    ]
    for x, reason in reasons.items():
        if x not in density.original.discrete:  # the interval of a change point
            obstacles.append(Obstacle(CliffKind.SIZE, next(iter(density.terms)), detail=reason))
            continue
        detail = f"{x.name} is not summed out, because {reason}"
        edges = [
            index
            for index, obstacle in enumerate(obstacles)
            if obstacle.kind is CliffKind.DISCRETE
            if any(x in density.graph.get_parameters(c.test) for c in obstacle.constraints)
        ]
        for index in edges:
            obstacles[index] = replace(obstacles[index], detail=detail)
        if not edges:
            is_stuck = not (analysis.calibration or density.is_in_support(density.initial_point))
            obstacles.append(
                Obstacle(CliffKind.DISCRETE, x.name, detail=detail, is_refusal=is_stuck)
            )
    return replace(analysis, obstacles=tuple(obstacles))
