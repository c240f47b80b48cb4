"""Test each exercise's check. The notebooks test that it accepts the book's solution."""

import inspect
import re
from annotationlib import Format, get_annotations

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import hard_edges as he
from hard_edges.exercises import check, marking
from support.answers import CHECKS, load_answers

INVALID_VALUES = [
    "no idea",
    -123.456,
    [],
    np.nan,
    np.inf,
    {"a": 1},
    (7e3, 8e3),
    np.full((2000, 4), 9.0),
]
KNOWN_ERROR_HINT_PREFIX = re.compile("That|These|Those|You ")


@pytest.mark.parametrize("exercise", CHECKS)
def test_check_reports_ellipsis_as_unanswered(exercise):
    verdict = check(exercise, ...)
    assert not verdict
    assert "not answered" in repr(verdict)


@pytest.mark.parametrize("exercise", CHECKS)
def test_check_gives_expected_hint_for_wrong_answer(exercise):
    build_answer, hint_pattern = load_answers(exercise).WRONG[exercise]
    assert re.search(hint_pattern, check(exercise, build_answer()).hint)


@pytest.mark.parametrize("exercise", CHECKS)
def test_check_accepts_alternative_method(exercise):
    assert check(exercise, load_answers(exercise).RIGHT[exercise](), strict=True)


@pytest.mark.parametrize("exercise", CHECKS)
def test_check_gives_generic_hint_for_invalid_answer(exercise):
    constant_functions = [lambda *_, value=value: value for value in INVALID_VALUES]
    for answer in INVALID_VALUES + constant_functions:
        verdict = check(exercise, answer)
        assert not verdict
        assert verdict.hint
        assert not KNOWN_ERROR_HINT_PREFIX.match(verdict.hint), verdict


@pytest.mark.parametrize(
    ("exercise", "answer", "expected_hint"),
    [
        ("2.4", lambda n: (2 / (n + 1)) ** 2, "outside on both axes"),
        ("2.4", lambda n: 0.5, "For n = 3, you gave 0.5, which is out by more than 0.02."),
        ("2.3", lambda x, y: 2 * np.hypot(x, y).max(), "For x = [0.3, -1.5, 1.1]"),
        ("7.1", (0.2, 0.2236), "For the time, you gave 0.2"),
        ("7.3", (0.2125, 0.0361), "for one gap"),
        ("7.3", (0.3, 0.0722), "For the mean, you gave 0.3"),
        ("13.4", lambda *bounds: np.log(np.ptp(stats.norm.cdf(bounds))), "standard deviation"),
        (
            "3.2",
            he.Edges(he.window.our_night()[0], wall=(-3, 3)).sample(4000, rng=0)[:, 0],
            "eleven",
        ),
        ("7.2", lambda _, t, size, rng: he.Bridge(1, 1).sample(t, size, rng=rng), "the sd at time"),
    ],
)
def test_check_selects_hint_by_answer(exercise, answer, expected_hint):
    assert expected_hint in check(exercise, answer).hint


def test_exercise_13_3_rejects_fit_with_divergences():
    fit = load_answers("13.3").RIGHT["13.3"]()
    fit["sample_stats"] = xr.Dataset({"diverging": fit["posterior"]["threshold"] > 4.2})
    assert "divergences" in check("13.3", fit).hint


@pytest.mark.parametrize("exercise", CHECKS)
def test_function_annotation_resolves_to_alias(exercise):
    """An annotation that is quoted, or imported only for type checking, disables the wrapper."""
    (name,) = inspect.signature(CHECKS[exercise], annotation_format=Format.STRING).parameters
    source_text = get_annotations(CHECKS[exercise], format=Format.STRING)[name]
    resolved = get_annotations(CHECKS[exercise], format=Format.FORWARDREF)[name]
    assert (resolved is marking.Function) == ("Function" in source_text)
