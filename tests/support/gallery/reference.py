"""Reference moments by importance sampling of the original model, with no transforms."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.model.transform.conditioning import remove_value_transforms
from pymc.pytensorf import join_nonshared_inputs
from scipy import special, stats


def compile_untransformed_logp(model):
    """Compile PyMC's log density as a function of one flat vector of the free variables."""
    untransformed = remove_value_transforms(model)
    point = {name: np.zeros(shape) for name, shape in untransformed.eval_rv_shapes().items()}
    inputs = [untransformed.rvs_to_values[untransformed[rv.name]] for rv in model.free_RVs]
    [logp], flat_input = join_nonshared_inputs(point, [untransformed.logp()], inputs)
    return pm.compile([flat_input], pt.switch(pt.isnan(logp), -np.inf, logp), trust_input=True)


def estimate_importance_moments(model, idata, rng, size=300_000):
    """Return each free variable's (mean, sd), and the effective sample size of the weights.

    `idata` only locates and scales a heavy-tailed proposal, so mass that the solver had excluded
    would be found.
    """
    draws = {rv.name: idata.posterior[rv.name].values for rv in model.free_RVs}
    flat_draws = np.hstack([values.reshape(-1, values[0, 0].size) for values in draws.values()])
    proposal = stats.multivariate_t(shape=np.atleast_2d(np.corrcoef(flat_draws.T)), df=4)
    z = proposal.rvs(size, random_state=rng).reshape(size, -1)
    points = flat_draws.mean(axis=0) + flat_draws.std(axis=0) * z
    compute_logp = compile_untransformed_logp(model)
    logps = np.array([compute_logp(point) for point in points])
    weights = special.softmax(logps - proposal.logpdf(z))
    mean = weights @ points
    sd = np.sqrt(weights @ (points - mean) ** 2)
    moments, start = {}, 0
    for name, values in draws.items():
        shape, stop = values.shape[2:], start + values[0, 0].size
        moments[name] = mean[start:stop].reshape(shape), sd[start:stop].reshape(shape)
        start = stop
    return moments, 1 / (weights @ weights)
