import numpy as np
import pytest

import hard_edges as he
from hard_edges.checks import CheckFailed
from support.synthetic_fits import build_jax_fit, get_causes

SHAPE = (4, 1000)


@pytest.mark.parametrize(
    ("step_counts", "max_treedepth", "expected_count"),
    [
        ([1023], None, 4000),
        ([1023] + [7] * 999, None, 4),
        ([1023, 767, 511, 3], None, 1000),  # 767 steps end in a U-turn at depth 10
        ([4095, 1023], None, 2000),
        ([4095, 1023], 12, 2000),
        ([7, 3], 3, 2000),
    ],
)
def test_diagnose_counts_truncated_jax_transitions(rng, step_counts, max_treedepth, expected_count):
    fit = build_jax_fit(rng, step_counts)
    message = rf"tree depth \(sampler\): {expected_count:,} of 4,000 transitions"
    for draws in (fit, fit.posterior):
        with pytest.raises(CheckFailed, match=message) as failure:
            he.checks.diagnose(draws, max_treedepth=max_treedepth)
        assert ("was assumed" in str(failure.value)) == (max_treedepth is None)


@pytest.mark.parametrize(
    ("step_counts", "max_treedepth"), [([511], None), ([767, 7], None), ([1023], 11), ([4095], 15)]
)
def test_problems_accepts_jax_trees_below_the_limit(rng, step_counts, max_treedepth):
    assert get_causes(build_jax_fit(rng, step_counts), max_treedepth=max_treedepth) == set()


def test_tree_depth_is_checked_without_n_steps(rng):
    fit = build_jax_fit(rng, [1023, 7])
    fit["sample_stats"] = fit["sample_stats"].to_dataset().drop_vars("n_steps")
    assert get_causes(fit) == {("tree depth", "sampler")}


@pytest.mark.parametrize(("step_counts", "is_expected"), [([7], True), ([1, 3, 3, 7], False)])
def test_diagnose_states_its_assumption_if_the_limit_may_be_lower(
    rng, capsys, step_counts, is_expected
):
    he.checks.diagnose(build_jax_fit(rng, step_counts))
    assert ("10 was assumed" in capsys.readouterr().out) == is_expected


@pytest.mark.parametrize("flag", ["reached_max_treedepth", "maxdepth_reached"])
def test_recorded_flag_takes_precedence_over_tree_depth(rng, flag):
    assert get_causes(build_jax_fit(rng, [1023], **{flag: np.zeros(SHAPE, bool)})) == set()
    flagged = build_jax_fit(rng, [3], **{flag: np.ones(SHAPE, bool)})
    assert get_causes(flagged) == {("tree depth", "sampler")}


@pytest.mark.parametrize("max_treedepth", [0, 10.5, "10", 9])
def test_invalid_max_treedepth_is_rejected(rng, max_treedepth):
    with pytest.raises(ValueError, match="`max_treedepth`"):
        he.checks.problems(build_jax_fit(rng, [1023]), max_treedepth=max_treedepth)
