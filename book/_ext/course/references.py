"""Format the bibliography as Markdown, with a heading for each entry to link to."""

import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pybtex.database import Entry, parse_file
from pybtex.richtext import Text

from book_site.citations import SurnameFirstStyle


class Reference(NamedTuple):
    heading: str  # JupyterLab strips HTML ids, so only a heading can be a link's target
    text: str

    @property
    def anchor(self) -> str:
        return f"#{self.heading.replace(' ', '-')}"

    @property
    def markdown(self) -> str:
        return f"#### {self.heading}\n\n{self.text}\n"


@cache
def read_references(bibtex_path: Path) -> dict[str, Reference]:
    """Map each citation key to its reference, in alphabetical order."""
    entries = parse_file(bibtex_path, bib_format="bibtex").entries
    headings = {key: _format_heading(entry) for key, entry in entries.items()}
    counts, occurrences, references = Counter(headings.values()), Counter[str](), {}
    for entry in SurnameFirstStyle().format_entries(entries.values()):
        heading = headings[entry.key]
        suffix = chr(ord("a") + occurrences[heading]) if counts[heading] > 1 else ""
        occurrences[heading] += 1
        references[entry.key] = Reference(heading + suffix, entry.text.render_as("markdown"))
    return references


def _format_heading(entry: Entry) -> str:
    surnames = [
        Text.from_latex(" ".join(person.prelast_names + person.last_names)).render_as("text")
        for person in entry.persons.get("author") or entry.persons["editor"]
    ]
    authors = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames)
    # JupyterLab follows no link to a heading with an accent, and a parenthesis would end the link.
    heading = unicodedata.normalize("NFD", f"{authors} {entry.fields.get('year', '')}")
    return re.sub(r"[()\u0300-\u036f]", "", heading).strip()
