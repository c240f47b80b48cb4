"""Build fits from synthetic draws, to test `hard_edges.checks` without running a sampler."""

import arviz as az
import numpy as np
from scipy import signal, stats

import hard_edges as he

_BURN_IN = 1000


def build_fit(sample_stats=None, **variables):
    groups = {"sample_stats": sample_stats} if sample_stats else {}
    return az.from_dict({"posterior": variables} | groups)


def simulate_ar1_chains(rng, correlation, shape):
    """Return AR(1) chains with standard normal marginals. `shape` is (chain, draw, ...)."""
    chain_count, draw_count, *element_shape = shape
    noise = rng.normal(size=(chain_count, draw_count + _BURN_IN, *element_shape))
    innovations = noise * np.sqrt(1 - correlation**2)
    return signal.lfilter([1], [1, -correlation], innovations, axis=1)[:, _BURN_IN:]


def build_jax_fit(rng, step_counts, **extra_stats):
    """Build 4 chains of 1,000 draws, with the statistics that `pymc.sampling.jax` records."""
    n_steps = np.resize(step_counts, (4, 1000))
    sample_stats = {
        "diverging": np.zeros(n_steps.shape, bool),
        "energy": rng.normal(size=n_steps.shape),
        "n_steps": n_steps,
        "tree_depth": np.log2(n_steps).astype(int) + 1,
    }
    return build_fit(sample_stats | extra_stats, x=rng.normal(size=n_steps.shape))


def get_causes(fit, **options):
    """Return the (cause, variable) pair of each problem in `fit`."""
    return {(problem.cause, problem.variable) for problem in he.checks.problems(fit, **options)}


def build_step_distribution(unit=1):
    """A change point's posterior: one interval holds 95% of the mass."""
    masses = [0.003, 0.02, 0.95, 0.02, 0.005, 0.002]
    return stats.rv_histogram((masses, unit * np.arange(7.0)), density=False)
