"""A problem set for each Part, seeded by a student's ID and the lecturer's secret."""

import hmac

import numpy as np

from ..cells import (
    Version,
    make_check_cell,
    make_code_answer_cell,
    make_given_cell,
    make_notebook,
    make_written_answer_cell,
)
from ..roster import normalize_id
from . import part_1, part_2, part_3, part_4
from .schema import ProblemSet

GENERATORS = {
    module.__name__.rpartition(".")[2]: module.generate_problems
    for module in (part_1, part_2, part_3, part_4)
}
# Issued notebooks are marked against the version that they were issued with. To change a set's
# data or questions, add a version, and keep its generator's results for the earlier ones.
LATEST_VERSIONS = {"part_1": 2, "part_2": 1, "part_3": 1, "part_4": 2}
QUESTION_MARKS = 4

_IMPORTS = """\
import numpy as np
import pymc as pm
from scipy import integrate, special, stats

import hard_edges as he"""


def generate_problem_set(
    name: str, secret: str, student: str, version: int | None = None
) -> ProblemSet:
    """Generate one student's data and answers, by default in the latest version."""
    version = version or LATEST_VERSIONS[name]
    # Each version has its own data, so a notebook's data identify its version.
    prefix = name if version == 1 else f"{name}/{version}"
    digest = hmac.digest(secret.encode(), f"{prefix} {normalize_id(student)}".encode(), "sha256")
    return GENERATORS[name](np.random.default_rng(list(digest)), version)


def generate_assignment(
    name: str, secret: str, student: str, version: int | None = None
) -> Version:
    """Return one student's notebook and its key."""
    problem_set, key = generate_problem_set(name, secret, student, version), {}
    data_source = "\n".join(
        f"{variable} = " + (f"np.array({value.tolist()})" if np.ndim(value) else f"{value:g}")
        for variable, value in problem_set.data.items()
    )
    introduction = (
        f"# {problem_set.title}\n\n{problem_set.introduction}\n\nThese data are yours alone. Use "
        "any method, and add cells as you need. Your notebook will be run again from the top, so "
        "try that before you hand it in, and do not change its name."
    )
    cells = [
        make_given_cell("markdown", introduction, f"{name}-opening"),
        make_given_cell("code", _IMPORTS, f"{name}-set-up"),
        make_given_cell("code", data_source, f"{name}-data"),
    ]

    def append_task(number: int, text: str) -> None:
        source = f"## Question {number} ({QUESTION_MARKS} marks)\n\n{text}"
        cells.append(make_given_cell("markdown", source, f"{name}-{number}-task-0"))

    for number, question in enumerate(problem_set.questions, start=1):
        append_task(number, f"{question.text} Give one number, to within {question.tolerance:g}.")
        expression = f"np.asarray(globals().get('answer_{number}')).tolist()"
        source = f"import numpy as np\n\nprint(repr({expression}).strip('[]').replace(' ', ''))"
        check = make_check_cell(source, f"{name}-{number}-check", f"Q{number}", QUESTION_MARKS)
        cells += [make_code_answer_cell(f"answer_{number} = ...", f"{name}-{number}-answer"), check]
        key[check.id] = question.answer, question.tolerance
    number = len(problem_set.questions) + 1
    append_task(number, problem_set.essay)
    cells.append(make_written_answer_cell(f"{name}-{number}-written", f"Q{number}", QUESTION_MARKS))
    return make_notebook(cells), key


def generate_versions(name: str, secret: str, student: str) -> list[Version]:
    """Return every notebook that may have been issued to `student`, latest first, with its key."""
    versions = range(LATEST_VERSIONS[name], 0, -1)
    return [generate_assignment(name, secret, student, version) for version in versions]
