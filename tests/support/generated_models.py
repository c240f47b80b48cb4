"""Seeded constrained models, each defined twice: as a PyMC model and as a NumPy log density.

The parameters are scalars `a` and `b` and a 3-vector `v`. Every expression takes the array
namespace `xp`, which is either `numpy` or `pytensor.tensor`. The order of the draws from `rng`, and
of the entries in each list, defines the models.
"""

from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from scipy import stats

DIMENSION = 5
OBSERVATION_SD = 0.7
RAY_DISTANCES = np.geomspace(1e-3, 1.5, 400)
# The number of models that the property tests generate from each family.
FAMILIES = {
    "linear": 14,
    "nonlinear": 7,
    "adversarial": 28,
    "polytope": 3,
    "sublevel": 6,
    "ordering": 6,
    "ratio": 6,
    "blocks": 2,
}
LINEAR_FAMILIES = {"linear", "polytope", "blocks"}


class Inequality(NamedTuple):
    """`left > right`, elementwise. `size` is the element count, where it is known statically."""

    left: Any
    right: Any
    size: int | None = None


def draw_linear_expressions(rng):
    """Return affine expressions, and monotone functions of them."""
    index = rng.integers(3, size=7)
    X = rng.normal(size=(rng.integers(1, 7), 3))
    x = rng.normal(size=4)
    return [
        lambda xp, a, b, v: a + 0 * x,
        lambda xp, a, b, v: v[index] - 0.1 * np.arange(7),
        lambda xp, a, b, v: v[1:] - v[:-1],
        lambda xp, a, b, v: X @ v,
        lambda xp, a, b, v: a + b * x,
        lambda xp, a, b, v: v[:, None] * x - b,
        lambda xp, a, b, v: xp.cumsum(v) / -3,
        lambda xp, a, b, v: v.sum() - 2 * a,
        lambda xp, a, b, v: xp.concatenate([v[:2], -v[::-1]]),
        lambda xp, a, b, v: xp.exp(a - v[index]),
        lambda xp, a, b, v: xp.tanh(b / 4) * -2,
    ]


def draw_polytope_expressions(rng):
    """Return the 14 faces of a bounded polytope in all five dimensions."""
    X = np.vstack([rng.normal(size=(7, DIMENSION))] * 2) * np.repeat([1, -1], 7)[:, None]
    return [lambda xp, a, b, v: X[:, 0] * a + X[:, 1] * b + X[:, 2:] @ v]


def draw_nonlinear_expressions(rng):
    """Return expressions that can be inverted for one parameter, given the others."""
    index, x = rng.integers(3, size=7), rng.normal(size=4)
    return [
        lambda xp, a, b, v: a + xp.exp(b) * v[index],
        lambda xp, a, b, v: (x - v[0]) / xp.exp(b) - a,
        lambda xp, a, b, v: xp.exp(b) * (x - a) + v[2],
        lambda xp, a, b, v: xp.sqrt(((v[:2] - x[:2]) ** 2).sum()) - a,
        lambda xp, a, b, v: abs(x - a) + b**3,
        lambda xp, a, b, v: v - xp.maximum(a, b),
    ]


def draw_adversarial_expressions(rng):
    """Return expressions that are not strictly monotone, or that have a restricted domain."""
    x = rng.normal(size=4)
    return [
        lambda xp, a, b, v: a * b,
        lambda xp, a, b, v: a * (x - b),
        lambda xp, a, b, v: abs(v),
        lambda xp, a, b, v: (v - b) ** 2,
        lambda xp, a, b, v: 1 / (a - 0.3),
        lambda xp, a, b, v: xp.maximum(v, 0.2),
        lambda xp, a, b, v: xp.maximum(a, 0) * b,
        lambda xp, a, b, v: xp.clip(v, -0.3, 0.4),
        lambda xp, a, b, v: v.max(),
        lambda xp, a, b, v: v.min(),
        lambda xp, a, b, v: xp.log(a + 0.5),
        lambda xp, a, b, v: xp.sqrt(v + 0.5),
    ]


# Each is bounded above.
SUBLEVEL_EXPRESSIONS = [
    lambda xp, a, b, v: (v**2).sum(),
    lambda xp, a, b, v: a * a + (b - 0.2) ** 2,
    lambda xp, a, b, v: xp.sqrt(v @ v) - a,
    lambda xp, a, b, v: abs(v - 0.3).sum(),
    lambda xp, a, b, v: v[0] * xp.exp(v[1] * np.array([1, -1, 0.5])) + v[2],
    lambda xp, a, b, v: xp.exp(v[0]) + xp.exp(v[1]) + b,
]
# The elements of each are ordered. In the last two, the function of `v` does not cancel.
ORDERING_EXPRESSIONS = [
    lambda xp, a, b, v: xp.tanh(a + xp.exp(b) * v),
    lambda xp, a, b, v: a - v / xp.exp(b),
    lambda xp, a, b, v: xp.exp(-v) * -xp.exp(a),
    lambda xp, a, b, v: xp.concatenate([[0.3], xp.tanh(v - b * b), [0.7]]),
    lambda xp, a, b, v: xp.exp(v * np.array([1, -2, 3]) + a * np.array([1, 1, 2])),
    lambda xp, a, b, v: (b - 0.05) * v,
]


def log_indicator(xp, condition):
    return xp.where(condition, 0.0, -np.inf)


def log_step(xp, inequality):
    """Return the elementwise log indicator of `inequality`."""
    return log_indicator(xp, inequality.left > inequality.right)


def apply_parameter_check(xp, logp, condition):
    if xp is np:
        return log_indicator(xp, condition.all()) + logp
    return check_parameters(logp, condition)


# Spellings of a log density term that is finite only where inequalities `p` and `q` both hold.
CONJUNCTIONS = [
    lambda xp, p, q: log_indicator(xp, xp.all(p.left > p.right) & xp.all(q.left >= q.right)),
    lambda xp, p, q: xp.where(xp.any(p.right >= p.left) | xp.any(q.left < q.right), -np.inf, 1.5),
    lambda xp, p, q: (
        xp.log(xp.where(p.left > p.right, 2.0, 0.0)).sum()
        + log_indicator(xp, ~(q.left < q.right)).sum()
    ),
    lambda xp, p, q: xp.where(
        p.left > p.right, log_indicator(xp, xp.all(q.left > q.right)), -np.inf
    ),
    lambda xp, p, q: (
        xp.log(xp.maximum(p.left - p.right, 0)).sum() - xp.where(q.left > q.right, 0, np.inf).sum()
    ),
    lambda xp, p, q: xp.log(xp.prod((p.left > p.right) * 1.0) * xp.all(q.left > q.right)),
    lambda xp, p, q: apply_parameter_check(xp, 0.5 * log_step(xp, p).sum(), q.left > q.right),
]
# Spellings that resemble a conjunction and are not one, each with the kind of its refusal.
NON_CONJUNCTIONS = {
    "or": (
        lambda xp, p, q: log_indicator(xp, xp.all(p.left > p.right) | xp.all(q.left > q.right)),
        "either",
    ),
    "any": (
        lambda xp, p, q: log_indicator(xp, xp.any(p.left > p.right)) + log_step(xp, q).sum(),
        "either",
    ),
    "negated_and": (
        lambda xp, p, q: xp.where(
            xp.all(p.left < p.right) & xp.any(q.left < q.right), -np.inf, 0.0
        ),
        "either",
    ),
    "branch": (
        lambda xp, p, q: xp.where(xp.all(q.left > q.right), 0.0, log_step(xp, p)),
        "branch",
    ),
    "logaddexp": (
        lambda xp, p, q: xp.logaddexp(log_step(xp, p), -1.0).sum() + log_step(xp, q).sum(),
        "mixture",
    ),
    "weighted_sum": (
        lambda xp, p, q: xp.log(0.7 * xp.all(p.left > p.right) + 0.3 * xp.all(q.left > q.right)),
        "mixture",
    ),
    "finite_step": (
        lambda xp, p, q: xp.where(p.left > p.right, 0.0, -2.0).sum() + log_step(xp, q).sum(),
        "jump",
    ),
    "clamped": (
        lambda xp, p, q: xp.maximum(log_step(xp, p), -3.0).sum() + log_step(xp, q).sum(),
        "penalty",
    ),
    "isinf": (
        lambda xp, p, q: xp.where(xp.isinf(logp := log_step(xp, p)), -1.0, logp).sum(),
        "jump",
    ),
    # A constant mask discards all but the first element of `p`, so this one is a plain bound.
    "masked": (
        lambda xp, p, q: xp.where(np.arange(p.size) == 0, log_step(xp, p).ravel(), 0.0),
        None,
    ),
}


class Prior(NamedTuple):
    distribution: type[pm.Distribution]
    arguments: tuple[float, ...]  # in the variable's unit
    reference: Any  # the same distribution, from SciPy


PRIORS = {
    "normal": Prior(pm.Normal, (0, 1), stats.norm()),
    "distant": Prior(pm.Normal, (300, 100), stats.norm(300, 100)),
    "half_normal": Prior(pm.HalfNormal, (2,), stats.halfnorm(0, 2)),
    "uniform": Prior(pm.Uniform, (-1, 2), stats.uniform(-1, 3)),
}


class GeneratedModel(NamedTuple):
    """A point is the vector (a, b, *v), in multiples of `units`.

    `anchor` is a feasible point, and is also the observed data. `constraint_term(xp, a, b, v)` is
    the log density term with the hard edges. `spelling_refusal` is the kind of refusal that its
    spelling causes, if any.
    """

    units: np.ndarray
    anchor: np.ndarray
    priors: list[Prior]
    constraint_term: Any
    spelling_refusal: str | None = None

    def build_model(self):
        with pm.Model() as model:
            variables = []
            for name, prior, unit in zip("abv", self.priors, self.units[:3], strict=True):
                arguments = [argument * unit if argument else 0 for argument in prior.arguments]
                shape = (3,) if name == "v" else ()
                variables.append(prior.distribution(name, *arguments, shape=shape) / unit)
            pm.Potential("edges", self.constraint_term(pt, *variables))
            point = pt.concatenate([pt.atleast_1d(variable) for variable in variables])
            pm.Normal("y", point, OBSERVATION_SD, observed=self.anchor)
        return model

    def compute_logp(self, point):
        values = split_point(point)
        with np.errstate(all="ignore"):
            logp = np.sum(self.constraint_term(np, *values))
        if not logp > -np.inf:  # also NaN
            return -np.inf
        for prior, value in zip(self.priors, values, strict=True):
            logp += np.sum(prior.reference.logpdf(value))
        return logp + stats.norm.logpdf(self.anchor, point, OBSERVATION_SD).sum()

    def is_feasible(self, point):
        return self.compute_logp(point) > -np.inf

    def sample_feasible_points(self, rng, count):
        """Return `count` points by rejection, and one near the boundary along each half-axis.

        The extreme points are the ones that too tight a bound would exclude.
        """
        scales = rng.choice([0.03, 0.1, 0.4, 1.2], (1200, 1))
        proposals = self.anchor + scales * rng.normal(size=(1200, DIMENSION))
        accepted = np.array([point for point in proposals if self.is_feasible(point)])
        extreme_rows = np.unique([accepted.argmin(axis=0), accepted.argmax(axis=0)])
        directions = np.vstack([np.eye(DIMENSION), -np.eye(DIMENSION)])
        boundary_points = map(self._find_boundary_point, directions)
        return [*accepted[[*extreme_rows, *range(count - extreme_rows.size)]], *boundary_points]

    def _find_boundary_point(self, direction):
        ray = self.anchor + np.outer(RAY_DISTANCES, direction)
        return [self.anchor, self.anchor, *takewhile(self.is_feasible, ray)][-2]


def split_point(point):
    return point[0], point[1], point[2:]


def draw_units(rng):
    return 10.0 ** np.repeat(rng.choice([-6, -3, 0, 0, 3, 6], 3), [1, 1, 3])


def draw_bound_constraint(expression, anchor, rng, side=None):
    """Bound `expression` below (`side` 1) or above (-1), with random slack at `anchor`."""
    anchor_value = expression(np, *split_point(anchor))
    side = side or rng.choice([-1, 1])
    bound = anchor_value - side * rng.uniform(0.05, 0.6, np.shape(anchor_value))
    return lambda *arguments: Inequality(*(expression(*arguments), bound)[::side], np.size(bound))


def build_order_constraint(expression, anchor):
    """Constrain the elements of `expression` to the order that they have at `anchor`."""
    order = expression(np, *split_point(anchor)).argsort()
    return lambda *arguments: Inequality(
        expression(*arguments)[order[1:]], expression(*arguments)[order[:-1]]
    )


def draw_block_constraints(seed, anchor, rng):
    """Confine `v` to one polytope, and (a + v[0], b) to another."""

    def draw_normals(dimension):
        normals = rng.normal(size=(dimension + seed % 2, dimension))
        return np.vstack([normals, -normals.sum(axis=0)])

    X, Y = draw_normals(2), draw_normals(3)
    expressions = [
        lambda xp, a, b, v: X[:, 0] * (a + v[0]) + X[:, 1] * b,
        lambda xp, a, b, v: Y @ v,
    ]
    return [draw_bound_constraint(expression, anchor, rng, side=1) for expression in expressions]


def draw_ratio_constraints(seed, anchor, rng):
    """Bound a ratio and its denominator, which can change sign if 3 divides `seed`.

    Overwrites `anchor[:2]`, so that the denominator is not near zero there.
    """
    x = rng.normal(size=4)
    anchor[:2] = rng.permutation([0.2, 0.7])
    sign, offset = np.sign(anchor[1] - anchor[0]), -0.2 * (seed % 3 == 0)
    return [
        draw_bound_constraint(lambda xp, a, b, v: (x - a) / (b - a), anchor, rng),
        lambda xp, a, b, v: Inequality(2 * sign * b, 2 * sign * a + offset),
    ]


def draw_constraints(family, seed, anchor, rng):
    """Return two functions from (xp, a, b, v) to an `Inequality` that holds at `anchor`."""

    def draw_constraint(draw_expressions):
        return draw_bound_constraint(rng.choice(draw_expressions(rng)), anchor, rng)

    if family == "blocks":
        return draw_block_constraints(seed, anchor, rng)
    if family == "ratio":
        return draw_ratio_constraints(seed, anchor, rng)
    if family == "sublevel":
        expression = SUBLEVEL_EXPRESSIONS[seed % len(SUBLEVEL_EXPRESSIONS)]
        first = draw_bound_constraint(expression, anchor, rng, side=-1)
    elif family == "ordering":
        first = build_order_constraint(
            ORDERING_EXPRESSIONS[seed % len(ORDERING_EXPRESSIONS)], anchor
        )
    else:
        first = draw_constraint(
            {
                "linear": draw_linear_expressions,
                "polytope": draw_polytope_expressions,
                "nonlinear": draw_nonlinear_expressions,
                "adversarial": rng.choice([draw_adversarial_expressions, draw_linear_expressions]),
            }[family]
        )
    is_adversarial = family == "adversarial"
    second = draw_constraint(
        draw_adversarial_expressions if is_adversarial else draw_linear_expressions
    )
    return [first, second]


def generate_model(family, seed):
    """Draw a model of `family`. An adversarial model with an odd `seed` is a non-conjunction."""
    rng = np.random.default_rng([list(FAMILIES).index(family), seed])
    units, anchor = draw_units(rng), rng.uniform(0.1, 0.9, DIMENSION)
    priors = [PRIORS[name] for name in rng.choice(list(PRIORS), 3)]
    first, second = draw_constraints(family, seed, anchor, rng)
    spelling_index = seed // 2 if family == "adversarial" else seed
    spelling, refusal = CONJUNCTIONS[spelling_index % len(CONJUNCTIONS)], None
    if family == "adversarial" and seed % 2:
        spelling, refusal = list(NON_CONJUNCTIONS.values())[spelling_index % len(NON_CONJUNCTIONS)]
        second = draw_bound_constraint(draw_linear_expressions(rng)[0], anchor, rng)

    def compute_constraint_term(xp, *values):
        return spelling(xp, first(xp, *values), second(xp, *values))

    return GeneratedModel(units, anchor, priors, compute_constraint_term, refusal)
