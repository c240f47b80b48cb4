"""Read and compare student IDs."""

import re
import unicodedata
from pathlib import Path

from hard_edges.text_files import read_text


def normalize_id(student: str) -> str:
    """Fold case and Unicode normal form, which file systems may change in a name."""
    return unicodedata.normalize("NFKC", student).strip().casefold()


def read_roster(path: Path) -> list[str]:
    """Return the IDs in `path`, which has one on each line."""
    students: dict[str, str] = {}
    for line_number, line in enumerate(read_text(path).splitlines(), start=1):
        if not (student := line.strip()):
            continue
        if re.search(r'[\x00-\x1f,;/\\:*?"<>|]|^\.', student) or len(student.encode()) > 100:
            raise ValueError(
                f"Line {line_number} of {path}, {student[:40]!r}, is not a valid file name. "
                "Give one ID to a line, with no other columns."
            )
        if (key := normalize_id(student)) in students:
            raise ValueError(f"Line {line_number} of {path} repeats the ID {students[key]!r}.")
        students[key] = student
    if not students:
        raise ValueError(f"{path} contains no ID.")
    return list(students.values())
