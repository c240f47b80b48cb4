import pytest

from hard_edges.exercises import WrongAnswer, check, marking
from hard_edges.exercises.assertions import assert_close, run_cases


@pytest.fixture
def stub_checks(monkeypatch):
    """Register exercise 1.1, which asks for `2 * x`, and 1.2, whose check has a bug."""

    def check_doubling(double: marking.Function):
        assert_close(run_cases(double, x=[2, 3]), [4, 6], {"That squares.": [4, 9]}, atol=0.1)

    def raise_key_error(answer):
        raise KeyError

    checks = {"1.1": check_doubling, "1.2": raise_key_error}
    monkeypatch.setattr(marking, "load_checks", lambda _: checks)


def test_check_reports_stub_function_as_unanswered(stub_checks):
    def double(x): ...

    assert repr(check("1.1", double)) == "Exercise 1.1: not answered yet."


def test_check_reports_known_error_only_if_all_cases_match(stub_checks):
    assert repr(check("1.1", lambda x: x**2)) == "Exercise 1.1: not yet. That squares."
    assert check("1.1", lambda x: 9).hint.startswith("For x = 2, you gave 9,")


def test_check_converts_student_exception_to_hint_with_source_line(stub_checks):
    def double(x):
        return x / 0

    assert "ZeroDivisionError at `return x / 0`" in check("1.1", double).hint


def test_check_raises_runtime_error_for_bug_in_check(stub_checks):
    with pytest.raises(RuntimeError, match="has a bug"):
        check("1.2", 4)


@pytest.mark.parametrize("answer", [4, ...])
def test_strict_check_renders_verdict_without_traceback(stub_checks, answer):
    with pytest.raises(WrongAnswer) as exception_info:
        check("1.1", answer, strict=True)
    assert exception_info.value._render_traceback_() == [repr(check("1.1", answer))]


@pytest.mark.parametrize("exercise", ["3.99", "99.1", "three", 3.2])
def test_check_rejects_unknown_exercise(exercise):
    with pytest.raises(ValueError, match=f"`exercise` must be .* got {exercise!r}"):
        check(exercise, 1)


def test_run_check_wraps_function_despite_unresolved_annotation():
    def check_doubling(double: marking.Function) -> NotImportedAtRuntime:  # noqa: F821
        double(1)

    assert "ZeroDivisionError" in marking.run_check("1.1", check_doubling, lambda x: x / 0).hint
