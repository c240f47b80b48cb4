"""The fields of a problem set, and the tolerance for a posterior mean."""

from typing import Any, NamedTuple


class Question(NamedTuple):
    text: str
    answer: float
    tolerance: float
    solution: str  # shown only to the lecturer


class ProblemSet(NamedTuple):
    title: str
    introduction: str
    data: dict[str, Any]  # by variable name in the issued notebook
    questions: list[Question]
    essay: str
    essay_rubric: str


def compute_tolerance(sd: float) -> float:
    """Return about 4.7 Monte Carlo standard errors of a mean, at an ESS of 1,000."""
    return float(f"{0.15 * sd:.2g}")


def compute_mean_and_tolerance(marginal: Any) -> tuple[float, float]:
    return float(marginal.mean()), compute_tolerance(marginal.std())
