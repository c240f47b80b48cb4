"""Publish files in the site's `downloads/` directory, and link to them from the index page."""

import hashlib
import re
import shutil
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from hard_edges.text_files import write_atomically

from .cache import compute_cache_key
from .dependencies import hash_package

_LABELS_BY_GLOB = {
    "*.whl": "the package",
    "*.tar.gz": "the book's source",
    "hard-edges.pdf": "the PDF",
    "student.zip": "the student pack",
    "slides/index.html": "the slides",
}
_LINK_LIST_PATTERN = re.compile(r'(?s)(<span id="offered">).*?(</span>)')


def get_wheel_name(root: Path) -> str:
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return f"hard_edges-{project['version']}-py3-none-any.whl"


def prepare_downloads(root: Path, site: Path) -> Path:
    """Delete downloads built from other sources, add the wheel and sdist, return the directory."""
    directory = site / "downloads"
    stamp = directory / f".{_hash_sources(root)}"
    if not stamp.exists():
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        stamp.touch()
    with TemporaryDirectory() as build_directory:
        for builder in (WheelBuilder(str(root)), SdistBuilder(str(root))):
            (artifact,) = map(Path, builder.build(directory=build_directory, versions=["standard"]))
            write_atomically(directory / artifact.name, artifact.read_bytes())
    publish_downloads(site)
    return directory


def _hash_sources(root: Path) -> str:
    digest = hashlib.sha256(repr([compute_cache_key(root), hash_package(root)]).encode())
    for path in sorted([*root.glob("notebooks/*.ipynb"), *root.glob("book/*.*")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def publish_downloads(
    site: Path, *, pdf: Path | None = None, student: Path | None = None, slides: Path | None = None
) -> None:
    """Copy `pdf`, `student` (zipped) and `slides` into `site`, and update the list of links."""
    directory = site / "downloads"
    if pdf:
        write_atomically(directory / "hard-edges.pdf", pdf.read_bytes())
    if slides:
        shutil.copytree(slides, directory / "slides", dirs_exist_ok=True)
    if student:
        with TemporaryDirectory() as archive_directory:
            base_name = f"{archive_directory}/student"
            archive = shutil.make_archive(base_name, "zip", student.parent, student.name)
            write_atomically(directory / "student.zip", Path(archive).read_bytes())
    *others, last = (
        f'<a href="../downloads/{path.relative_to(directory).as_posix()}">{label}</a>'
        for pattern, label in _LABELS_BY_GLOB.items()
        for path in directory.glob(pattern)
    )
    links = f"{', '.join(others)} and {last}" if others else last
    index_page = site / "book/index.html"
    html = _LINK_LIST_PATTERN.sub(rf"\g<1>{links}\g<2>", index_page.read_text(encoding="utf-8"))
    write_atomically(index_page, html.encode())
