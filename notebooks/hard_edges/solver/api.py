"""The solver's public functions."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pymc as pm
import xarray as xr
from scipy.linalg import LinAlgWarning

from .evidence.bridge import Evidence
from .evidence.driver import estimate_evidence
from .model_rewrite.solved_model import rewrite_model
from .pipeline import analyze_model
from .reporting.cliff import Cliffs
from .reporting.findings import list_cliffs
from .result import AnalysisResult
from .sampling.driver import sample_analysis, warn_of_problems

_MIN_EVIDENCE_DRAWS = 200


def cliffs(model: pm.Model) -> Cliffs:
    """List a model's hard edges, equalities, jumps and discrete variables.

    Nothing is sampled, and the model is not changed.

    Parameters
    ----------
    model : pm.Model
        The model, written as usual.

    Returns
    -------
    sequence of Cliff
        One entry for each, with what ``solve`` will do about it or why it will refuse. It is empty
        for a smooth model, and prints as a table.

    Examples
    --------
    >>> import pymc as pm
    >>> import hard_edges as he
    >>> with pm.Model() as model:
    ...     top = pm.HalfNormal("top", 5)
    ...     x = pm.Uniform("x", 0, top, observed=[0.2, 1.1, 0.4])
    >>> he.cliffs(model)
    x: x <= top, 3 times, so top > 1.1 (decided by x[1])
    """
    with _convert_errors(model):
        return list_cliffs(analyze_model(model))


def solve(model: pm.Model) -> pm.Model:
    """Return a new model with the same posterior, in which the sampler can reach no cliff.

    Variables, deterministics, coordinates and data keep their names. The variables, discrete ones
    too, become deterministic functions of one new unconstrained vector, ``free``, which also
    appears in the fit. A smooth model with one mode comes back as a plain copy.

    Parameters
    ----------
    model : pm.Model
        The model, which is not changed. A variable's ``initval`` is where the search for modes
        begins.

    Returns
    -------
    pm.Model
        A model for ``pm.sample``, which needs no starting values. Use the original for
        prediction, the log likelihood and the log prior.

    Raises
    ------
    ValueError
        If an edge cannot be removed, or if there are too many regions or modes to sum over.
        The message names the term and the kind of obstacle, and says what to do.

    Notes
    -----
    The bounds hold for the data that they were derived from, so change the original and solve
    again. A solved model raises a ``ValueError`` for ``pm.set_data``, for ``initvals`` that name a
    solved variable, and for ``compute_log_prior`` and ``sample_prior_predictive``. If its data
    are changed through ``copy()``, ``pm.observe``, ``pm.do`` or a shared variable, it raises when
    its density is evaluated. After nutpie's ``with_data``, no chain can be initialised.

    Examples
    --------
    >>> import pymc as pm
    >>> import hard_edges as he
    >>> with pm.Model() as model:
    ...     top = pm.HalfNormal("top", 5)
    ...     x = pm.Uniform("x", 0, top, observed=[0.2, 1.1, 0.4])
    >>> solved = he.solve(model)  # then pm.sample(model=solved)
    >>> solved.free_RVs, solved.deterministics
    ([free], [top])
    """
    with _convert_errors(model):
        return rewrite_model(_analyze_or_refuse(model))


def sample(
    model: pm.Model | None = None,
    draws: int = 1000,
    *,
    tune: int | None = None,
    chains: int = 4,
    cores: int | None = None,
    random_seed: int | np.random.Generator | None = None,
    target_accept: float | None = None,
    initvals: Mapping | None = None,
    progressbar: bool = True,
    quiet: bool = False,
) -> xr.DataTree:
    """Solve a model, sample it with nutpie, and check the diagnostics.

    It uses the model's current data, so call it again after ``pm.set_data``. The last 16 structures
    of model stay compiled, whatever the data's values and lengths, so a refit is quick.

    Parameters
    ----------
    model : pm.Model, optional
        The model, which is not changed. The default is that of the enclosing ``with`` block.
    draws, tune, chains, cores, random_seed
        As for ``pm.sample``.
    target_accept : float, optional
        As for ``pm.sample``. By default a run with divergences is repeated at 0.95, and then at
        0.99. That is reported, and recorded in the attributes of ``sample_stats``.
    initvals : dict, optional
        Values of the model's own variables. They are where the search for modes begins, or, in a
        smooth model, where the chains do. They need not satisfy the constraints.
    progressbar : bool, default True
        Whether to show each stage, and the sampler's progress.
    quiet : bool, default False
        If true, show nothing but warnings.

    Returns
    -------
    DataTree
        An ordinary fit, with the model's variables and deterministics. Pass it and ``model`` to
        ``pm.sample_posterior_predictive`` or ``pm.compute_log_likelihood``.

    Raises
    ------
    ValueError
        If ``solve`` would refuse the model.

    Warns
    -----
    UserWarning
        If ``he.checks.diagnose`` would fail. The message gives each cause, and what to do.

    Examples
    --------
    >>> import pymc as pm
    >>> import hard_edges as he
    >>> with pm.Model():
    ...     top = pm.HalfNormal("top", 5)
    ...     x = pm.Uniform("x", 0, top, observed=[0.2, 1.1, 0.4])
    ...     idata = he.sample(random_seed=1, quiet=True)
    >>> list(idata.posterior), bool((idata.posterior["top"] > 1.1).all())
    (['top'], True)
    """
    model = pm.modelcontext(None) if model is None else model
    for name, count in {"draws": draws, "chains": chains}.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"`{name}` must be a positive integer, got {count!r}.")
    shows_progress = bool(progressbar) and not quiet

    def report_progress(message: str) -> None:
        if shows_progress:
            print(message, flush=True)

    report_progress("Solving the model.")
    with _convert_errors(model):
        analysis = _analyze_or_refuse(model, initvals)
    options = {
        "draws": draws,
        "tune": tune,
        "chains": chains,
        "cores": cores,
        "random_seed": random_seed,
        "target_accept": target_accept,
        "progressbar": shows_progress,
    }
    fit = sample_analysis(analysis, options, report_progress)
    warn_of_problems(fit, model)
    return fit


def compute_log_evidence(
    model: pm.Model | None = None,
    draws: int = 2000,
    *,
    random_seed: int | np.random.Generator | None = None,
) -> Evidence:
    """Estimate a model's log marginal likelihood, by bridge sampling in the solved coordinates.

    The difference between two models' results, on the same data in the same units, is a log Bayes
    factor. The model may be smooth. It is sampled afresh, with the compiled code of ``sample``.

    Parameters
    ----------
    model : pm.Model, optional
        The model, which is not changed. The default is that of the enclosing ``with`` block.
    draws : int, default 2000
        The length of each of four chains, at least 200. Four times as many halve the error.
    random_seed : int or numpy.random.Generator, optional
        The seed of the sampler and of the proposal.

    Returns
    -------
    Evidence
        The named tuple ``(log_evidence, standard_error)``. The error allows for autocorrelation,
        but not for a mode that was never found.

    Raises
    ------
    ValueError
        If ``solve`` would refuse the model; a prior is improper; a variable is a ``CAR``, which
        PyMC does not normalise; a discrete variable or a known mode is not summed over; an
        equality is redundant; the fit fails a diagnostic; or the posterior is too far from normal,
        in the solved coordinates, for a standard error of at most 0.2.

    Notes
    -----
    **A Potential counts as likelihood.** One that constrains the parameters cuts off a part of the
    prior, and the rest is not scaled up. If the constraint is a part of your prior, subtract the
    log evidence of the model without its observed variables, as below: that is the log prior
    probability of the constraint. The errors of the two results add in quadrature. An equality
    contributes the density of ``left - right`` at zero, and is corrected in the same way.

    A prior with a custom ``logp``, or with a transform that cuts it off, as ``ordered`` does, is
    normalised for you, jointly with its hyperpriors, by a second run. A custom likelihood must
    include its own constants.

    Examples
    --------
    >>> import pymc as pm
    >>> import hard_edges as he
    >>> with pm.Model():
    ...     rate = pm.Normal("rate")
    ...     _ = pm.Potential("positive", pm.math.switch(rate > 0, 0, -float("inf")))
    ...     prior = he.compute_log_evidence(random_seed=1)
    ...     y = pm.Normal("y", rate, observed=0.5)
    ...     joint = he.compute_log_evidence(random_seed=2)
    >>> round(prior.log_evidence, 1), round(joint.log_evidence - prior.log_evidence, 1)
    (-0.7, -1.1)
    """
    model = pm.modelcontext(None) if model is None else model
    if not isinstance(draws, int | np.integer) or draws < _MIN_EVIDENCE_DRAWS:
        raise ValueError(
            f"`draws` must be an integer of at least {_MIN_EVIDENCE_DRAWS}, got {draws!r}."
        )
    rng = np.random.default_rng(random_seed)
    with _convert_errors(model):
        return estimate_evidence(model, _analyze_or_refuse, draws, rng)


def _analyze_or_refuse(model: pm.Model, initvals: Mapping | None = None) -> AnalysisResult:
    analysis = analyze_model(model, initvals)
    if analysis.is_refused:
        refusals = Cliffs(cliff for cliff in list_cliffs(analysis) if not cliff.solvable)
        raise ValueError(f"This model cannot be solved.\n{refusals!r}")
    return analysis


@contextmanager
def _convert_errors(model: pm.Model) -> Iterator[None]:
    """A graph can hold any operation, which can raise anything. Callers need catch one type."""
    if not isinstance(model, pm.Model):
        raise TypeError(f"`model` must be a pm.Model, got {type(model).__name__}.")
    try:
        with warnings.catch_warnings(action="ignore", category=LinAlgWarning):
            yield
    except ValueError, Warning:
        raise
    except Exception as error:
        raise ValueError(
            f"The solver could not analyse `model`: {type(error).__name__}: {error}\n"
            "Check that `model.point_logps()` runs. If so, pass `model` itself to pm.sample."
        ) from error
