"""The book's sources pass the lint rules, and each rule detects an injected violation."""

import re

import nbformat
import numpy as np
import pytest

from benchmarks.measuring import measure_peak_bytes
from support import notebook_rules as rules
from support.repository import ROOT
from support.sample_book import PAGES, SampleBook, make_code_cell, make_markdown_cell

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if path.name[0].isdigit()]
MARKDOWN_PAGES = sorted(ROOT.glob("book/*.md"))


def get_test_id(path):
    return path.stem


def find_violations(path, selected_rules):
    return [violation for rule in selected_rules for violation in rule(path)]


def test_toc_lists_every_source_file_once():
    sources = [
        path.relative_to(ROOT).with_suffix("").as_posix() for path in NOTEBOOKS + MARKDOWN_PAGES
    ]
    assert sorted(PAGES) == sorted(sources)


def test_case_studies_come_first_in_toc():
    assert PAGES[1:3] == ["notebooks/case_study_window", "notebooks/case_study_spline"]


def test_chapter_numbers_follow_toc_order():
    numbers = [int(match[1]) for page in PAGES if (match := re.match(r"notebooks/(\d+)_", page))]
    assert numbers == list(range(1, len(CHAPTERS) + 1))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=get_test_id)
def test_notebook_passes_notebook_rules(path):
    nbformat.validate(nbformat.read(path, as_version=4))
    violations = find_violations(path, rules.select_rules(path))
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize("path", CHAPTERS, ids=get_test_id)
def test_chapter_passes_chapter_rules(path):
    violations = find_violations(path, rules.CHAPTER_RULES)
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize("path", MARKDOWN_PAGES, ids=get_test_id)
def test_markdown_page_links_resolve(path):
    violations = find_violations(path, [rules.check_links])
    assert not violations, "\n".join(violations)


def make_valid_cells():
    figure_options = {"image": {"alt": "A line."}, "figure": {"caption": "It rises."}}
    cells = [
        make_markdown_cell(
            "Run `pip install .` and read [MacKay](../book/references.md#mackay2003)."
        ),
        make_markdown_cell("## The wall\n\nSee [above](#The-wall).\n\n$$\nx^2\n$$"),
        *(make_code_cell("plt.show()", "hide-input", mystnb=figure_options) for _ in range(5)),
        make_code_cell("# Check: a claim.\nassert 1 < 2", "hide-input"),
        make_code_cell("print(2)"),
        make_markdown_cell("## Summary"),
        make_markdown_cell("## Exercises"),
    ]
    for number, level in enumerate(["easy", "medium", "easy", "hard"], start=1):
        check = f'he.exercises.check("1.{number}", x'
        cells += [
            make_markdown_cell(
                f"### Exercise 1.{number} ({level}): Think\nThe check is exact.", "exercise"
            ),
            make_code_cell(f"x = ...\n{check})", "exercise", "answer"),
            make_markdown_cell("**Solution.** One.", "solution"),
            make_code_cell(f"x = 1\n{check}, strict=True)", "solution"),
        ]
    return [*cells, make_code_cell("print(he.versions())", "remove-input")]


@pytest.fixture
def chapter(tmp_path):
    return SampleBook(tmp_path, *make_valid_cells()).chapter


def test_rules_accept_valid_chapter(chapter):
    violations = find_violations(chapter, rules.select_rules(chapter) + rules.CHAPTER_RULES)
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ('"execution_count": null', '"execution_count": 1', "stored output"),
        ("See ", "See {cite}`mackay2003` ", "MyST role"),
        ("## Summary", r"```{note}\nHi\n```\n## Summary", "MyST directive"),
        ("x^2", r"x^2 \\tag{1}", r"uses \tag"),
        ("See ", "See $$x$$ ", "blank line"),
        ("See ", "![wall](wall.png) ", "an image"),
        ("A line.", "", "no alt text"),
        ("It rises.", "", "no caption"),
        ("plt.show()", "plt.plot()", "does not end in"),
        ("#mackay2003", "#mackay2004", "not in references.bib"),
        ("#The-wall", "#the-door", "no such heading"),
        ("#The-wall", "02_missing.ipynb", "does not exist"),
        ("pip install .", "pip", "how to install"),
        ("plt.show()", "he.checks.diagnose(fit)", "without min_ess=1000"),
        ("# Check: a claim.", "", "no leading comment"),
        ("x = ...", "assert ...", "visible cells contain a check"),
        ("assert 1 < 2", "print = 3", "uses ['print'] from a hidden"),
        ("he.versions()", "", "version stamp"),
        ("# 1. Sample", "# 2. Sample", "chapter's number"),
        ("## Summary", "## The end", "Summary and Exercises"),
        ("### Exercise 1.4", "### Puzzle 1.4", "follows its solution"),
        ("The check is exact.", "", "what the check allows"),
        (", strict=True", "", "with strict=True"),
        ("Exercise 1.2", "Exercise 1.3", "1.2 is numbered 1.3"),
        ("(hard)", "(tough)", "must start with"),
        ("(hard)", "(easy)", "all three levels"),
        ('"answer"', '"stub"', "no coding exercise"),
        ('"solution"', '"solved"', "has no solution"),
        ("**Solution.**", "Solution:", "must start with '**Solution.**'"),
        ("x = ...", "x = 1", "stub without"),
        (r'"x = 1\n"', '"# "', "does not call its check"),
    ],
)
def test_rules_detect_injected_violation(chapter, old, new, expected_message):
    chapter.write_text(chapter.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert expected_message in "\n".join(
        find_violations(chapter, rules.select_rules(chapter) + rules.CHAPTER_RULES)
    )


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("import logging", "import hard_edges", "may not import hard_edges"),
        ("from scipy import", "from pytensor.tensor import", "may not import pytensor"),
        ("pip install", "install", "how to install PyMC"),
        ("To run this notebook,", "To run this notebook on its own,", "replace the install note"),
        ("pm.__version__", "0", "version stamp"),
        ("HARD_EDGES_SEED", "SEED", "not read from HARD_EDGES_SEED"),
        ("# Check", "# Test", "no folded check"),
        pytest.param("## Summary", "word " * 3000, "more than 3000", id="too long"),
    ],
)
def test_case_study_rules_detect_injected_violation(tmp_path, old, new, expected_message):
    path = tmp_path / "case_study_window.ipynb"
    source = (ROOT / "notebooks" / path.name).read_text(encoding="utf-8")
    path.write_text(source.replace(old, new), encoding="utf-8")
    (violation,) = find_violations(path, rules.CASE_STUDY_RULES)
    assert expected_message in violation


def test_chapter_6_rejection_sampler_has_bounded_peak_memory():
    namespace = {}
    for _, cell in rules.read_cells(ROOT / "notebooks/06_a_prior_over_paths.ipynb", "code"):
        if "sample_by_rejection" not in namespace and not rules.is_figure(cell):
            exec(cell.source, namespace)
    all_paths_bytes = 20 * 20_000 * 101 * 8
    peak = measure_peak_bytes(
        lambda: namespace["sample_by_rejection"](0.1, 20, np.random.default_rng(0))
    )
    assert peak < all_paths_bytes / 3
