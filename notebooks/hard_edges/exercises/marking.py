"""Look up the check of an exercise, run it on an answer, and return the verdict.

The check of exercise 3.2 is `check_exercise_2` in `chapter_03.py`. It takes the answer, and returns
None or raises `WrongAnswer` with a hint. Any other exception is a bug in the check.
"""

from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from traceback import extract_tb
from typing import Any

# A check whose parameter has this annotation receives the student's function, wrapped.
type Function = Callable[..., Any]
type Check = Callable[[Any], None]

_CHECK_PREFIX = "check_exercise_"

# The exercises that `check` has accepted in this process. The homework marker reads this.
accepted_exercises: set[str] = set()


class WrongAnswer(AssertionError):
    """Raised by ``check`` with ``strict=True`` for anything but a correct answer.

    The message is the text of the verdict. Jupyter displays it without a traceback.

    Examples
    --------
    >>> import hard_edges as he
    >>> try:
    ...     he.exercises.check("3.3", ..., strict=True)
    ... except he.exercises.WrongAnswer as error:
    ...     print(error)
    Exercise 3.3: not answered yet.
    """

    def _render_traceback_(self) -> list[str]:
        # IPython's hook. A traceback would display the check's reference values.
        return [str(self)]


class _UnansweredError(Exception):
    """The student's function returned None or `...`, as an unfinished stub does."""


@dataclass(frozen=True)
class Verdict:
    """The result of ``check``, which is true only if the answer is correct.

    It prints as "correct", as "not answered yet", or as "not yet" followed by a hint.

    Attributes
    ----------
    exercise : str
        The number of the exercise.
    is_correct : bool
        Whether the answer was accepted.
    hint : str
        The hint for a wrong answer. It is empty for a correct or a missing answer.

    Examples
    --------
    >>> import hard_edges as he
    >>> verdict = he.exercises.check("3.3", 0.9)
    >>> bool(verdict)
    False
    >>> verdict.hint
    'For the probability, you gave 0.9, which is out by more than 0.06.'
    """

    exercise: str
    is_correct: bool = False
    hint: str = ""

    def __bool__(self) -> bool:
        return self.is_correct

    def __repr__(self) -> str:
        failure = f"not yet. {self.hint}" if self.hint else "not answered yet."
        return f"Exercise {self.exercise}: {'correct.' if self.is_correct else failure}"


def check(exercise: str, answer: Any, *, strict: bool = False) -> Verdict:
    """Check the answer to a coding exercise.

    Parameters
    ----------
    exercise : str
        The number of the exercise, such as "3.2".
    answer : object
        What the exercise asks for: numbers, draws or a function. None and ``...`` count as not
        answered. An exception in an answer's function becomes a hint.
    strict : bool, default False
        Whether to raise for anything but a correct answer.

    Returns
    -------
    Verdict
        Prints as correct, not answered yet, or a hint. It is true only if the answer is correct.

    Raises
    ------
    WrongAnswer
        If ``strict`` is true and the answer is wrong or missing.
    ValueError
        If ``exercise`` has no check.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.exercises.check("2.4", ...)
    Exercise 2.4: not answered yet.
    >>> he.exercises.check("2.4", lambda n: 0.5)
    Exercise 2.4: not yet. For n = 3, you gave 0.5, which is out by more than 0.02.
    """
    chapter = str(exercise).partition(".")[0]
    checks = load_checks(int(chapter)) if chapter.isdecimal() else {}
    if exercise not in checks:
        raise ValueError(
            f"`exercise` must be the number of a coding exercise, such as '3.2', got {exercise!r}."
        )
    verdict = run_check(exercise, checks[exercise], answer)
    if verdict:
        accepted_exercises.add(exercise)
    elif strict:
        raise WrongAnswer(repr(verdict))
    return verdict


def run_check(exercise: str, check_answer: Check, answer: Any) -> Verdict:
    """Call `check_answer` on `answer`, and convert the outcome to a verdict."""
    if _is_unanswered(answer):
        return Verdict(exercise)
    # FORWARDREF tolerates annotations whose names are imported only for type checking.
    (parameter,) = signature(check_answer, annotation_format=Format.FORWARDREF).parameters.values()
    try:
        check_answer(_wrap_student_function(answer) if parameter.annotation is Function else answer)
    except _UnansweredError:
        return Verdict(exercise)
    except WrongAnswer as error:
        return Verdict(exercise, hint=str(error))
    except Exception as error:
        raise RuntimeError(
            f"The check of exercise {exercise} has a bug. Your answer may still be correct."
        ) from error
    return Verdict(exercise, is_correct=True)


def load_checks(chapter: int) -> dict[str, Check]:
    """Return the checks of `chapter`, keyed by exercise number."""
    module_name = f"{__package__}.chapter_{chapter:02d}"
    members = vars(import_module(module_name)) if find_spec(module_name) else {}
    return {
        f"{chapter}.{name.removeprefix(_CHECK_PREFIX)}": function
        for name, function in members.items()
        if name.startswith(_CHECK_PREFIX)
    }


def _is_unanswered(answer: object) -> bool:
    if isinstance(answer, dict):
        answer = list(answer.values())
    items = answer if isinstance(answer, tuple | list) else [answer]
    return any(item is None or item is ... for item in items)


def _wrap_student_function(function: object) -> Function:
    """Return a wrapper that converts the exceptions of `function` to hints."""
    if not callable(function):
        raise WrongAnswer("Give the check your function itself, and not a result of calling it.")

    def call_function(*arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except Exception as error:
            frames = extract_tb(error.__traceback__)[1:]
            location = next((f" at `{frame.line}`" for frame in frames if frame.line), "")
            hint = f"Your function raised {type(error).__name__}{location}: {error}"
            raise WrongAnswer(hint) from None
        if _is_unanswered(result):
            raise _UnansweredError
        return result

    return call_function
