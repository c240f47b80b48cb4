"""`Edges`, against published values, independent quadrature and its invariances."""

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, stats

import hard_edges as he
from hard_edges.window import PUBLISHED_X, PUBLISHED_Y, WALL

PRIORS = ["flat", "sequential"]


@pytest.mark.parametrize(
    ("axis", "side", "expected"),
    [
        (PUBLISHED_X, "lower", [-0.352977, 0.252439, -0.839447, -0.271939, -0.140172, -0.336820]),
        (PUBLISHED_X, "upper", [1.658854, 0.231195, 1.451673, 1.582969, 2.134227, 1.657187]),
        (PUBLISHED_Y, "lower", [-0.317378, 0.287972, -0.877140, -0.224637, -0.072412, -0.296426]),
        (PUBLISHED_Y, "upper", [2.002796, 0.234553, 1.776583, 1.926286, 2.507278, 2.001089]),
    ],
)
def test_edges_matches_published_summaries(axis, side, expected):
    flat, sequential = (
        getattr(he.Edges.from_extremes(*axis, wall=WALL, prior=prior), side) for prior in PRIORS
    )
    actual = [flat.mean(), flat.std(), *flat.ppf([0.05, 0.5, 0.95]), sequential.mean()]
    assert actual == pytest.approx(expected, abs=1.5e-6)  # the inputs have six decimals too


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("n", [1, 2, 3, 7, 40])
def test_edges_matches_double_quadrature(n, prior):
    smallest, largest = (0.4, 0.4) if n == 1 else (-0.5, 1.0)

    def integrate_posterior(function, max_left=smallest, max_right=3):
        def evaluate_integrand(right, left):
            prior_normalizer = 3 - left if prior == "sequential" else 1
            return function(left, right) * (right - left) ** -n / prior_normalizer

        return integrate.dblquad(evaluate_integrand, -3, max_left, largest, max_right, epsabs=0)[0]

    edges = he.Edges.from_extremes(n, smallest, largest, wall=WALL, prior=prior)
    total = integrate_posterior(lambda *_: 1)
    mean_left = integrate_posterior(lambda left, _: left) / total
    mean_right = integrate_posterior(lambda _, right: right) / total
    actual = [edges.lower.mean(), edges.upper.mean(), edges.lower.std(), edges.upper.std()]
    actual += [edges.lower.cdf(-0.7), edges.upper.cdf(1.2), edges.pdf(-0.6, 1.1)]
    assert actual == pytest.approx(
        [
            mean_left,
            mean_right,
            np.sqrt(integrate_posterior(lambda left, _: (left - mean_left) ** 2) / total),
            np.sqrt(integrate_posterior(lambda _, right: (right - mean_right) ** 2) / total),
            integrate_posterior(lambda *_: 1, max_left=-0.7) / total,
            integrate_posterior(lambda *_: 1, max_right=1.2) / total,
            1.7**-n / (3.6 if prior == "sequential" else 1) / total,
        ],
        rel=1e-7,
    )


ILL_CONDITIONED_CASES = [
    (1, 0.0, 0.0, (-1e-9, 5.0)),
    (1, 0.0, 0.0, (-1e6, 1e-3)),
    (2, 0.0, 1.0, (-1e6, 1e6)),
    (2, 0.0, 1.0, (-1e6, 1 + 1e-9)),
    (3, 0.0, 1.0, (-1e6, 1e6)),
    (3, 0.0, 1.0, (-1e6, 1 + 1e-9)),
    (4, 0.0, 1.0, (-1e-12, 1e6)),
    (50, 0.0, 1e-20, (-3e-20, 3e-20)),
    (1000, 1.7e9, 1.7e9 + 6e5, (1.6e9, 1.8e9)),
    (10**6, 0.0, 1.0, (-1e-7, 2.0)),
    (10**9, 0.0, 1.0, (-1e6, 1e6)),
]


@pytest.mark.parametrize(("n", "smallest", "largest", "wall"), ILL_CONDITIONED_CASES)
def test_covers_matches_high_precision_closed_form(n, smallest, largest, wall):
    def compute_mass(max_left, min_right):
        def compute_antiderivative(left, right):
            width = mp.mpf(right) - left
            if n == 1:
                return width * mp.log(width) if width else 0
            return -mp.log(width) if n == 2 else width ** (2 - n) / ((n - 1) * (n - 2))

        diagonal = [(max_left, min_right), (wall[0], wall[1])]
        antidiagonal = [(wall[0], min_right), (max_left, wall[1])]
        positive_term = sum(compute_antiderivative(*corner) for corner in diagonal)
        return positive_term - sum(compute_antiderivative(*corner) for corner in antidiagonal)

    edges = he.Edges.from_extremes(n, smallest, largest, wall=wall)
    with mp.workdps(80):
        for q in [1e-4, 0.3, 0.9]:
            left, right = float(edges.lower.ppf(q)), float(edges.upper.ppf(1 - q))
            expected = [
                float(compute_mass(*bounds) / compute_mass(smallest, largest))
                for bounds in [(left, largest), (smallest, right)]
            ]
            assert edges.covers([left, right]) == pytest.approx(expected, rel=1e-8)
            assert expected == pytest.approx([q, q], abs=1e-6)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(("n", "smallest", "largest", "wall"), ILL_CONDITIONED_CASES)
def test_sample_matches_both_marginals(n, smallest, largest, wall, prior):
    edges = he.Edges.from_extremes(n, smallest, largest, wall=wall, prior=prior)
    lower, upper = edges.sample(20_000, rng=np.random.default_rng(he.seed())).T
    assert stats.kstest(lower, edges.lower.cdf).pvalue > 1e-5
    assert stats.kstest(upper, edges.upper.cdf).pvalue > 1e-5


@pytest.mark.parametrize(("n", "smallest", "largest", "wall"), ILL_CONDITIONED_CASES)
def test_sequential_marginals_have_equal_normalizers(n, smallest, largest, wall):
    slack = he.Edges.from_extremes(n, smallest, largest, wall=wall, prior="sequential")._slack
    assert slack.v_marginal.normalizer == pytest.approx(
        slack.u_marginal.normalizer, rel=1e-10, abs=0
    )


def test_sample_matches_width_distribution():
    # With a distant wall, (span / width) is Beta(n - 2, 2), which no product of marginals gives.
    draws = he.Edges.from_extremes(5, 0, 1, wall=(-1e6, 1e6)).sample(50_000, rng=he.seed())
    assert stats.kstest(1 / np.ptp(draws, axis=1), stats.beta(3, 2).cdf).pvalue > 1e-5


def test_edge_keeps_precision_for_large_n():
    n = 10**9
    lower = he.Edges.from_extremes(n, 0, 1, wall=(-1, 2)).lower
    expected = stats.lomax(n - 2)
    assert [-lower.mean(), lower.std()] == pytest.approx([1 / (n - 3), 1 / n], rel=1e-8, abs=0)
    assert lower.cdf(-1e-7) == pytest.approx(expected.sf(1e-7), rel=1e-9, abs=0)
    assert lower.ppf(1e-30) == pytest.approx(-expected.isf(1e-30), rel=1e-6, abs=0)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("case_index", range(10))
def test_edges_is_equivariant_to_shift_scale_and_order(case_index, prior):
    rng = np.random.default_rng([he.seed(), case_index])
    x = rng.uniform(-2, 2, size=1 + case_index)
    scale = 10 ** rng.uniform(-12, 12)
    shift = scale * rng.normal(0, 100)
    original = he.Edges(x, wall=WALL, prior=prior)
    transformed = he.Edges(
        rng.permutation(x) * scale + shift, wall=np.array(WALL) * scale + shift, prior=prior
    )
    for edge, transformed_edge in [
        (original.lower, transformed.lower),
        (original.upper, transformed.upper),
    ]:
        assert (transformed_edge.mean() - shift) / scale == pytest.approx(edge.mean(), abs=1e-8)
        assert transformed_edge.std() / scale == pytest.approx(edge.std(), abs=1e-8)
        assert transformed_edge.pdf(transformed_edge.median()) * scale == pytest.approx(
            edge.pdf(edge.median())
        )


@pytest.mark.parametrize("case_index", range(20))
def test_joint_pdf_is_proportional_to_indicator_likelihood(case_index):
    rng = np.random.default_rng([he.seed(), case_index])
    x = rng.integers(-4, 5, size=1 + case_index % 5) / 2  # a coarse grid, for ties
    if x.size > 1 and np.ptp(x) == 0:
        x[0] += 0.5
    left, right = rng.uniform(*WALL, size=(2, 5000))
    indicators = (left < x[:, None]) & (x[:, None] < right)
    likelihood = np.prod(indicators, axis=0) / abs(right - left) ** x.size
    density = he.Edges(x, wall=WALL).pdf(left, right)
    assert density / density.max() == pytest.approx(likelihood / likelihood.max(), rel=1e-9)


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("x", [[0.5], [0.0, 1.0, 0.2]])
def test_edge_follows_scipy_conventions(x, prior):
    edges = he.Edges(x, wall=WALL, prior=prior)
    for edge in (edges.lower, edges.upper):
        low, high = edge.support()
        assert integrate.quad(edge.pdf, low, high)[0] == pytest.approx(1)
        assert list(edge.ppf([0, 1])) == [low, high]
        assert list(edge.cdf([-np.inf, low, high, np.inf])) == [0, 0, 1, 1]
        assert list(edge.pdf([-np.inf, low - 1, high + 1])) == [0, 0, 0]
        assert (edge.pdf([low, high]) > 0).all()
        assert np.isnan([*edge.ppf([-0.1, 1.1, np.nan]), edge.cdf(np.nan), edge.pdf(np.nan)]).all()
        q = np.linspace(0.01, 0.99, 6).reshape(2, 3)
        assert edge.cdf(edge.ppf(q)) == pytest.approx(q, abs=1e-12)
        assert isinstance(edge.cdf(0.1), float)
    assert list(edges.covers([-3, min(x), max(x), 3])) == [0, 1, 1, 0]
    assert edges.sample(0, rng=1).shape == (0, 2)


@pytest.mark.parametrize("build", [he.Edges, lambda x, **options: he.models.window(x, **options)])
@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "at least one position"),
        ([0, np.nan], {}, "NaN"),
        ([0, np.inf], {}, "infinite"),
        ([0, 3], {}, "not strictly inside `wall`"),
        ([-4, 0], {}, "not strictly inside `wall`"),
        ([1, 1, 1], {}, "share the coordinate"),
        ([[0, 1], [1, 2]], {}, "one-dimensional"),
        ([0, 1], {"wall": (3, -3)}, "`wall` must be"),
        ([0, 1], {"wall": (-np.inf, 3)}, "`wall` must be"),
        ([0, 1], {"prior": "wide"}, "`prior` must be"),
    ],
)
def test_edges_and_model_reject_invalid_arguments(build, x, options, message):
    with pytest.raises(ValueError, match=message):
        build(x, **{"wall": WALL} | options)


@pytest.mark.parametrize(
    ("extremes", "message"),
    [
        ((2.5, 0, 1), "positive integer"),
        ((1, 0, 1), "when `n` is 1"),
        ((3, 1, 0), "exceeds"),
        ((3, 0, 1e-80), "accurately"),
    ],
)
def test_from_extremes_rejects_invalid_statistics(extremes, message):
    with pytest.raises(ValueError, match=message):
        he.Edges.from_extremes(*extremes, wall=WALL)
