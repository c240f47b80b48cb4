"""Properties of every `KnotPosterior`: invariances, memory use and argument validation."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hard_edges as he


def build_bridge(times, values, widths, **options):
    return he.Bridge(times, values, error=widths, **options)


pytestmark = pytest.mark.parametrize("build_posterior", [build_bridge, he.Gates])


def generate_case(seed):
    """Return multiples of 1/64, to which a large offset adds no tolerance error."""
    rng = np.random.default_rng(seed)
    times = rng.choice(np.arange(1, 400), 8, replace=False) / 64
    values, widths = rng.integers(-200, 200, 8) / 64, rng.integers(1, 200, 8) / 64
    return times, values, widths, np.append(rng.integers(0, 500, 6) / 64, times[:2])


def summarize_path(path, t):
    return np.array([path.mean(t), path.mode(t), path.ppf(0.2, t), path.mean(t) + path.std(t)])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("shift", "unit", "time_shift", "time_unit"),
    [(1.7e9, 1, 1.7e9, 1), (0, 1e-170, 0, 1e12), (0, -1e170, 0, 1e-12), (-3, 0.1, -1e3, 86_400)],
)
def test_posterior_is_equivariant_to_units_and_origins(
    build_posterior, seed, shift, unit, time_shift, time_unit
):
    times, values, widths, t = generate_case(seed)
    original = build_posterior(times, values, widths, start=(0, 0) if seed else None)
    transformed = build_posterior(
        time_shift + time_unit * times,
        shift + unit * values,
        abs(unit) * widths,
        scale=abs(unit) / np.sqrt(time_unit),
        start=(time_shift, shift) if seed else None,
    )
    transformed_t, tolerance = time_shift + time_unit * t, 1e-7 + 8 * np.spacing(abs(shift))
    for actual, expected in [
        (transformed.mean(transformed_t), original.mean(t)),
        (transformed.mode(transformed_t), original.mode(t)),
        (transformed.ppf(0.2 if unit > 0 else 0.8, transformed_t), original.ppf(0.2, t)),
    ]:
        assert_allclose((actual - shift) / unit, expected, atol=tolerance)
    assert_allclose(transformed.std(transformed_t) / abs(unit), original.std(t), rtol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_posterior_is_invariant_to_point_and_query_order(build_posterior, seed):
    times, values, widths, t = generate_case(seed)
    original = build_posterior(times, values, widths)
    reordered = build_posterior(times[::-1], values[::-1], widths[::-1])
    assert_array_equal(summarize_path(original, t), summarize_path(reordered, t[::-1])[:, ::-1])
    assert_array_equal(original.sample(t, 5, rng=0), reordered.sample(t[::-1], 5, rng=0)[:, ::-1])


@pytest.mark.parametrize("seed", range(3))
def test_posterior_with_flat_prior_is_time_reversible(build_posterior, seed):
    times, values, widths, t = generate_case(seed)
    forwards, backwards = (
        build_posterior(sign * times, values, widths, start=None) for sign in (1, -1)
    )
    assert_allclose(summarize_path(forwards, t), summarize_path(backwards, -t), atol=1e-7)


def test_peak_memory_is_linear_in_point_count(build_posterior):
    def measure_peak_memory(n):
        t = np.arange(1.0, n + 1)
        tracemalloc.start()
        build_posterior(t, np.sin(t), 0.5).sample(t + 0.5, 2, rng=0)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    assert measure_peak_memory(300) < 10 * measure_peak_memory(40)


@pytest.mark.parametrize(
    ("times", "values", "options", "message"),
    [
        ([], [], {}, "at least one time"),
        ([1, np.nan], [0, 0], {}, "`times` has NaN or infinity at index 1"),
        ([1, 2], [np.inf, 0], {}, "`values` has NaN or infinity at index 0"),
        ([1, 2], np.ma.array([0, 9], mask=[0, 1]), {}, "masked"),
        ([1, 2], ["a", "b"], {}, "`values` must be real numbers"),
        (np.array(["2020-01-01"], dtype="datetime64[D]"), [0], {}, "dates as elapsed time"),
        ([1, 2], [0], {}, "same length"),
        ([-1, 2], [0, 0], {}, "a time before the start"),
        ([1, 2], [0, 0], {"scale": 0}, "`scale` must be a positive scalar"),
        ([1, 2], [0, 0], {"start": 0}, "`start` must be a pair"),
    ],
)
def test_constructor_rejects_invalid_arguments(build_posterior, times, values, options, message):
    with pytest.raises(ValueError, match=message):
        build_posterior(times, values, 0.5, **options)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("mean", [-1], "before the start"),
        ("std", [np.nan], "NaN"),
        ("sample", [1, 2.5], "non-negative integer"),
        ("ppf", [95, 1], "between 0 and 1"),
    ],
)
def test_methods_reject_invalid_arguments(build_posterior, method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(build_posterior(1, 0, 0.5), method)(*arguments)
