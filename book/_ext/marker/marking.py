"""The stages of `python -m marker mark`, in order: match, grade, merge and report."""

from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from .cells import get_max_marks
from .gradebook import Gradebook, Result
from .grading import Grade, grade_code
from .matching import GetVersions, Match, match_submissions, select_version
from .parsing import read_attachments
from .reporting import print_summary, write_answers_page, write_feedback_pages
from .roster import read_roster
from .submissions import find_submissions
from .written import WrittenAnswer, collect_written_answers


def mark_directory(
    name: str,
    get_versions: GetVersions,
    directory: Path,
    roster_path: Path | None = None,
    *,
    timeout: int = 180,
    jobs: int = 1,
) -> Path:
    """Mark every submission in `directory`, and return the directory that has the results."""
    output_directory = directory.with_name(f"{directory.name}-marks")
    saved_roster_path = output_directory / "roster.txt"
    if roster_path is None and saved_roster_path.exists():
        roster_path = saved_roster_path
    roster = read_roster(roster_path) if roster_path else []
    if not (submissions := find_submissions(directory, roster)):
        raise ValueError(f"{directory} contains no submission.")
    template = get_versions("")[0][0]
    gradebook = Gradebook(output_directory, max_marks := get_max_marks(template))
    gradebook.load_sheet()  # reports an invalid sheet before any notebook is run
    matches = match_submissions(submissions, roster, get_versions)
    (cache_directory := output_directory / ".runs").mkdir(parents=True, exist_ok=True)
    if roster:
        saved_roster_path.write_text("\n".join([*roster, ""]), encoding="utf-8")

    grades, answers = _grade_submissions(matches, get_versions, timeout, jobs, cache_directory)
    results = {}
    for match in matches:
        row_name = match.row_name
        results[row_name] = _build_result(match, grades[row_name], answers[row_name], max_marks)
    rows = gradebook.write_results(results, roster)

    matched_grades = {match.student: grades[match.student] for match in matches if match.student}
    write_feedback_pages(output_directory / "feedback", name, max_marks, rows, matched_grades)
    write_answers_page(output_directory, name, template, answers, rows)
    print_summary(matches, rows)
    return output_directory


def _grade_submissions(
    matches: list[Match], get_versions: GetVersions, timeout: int, jobs: int, cache_directory: Path
) -> tuple[dict[str, Grade], dict[str, dict[str, WrittenAnswer]]]:
    """Return the grade for code and the written answers of each of `matches`, by row name."""
    grades, answers, futures = {}, {}, {}
    with ProcessPoolExecutor(jobs, mp_context=get_context("spawn")) as pool:
        for match in matches:
            assignment, key = select_version(match.cells, get_versions(match.student or ""))
            files = read_attachments(match.submission, include_notebooks=bool(match.read_error))
            answers[match.row_name] = collect_written_answers(assignment, match.cells, files)
            grades[match.row_name] = Grade(problems=[match.read_error] if match.read_error else [])
            if match.student and match.cells:
                # The checks must be imported from the lecturer's copy of the package.
                files = [f for f in files if "/" not in f.name and f.name != "hard_edges.py"]
                arguments = assignment, key, match.cells, files, timeout, cache_directory
                futures[pool.submit(grade_code, *arguments)] = match.student
        for future in tqdm(as_completed(futures), "Marking", len(futures), unit="student"):
            try:
                grades[futures[future]] = future.result()
            except (RuntimeError, OSError) as error:  # such as a kernel that never starts
                grades[futures[future]].problems.append(f"Not marked: the run failed ({error}).")
    return grades, answers


def _build_result(
    match: Match, grade: Grade, answers: dict[str, WrittenAnswer], max_marks: dict[str, int]
) -> Result:
    """A matched student gets 0 for a blank written answer, and for the code of an invalid file."""
    marks = dict(grade.marks)
    if match.student:
        if match.read_error:
            marks |= {column: 0 for column in max_marks if column not in answers}
        marks |= {column: 0 for column, answer in answers.items() if not answer}
    return Result(
        marks,
        [*match.problems, *grade.problems],
        {column: answer.compute_fingerprint() for column, answer in answers.items()},
        [match.submission.name, *match.submission.entry_names],
    )
