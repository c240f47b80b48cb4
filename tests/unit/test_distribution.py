"""The SciPy-style methods and the `rng` argument that every exact posterior shares."""

from functools import partial

import numpy as np
import pytest
from scipy import integrate

import hard_edges as he

TIMES, VALUES = [0.25, 0.5, 1], [0.05, 0.15, 0.3]
POSTERIORS = {
    "edge": (he.Edges([0.2, -0.7, 1.1, 0.4], wall=(-3, 3)).lower, ()),
    "marginal": (he.Grid(lambda x: -x, x=np.linspace(0, 9, 4001))["x"], ()),
    "bridge": (he.Bridge(TIMES, VALUES, scale=2), (0.6,)),
    "at a gate": (he.Gates(TIMES, VALUES, 0.2, scale=2), (0.5,)),
    "between gates": (he.Gates(TIMES, VALUES, 0.2, scale=2), (0.7,)),
}


@pytest.mark.parametrize("name", POSTERIORS)
def test_distribution_methods_are_consistent(name):
    posterior, t = POSTERIORS[name]
    low, high = posterior.interval(0.9, *t)
    assert (posterior.cdf(low, *t), posterior.sf(high, *t)) == pytest.approx((0.05, 0.05), abs=1e-6)
    assert (posterior.cdf(-50, *t), posterior.cdf(50, *t)) == pytest.approx((0, 1), abs=1e-12)
    assert posterior.isf(0.05, *t) == pytest.approx(high)
    assert posterior.cdf(posterior.median(*t), *t) == pytest.approx(0.5)
    assert posterior.var(*t) == pytest.approx(posterior.std(*t) ** 2)
    x = np.linspace(low, high, 501)
    assert integrate.simpson(np.exp(posterior.logpdf(x, *t)), x=x) == pytest.approx(0.9, abs=1e-5)
    draws = posterior.sample(*t, 4000, rng=he.seed())
    he.checks.agree({"x": draws}, {"x": (posterior.mean(*t), posterior.std(*t))})


@pytest.mark.parametrize("path", [he.Bridge(TIMES, VALUES), he.Gates(TIMES, VALUES, 0.1)])
def test_path_posterior_has_point_mass_at_known_start(path):
    assert path.cdf([-1, 0, 1], 0).tolist() == [0, 1, 1]
    assert path.pdf([-1, 0], 0).tolist() == [0, np.inf]


@pytest.mark.parametrize(
    "sample",
    [
        *(partial(posterior.sample, *t, 5) for posterior, t in POSTERIORS.values()),
        partial(he.brownian_motion, TIMES, 5),
        partial(he.window.simulate_night, he.window.TRUE_WINDOW, 70, wall=(-3, 3)),
    ],
)
def test_rng_accepts_seed_or_generator(sample):
    np.testing.assert_array_equal(sample(rng=7), sample(rng=np.random.default_rng(7)))
