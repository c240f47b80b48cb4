"""Compare the log densities of two models, which have no Monte Carlo error."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from .failure import CheckFailed

if TYPE_CHECKING:
    import pymc as pm

# An alias is evaluated lazily, so `inspect.signature` works although `pm` is not imported.
type Model = pm.Model
type Point = dict[str, np.ndarray]

# Further below the initial logp than this, one of two equivalent expressions may underflow.
_MAX_LOGP_DROP = 500


def same_density(first: Model, second: Model, *, points: int = 600) -> None:
    """Check that two models have the same log density, in the parameters' own units.

    The densities are compared without their transforms' Jacobians, at points drawn from both
    supports. A difference confined to a small region can be missed.

    Parameters
    ----------
    first, second : pymc.Model
        The models to compare.
    points : int, default 600
        The approximate number of points from each model's support. Their distances from its
        initial point range from 1e-9 to 1e9.

    Raises
    ------
    CheckFailed
        If the free variables differ in name, shape or dtype, if the log densities differ at any
        point, or if neither is finite at any point.

    Examples
    --------
    >>> import pymc as pm
    >>> import hard_edges as he
    >>> with pm.Model() as uniform_model:
    ...     x = pm.Uniform("x", 0, 1)
    >>> with pm.Model() as beta_model:
    ...     x = pm.Beta("x", 1, 1)
    >>> he.checks.same_density(uniform_model, beta_model)
    """
    models = first, second
    first_names, second_names = ({rv.name for rv in model.free_RVs} for model in models)
    if first_names != second_names:
        raise CheckFailed(f"the models' variables differ: {sorted(first_names ^ second_names)}.")
    with np.errstate(all="ignore"):
        point_sets = [list(_generate_probe_points(model, points)) for model in models]
        for name, value in point_sets[0][0].items():
            if (other := point_sets[1][0][name]).shape != value.shape or other.dtype != value.dtype:
                raise CheckFailed(f"the models' variables differ in shape or type: {name}.")
        logp_functions = [_compile_constrained_logp(model) for model in models]
        logp_tables = [
            np.array([[compute_logp(point) for compute_logp in logp_functions] for point in probes])
            for probes in point_sets
        ]
    if not any(np.isfinite(logps).any() for logps in logp_tables):
        raise CheckFailed("both log densities were infinite at every point tried.")
    for probes, logps in zip(point_sets, logp_tables, strict=True):
        _assert_equal_logps(probes, logps)


def _assert_equal_logps(points: list[Point], logps: np.ndarray) -> None:
    """Raise CheckFailed at the most probable of `points` where the columns of `logps` differ."""
    logps = np.where(np.isnan(logps), -np.inf, logps)
    max_logp = logps.max(axis=1)
    is_comparable = max_logp > max_logp[np.isfinite(max_logp).argmax()] - _MAX_LOGP_DROP
    is_mismatch = is_comparable & ~np.isclose(logps[:, 0], logps[:, 1], rtol=1e-9, atol=1e-9)
    if is_mismatch.any():
        index = int(np.where(is_mismatch, max_logp, -np.inf).argmax())
        with np.printoptions(precision=6, threshold=6):
            point = ", ".join(f"{name} = {np.array2string(v)}" for name, v in points[index].items())
        first, second = logps[index]
        raise CheckFailed(
            f"the log densities differ: {first:.10g} against {second:.10g}, at {point}."
        )


def _compile_constrained_logp(model: Model) -> Callable[[Point], float]:
    import pymc as pm  # deferred, because the other checks do not need PyMC
    import pytensor.tensor as pt
    from pymc.logprob.utils import replace_rvs_by_values

    from ..log_density import build_log_density

    inputs, terms = build_log_density(model)
    logp = sum(term.sum() for term in terms.values())
    rvs_to_values = {rv: inputs[rv.name] for rv in model.free_RVs}
    for rv, value in rvs_to_values.items():
        # A transform may restrict a variable to a subset of its prior's support.
        if (transform := model.rvs_to_transforms[rv]) is not None:
            unconstrained = transform.forward(value, *rv.owner.inputs)
            (unconstrained,) = replace_rvs_by_values([unconstrained], rvs_to_values=rvs_to_values)
            logp = pm.math.switch(pt.isnan(unconstrained).any(), -np.inf, logp)
    # For so few evaluations, interpreting the graph is faster than compiling it.
    function = pm.compile(list(inputs.values()), logp, mode="FAST_COMPILE")

    def compute_logp(point: Point) -> float:
        try:
            return float(function(**point))
        except IndexError:  # a categorical value outside its support, used as an index
            return -np.inf

    return compute_logp


def _generate_probe_points(model: Model, count: int) -> Iterator[Point]:
    """Yield the initial point, then unconstrained perturbations of it, as constrained values."""
    import pymc as pm
    from pymc.blocking import DictToArrayBijection

    constrained = model.replace_rvs_by_values(model.free_RVs)
    constrain = pm.compile(model.value_vars, constrained, mode="FAST_COMPILE")
    is_transformed = [model.rvs_to_transforms[rv] is not None for rv in model.free_RVs]
    initial_point, rng = model.initial_point(random_seed=0), np.random.default_rng(0)
    raveled = DictToArrayBijection.map({v.name: initial_point[v.name] for v in model.value_vars})
    sizes = [initial_point[v.name].size for v in model.value_vars]
    # A longer step would round a transformed variable onto its bound, which may be excluded.
    max_step = np.repeat(np.where(is_transformed, 15, 1e10), sizes)
    steps = [np.zeros(max_step.size)]
    for scale in [*np.geomspace(1e-9, 1e9, count // 3), *rng.uniform(0, 4, count // 6)]:
        step = scale * rng.normal(size=max_step.size)
        # Perturb either one coordinate or all of them.
        step[rng.permutation(step.size)[rng.choice([1, step.size]) :]] = 0
        steps += [max_step * np.tanh(sign * step / max_step) for sign in (-1, 1)]
    for step in steps:
        values = constrain(**DictToArrayBijection.rmap(raveled._replace(data=raveled.data + step)))
        yield {rv.name: value for rv, value in zip(model.free_RVs, values, strict=True)}
