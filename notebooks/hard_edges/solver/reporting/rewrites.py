"""Describe the equalities that were solved, and the variables that were summed out."""

from collections.abc import Iterator

from ..conditioning.equations import Conditioning
from ..ir.density import Density
from ..result import CliffKind
from ..summation.change_points import Discretization
from ..summation.domains import Domain
from ..summation.elimination import Summation
from ..tolerances import MAX_OMITTED_MASS
from .cliff import Cliff
from .labels import abbreviate_list
from .printer import Printer, format_constraint


def describe_rewrites(density: Density) -> Iterator[Cliff]:
    for rewrite in density.rewrites:
        if isinstance(rewrite, Conditioning):
            yield from _describe_conditioning(density, rewrite)
        elif isinstance(rewrite, Discretization):
            yield from _describe_discretization(density, rewrite)
        elif isinstance(rewrite, Summation):
            for x, domain in rewrite.domains.items():
                if x in density.original.discrete:
                    yield _describe_sum(x.name, domain)


def _describe_conditioning(density: Density, conditioning: Conditioning) -> Iterator[Cliff]:
    steps = [each for each in density.rewrites if isinstance(each, Conditioning)]
    solved = density.list_original_names(x for step in steps for x in step.definitions)
    for equality in conditioning.equalities:
        names = density.list_original_names(density.graph.get_parameters(equality.test))
        subject = abbreviate_list([name for name in names if name in solved] or names)
        yield Cliff(
            term=equality.term,
            kind=CliffKind.EQUALITY,
            condition=format_constraint(density.graph, equality),
            count=equality.index.size,
            parameters=names,
            observations=(),
            remedy=f"Solved for {subject}, as the limit of |left - right| < eps, as written.",
            solvable=True,
        )


def _describe_discretization(density: Density, discretization: Discretization) -> Iterator[Cliff]:
    for x, (steps, edges) in discretization.thresholds.items():
        size = max(map(density.graph.get_size, steps))
        largest = [step for step in steps if density.graph.get_size(step) == size]
        conditions = sorted({Printer(density.graph).format_expression(step) for step in largest})
        names, count = density.list_original_names([x]), max(row.size for row in edges) - 1
        yield Cliff(
            term=names[0],
            kind=CliffKind.JUMP,
            condition=abbreviate_list(conditions),
            count=size,
            parameters=names,
            observations=(),
            remedy=f"Summed over {count:,} intervals, and drawn again.",
            solvable=True,
        )


def _describe_sum(name: str, domain: Domain) -> Cliff:
    (lower, upper), count = (domain.lower.min(), domain.upper.max()), domain.counts.max()
    is_common = count == upper - lower + 1
    remedy = f"from {lower} to {upper}" if is_common else f"over up to {count:,} values each"
    cap = f" The cap omits under {MAX_OMITTED_MASS:g} of the mass." * bool(domain.is_capped.any())
    return Cliff(
        term=name,
        kind=CliffKind.DISCRETE,
        condition="",
        count=domain.counts.size,
        parameters=(name,),
        observations=(),
        remedy=f"Summed {remedy}, and drawn again.{cap}",
        solvable=True,
    )
