"""Models with one bound for each group."""

import numpy as np
import pymc as pm
from scipy import special, stats

import hard_edges as he
from support.constraints import add_constraint

from .registry import register_solvable


def build_grid(compute_logp, point_count, **limits):
    axes = {name: np.linspace(*limit, point_count) for name, limit in limits.items()}
    return he.Grid(compute_logp, **axes)


def simulate_lab_times(rng):
    lab_index = rng.permutation(np.repeat(np.arange(6), [3, 8, 15, 20, 30, 40]))
    return lab_index, rng.normal(5, 1, 6)[lab_index] + rng.exponential(0.5, lab_index.size)


def compute_centred_shifts_reference():
    lab_index, y = simulate_lab_times(np.random.default_rng(0))

    def compute_logp(mean, sd, rate):
        """Each lab's shift is marginalized in closed form."""
        logp = stats.norm.logpdf(mean, 0, 10) + stats.lognorm.logpdf(sd, 0.4)
        logp = logp + stats.gamma.logpdf(rate, 2) + y.size * np.log(rate) - rate * y.sum()
        for lab_times in (y[lab_index == lab] for lab in range(6)):
            total_rate = rate * lab_times.size
            logp += total_rate * mean + (total_rate * sd) ** 2 / 2
            logp += special.log_ndtr((lab_times.min() - mean) / sd - total_rate * sd)
        return logp

    return build_grid(compute_logp, 90, mean=(1, 9), sd=(0.15, 5), rate=(0.8, 3.8))


@register_solvable(reference=compute_centred_shifts_reference)
def build_centred_shifts_model(rng):
    lab_index, y = simulate_lab_times(rng)
    pm.modelcontext(None).add_coord("lab", list("abcdef"))
    shift = pm.Normal("shift", pm.Normal("mean", 0, 10), pm.LogNormal("sd", 0, 0.4), dims="lab")
    delay = pm.Exponential.dist(pm.Gamma("rate", 2, 1))
    pm.Potential("y", pm.logp(delay, y - shift[lab_index]))


def simulate_reaction_times(rng, has_outliers):
    subject_index = np.repeat(np.arange(8), 60)
    shifts = rng.normal(0.30, 0.04, 8)[subject_index]
    seconds = shifts + rng.lognormal(-1.2, 0.5 if has_outliers else 1, subject_index.size)
    if has_outliers:
        seconds[[5, 130, 310]] = [0.08, 0.12, 0.15]
    return subject_index, seconds


def add_reaction_time_likelihood(rng, has_outliers):
    """With outliers, the log likelihood is a finite penalty outside the support."""
    subject_index, seconds = simulate_reaction_times(rng, has_outliers)
    group_mean, group_sd = pm.Normal("typical", 0.3, 0.1), pm.HalfNormal("variety", 0.1)
    decision_time = pm.LogNormal.dist(pm.Normal("log_median", -1, 1), pm.HalfNormal("spread", 1))
    shift = pm.Deterministic("shift", group_mean + group_sd * pm.Normal("z", 0, 1, shape=8))
    delay = seconds - shift[subject_index]
    if has_outliers:
        logp = pm.math.switch(
            delay > 0, pm.logp(decision_time, pm.math.maximum(delay, 1e-9)), -66.0
        )
    else:
        logp = pm.logp(decision_time, delay)
    pm.Potential("seconds", logp)


def compute_reaction_times_reference():
    subject_index, seconds = simulate_reaction_times(np.random.default_rng(3), has_outliers=False)

    def compute_logp(typical, variety, log_median, spread):
        """Each subject's shift is marginalized by the midpoint rule."""
        logp = stats.norm.logpdf(typical, 0.3, 0.1) + stats.halfnorm.logpdf(variety, 0, 0.1)
        logp = logp + stats.norm.logpdf(log_median, -1) + stats.halfnorm.logpdf(spread)
        mu, sigma = log_median[..., None], spread[..., None]
        for subject_times in (seconds[subject_index == subject] for subject in range(8)):
            shifts = subject_times.min() - (np.arange(300) + 0.5) * 0.0005
            log_delays = np.log(subject_times[:, None] - shifts)
            sum_of_squares = (log_delays**2).sum(0) - 2 * mu * log_delays.sum(0) + 60 * mu**2
            likelihood = np.exp(
                -log_delays.sum(0) - 60 * np.log(sigma) - sum_of_squares / 2 / sigma**2
            )
            prior = stats.norm.pdf(shifts, typical[..., None], variety[..., None])
            logp += np.log(
                np.einsum("abs,cds->abcd", prior[:, :, 0, 0], likelihood[0, 0], optimize=True)
            )
        return logp

    return build_grid(
        compute_logp,
        36,
        typical=(0.12, 0.43),
        variety=(0.01, 0.22),
        log_median=(-1.5, -0.85),
        spread=(0.78, 1.25),
    )


@register_solvable(seed=3, reference=compute_reaction_times_reference)
def build_reaction_times_model(rng):
    add_reaction_time_likelihood(rng, has_outliers=False)


@register_solvable()
def build_latent_between_limits_model(rng):
    lower, upper = pm.Normal("low", 0, 2), pm.Normal("high", 4, 2)
    latent = pm.Uniform("true", lower, upper, shape=6)
    pm.Normal("y", latent, 0.3, observed=rng.uniform(1, 4, 6) + rng.normal(0, 0.3, 6))


@register_solvable()
def build_fleet_sizes_model(rng):
    serials = rng.uniform(0, [[200], [350], [900]], (3, 12))
    log_size = pm.Normal("log_size", 5, 2, shape=3)
    pm.Uniform("serials", 0, pm.math.exp(log_size)[:, None], observed=serials)


def simulate_phase_dates(rng):
    phase_index, boundaries = np.repeat([0, 1], 4), np.array([3000, 3200, 3500])
    true_dates = rng.uniform(boundaries[phase_index], boundaries[phase_index + 1])
    return phase_index, rng.normal(true_dates, 40)


def compute_phases_reference():
    phase_index, measured_dates = simulate_phase_dates(np.random.default_rng(5))

    def compute_logp(start, middle, end):
        """Each true date is marginalized in closed form."""
        logp, boundaries = 0, (start, middle, end)
        for phase, y in zip(phase_index, measured_dates, strict=True):
            lower, upper = boundaries[phase : phase + 2]
            probability = special.ndtr((upper - y) / 40) - special.ndtr((lower - y) / 40)
            logp = logp + np.log(np.where(upper > lower, probability / (upper - lower), 0))
        return logp

    grid = he.Grid(
        compute_logp,
        start=np.linspace(2500, 3400, 151),
        middle=np.linspace(2950, 3450, 102),
        end=np.linspace(3000, 4000, 163),
    )
    marginals = [grid[name] for name in ("start", "middle", "end")]
    means, sds = zip(*((marginal.mean(), marginal.std()) for marginal in marginals), strict=True)
    return {"ends": (list(means), list(sds))}


@register_solvable(seed=5, reference=compute_phases_reference)
def build_phases_model(rng):
    """The middle boundary has a narrow posterior, and the outer two have long tails."""
    phase_index, measured_dates = simulate_phase_dates(rng)
    boundaries = pm.Uniform("ends", 2500, 4000, shape=3)
    add_constraint("order", boundaries[1:] > boundaries[:-1])
    date = pm.Uniform("date", boundaries[phase_index], boundaries[phase_index + 1])
    pm.Normal("measured", date, 40, observed=measured_dates)
