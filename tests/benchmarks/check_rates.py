"""Measure the false positive and false negative rates of each check. Run by `make rates`."""

import sys
from contextlib import redirect_stdout
from io import StringIO

import numpy as np
import pymc as pm
from scipy import stats

import hard_edges as he
from support.synthetic_fits import build_fit, build_step_distribution, simulate_ar1_chains

DRAW_COUNT = 4000
SHAPE = (4, 1000)
WIDE_PRIOR_EDGES = he.Edges.from_extremes(5, 0, 1, wall=(-100, 100))
LOGNORMAL, STEPS = stats.lognorm(1), build_step_distribution()


def sample_chains(rng, correlation=0.4, shape=SHAPE):
    """The default autocorrelation is that of NUTS on a well-conditioned model."""
    return simulate_ar1_chains(rng, correlation, shape)


def run_agree(draws, exact=(0, 1)):
    he.checks.agree(build_fit(x=draws) if draws.ndim == 2 else {"x": draws}, {"x": exact})


def run_diagnose(draws):
    he.checks.diagnose(build_fit(x=draws))


def run_calibration(rng, bias):
    def run_trial(rng):
        return {"x": rng.normal(size=1)}, {"x": rng.normal(bias, 1, (99, 1))}

    he.checks.calibrated(he.checks.calibration_ranks(run_trial, 300, rng=rng))


def build_ridge_grid(rng, width_range):
    """Integrate a bivariate normal whose conditional sd, in grid cells, is in `width_range`."""
    cell_counts, slope = rng.integers(80, 120, 2), rng.choice([-1, 1, rng.uniform(-1, 1)])
    width = rng.uniform(*width_range) * 12 / cell_counts.min()
    he.Grid(
        lambda a, b: -(a**2 + ((b - slope * a) / width) ** 2) / 2,
        a=np.linspace(-6, 6, cell_counts[0] + 1),
        b=np.linspace(-6, 6, cell_counts[1] + 1),
    )


def run_same_density(rng, cutoff):
    """Compare a normal with its precision parameterisation, truncated at `cutoff` sds."""
    sd = 10 ** rng.uniform(-6, 6)
    mean, sign = rng.normal(0, 10) * sd, rng.choice([-1, 1])
    with pm.Model() as reference:
        pm.Normal("x", mean, sd)
    with pm.Model() as truncated:
        x = pm.Normal("x", mean, tau=sd**-2)
        pm.Potential("truncation", pm.math.switch(sign * (x - mean) < cutoff * sd, 0, -np.inf))
    he.checks.same_density(reference, truncated)


# Each case maps its name to a trial count and a function that runs one trial.
VALID_CASES = {
    "agree: normal chains": (2000, lambda rng: run_agree(sample_chains(rng), stats.Normal())),
    "agree: a fair coin": (
        2000,
        lambda rng: run_agree(rng.integers(2, size=DRAW_COUNT), (0.5, 0.5)),
    ),
    "agree: a 1 in 1,000 event": (
        2000,
        lambda rng: run_agree(rng.random(DRAW_COUNT) < 1e-3, stats.bernoulli(1e-3)),
    ),
    "agree: five stars, far wall": (
        2000,
        lambda rng: run_agree(
            WIDE_PRIOR_EDGES.sample(DRAW_COUNT, rng=rng)[:, 0], WIDE_PRIOR_EDGES.lower
        ),
    ),
    "agree: a log-normal's mean and sd alone": (
        2000,
        lambda rng: run_agree(rng.lognormal(size=DRAW_COUNT), (LOGNORMAL.mean(), LOGNORMAL.std())),
    ),
    "agree: a step-shaped density's mean and sd alone": (
        2000,
        lambda rng: run_agree(
            STEPS.rvs(size=DRAW_COUNT, random_state=rng), (STEPS.mean(), STEPS.std())
        ),
    ),
    "diagnose: 4 chains": (1000, lambda rng: run_diagnose(sample_chains(rng))),
    "diagnose: 2 chains": (1000, lambda rng: run_diagnose(sample_chains(rng, shape=(2, 1000)))),
    "diagnose: a rare 0/1 variable": (1000, lambda rng: run_diagnose(rng.random(SHAPE) < 2e-3)),
    "diagnose: Beta(0.05, 20)": (1000, lambda rng: run_diagnose(rng.beta(0.05, 20, SHAPE))),
    "calibrated: 300 trials": (300, lambda rng: run_calibration(rng, 0)),
    "same_density: two parameterisations": (100, lambda rng: run_same_density(rng, np.inf)),
    "Grid: a ridge 1 to 5 cells wide": (1000, lambda rng: build_ridge_grid(rng, (1, 5))),
}
FAULTY_CASES = {
    "agree: mean off by 0.1 sd": (500, lambda rng: run_agree(sample_chains(rng) + 0.1)),
    "agree: mean off by 0.2 sd": (500, lambda rng: run_agree(sample_chains(rng) + 0.2)),
    "agree: sd 12% too large": (500, lambda rng: run_agree(sample_chains(rng) * 1.12)),
    "agree: sd 12% too small": (500, lambda rng: run_agree(sample_chains(rng) * 0.88)),
    "agree: about 10 effective draws": (500, lambda rng: run_agree(sample_chains(rng, 0.995))),
    "diagnose: one chain 0.5 sd apart": (
        500,
        lambda rng: run_diagnose(sample_chains(rng) + [[0.5], [0], [0], [0]]),
    ),
    "diagnose: about 200 effective draws": (500, lambda rng: run_diagnose(sample_chains(rng, 0.9))),
    "calibrated: off by 0.5 sd": (100, lambda rng: run_calibration(rng, 0.5)),
    "same_density: truncated at 1 to 6 sd": (
        100,
        lambda rng: run_same_density(rng, rng.uniform(1, 6)),
    ),
    "Grid: a ridge under 0.1 cells wide": (1000, lambda rng: build_ridge_grid(rng, (0.01, 0.1))),
}


def count_rejections(run_trial, trial_count, rng):
    """Count the trials in which a check fails or `Grid` rejects its resolution."""
    rejection_count = 0
    for _ in range(trial_count):
        try:
            with redirect_stdout(StringIO()):
                run_trial(rng)
        except he.checks.CheckFailed:
            rejection_count += 1
        except ValueError as error:
            if "finer" not in str(error):
                raise
            rejection_count += 1
    return rejection_count


def print_error_rates(keywords):
    """Run the cases whose names contain all of `keywords`."""
    for name, (trial_count, run_trial) in (VALID_CASES | FAULTY_CASES).items():
        if all(keyword in name for keyword in keywords):
            count = count_rejections(run_trial, trial_count, np.random.default_rng(he.seed()))
            if name in VALID_CASES:
                print(f"{name}: {count} false positives in {trial_count:,}", flush=True)
            else:
                print(
                    f"{name}: {trial_count - count} false negatives in {trial_count:,}", flush=True
                )


if __name__ == "__main__":
    print_error_rates(sys.argv[1:])
