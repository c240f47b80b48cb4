"""Show that a density has no edge and no jump, so that its posterior need not be located."""

from collections.abc import Iterable, Sequence

import numpy as np
import pytensor.scalar as ps
from pytensor.graph.basic import Constant, Variable

from ..constraints.constraint_set import ConstraintSet
from ..constraints.simplification import drop_proved_rows
from ..constraints.types import Cause, Constraint, Inequality
from ..ir.interpreter import Values
from ..ir.nodes import get_moved_operands, is_result_of, substitute_inputs
from ..ir.op_properties import REALS, Continuity
from ..ir.op_rules import get_rule, get_uniform_value
from ..tolerances import MIN_JUMP
from .invariants import build_interval_evaluator, is_positive
from .liveness import walk_live_expressions
from .matrices import is_always_semidefinite, is_cholesky_factor
from .violations import find_violated_constraints

_MIN_ASYMPTOTIC_THRESHOLD, _THRESHOLD_RTOL = 1e10, 1e-15


def is_proved_smooth(constraints: ConstraintSet, probes: Sequence[Values]) -> bool:
    """Whether each known operation stays in its domain, and on one of its branches.

    `probes` judge only a covariance matrix, and whether PyMC's transform of a variable keeps what
    that variable's prior requires. An unknown operation is left to `unknown_ops`.
    """
    density, prover = constraints.density, SmoothnessProver(constraints)
    unproved = [c for c in constraints.undecided if not prover.is_satisfied(c)]
    for constraint in unproved:
        x = density.variables.get(constraint.term)
        if x not in density.transforms or density.graph.get_parameters(constraint.test) != {x}:
            return False
    factors = filter(is_cholesky_factor, walk_live_expressions(density, density.terms.values()))
    return (
        all(map(prover.is_continuous, prover.list_expressions(density.terms.values())))
        and not find_violated_constraints(constraints, unproved, probes)
        and all(is_always_semidefinite(x, probes) for x in factors)
    )


class SmoothnessProver:
    """Its proofs hold within the priors' bounds. Those of continuity assume every constraint."""

    def __init__(self, constraints: ConstraintSet) -> None:
        self._constraints, self._graph = constraints, constraints.density.graph
        self._intervals = build_interval_evaluator(constraints)
        whole = [c for c in constraints.from_terms if c.index.size == self._graph.get_size(c.test)]
        self._required_tests = {c.test for c in whole if c.cause is not Cause.DOMAIN}
        self._required_domains = {c.test for c in whole if c.cause is Cause.DOMAIN}

    def is_satisfied(self, constraint: Constraint) -> bool:
        if isinstance(constraint, Inequality):
            bounds = self._constraints.bounds[constraint]
            return not any(drop_proved_rows(bound, self._intervals).index.size for bound in bounds)
        if not is_result_of(constraint.test, ps.IsInf) or constraint.expected:
            return False
        return bool(
            np.isfinite(self._intervals.get_interval(constraint.test.owner.inputs[0])).all()
        )

    def list_expressions(self, outputs: Iterable[Variable]) -> list[Variable]:
        """The live subexpressions of `outputs`, apart from the tests that constraints decide."""
        density = self._constraints.density
        return [*walk_live_expressions(density, outputs, self._required_tests.__contains__)]

    def is_continuous(self, x: Variable) -> bool:
        """Whether the operation that gives `x` cannot jump or leave its domain, or is unknown."""
        rule = get_rule(x.owner)
        if rule.continuity in (Continuity.PIECEWISE_CONSTANT, Continuity.PIECEWISE_CONTINUOUS):
            return self._is_constant(x) or self._is_asymptotic_test(x)
        if x in self._required_domains:
            return True
        domains = rule.operand_domains or [rule.domain]
        for operand, domain in zip(x.owner.inputs, domains, strict=False):
            if domain != REALS:
                lower, upper = self._intervals.get_interval(operand)
                if (lower < domain[0]).any() or (upper > domain[1]).any():
                    return False
        return True

    def _is_constant(self, x: Variable) -> bool:
        """Whether the piecewise constant `x` has one value, given that its operands are smooth."""
        operands = x.owner.inputs
        if is_result_of(x, ps.IsInf, ps.IsNan):
            return True
        if is_result_of(x, ps.Sign):
            return self._has_fixed_sign(operands[0])
        if not (get_rule(x.owner).comparison or is_result_of(x, ps.EQ, ps.NEQ)):
            return False
        for operand, other in (operands, operands[::-1]):
            if (value := get_uniform_value(other)) in (0, np.inf, -np.inf):
                return value != 0 or self._has_fixed_sign(operand)
        first, second = (operand.astype("float64") for operand in operands)
        return self._has_fixed_sign(self._graph.intern_expression(first - second))

    def _has_fixed_sign(self, x: Variable) -> bool:
        index = np.arange(self._graph.get_size(x))
        return is_positive(x) or not np.isnan(self._intervals.get_signs(x, index)).any()

    def _is_asymptotic_test(self, test: Variable) -> bool:
        """Whether `test` only selects a limiting form of a term, which agrees at the threshold.

        A negative binomial becomes a Poisson in this way.
        """
        if not get_rule(test.owner).comparison or isinstance(test.owner.inputs[0], Constant):
            return False
        x, threshold = test.owner.inputs[0], get_uniform_value(test.owner.inputs[1]) or 0
        if threshold < _MIN_ASYMPTOTIC_THRESHOLD:
            return False
        while len(operands := get_moved_operands(x)) == 1:
            x = operands[0]
        graph, all_terms = self._graph, self._constraints.density.terms.values()
        terms = [term for term in all_terms if test in self.list_expressions([term])]
        values = []
        for factor in (1 - _THRESHOLD_RTOL, 1 + _THRESHOLD_RTOL):
            moved = substitute_inputs(terms, {x: np.full(graph.get_shape(x), factor * threshold)})
            values.append([graph.get_test_value(graph.intern_expression(term)) for term in moved])
        with np.errstate(invalid="ignore"):
            differences = [np.abs(above - below) for below, above in zip(*values, strict=True)]
        return bool(terms) and all((difference < MIN_JUMP).all() for difference in differences)
