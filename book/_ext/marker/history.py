"""Every revision of `marks.csv` as it was written, which is the base for merging edits."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hard_edges.text_files import write_atomically

from .sheet import Cells

FORMAT_VERSION = 2


@dataclass
class Row:  # the field names are keys of `.history.json`
    cells: Cells = field(default_factory=dict)
    typed: Cells = field(default_factory=dict)  # the cells that the lecturer entered
    messages: list[str] = field(default_factory=list)  # recomputed by every run
    # These stay until the lecturer deletes them, or edits the heading that they map to.
    alerts: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, dict[str, str]] = field(default_factory=dict)  # of answers, by heading


type History = dict[str, dict[str, Row]]  # rows by student, by revision, oldest first


def load_history(path: Path) -> History:
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
    except ValueError:
        raise ValueError(f"{path} is corrupt. Restore it from a backup, or delete it.") from None
    if content["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {content['format_version']}. Use a newer marker."
        )
    return {
        revision: {student: Row(**fields) for student, fields in rows.items()}
        for revision, rows in content["revisions"].items()
    }


def save_history(path: Path, history: History) -> None:
    content = {"format_version": FORMAT_VERSION, "revisions": history}
    write_atomically(path, json.dumps(content, default=asdict).encode())


def remove_messages(text: str, messages: list[str]) -> str:
    """Return what the lecturer typed in a cell of problems, given the marker's `messages`."""
    for message in sorted(messages, key=len, reverse=True):
        text = text.replace(message, "")
    return text.strip()
