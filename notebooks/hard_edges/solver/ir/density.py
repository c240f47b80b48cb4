"""The front end: from a PyMC model to its variables, default transforms and log density terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.transforms import CircularTransform, SimplexTransform, ZeroSumTransform
from pymc.initial_point import make_initial_point_expression
from pymc.logprob.utils import replace_rvs_by_values
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from ...log_density import build_log_density
from ..tolerances import MAX_ELEMENTS
from .graph import Graph
from .interpreter import Program, Values
from .nodes import TensorLike, substitute_inputs


@dataclass(frozen=True)
class TransformGraph:
    """PyMC's transform of one variable. `forward` is NaN outside the range of `backward`.

    `fixed_total` is the sum over the last axis, if the transform fixes it and nothing else.
    """

    unconstrained: TensorVariable
    forward: TensorVariable
    backward: TensorVariable
    log_jac_det: TensorVariable
    fixed_total: float | None
    is_periodic: bool  # an angle, which `backward` wraps

    @property
    def log_surface_ratio(self) -> float:
        """A zero-sum density is per unit of area, and not per unit of all elements but the last."""
        if self.fixed_total != 0:
            return 0.0
        *batch_shape, size = self.unconstrained.type.shape
        return np.prod(batch_shape) * np.log(size + 1) / 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Rewrite:
    """A step from one `Density` to another, which leaves the posterior as it was.

    `definitions` give each variable that it removes, from those that remain and from standard
    normal `noise`. `projections` give each that it adds, from those before it, as a starting value.
    `changed_terms` differ from the model's own by more than the substitution of `definitions`.
    """

    definitions: Mapping[Variable, TensorVariable] = field(default_factory=dict)
    projections: Mapping[Variable, TensorVariable] = field(default_factory=dict)
    noise: tuple[TensorVariable, ...] = ()
    changed_terms: frozenset[str] = frozenset()

    def project_point(self, point: Values) -> Values:
        values = self._projection_program(point)
        projected = {
            x: np.nan_to_num(value, posinf=1, neginf=-1).astype(x.dtype).reshape(x.type.shape)
            for x, value in zip(self.projections, values, strict=True)
        }
        return {x: value for x, value in point.items() if x not in self.definitions} | projected

    @cached_property
    def _projection_program(self) -> Program:
        return Program(list(self.projections.values()))


@dataclass(frozen=True, eq=False)
class Density:
    """A model's log density in `graph`, whose inputs are the `variables` in their own units.

    It is the result of applying `rewrites` to `source`. `summands` are the parts of its terms that
    are now inside a sum over cases. What they require of the `variables` alone is still necessary.
    """

    model: pm.Model
    graph: Graph
    variables: Mapping[str, TensorVariable]
    terms: Mapping[str, TensorVariable]
    transforms: Mapping[TensorVariable, TransformGraph]
    initial_point: Values
    source: Density | None = None
    rewrites: tuple[Rewrite, ...] = ()
    summands: tuple[tuple[str, TensorVariable], ...] = ()
    interval_positions: frozenset[Variable] = frozenset()  # of change points, within an interval

    @property
    def original(self) -> Density:
        return self.source or self

    @cached_property
    def continuous(self) -> list[TensorVariable]:
        return [x for x in self.variables.values() if x.dtype == "float64"]

    @cached_property
    def discrete(self) -> frozenset[TensorVariable]:
        return frozenset(self.variables.values()) - set(self.continuous)

    @cached_property
    def logp(self) -> TensorVariable:
        return sum(pt.sum(term) for term in self.terms.values())

    @cached_property
    def max_tensor_size(self) -> int:
        tensors = (x for x in ancestors(self.terms.values()) if isinstance(x, TensorVariable))
        return max(map(self.graph.get_size, tensors))

    def is_in_support(self, point: Values) -> bool:
        """Whether `point` has positive density, and is in the range of PyMC's transforms."""
        return bool(self._support_program(point)[0])

    def project_point(self, point: Values) -> Values:
        """Convert values of the original variables to a starting point in the present ones."""
        for rewrite in self.rewrites:
            point = rewrite.project_point(point)
        return point

    @cached_property
    def recovered_variables(self) -> dict[Variable, TensorVariable]:
        """Each original variable, from the present ones and the `noise` of the rewrites."""
        originals = list(self.original.variables.values())
        values = originals
        for rewrite in self.rewrites:
            values = substitute_inputs(values, rewrite.definitions)
        return dict(zip(originals, values, strict=True))

    def list_original_names(self, parameters: Iterable[Variable]) -> tuple[str, ...]:
        """The model's variables that `parameters` are, or stand for."""
        involved = set(parameters)
        for rewrite in reversed(self.rewrites):
            added = involved.intersection(rewrite.projections)
            involved |= {x for x, v in rewrite.definitions.items() if added & set(ancestors([v]))}
        return tuple(name for name, x in self.original.variables.items() if x in involved)

    def apply_rewrite(self, rewrite: Rewrite, terms: Mapping[str, TensorLike]) -> Density:
        """Return the density with `terms`, in which the rewrite's definitions are substituted."""
        graph, removed = self.graph, rewrite.definitions
        if not rewrite.noise:
            for x, value in zip(removed, substitute_inputs(list(removed), removed), strict=True):
                graph.names.setdefault(graph.intern_expression(value), x.name)
        interned = [graph.intern_expression(term) for term in terms.values()]
        substituted = map(graph.intern_expression, substitute_inputs(interned, removed))
        variables = [
            *(x for x in self.variables.values() if x not in removed),
            *rewrite.projections,
        ]
        return replace(
            self,
            variables={x.name: x for x in variables},
            terms=dict(zip(terms, substituted, strict=True)),
            transforms={
                x: _substitute_in_transform(graph, transform, removed)
                for x, transform in self.transforms.items()
                if x not in removed
            },
            initial_point=rewrite.project_point(self.initial_point),
            source=self.original,
            rewrites=(*self.rewrites, rewrite),
        )

    def build_range_indicator(self, x: Variable) -> TensorVariable:
        """A term that keeps `x` in the range of PyMC's transform, for use when that is removed."""
        if x not in self.transforms or self.transforms[x].fixed_total is not None:
            return pt.zeros(())
        return pt.switch(pt.isnan(self.transforms[x].forward), -np.inf, 0.0).sum()

    @cached_property
    def _support_program(self) -> Program:
        in_range = [~pt.isnan(transform.forward).any() for transform in self.transforms.values()]
        return Program([pt.all([self.logp > -np.inf, *in_range])])


def build_density(model: pm.Model, initvals: Mapping | None = None) -> Density:
    _validate_model(model)
    graph = Graph(check_bounds=model.check_bounds)
    expressions = make_initial_point_expression(
        free_rvs=model.free_RVs,
        rvs_to_transforms={},
        initval_strategies=model.rvs_to_initial_values | _resolve_initvals(model, initvals or {}),
    )
    initial = dict(zip((rv.name for rv in model.free_RVs), Program(expressions)({}), strict=True))
    inputs, terms = build_log_density(model)
    variables = {name: graph.add_parameter(name, np.asarray(initial[name])) for name in inputs}
    parameters = {inputs[name]: x for name, x in variables.items()}
    return Density(
        model,
        graph,
        variables,
        {name: _intern_term(graph, name, term, parameters) for name, term in terms.items()},
        {
            variables[rv.name]: _build_transform_graph(model, graph, rv, inputs)
            for rv in model.free_RVs
            if model.rvs_to_transforms[rv] is not None
        },
        {
            x: np.asarray(np.nan_to_num(initial[name], posinf=1, neginf=-1), x.dtype)
            for name, x in variables.items()
        },
    )


def _resolve_initvals(model: pm.Model, initvals: Mapping) -> dict[Variable, np.ndarray]:
    if not isinstance(initvals, Mapping):
        raise ValueError(
            f"`initvals` must be one dict for all chains, got {type(initvals).__name__}."
        )
    free = {key: rv for rv in model.free_RVs for key in (rv, rv.name)}
    if unknown := [str(key) for key in initvals if key not in free]:
        raise ValueError(
            f"`initvals` names {', '.join(unknown)}, which is no free variable of `model`."
        )
    return {free[key]: value for key, value in initvals.items()}


def _intern_term(
    graph: Graph, name: str, term: TensorVariable, parameters: Mapping
) -> TensorVariable:
    try:
        return graph.masker.mask_term(graph.intern_expression(term, parameters))
    except Exception as error:  # constants are evaluated here, by operations that raise anything
        raise ValueError(f"The term {name} cannot be analysed. {error}") from error


def _build_transform_graph(
    model: pm.Model, graph: Graph, rv: TensorVariable, inputs: Mapping[str, TensorVariable]
) -> TransformGraph:
    transform = model.rvs_to_transforms[rv]
    values = {other: inputs[other.name] for other in model.free_RVs}
    values |= {other: model.rvs_to_values[other] for other in model.observed_RVs}

    def intern_expression(x: TensorVariable) -> TensorVariable:
        return graph.intern_expression(replace_rvs_by_values([x], rvs_to_values=values)[0])

    forward = intern_expression(transform.forward(inputs[rv.name], *rv.owner.inputs))
    unconstrained = graph.add_parameter(f"free {rv.name}", np.zeros(graph.get_shape(forward)))
    return TransformGraph(
        unconstrained,
        forward,
        intern_expression(transform.backward(unconstrained, *rv.owner.inputs)),
        intern_expression(transform.log_jac_det(unconstrained, *rv.owner.inputs).sum()),
        _get_fixed_total(transform),
        isinstance(transform, CircularTransform),
    )


def _substitute_in_transform(
    graph: Graph, transform: TransformGraph, definitions: Mapping[Variable, TensorVariable]
) -> TransformGraph:
    parts = [transform.forward, transform.backward, transform.log_jac_det]
    forward, backward, log_jac_det = map(
        graph.intern_expression, substitute_inputs(parts, definitions)
    )
    return replace(transform, forward=forward, backward=backward, log_jac_det=log_jac_det)


def _get_fixed_total(transform: object) -> float | None:
    if isinstance(transform, ZeroSumTransform) and transform.zerosum_axes == (-1,):
        return 0.0
    return 1.0 if isinstance(transform, SimplexTransform) else None


def _validate_model(model: pm.Model) -> None:
    if not model.free_RVs:
        raise ValueError("`model` has no free variable to solve for.")
    if model.parent is not None:
        raise ValueError(f"`model` is the submodel {model.name!r}. Pass the outermost model.")
    for rv in model.basic_RVs:
        if not isinstance(rv, TensorVariable):
            raise ValueError(f"{rv.name} comes from `pymc.dims`, which is not supported.")
        if sum(output in model.basic_RVs for output in rv.owner.outputs) > 1:
            raise ValueError(f"{rv.name} is partly observed. Leave out the missing values.")
    for rv in model.basic_RVs:
        value = model.rvs_to_values[rv]
        size = np.size(value.get_value(borrow=True)) if hasattr(value, "get_value") else 0
        if (size := size or np.prod([length or 1 for length in value.type.shape])) > MAX_ELEMENTS:
            raise ValueError(f"{rv.name} has {size:,} elements, and the limit is {MAX_ELEMENTS:,}.")
