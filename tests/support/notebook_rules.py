"""Lint rules for the conventions in CONTRIBUTING.md. Each rule yields a file's violations."""

import ast
import re
import sys
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import nbformat
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from myst_parser.mdit_to_docutils.base import default_slugify
from pybtex.database import parse_file

from book_format import INSTALL_NOTE_PATTERN, get_caption, get_tags, parse_exercises
from book_format.names import analyze_names

PARSER = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, double_inline=True)
TEX_MACRO_PATTERN = re.compile(
    r"\\(?:(?:re)?newcommand|def|let|DeclareMathOperator|label|tag|(?:eq)?ref)\b"
)
MYST_SYNTAX_PATTERN = re.compile(r"(?m)\{[a-z:-]+\}`\S|^:::|^\(.+\)=$")
CHECK_PATTERN = re.compile(r"(?m)^\s*assert |he\.checks\.(?!calibration_ranks)|np\.testing")
CASE_STUDY_LIBRARIES = {"arviz", "matplotlib", "numpy", "pandas", "pymc", "scipy"}
CASE_STUDY_INSTALL_PATTERN = re.compile(r"To run this notebook.*`pip install (\"pymc[^`]+)`")
MAX_CASE_STUDY_WORDS = 3000  # 20 minutes at 150 words a minute


def read_cells(path, cell_type=None):
    """Return (1-based number, cell) pairs. A Markdown page counts as one cell."""
    if path.suffix == ".md":
        cells = [nbformat.v4.new_markdown_cell(path.read_text(encoding="utf-8"))]
    else:
        cells = nbformat.read(path, as_version=4).cells
    return [(n, cell) for n, cell in enumerate(cells, 1) if cell_type in (None, cell.cell_type)]


def read_tokens(path):
    """Yield (cell number, token) for every Markdown token, including those of captions."""
    for number, cell in read_cells(path):
        text = cell.source if cell.cell_type == "markdown" else get_caption(cell)
        for block in PARSER.parse(text):
            for token in [block, *(block.children or [])]:
                yield number, token


def read_headings(path):
    return [
        (token.tag, "".join(c.content for c in inner.children if c.type in ("text", "code_inline")))
        for (_, token), (_, inner) in pairwise(read_tokens(path))
        if token.type == "heading_open"
    ]


def get_chapter_number(path):
    return int(path.name.partition("_")[0])


def is_case_study(path):
    return path.name.startswith("case_study_")


def join_sources(path, cell_type):
    return "\n".join(cell.source for _, cell in read_cells(path, cell_type))


def find_imports(source):
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


def is_figure(cell):
    return "plt.show()" in cell.source or "mystnb" in cell.metadata


def is_hidden(cell):
    return bool(get_tags(cell) & {"hide-input", "remove-input", "remove-cell"})


def check_no_stored_outputs(path):
    for number, cell in read_cells(path, "code"):
        if cell.outputs or cell.execution_count is not None:
            yield f"cell {number} has a stored output or execution count"


def check_plain_markdown(path):
    for number, token in read_tokens(path):
        if token.type == "fence" and token.info.startswith("{"):
            yield f"cell {number} has a MyST directive"
        if token.type == "inline" and MYST_SYNTAX_PATTERN.search(token.content):
            yield f"cell {number} has a MyST role, directive or label"
        if token.type.startswith("math") and (macro := TEX_MACRO_PATTERN.search(token.content)):
            yield f"cell {number} uses {macro[0]}"
        if token.type == "math_inline_double":
            yield f"cell {number} has $$ without a blank line before and after"
        if token.type == "image" or (token.type.startswith("html") and "<img" in token.content):
            yield f"cell {number} links an image"


def check_figures(path):
    for number, cell in read_cells(path, "code"):
        if not is_figure(cell):
            continue
        if not cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "").strip():
            yield f"the figure in cell {number} has no alt text"
        if not get_caption(cell).strip():
            yield f"the figure in cell {number} has no caption"
        if not cell.source.endswith("plt.show()"):
            yield f"the figure in cell {number} does not end in plt.show()"


def check_links(path):
    references = path.parents[1] / "book" / "references.md"
    for number, token in read_tokens(path):
        if token.type != "link_open" or (url := urlsplit(token.attrs["href"])).scheme:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        fragment = unquote(url.fragment)
        if not target.is_file():
            yield f"cell {number} links to {url.path}, which does not exist"
        elif fragment and target == references:
            if fragment not in list(parse_file(references.with_suffix(".bib")).entries):
                yield f"cell {number} cites {fragment}, which is not in references.bib"
        elif fragment:
            slugs = {default_slugify(text) for _, text in read_headings(target)}
            slugs |= {f"explore-{cell.metadata.get('explorer')}" for _, cell in read_cells(target)}
            if default_slugify(fragment) not in slugs:
                yield f"cell {number} links to #{fragment}, but {target.name} has no such heading"


def check_install_note_and_version_stamp(path):
    if not any("pip install ." in cell.source for _, cell in read_cells(path, "markdown")):
        yield "no line says how to install the package"
    _, last_cell = read_cells(path)[-1]
    if last_cell.source != "print(he.versions())" or "remove-input" not in get_tags(last_cell):
        yield "the last cell is not the version stamp"


def check_min_ess(path):
    for number, cell in read_cells(path, "code"):
        for previous_line, line in pairwise(["", *cell.source.splitlines()]):
            is_compliant = re.search("must_fail|min_ess=1000", previous_line + line)
            if "checks.diagnose(" in line and not is_compliant:
                yield f"cell {number} diagnoses a fit without min_ess=1000"


def check_hidden_cell_labels(path):
    for number, cell in read_cells(path, "code"):
        needs_label = "hide-input" in get_tags(cell) and not is_figure(cell)
        if needs_label and not cell.source.startswith("# "):
            yield f"cell {number} is hidden and has no leading comment to label it"


def check_visible_check_fraction(path):
    cells = [cell for _, cell in read_cells(path, "code")]
    visible_cells = [c for c in cells if not (is_hidden(c) or "solution" in get_tags(c))]
    check_count = sum(bool(CHECK_PATTERN.search(cell.source)) for cell in visible_cells)
    if check_count > len(visible_cells) / 4:
        yield f"{check_count} of {len(visible_cells)} visible cells contain a check"


def check_no_hidden_dependencies(path):
    hidden_names = set()
    for number, cell in read_cells(path, "code"):
        usage = analyze_names(cell.source)
        if not is_hidden(cell) and (names := usage.free & hidden_names):
            yield f"cell {number} uses {sorted(names)} from a hidden figure or check"
        is_check = cell.source.startswith("# Check") or "remove-cell" in get_tags(cell)
        if is_hidden(cell) and (is_figure(cell) or is_check):
            hidden_names |= usage.bound
        else:
            hidden_names -= usage.bound


def check_chapter_structure(path):
    headings = read_headings(path)
    titles = [text for level, text in headings if level == "h1"]
    if len(titles) != 1 or not titles[0].startswith(f"{get_chapter_number(path)}. "):
        yield "there must be one title, which starts with the chapter's number"
    if [text for level, text in headings if level == "h2"][-2:] != ["Summary", "Exercises"]:
        yield "the last two sections are not Summary and Exercises"
    if sum(is_figure(cell) for _, cell in read_cells(path, "code")) < 5:
        yield "there are fewer than five figures"


def check_exercises(path):
    try:
        exercises = parse_exercises(nbformat.read(path, as_version=4))
    except ValueError as error:
        yield str(error)
        return
    if len(exercises) < 4:
        yield "there are fewer than four exercises"
    if {exercise.level for exercise in exercises} != {"easy", "medium", "hard"}:
        yield "the exercises are not of all three levels"
    if not any(exercise.stubs for exercise in exercises):
        yield "there is no coding exercise"
    for index, exercise in enumerate(exercises, start=1):
        if exercise.number != (expected := f"{get_chapter_number(path)}.{index}"):
            yield f"{expected} is numbered {exercise.number}"
        yield from (f"{expected} {violation}" for violation in _check_exercise(exercise))


def _check_exercise(exercise):
    if not exercise.solution:
        yield "has no solution"
    call = rf'(?ms)^he\.exercises\.check\(\s*"{re.escape(exercise.number)}",'
    for stub in exercise.stubs:
        if "..." not in stub.source or not re.search(call, stub.source):
            yield "has a stub without ... or without its check"
        if not any(re.search(rf"{call}.*strict=True", cell.source) for cell in exercise.solution):
            yield "has a solution that does not call its check, with strict=True"
        if "he check" not in exercise.task[0].source:
            yield "does not say what the check allows"


def check_standalone_imports(path):
    imports = find_imports(join_sources(path, "code"))
    for module in sorted(imports - CASE_STUDY_LIBRARIES - sys.stdlib_module_names):
        yield f"a case study may not import {module}"


def check_standalone_install_note_and_version_stamp(path):
    markdown = join_sources(path, "markdown")
    if not CASE_STUDY_INSTALL_PATTERN.search(markdown):
        yield "no line says how to install PyMC"
    if INSTALL_NOTE_PATTERN.search(markdown):
        yield "the build would replace the install note with that of the package"
    _, last_cell = read_cells(path)[-1]
    if "pm.__version__" not in last_cell.source or "remove-input" not in get_tags(last_cell):
        yield "the last cell is not the version stamp"


def check_seed_from_environment(path):
    if not re.search(r'(?m)^SEED = .*os\.environ.*"HARD_EDGES_SEED"', join_sources(path, "code")):
        yield "SEED is not read from HARD_EDGES_SEED"


def check_has_folded_assertion(path):
    if not any(
        "hide-input" in get_tags(cell)
        and cell.source.startswith("# Check")
        and CHECK_PATTERN.search(cell.source)
        for _, cell in read_cells(path, "code")
    ):
        yield "no folded check asserts anything"


def check_case_study_length(path):
    if (word_count := len(join_sources(path, "markdown").split())) > MAX_CASE_STUDY_WORDS:
        yield f"there are {word_count} words, more than {MAX_CASE_STUDY_WORDS}"


def select_rules(path):
    if is_case_study(path):
        return NOTEBOOK_RULES + CASE_STUDY_RULES
    return [*NOTEBOOK_RULES, check_install_note_and_version_stamp]


NOTEBOOK_RULES = [
    check_no_stored_outputs,
    check_plain_markdown,
    check_figures,
    check_links,
    check_min_ess,
]
HIDDEN_CELL_RULES = [
    check_hidden_cell_labels,
    check_visible_check_fraction,
    check_no_hidden_dependencies,
]
CHAPTER_RULES = [check_chapter_structure, check_exercises, *HIDDEN_CELL_RULES]
CASE_STUDY_RULES = [
    check_standalone_imports,
    check_standalone_install_note_and_version_stamp,
    check_seed_from_environment,
    check_has_folded_assertion,
    check_case_study_length,
    *HIDDEN_CELL_RULES,
]
