"""Find a density's equalities, and the ways to solve them, best first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from ..constraints.constraint_set import collect_constraints
from ..constraints.extraction import extract_constraints
from ..constraints.interval_arithmetic import IntervalEvaluator
from ..constraints.linearity import SystemTooLargeError, is_affine
from ..constraints.propagation import build_interval_evaluator
from ..constraints.types import ConflictError, Constraint, Disjunction, Equality
from ..ir.density import Density, Rewrite
from ..ir.graph import Graph
from ..ir.nodes import get_moved_operands, is_elementwise, is_result_of, substitute_inputs
from ..ir.op_rules import get_rule
from .linear_forms import extract_linear_form
from .moving_planes import solve_moving_equations
from .null_spaces import solve_linear_equations
from .roots import solve_for_elements
from .solutions import InconsistentEquationsError, Solution

_MAX_SEQUENTIAL_ROWS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Conditioning(Rewrite):
    """A step towards solving `equalities`."""

    equalities: tuple[Constraint, ...]


def find_equalities(density: Density) -> list[Constraint]:
    """The necessary equalities that involve a continuous variable."""
    graph = density.graph

    def is_equality_test(x: Variable) -> bool:
        return is_result_of(x, ps.EQ, ps.NEQ) and not graph.get_parameters(x) <= density.discrete

    equalities: list[Constraint] = []
    for name, term in density.terms.items():
        if not any(map(is_equality_test, ancestors([term]))):
            continue
        found = [
            c
            for c in extract_constraints(graph, name, term)
            if isinstance(c, Equality | Disjunction) and not c.context
            if is_equality_test(c.test) and c.expected == is_result_of(c.test, ps.EQ)
        ]
        # Extraction takes any other such test to fail, but it may be an alternative to these.
        tests = {constraint.test for constraint in found}
        if tests.issuperset(filter(is_equality_test, ancestors([term], blockers=tests))):
            equalities += found
    return equalities


def condition_on_equalities(
    density: Density, equalities: Sequence[Constraint]
) -> Iterator[Density]:
    """Yield densities without `equalities`. They differ in the variables that are solved for."""
    graph = density.graph
    residuals = [_build_residual(graph, equality) for equality in equalities]
    defined = [pt.switch(pt.isnan(residual), -np.inf, 0.0).sum() for residual in residuals]
    terms = _remove_tests(density, equalities)
    involved = frozenset().union(*map(graph.get_parameters, residuals))
    transforms = dict(density.transforms)
    for x in (x for x in density.transforms if x in involved):
        if (total := transforms[x].fixed_total) is not None:
            residuals.append(graph.intern_expression((x.sum(axis=-1) - total).ravel()))
            terms[x.name] = terms[x.name].sum() + transforms.pop(x).log_surface_ratio
    changed_terms = frozenset(name for name in terms if terms[name] is not density.terms[name])
    step = Conditioning(equalities=tuple(equalities), changed_terms=changed_terms)
    density = replace(density, transforms=transforms).apply_rewrite(step, terms)
    try:
        yield from _solve_residuals(density, residuals, step, sum(defined))
    except InconsistentEquationsError:
        raise ConflictError(*equalities) from None


def _build_residual(graph: Graph, equality: Constraint) -> TensorVariable:
    left, right = (operand.astype("float64") for operand in equality.test.owner.inputs)
    difference = graph.intern_expression(left - right)
    return graph.intern_expression(graph.take_elements(difference, equality.index))


def _remove_tests(density: Density, equalities: Sequence[Constraint]) -> dict[str, TensorVariable]:
    replacements = {}
    for test in {equality.test for equality in equalities}:
        shape, holds = density.graph.get_shape(test), is_result_of(test, ps.EQ)
        is_solved = np.zeros(shape, bool)
        for equality in (each for each in equalities if each.test is test):
            is_solved.flat[equality.index] = True
        partial = test | is_solved if holds else test & ~is_solved
        replacements[test] = np.full(shape, holds) if is_solved.all() else partial
    terms = substitute_inputs(list(density.terms.values()), replacements)
    return dict(zip(density.terms, map(density.graph.intern_expression, terms), strict=True))


def _solve_residuals(
    density: Density, residuals: list[TensorVariable], step: Conditioning, defined: TensorVariable
) -> Iterator[Density]:
    """`defined` is a term that is -inf where a residual is NaN, which helps to find signs."""
    if not residuals:
        yield density
        return
    graph, name = density.graph, step.equalities[0].term
    linear = [residual for residual in residuals if is_affine(residual)]
    selected = linear or residuals
    with_domains = {**density.terms, name: density.terms[name].sum() + defined}
    intervals = cache(
        lambda: build_interval_evaluator(
            collect_constraints(density.apply_rewrite(Rewrite(), with_domains))
        )
    )
    residual = graph.intern_expression(pt.concatenate(selected))
    for solution in _Search(density, intervals).generate_solutions(residual):
        terms = {**density.terms, name: density.terms[name].sum() + solution.log_weight}
        for x in solution.definitions:
            owner = x.name if x.name in terms else name
            terms[owner] = terms[owner].sum() + density.build_range_indicator(x)
        rewrite = replace(step, definitions=solution.definitions, projections=solution.projections)
        others = [*solution.remaining, *(each for each in residuals if each not in selected)]
        substituted = substitute_inputs([defined, *others], solution.definitions)
        new_defined, *remaining = map(graph.intern_expression, substituted)
        yield from _solve_residuals(
            density.apply_rewrite(rewrite, terms), remaining, step, new_defined
        )


class _Search:
    def __init__(self, density: Density, get_intervals: Callable[[], IntervalEvaluator]) -> None:
        self._density, self._graph, self._get_intervals = density, density.graph, get_intervals

    def generate_solutions(self, residual: TensorVariable) -> Iterator[Solution]:
        """Prefer a solution that favours no element, then one that has no pole."""
        graph, row_count = self._graph, self._graph.get_size(residual)
        variables = self._list_candidates(residual)
        size_error = None
        try:
            if len(variables) > 1 and (form := extract_linear_form(graph, residual, variables)):
                yield solve_linear_equations(graph, residual, variables, form)
        except SystemTooLargeError as error:
            size_error = error

        variables.sort(key=lambda x: (-min(graph.get_size(x), row_count + 1), self._is_bounded(x)))
        deferred = []
        for x in variables:
            try:
                if not (form := extract_linear_form(graph, residual, [x])):
                    continue
                solution = solve_linear_equations(graph, residual, [x], form)
            except SystemTooLargeError as error:
                size_error = error
                continue
            lower, upper = self._get_intervals().get_interval(form.scale)
            if (lower >= 0 or upper <= 0) and not solution.remaining:
                yield solution
            else:
                deferred.append(solution)
        if size_error:
            raise size_error

        affine: list[Variable] = []
        for x in variables:
            if not self._is_bounded(x) and _is_affine_in(graph, residual, [*affine, x]):
                affine.append(x)
        if affine and (moving := solve_moving_equations(graph, residual, affine)):
            yield moving

        def generate_roots(*, is_affine: bool) -> Iterator[Solution]:
            for x in variables:
                if _is_affine_in(graph, residual, [x]) == is_affine:
                    yield from filter(
                        None, [solve_for_elements(self._get_intervals(), residual, x)]
                    )

        # A coefficient that can vanish gives a pole, which a monotone function's root lacks.
        has_pole = any(not solution.remaining for solution in deferred)
        yield from generate_roots(is_affine=not has_pole)
        yield from (solution for solution in deferred if not solution.remaining)
        yield from [] if has_pole else generate_roots(is_affine=False)
        if 1 < row_count <= _MAX_SEQUENTIAL_ROWS:
            first, *others = (_isolate_element(graph, residual, row) for row in range(row_count))
            for solution in self.generate_solutions(first):
                yield replace(solution, remaining=[*solution.remaining, *others])
        yield from (solution for solution in deferred if solution.remaining)

    def _list_candidates(self, residual: TensorVariable) -> list[Variable]:
        """The continuous variables of `residual` whose transform, if any, keeps their size."""
        graph, transforms = self._graph, self._density.transforms
        return [
            x
            for x in self._density.continuous
            if x in graph.get_parameters(residual)
            if x not in transforms
            or graph.get_size(transforms[x].unconstrained) == graph.get_size(x)
        ]

    def _is_bounded(self, x: Variable) -> bool:
        return bool(np.isfinite(self._get_intervals().get_interval(x)).any())


def _isolate_element(graph: Graph, x: TensorVariable, index: int) -> TensorVariable:
    """Build one flat element of `x` as a vector, from only the elements that it is made of."""

    @cache
    def build_element(x: TensorVariable, index: int) -> TensorVariable:
        rows = np.array([index])
        if get_moved_operands(x):
            ((operand, _, (source,)),) = graph.find_sources(x, rows)
            return build_element(operand, source)
        if not is_elementwise(x):
            return x.ravel()[rows]
        operands = x.owner.inputs
        sources = (graph.get_operand_index(x, operand, rows)[0] for operand in operands)
        return x.owner.op(*map(build_element, operands, sources, strict=True))

    return graph.intern_expression(build_element(x, index))


def _is_affine_in(graph: Graph, residual: TensorVariable, variables: Sequence[Variable]) -> bool:
    def is_varying(x: Variable) -> bool:
        return not graph.get_parameters(x).isdisjoint(variables)

    def is_affine_node(x: Variable) -> bool:
        is_affine_in = get_rule(x.owner).is_affine_in
        varying = [i for i, operand in enumerate(x.owner.inputs) if is_varying(operand)]
        return bool(get_moved_operands(x) or (is_affine_in and is_affine_in(varying)))

    return all(is_affine_node(x) for x in ancestors([residual]) if x.owner and is_varying(x))
