"""Compare an answer with reference values, and raise `WrongAnswer` with a hint if they differ."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .marking import Function, WrongAnswer

type Results = dict[str, Any]  # the student's value for each test case, keyed by its description
type KnownErrors = Mapping[str, Any]  # the values that a known error produces, keyed by its hint


def assert_all(condition: ArrayLike, hint: str) -> None:
    if not np.all(condition):
        raise WrongAnswer(hint)


def convert_to_array(answer: object, shape: tuple[int, ...] | None = ()) -> np.ndarray:
    """Return `answer` as a float array with no NaN. A `shape` of None accepts any shape."""
    try:
        values = np.asarray(answer, dtype=float)
    except TypeError, ValueError:
        raise WrongAnswer(f"The check needs numbers, and got a {type(answer).__name__}.") from None
    if shape not in (None, values.shape):
        expected = "one number" if shape == () else f"an array of shape {shape}"
        raise WrongAnswer(f"The check needs {expected}, not shape {values.shape}.")
    assert_all(~np.isnan(values), "Your answer contains NaN.")
    return values


def label_values(answer: object, *labels: str) -> Results:
    """Pair each of `labels` with one number of `answer`."""
    values = convert_to_array(answer, (len(labels),) if len(labels) > 1 else ())
    return dict(zip(labels, values.reshape(-1), strict=True))


def run_cases(function: Function, shape: tuple[int, ...] = (), /, **cases: Sequence) -> Results:
    """Call `function` on each test case. Each keyword lists one positional argument's values.

    Hints quote the keywords, so they must match the parameter names in the notebook's stub.
    """
    results = {}
    for case in zip(*cases.values(), strict=True):
        arguments = [np.array(v, float) if isinstance(v, list) else deepcopy(v) for v in case]
        label = ", ".join(f"{k} = {_format_value(v)}" for k, v in zip(cases, case, strict=True))
        results[label] = convert_to_array(function(*arguments), shape)
    return results


def subtract_first_case(results: Results) -> Results:
    """Cancel an arbitrary additive constant, such as that of a log density."""
    (first_case, baseline), *others = results.items()
    assert_all(np.isfinite(baseline), f"For {first_case}, you gave {baseline}.")
    return {f"the change from ({first_case}) to ({case})": v - baseline for case, v in others}


def assert_close(
    actual: Results,
    expected: Sequence,
    known_errors: KnownErrors | None = None,
    *,
    atol: ArrayLike = 0.0,
    rtol: ArrayLike = 0.0,
) -> None:
    """Compare each case as `np.allclose` does. `atol` and `rtol` may vary by case.

    The hint of one of `known_errors` is used only if every case matches that error's values.
    """
    atols, rtols = np.broadcast_to(atol, len(actual)), np.broadcast_to(rtol, len(actual))

    def find_mismatches(references: Sequence) -> list[int]:
        return [
            index
            for index, pair in enumerate(zip(actual.values(), references, strict=True))
            if not np.allclose(*pair, atol=atols[index], rtol=rtols[index])
        ]

    if not (mismatches := find_mismatches(expected)):
        return
    for hint, error_values in (known_errors or {}).items():
        if not find_mismatches(error_values):
            raise WrongAnswer(hint)
    index = mismatches[0]
    case, value = list(actual.items())[index]
    tolerance = f"{100 * rtols[index]:.2g}%" if rtols[index] else f"{atols[index]:.2g}"
    raise WrongAnswer(
        f"For {case}, you gave {_format_value(value)}, which is out by more than {tolerance}."
    )


def _format_value(value: ArrayLike) -> str:
    array = np.asarray(value)
    if array.size > 12:
        return f"an array of shape {array.shape}"
    text = np.array2string(array, separator=", ", formatter={"all": "{:.4g}".format})
    return text.replace("\n", "")
