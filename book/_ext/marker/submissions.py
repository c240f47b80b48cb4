"""Group the files of a directory into submissions, by the names that Canvas and Moodle give."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from .roster import normalize_id

_IGNORED_NAMES = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
# Moodle's number identifies a participant in one assignment, so it is never a student ID.
_MOODLE_NAME = re.compile(
    r"(?P<account>.+)_(?P<number>\d+)_assignsubmission_[a-z]+(?:_(?P<upload>.*))?"
)
_CANVAS_NAME = re.compile(r"(?P<account>.+?)(?:_late)?_(?P<number>\d+)_\d{3,}_(?P<upload>.+)", re.I)


@dataclass
class Submission:
    """The files of one student, before they are matched to an ID."""

    name: str  # the file's stem, the directory's name, or the account's name and number
    account_ids: list[str] = field(default_factory=list)  # only from Canvas or Moodle
    files: dict[Path, str] = field(default_factory=dict)  # each with the name it was uploaded as
    entry_names: list[str] = field(default_factory=list)  # the row names of format version 1

    @property
    def notebook_paths(self) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() == ".ipynb"]


def find_submissions(directory: Path, roster: Collection[str]) -> list[Submission]:
    """Return the submissions in `directory`. A name in `roster` is never parsed."""
    roster_ids = set(map(normalize_id, roster))
    submissions: dict[str, Submission] = {}
    for entry in sorted(directory.iterdir()):
        if _is_ignored(entry.name):
            continue
        name = entry_name = entry.name if entry.is_dir() else entry.stem
        account_ids, upload_name = [], entry.name
        match = _MOODLE_NAME.fullmatch(entry.name) or _CANVAS_NAME.fullmatch(entry.name)
        if match and normalize_id(name) not in roster_ids:
            name, upload_name = f"{match['account']}_{match['number']}", match["upload"]
            account_ids = [match["account"], *([match["number"]] * (match.re is _CANVAS_NAME))]
        key = normalize_id(name)
        submission = submissions.setdefault(key, Submission(name.strip(), account_ids))
        submission.entry_names.append(entry_name)
        if entry.is_dir():
            submission.files |= {
                path: path.relative_to(entry).as_posix()
                for path in sorted(entry.rglob("*"))
                if path.is_file() and not any(map(_is_ignored, path.relative_to(entry).parts))
            }
        elif entry.is_file():
            submission.files[entry] = upload_name or entry.name
    return list(submissions.values())


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name in _IGNORED_NAMES
