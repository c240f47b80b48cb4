"""All the constraints of one model, each inequality with its equivalent bounds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..ir.density import Density
from ..ir.intervals import Interval
from ..ir.op_properties import Fatal
from .bounds import Bound, compute_boxes, normalize_inequality
from .extraction import extract_constraints
from .factor_signs import resolve_factor_signs
from .failed_literals import extract_joint_constraints
from .interval_arithmetic import IntervalEvaluator
from .inversion import Inverter
from .linearity import is_affine
from .simplification import drop_proved_rows
from .types import Cause, ConflictError, Constraint, Contradiction, Inequality


@dataclass(frozen=True, eq=False)
class ConstraintSet:
    density: Density
    from_terms: tuple[Constraint, ...]
    from_transforms: Mapping[Variable, tuple[Inequality, ...]]  # the range of PyMC's transform
    bounds: Mapping[Constraint, tuple[Bound, ...]]  # for each inequality; empty if it always holds
    # These three are set by `declare_prior_bounds`.
    declared: tuple[Constraint, ...] = ()  # the priors' bounds that PyMC already keeps
    boxes: Mapping[Variable, Interval] = field(default_factory=dict)  # what `declared` states
    eliminable: tuple[TensorVariable, ...] = ()  # variables whose transform bounds can replace

    @cached_property
    def transform_constraints(self) -> list[Constraint]:
        return [c for constraints in self.from_transforms.values() for c in constraints]

    @cached_property
    def undecided(self) -> list[Constraint]:
        """The constraints of the terms that are neither declared nor proved to hold."""
        decided = {*self.declared, *(c for c, bounds in self.bounds.items() if not bounds)}
        return [c for c in self.from_terms if c not in decided]

    def is_discrete(self, constraint: Constraint) -> bool:
        parameters = self.density.graph.get_parameters(constraint.test)
        return not self.density.discrete.isdisjoint(parameters)

    def is_enforceable(self, constraint: Constraint) -> bool:
        """Whether `constraint` is a necessary inequality on continuous parameters."""
        is_necessary = isinstance(constraint, Inequality) and not constraint.context
        return is_necessary and not self.is_discrete(constraint)

    def is_prior_bound(self, constraint: Constraint) -> bool:
        """Whether `constraint` is a constant bound that a variable's term sets on that variable."""
        bounds, x = self.bounds.get(constraint, ()), self.density.variables.get(constraint.term)
        is_on_variable = all(bound.expression is x for bound in bounds)
        return bool(bounds) and not constraint.context and is_on_variable

    def list_continuous_prior_bounds(self) -> list[Constraint]:
        return [c for c in self.from_terms if self.is_prior_bound(c) and not self.is_discrete(c)]

    def list_declared_bounds(self, variables: Collection[Variable]) -> list[Bound]:
        bounds = (bound for constraint in self.declared for bound in self.bounds[constraint])
        return [bound for bound in bounds if bound.expression in variables]

    def list_undeclared_transform_bounds(self, x: Variable) -> list[Bound]:
        """What the transform of `x` keeps besides its box, such as an order or a moving bound."""
        constraints = [c for c in self.from_transforms.get(x, ()) if c not in self.declared]
        return [bound for constraint in constraints for bound in self.bounds[constraint]]

    def select_highest_priority(self, constraints: Sequence[Constraint]) -> list[Constraint]:
        """Select those to enforce first, because the others often follow from them."""

        def get_rank(constraint: Constraint) -> tuple[bool, bool, Cause]:
            is_direct = all(bound.is_direct for bound in self.bounds[constraint])
            return constraint.cause is Cause.DOMAIN, not is_direct, constraint.cause

        first_rank = min(map(get_rank, constraints))
        return [constraint for constraint in constraints if get_rank(constraint) == first_rank]


def collect_constraints(density: Density) -> ConstraintSet:
    """Extract every constraint, and invert each inequality with no assumption on the parameters."""
    graph = density.graph
    variables = set(density.variables.values())
    summed = (c for name, x in density.summands for c in extract_constraints(graph, name, x))
    from_terms = (
        *extract_joint_constraints(graph, density.terms),
        *(c for c in summed if not c.context and graph.get_parameters(c.test) <= variables),
    )
    if contradiction := next((c for c in from_terms if isinstance(c, Contradiction)), None):
        raise ConflictError(contradiction)
    from_transforms = {
        x: tuple(
            constraint
            for constraint in extract_constraints(graph, x.name, transform.forward, Fatal.NAN)
            if isinstance(constraint, Inequality)
        )
        for x, transform in density.transforms.items()
    }
    constraints = ConstraintSet(density, from_terms, from_transforms, {})
    inverter = Inverter(IntervalEvaluator(graph, {}))
    bounds: dict[Constraint, tuple[Bound, ...]] = {
        c: _invert_bounds(inverter, c, [normalize_inequality(graph, c)])
        for c in (*constraints.transform_constraints, *from_terms)
        if isinstance(c, Inequality)
    }
    necessary = {c: bounds[c] for c in from_terms if constraints.is_enforceable(c)}
    return replace(constraints, bounds=bounds | resolve_factor_signs(graph, necessary))


def declare_prior_bounds(
    constraints: ConstraintSet, exceptions: Collection[Constraint]
) -> ConstraintSet:
    """Assume the priors' bounds but `exceptions`, and use them to simplify the other bounds."""
    graph = constraints.density.graph
    declared = tuple(
        c for c in constraints.bounds if constraints.is_prior_bound(c) and c not in exceptions
    )
    boxes = compute_boxes(graph, [bound for c in declared for bound in constraints.bounds[c]])
    intervals, bounds = IntervalEvaluator(graph, boxes), dict(constraints.bounds)
    for constraint in (c for c in constraints.bounds if c not in declared):
        inverted = _invert_bounds(Inverter(intervals), constraint, bounds[constraint])
        unproved = (drop_proved_rows(bound, intervals) for bound in inverted)
        bounds[constraint] = tuple(bound for bound in unproved if bound.index.size)
    constraints = replace(constraints, bounds=bounds, declared=declared, boxes=boxes)
    continuous = constraints.density.continuous
    eliminable = tuple(x for x in continuous if _is_eliminable(constraints, x, intervals))
    return replace(constraints, eliminable=eliminable)


def _invert_bounds(
    inverter: Inverter, constraint: Constraint, bounds: Iterable[Bound]
) -> tuple[Bound, ...]:
    try:
        return tuple(part for bound in bounds for part in inverter.invert_bound(bound))
    except ConflictError:
        if not constraint.context:
            raise
        return ()  # a branch that is always impossible has no edge


def _is_eliminable(constraints: ConstraintSet, x: Variable, intervals: IntervalEvaluator) -> bool:
    """Whether affine bounds describe the range of the transform of `x`, unlike a simplex's."""
    graph, transforms = constraints.density.graph, constraints.density.transforms
    if x not in transforms:
        return True
    inequalities, inverter = constraints.from_transforms[x], Inverter(intervals, x)
    bounds = [bound for inequality in inequalities for bound in constraints.bounds[inequality]]
    inverted = [part for bound in bounds for part in inverter.invert_bound(bound)]
    keeps_size = graph.get_size(transforms[x].unconstrained) == graph.get_size(x)
    return bool(inequalities) and keeps_size and all(is_affine(b.expression) for b in inverted)
