"""Measure the coverage and alarm rates of *Your window* and *Your path*, for `make rates`."""

import sys
from functools import partial

import numpy as np

import hard_edges as he
from hard_edges.reports.window import uniformity
from support.report_builders import build_axes, build_series, run_brownian_checks


def simulate_coverage(rng, n):
    """Return the fraction of two edges that their 95% intervals cover, for `n` rounded stars."""
    true_edges = np.array([10, 60]) + rng.uniform(-0.5, 0.5, 2)
    (axis,) = build_axes(rng.uniform(*true_edges, n).round(), wall=(0, 100))
    edges = axis.posterior("flat")
    levels = edges.lower.cdf(true_edges[0]), edges.upper.cdf(true_edges[1])
    return np.mean([0.025 < level < 0.975 for level in levels])


def simulate_uniformity_alarm(rng, n):
    """Return whether `n` uniform stars, rounded to integers, fail a uniformity check."""
    axes = build_axes(*rng.uniform(10.3, 19.7, (2, n)).round(), wall=(0, 100))
    return uniformity(axes)["alarm"].any()


def simulate_walk_alarm(rng, n, scale=1.0, *, is_scale_known=False, outlier_count=0, **noise):
    """Return whether a random walk fails a check. With a `tolerance` its values are rounded."""
    values = 400 + rng.random() + scale * rng.normal(size=n).cumsum()
    values += rng.normal(0, noise.get("error", 0), n)
    values = values.round() if "tolerance" in noise else values
    values[rng.choice(n, outlier_count, replace=False)] = -99.99
    series = build_series(np.arange(n), values, scale=scale if is_scale_known else None, **noise)
    return np.ptp(values) > 0 and run_brownian_checks(series, rng)["alarm"].any()


ROUNDED_WALK = partial(simulate_walk_alarm, n=100, scale=0.2, tolerance=0.5)
SHORT_WALK = partial(simulate_walk_alarm, n=30)
EXPERIMENTS = {
    **{
        f"coverage, {n} rounded stars": (500, partial(simulate_coverage, n=n))
        for n in (40, 200, 1000)
    },
    "alarm, 1,000 rounded stars": (2000, partial(simulate_uniformity_alarm, n=1000)),
    "alarm, exact walk": (1000, partial(simulate_walk_alarm, n=100)),
    "alarm, walk with error": (1000, partial(simulate_walk_alarm, n=100, error=2)),
    "alarm, rounded walk, known scale": (1000, partial(ROUNDED_WALK, is_scale_known=True)),
    "alarm, rounded walk, unknown scale": (200, ROUNDED_WALK),
    "alarm, 1 outlier among 30 values": (200, partial(SHORT_WALK, outlier_count=1)),
    "alarm, 10 outliers among 30 values": (200, partial(SHORT_WALK, outlier_count=10)),
}

if __name__ == "__main__":
    for name, (trial_count, run_trial) in EXPERIMENTS.items():
        if all(keyword in name for keyword in sys.argv[1:]):
            rng = np.random.default_rng(he.seed())
            rate = np.mean([run_trial(rng) for _ in range(trial_count)])
            print(f"{name}: {rate:.1%} of {trial_count:,}", flush=True)
