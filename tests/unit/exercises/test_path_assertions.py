import numpy as np

import hard_edges as he
from hard_edges.exercises import check
from hard_edges.exercises.path_assertions import TIMES, VALUES


def sample_gaussian_posterior(size, rng):
    """Sample the exact answer to exercise 6.4."""
    precision = np.linalg.inv(np.minimum.outer(TIMES, TIMES)) + np.eye(4) / 0.2**2
    covariance = np.linalg.inv(precision)
    return rng.multivariate_normal(covariance @ VALUES / 0.2**2, covariance, size)


def test_exercise_6_4_rejects_independent_heights():
    rng = np.random.default_rng(0)
    for _ in range(200):
        heights = rng.permuted(sample_gaussian_posterior(2000, rng), axis=0)
        assert "independent" in check("6.4", heights).hint


def test_exercise_6_4_rejects_sorted_columns():
    heights = np.sort(sample_gaussian_posterior(2000, np.random.default_rng(0)), axis=0)
    assert "correlation" in check("6.4", heights).hint


def test_exercise_6_4_accepts_ess_of_1000():
    rng = np.random.default_rng(0)
    samples = (sample_gaussian_posterior(1000, rng).repeat(2, axis=0) for _ in range(500))
    # At the nominal rate of 1 in 1,000, more than 4 rejections have probability 0.0002.
    assert sum(not check("6.4", heights) for heights in samples) <= 4


def test_exercises_8_2_and_8_4_reject_independent_heights():
    def sample_independent_heights(tolerance, size, rng):
        heights = he.Gates(TIMES, VALUES, tolerance).sample(TIMES, size, rng=rng)
        return rng.permuted(heights, axis=0)

    heights = sample_independent_heights(0.5, 4000, np.random.default_rng(0))
    assert "independent" in check("8.2", heights).hint
    assert "independent" in check("8.4", sample_independent_heights).hint
