"""Match submissions to student IDs, and to the version of the assignment that was issued."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nbformat import NotebookNode

from .cells import Version
from .parsing import Cell, UnreadableSubmission, read_cells
from .roster import normalize_id
from .submissions import Submission

type GetVersions = Callable[[str], list[Version]]  # for one student, latest first

_DATA_MISMATCH = "Its data are not this ID's."
_COPY_SUFFIX = re.compile(r"(?: ?\(\d+\)|-\d+|-Copy\d+)+$")


@dataclass
class Match:
    submission: Submission
    cells: list[Cell] = field(default_factory=list)
    read_error: str = ""
    student: str | None = None
    is_direct: bool = False  # the ID is the submission's own name, or its account's
    problems: list[str] = field(default_factory=list)  # for the lecturer: they name other IDs

    @property
    def row_name(self) -> str:
        return self.student or self.submission.name


def match_submissions(
    submissions: list[Submission], roster: Sequence[str], get_versions: GetVersions
) -> list[Match]:
    """Give each submission its student, or the reason that it has none. No two share a student."""
    template, key = get_versions("")[0]
    matches = [Match(submission) for submission in submissions]
    for match in matches:
        try:
            match.cells = read_cells(match.submission, template)
        except UnreadableSubmission as error:
            match.read_error = str(error)
        has_personal_data = bool(key and match.cells)
        if roster:
            _match_to_roster(match, roster, get_versions if has_personal_data else None)
        elif has_personal_data:
            _match_by_data(match, get_versions)
        else:
            match.student, match.is_direct = match.submission.name, True
    names = ", ".join(match.submission.name for match in matches[:5])
    readable = [match for match in matches if match.cells]
    if key and readable and not any(_has_issued_data(match, get_versions) for match in readable):
        raise ValueError(
            f"No submission has the data that this secret gives for its ID: {names}. "
            "Check the secret, and give the IDs with --roster. Nothing was marked."
        )
    if not any(match.student for match in matches):
        raise ValueError(f"No submission matches an ID on the roster: {names}. Nothing was marked.")
    _unmatch_duplicates(matches)
    return matches


def select_version(cells: list[Cell], versions: list[Version]) -> Version:
    """Return the version with the notebook's data or, failing that, most of its wording."""
    sources = {cell.source.strip() for cell in cells}
    return max(
        versions,
        key=lambda version: (
            _contains_data(cells, version[0]),
            sum(cell.source.strip() in sources for cell in version[0].cells),
        ),
    )


def _match_to_roster(match: Match, roster: Sequence[str], get_versions: GetVersions | None) -> None:
    submission = match.submission
    by_account = _look_up_ids([submission.name, *submission.account_ids], roster)
    by_upload = next(
        (ids for stem in _get_upload_stems(submission) if (ids := _look_up_ids([stem], roster))), []
    )
    # A name that the lecturer gave overrides the name of the notebook inside it.
    is_final = by_account and not submission.account_ids
    students = by_account if is_final else list(dict.fromkeys(by_account + by_upload))
    if len(students) > 1:
        match.problems.append(
            f"Not marked: its name fits {' and '.join(students)}. Rename it to one ID."
        )
        return
    match.student, match.is_direct = next(iter(students), None), bool(by_account)
    if get_versions and not _has_issued_data(match, get_versions):
        owner = _find_data_owner(match.cells, roster, get_versions)
        if match.student:
            origin = f"They were issued to {owner}." if owner else "They may have been edited."
            match.problems.append(f"{_DATA_MISMATCH} {origin}")
        elif owner:
            match.student = owner
            match.problems.append(f"The submission {submission.name} was matched by its data.")
    if not match.student:
        match.problems.append("Not marked: it matches nobody on the roster. Rename it to an ID.")


def _match_by_data(match: Match, get_versions: GetVersions) -> None:
    """With no roster, a name is an ID only if it generates the notebook's data."""
    submission = match.submission
    direct_ids = submission.account_ids or [submission.name]
    stems = _get_upload_stems(submission) if submission.account_ids else []
    candidates = [*direct_ids, *stems, _COPY_SUFFIX.sub("", submission.name)]
    match.student = _find_data_owner(match.cells, candidates, get_versions)
    match.is_direct = match.student in direct_ids
    if not match.student:
        match.problems.append(
            f"Not marked. {_DATA_MISMATCH} Rename it, or give the IDs with --roster."
        )


def _unmatch_duplicates(matches: list[Match]) -> None:
    by_student = defaultdict(list)
    for match in matches:
        by_student[normalize_id(match.row_name)].append(match)
    for group in (group for group in by_student.values() if len(group) > 1):
        names = " and ".join(match.submission.name for match in group)
        problem = f"{names} match the same ID, {group[0].row_name}. Remove or rename all but one."
        has_one_direct = sum(match.is_direct for match in group) == 1
        for match in group:
            if has_one_direct and match.is_direct:
                match.problems.append(f"The submissions {problem}")
            else:
                match.student, match.problems = None, [f"Not marked: {problem}"]


def _look_up_ids(names: Sequence[str], roster: Sequence[str]) -> list[str]:
    """Return the IDs that equal one of `names`, or else those that Canvas would spell that way."""
    normalized = set(map(normalize_id, names))
    if exact := [student for student in roster if normalize_id(student) in normalized]:
        return exact
    slugs = {"".join(_split_words(name)) for name in names}
    return [student for student in roster if slugs & _get_slugs(student)]


def _split_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize_id(name))


def _get_slugs(student: str) -> set[str]:
    """Canvas joins a name's words, surname first. An ID with digits must match exactly."""
    words = [] if re.search(r"\d", student) else _split_words(student)
    return {"".join(words[index:] + words[:index]) for index in range(len(words))}


def _get_upload_stems(submission: Submission) -> list[str]:
    """Return the notebook's name as uploaded, then without a suffix such as `-1` or ` (2)`."""
    stems = [PurePosixPath(submission.files[path]).stem for path in submission.notebook_paths]
    return stems + [_COPY_SUFFIX.sub("", stem) for stem in stems]


def _has_issued_data(match: Match, get_versions: GetVersions) -> bool:
    return bool(match.student and _find_data_owner(match.cells, [match.student], get_versions))


def _find_data_owner(
    cells: list[Cell], students: Sequence[str], get_versions: GetVersions
) -> str | None:
    for student in students:
        if any(_contains_data(cells, assignment) for assignment, _ in get_versions(student)):
            return student
    return None


def _contains_data(cells: list[Cell], assignment: NotebookNode) -> bool:
    code = _strip_formatting("".join(cell.source for cell in cells if cell.cell_type == "code"))
    data = "\n".join(cell.source for cell in assignment.cells if cell.id.endswith("-data"))
    return all(_strip_formatting(line) in code for line in data.splitlines())


def _strip_formatting(code: str) -> str:
    """Remove what a code formatter changes: whitespace and trailing commas."""
    return re.sub(r",(?=[\])])", "", "".join(code.split()))
