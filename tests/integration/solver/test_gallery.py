"""Each gallery model is sampled with default settings, refused or left unchanged, as registered."""

from collections import Counter

import numpy as np
import pymc as pm
import pytest

import hard_edges as he
from hard_edges.checks.agreement import MAX_Z_SCORE
from support.constraints import find_refusals
from support.gallery import (
    EXACT_MODULES,
    REFUSED,
    SMOOTH,
    SOLVABLE,
    SOLVABLE_MODULES,
    select_solvable_ids,
)
from support.gallery.reference import estimate_importance_moments
from support.gallery.standard import assert_fit_meets_standard

DRAW_COUNT = 8000


def test_gallery_has_three_solvable_models_per_module():
    counts = Counter(case.module_name for case in SOLVABLE.values())
    assert min(counts[module.__name__] for module in SOLVABLE_MODULES) >= 3
    assert counts.total() >= 24


@pytest.mark.parametrize("name", select_solvable_ids(EXACT_MODULES))
def test_reference_covers_free_variables_and_a_deterministic(name):
    model, reference = SOLVABLE[name].build_model(), SOLVABLE[name].get_reference()
    assert model.deterministics
    assert set(reference) == {variable.name for variable in model.free_RVs + model.deterministics}


def assert_posterior_matches_reference(case):
    model = case.build_model()
    idata = pm.sample(DRAW_COUNT // 4, model=he.solve(model), **he.sampling())
    reference, limit = case.get_reference and case.get_reference(), MAX_Z_SCORE
    if not reference:
        rng = np.random.default_rng(he.seed())
        reference, reference_ess = estimate_importance_moments(model, idata, rng)
        assert reference_ess > 3 * DRAW_COUNT
        # The limit allows for the Monte Carlo error of the reference.
        limit *= np.sqrt(1 + DRAW_COUNT / reference_ess)
    assert_fit_meets_standard(idata, [rv.name for rv in model.free_RVs], reference, limit)


# xdist distributes by class, so two classes use two workers.
class TestEvenShard:
    @pytest.mark.parametrize("name", list(SOLVABLE)[::2])
    def test_solved_posterior_matches_reference(self, name):
        assert_posterior_matches_reference(SOLVABLE[name])


class TestOddShard:
    @pytest.mark.parametrize("name", list(SOLVABLE)[1::2])
    def test_solved_posterior_matches_reference(self, name):
        assert_posterior_matches_reference(SOLVABLE[name])


@pytest.mark.parametrize("name", REFUSED)
def test_solve_refuses_with_term_and_kind(name):
    build_model, kind = REFUSED[name]
    (cliff,) = find_refusals(build_model())
    assert cliff.kind == kind
    with pytest.raises(ValueError, match=rf"(?s)\n{cliff.term} \({kind}\).*field\s+guide"):
        he.solve(build_model())


@pytest.mark.parametrize("name", SMOOTH)
def test_solve_copies_smooth_model(name):
    model = SMOOTH[name].build_model()
    assert len(he.cliffs(model)) == 0
    solved = he.solve(model)
    assert solved is not model
    he.checks.same_density(model, solved, points=30)
