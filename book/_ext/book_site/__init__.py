"""The Sphinx extension that builds the site from plain notebooks."""

import sys
from pathlib import Path

from sphinx.application import Sphinx

from . import (
    anchors,
    cache,
    cells,
    checking_page,
    citations,
    execution,
    exercises,
    figures,
    fonts,
    kernel_environment,
    line_breaks,
    patches,
    reference,
    search,
    stderr,
)

# The build imports `hard_edges`, which is not installed.
sys.path.append(str(Path(__file__).resolve().parents[3] / "notebooks"))


def setup(app: Sphinx) -> None:
    """Register the hooks, in the order in which a build runs them."""
    root = Path(app.srcdir)
    sys.path[:0] = [str(root / "notebooks"), str(root / "tests")]
    patches.restrict_hashed_metadata()
    patches.disable_thebe(app)
    patches.fail_on_any_warning(app)
    citations.register_bibliography_style()
    app.connect("config-inited", cache.configure_cache)
    app.connect("builder-inited", lambda _: kernel_environment.configure_kernel_environment(root))
    app.connect("builder-inited", fonts.copy_fonts)
    # Reread every page. Sphinx warns only about the pages that it reads, so a warning would fail
    # just one build, and it cannot tell that a page's cached outputs were invalidated.
    app.connect("env-get-outdated", lambda _app, env, *_changes: env.found_docs)
    app.connect("env-before-read-docs", execution.execute_pages, priority=900)
    app.connect("source-read", cells.preprocess_notebook)
    app.connect("source-read", reference.expand_source)
    app.connect("source-read", checking_page.substitute_placeholders)
    app.add_transform(exercises.ExerciseTransform)
    app.add_transform(anchors.SlugifyAnchors)
    app.connect("doctree-read", stderr.report_stderr)
    app.connect("doctree-read", figures.annotate_figures)
    app.add_post_transform(citations.ResolveCitations)
    app.connect("doctree-resolved", line_breaks.prevent_line_breaks)
    search_index = search.SearchIndex()
    app.connect("doctree-resolved", search_index.add_page)
    app.connect("html-page-context", patches.rewrite_page_body)
    app.connect("html-page-context", line_breaks.prevent_breaks_in_code)
    app.connect("build-finished", search_index.write_script)
