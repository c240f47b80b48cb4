"""Sample the solved density, integrate it, and divide by the mass of the prior."""

from collections.abc import Callable

import numpy as np
import pymc as pm
from scipy import stats

from ...checks.diagnostics import problems
from ..conditioning.equations import Conditioning
from ..ir.density import Density, _get_fixed_total
from ..model_rewrite.cases import count_continuous_coordinates
from ..result import AnalysisResult
from ..sampling.callbacks import COORDINATES_NAME
from ..sampling.posterior import CompiledPosterior, compile_posterior
from .bridge import Evidence, estimate_log_integral
from .priors import (
    build_prior_model,
    list_unnormalized_priors,
    require_proper_priors,
    unwrap_circular_variables,
)

_TARGET_ACCEPTS = (0.9, 0.99)


def estimate_evidence(
    model: pm.Model,
    analyze: Callable[[pm.Model], AnalysisResult],
    draws: int,
    rng: np.random.Generator,
) -> Evidence:
    """`analyze` raises ValueError if the solver refuses a model."""
    require_proper_priors(model)
    joint = _integrate_density(analyze(unwrap_circular_variables(model)), draws, rng)
    if not (names := list_unnormalized_priors(model)):
        return joint
    try:
        prior = unwrap_circular_variables(build_prior_model(model, names))
        mass = _integrate_density(analyze(prior), draws, rng)
    except ValueError as error:
        raise ValueError(
            f"The prior of {', '.join(names)} has a custom density or transform, so its mass must "
            f"be estimated. That failed, as it does if the prior is improper.\n{error}"
        ) from error
    return Evidence(
        joint.log_evidence - mass.log_evidence,
        float(np.hypot(joint.standard_error, mass.standard_error)),
    )


def _integrate_density(analysis: AnalysisResult, draws: int, rng: np.random.Generator) -> Evidence:
    _require_integrable(analysis)
    posterior = compile_posterior(analysis)
    if not (analysis.is_unchanged or count_continuous_coordinates(analysis)):
        # The only coordinate is a standard normal that the model does not use.
        return Evidence(posterior.compute_logp(np.zeros((1, 1))).item() - stats.norm.logpdf(0), 0.0)
    points = _sample_or_raise(posterior, draws, rng)
    return estimate_log_integral(posterior.compute_logp, points, rng)


def _sample_or_raise(
    posterior: CompiledPosterior, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Return draws of the coordinates that have passed every diagnostic."""
    for target_accept in _TARGET_ACCEPTS:
        try:
            fit = posterior.sample_coordinates(draws, random_seed=rng, target_accept=target_accept)
        except RuntimeError as error:  # nutpie cannot start where the density is constant
            raise ValueError(f"The sampler failed: {str(error).splitlines()[0]}.") from error
        if not (findings := problems(fit)):
            return np.asarray(fit["posterior"][COORDINATES_NAME])
        if not any(problem.cause == "divergences" for problem in findings):
            break
    is_short = all(problem.needs_more_draws for problem in findings)
    advice = "Raise `draws`." if is_short else "Run he.sample to see which variables are affected."
    details = "".join(f"\n- {problem.cause}: {problem.detail}" for problem in findings)
    raise ValueError(
        f"The evidence needs a fit that passes the diagnostics. With draws={draws} and "
        f"target_accept={target_accept}, these failed:{details}\n{advice}"
    )


def _require_integrable(analysis: AnalysisResult) -> None:
    for leaf in analysis.leaves:
        if discrete := leaf.density.discrete:
            raise ValueError(
                "Bridge sampling needs every discrete variable summed out, and "
                f"{', '.join(leaf.density.list_original_names(discrete))} is not. "
                "he.cliffs(model) gives the reason."
            )
        if len(leaf.case_calibrations) <= 1 and any(mode.is_separate for mode in leaf.modes):
            raise ValueError(
                f"The posterior has {len(leaf.modes)} modes, which are too many to sum over, and "
                "the evidence would omit some. If they are relabellings, state an order."
            )
        if count := _count_redundant_equalities(leaf.density):
            raise ValueError(
                f"{count} of the equalities follow from the others, so their joint density, and "
                "the evidence, is infinite. Remove the redundant ones."
            )


def _count_redundant_equalities(density: Density) -> int:
    """Each independent equality removes one dimension, as does a simplex's own fixed total."""
    steps = [step for step in density.rewrites if isinstance(step, Conditioning)]
    equalities = {equality for step in steps for equality in step.equalities}
    graph, model = density.graph, density.model
    involved = {x for equality in equalities for x in graph.get_parameters(equality.test)}
    total_count = sum(
        np.prod(x.type.shape[:-1], dtype=int)
        for name, x in density.original.variables.items()
        if x in involved and _get_fixed_total(model.rvs_to_transforms[model[name]]) is not None
    )
    removed_count = sum(
        sum(map(graph.get_size, step.definitions)) - sum(map(graph.get_size, step.projections))
        for step in steps
    )
    return sum(equality.index.size for equality in equalities) + total_count - removed_count
