"""Checks for chapter 19."""

import numpy as np

from .assertions import assert_close, label_values, run_cases
from .marking import Function


def check_exercise_1(compute_occupancy: Function) -> None:
    actual = run_cases(
        compute_occupancy, rate=[0.35, 2.0, 10.0], p=[0.64, 0.3, 0.5], visit_count=[1, 3, 4]
    )
    known_errors = {
        "That is the prior probability. The empty visits are evidence.": [0.2953, 0.8647, 1],
        "That allows for one visit. The birds were missed on every one.": [0.1184, 0.7534, 0.9933],
        "That is the probability that the site is empty.": [0.8816, 0.5036, 0.5353],
    }
    assert_close(actual, [0.1184, 0.4964, 0.4647], known_errors, atol=0.005)


def check_exercise_2(compute_site_logp: Function) -> None:
    actual = run_cases(
        compute_site_logp,
        rate=[0.35, 4.0, 200.0],
        p=[0.64, 0.5, 0.1],
        site_counts=[np.array(counts) for counts in ([3, 2, 1], [0, 2], [18, 25, 21])],
    )
    known_errors = {
        "That still has both faults. Start with the prior.": [-3.592, -3.5971, -77.9877],
        "That renormalises the prior. What imposed the bound?": [-3.592, -3.5971, -8.0826],
        "That stops the sum too soon for a large rate.": [-8.7933, -3.6931, -176.154],
        "That gives each visit its own abundance. They share one.": [-12.1336, -3.3069, -8.0523],
    }
    assert_close(actual, [-8.7933, -3.6931, -8.0826], known_errors, atol=0.001)


def check_exercise_4(mean_total: object) -> None:
    known_errors = {
        "That is the total under the Poisson distribution.": [81.8],
        "That is what a cap of about 15 gives. Raise it, and compare.": [120.6],
    }
    assert_close(label_values(mean_total, "the mean of the total"), [131], known_errors, atol=4)
