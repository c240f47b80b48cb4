"""`python -m marker issue` and `python -m marker mark`. README.md explains both."""

import argparse
import getpass
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import nbformat

from .cells import Version, make_handout
from .problems import GENERATORS, generate_assignment, generate_versions
from .roster import read_roster


def read_secret() -> str:
    """Pop the secret from the environment, which students' code inherits, or prompt for it."""
    secret = (os.environ.pop("HARD_EDGES_SECRET", "") or getpass.getpass("Your secret: ")).strip()
    if len(secret) < 8:
        raise ValueError(f"The secret must have at least 8 characters, got {len(secret)}.")
    return secret


def issue_problem_sets(options: argparse.Namespace) -> None:
    students, secret, directory = read_roster(options.roster), read_secret(), options.directory
    if directory.exists() and any(directory.iterdir()):
        raise ValueError(f"{directory} is not empty. Name a new directory.")
    directory.mkdir(parents=True, exist_ok=True)
    for student in students:
        assignment, _ = generate_assignment(options.assignment, secret, student)
        nbformat.write(make_handout(assignment), directory / f"{student}.ipynb")
    print(f"Wrote {len(students)} notebooks to {directory}. Send each student their own.")


def mark_submissions(options: argparse.Namespace) -> None:
    for module in ("nbclient", "markdown_it"):
        if not find_spec(module):
            raise ValueError(
                f"Marking needs {module}. Run: python3.14 -m pip install -r requirements.txt"
            )
    from .marking import mark_directory

    name, directory = options.assignment, options.directory.resolve()
    if "_build" in directory.parts:
        raise ValueError(f"{directory} is inside _build, which a new build deletes. Move it.")
    paths = {path.stem: path for path in Path(__file__).parents[1].glob("source/*/*.ipynb")}
    if name not in paths and name not in GENERATORS:
        choices = ", ".join([*sorted(paths), *GENERATORS])
        raise ValueError(f"`assignment` must be one of {choices}, got {name!r}.")
    secret = read_secret() if name in GENERATORS else ""
    os.environ.pop("HARD_EDGES_SECRET", None)

    @cache
    def get_versions(student: str) -> list[Version]:
        if name in GENERATORS:
            return generate_versions(name, secret, student)
        return [(nbformat.read(paths[name], as_version=4), {})]

    print("This runs the students' code with your permissions: see README.md on doing so safely.")
    output_directory = mark_directory(
        name, get_versions, directory, options.roster, timeout=options.timeout, jobs=options.jobs
    )
    sheet_path = output_directory / "marks.csv"
    print(f"The marks are in {sheet_path}, and the answers to read in written.html.")


def parse_positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a positive integer, got {text!r}")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser("python -m marker")
    commands = parser.add_subparsers(required=True, metavar="issue | mark")
    issue = commands.add_parser("issue", help="write each student's own problem set")
    issue.add_argument("assignment", choices=list(GENERATORS))
    issue.add_argument("roster", type=Path, help="a text file with one student's ID to a line")
    issue.add_argument("directory", type=Path, help="a new directory for the notebooks")
    issue.set_defaults(command=issue_problem_sets)
    mark = commands.add_parser("mark", help="run and mark a directory of submitted notebooks")
    mark.add_argument("assignment", help="such as chapter_02 or part_1")
    mark.add_argument("directory", type=Path, help="with a file or directory for each student")
    mark.add_argument("--roster", type=Path, help="the IDs to match submissions to")
    mark.add_argument("--timeout", type=parse_positive_int, default=180, help="seconds per cell")
    mark.add_argument("--jobs", type=parse_positive_int, default=min(os.cpu_count() or 1, 4))
    mark.set_defaults(command=mark_submissions)
    options = parser.parse_args()
    try:
        options.command(options)
    except (ValueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
