"""Test each installation method. `make test-install` builds the book, then runs these tests.

They need the package index. The classes are independent, so they can run in parallel.
"""

import re
import shlex
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urljoin
from urllib.request import urlopen, urlretrieve

import nbformat
import pytest
from bs4 import BeautifulSoup

from book_format import parse_exercises, read_lessons
from course.downloads import build_standalone_notebook
from support.archives import build_source_archive
from support.new_environment import NewEnvironment, run_command
from support.notebook_rules import CASE_STUDY_INSTALL_PATTERN, join_sources
from support.repository import ROOT

pytestmark = pytest.mark.slow

NOTEBOOK_NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))


def download_notebook(site, name, directory):
    """Copy the target of the page's download button to `directory`."""
    page = site / "notebooks" / f"{name}.html"
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    button = soup.select_one("a.download-notebook")
    return shutil.copy(page.parent / unquote(button["href"]), directory / f"{name}.ipynb")


def assert_all_cells_executed(notebook):
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")


class InstalledPackageTests:
    """Run against the newest releases that the package allows, as `pip install` resolves them."""

    @pytest.mark.parametrize("name", NOTEBOOK_NAMES)
    def test_downloaded_notebook_executes(self, site, environment, name, tmp_path):
        path = download_notebook(site, name, tmp_path)
        assert_all_cells_executed(
            environment.execute_notebook(path, package_parent=environment.prefix)
        )


@pytest.fixture(scope="class")
def install_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("reader").resolve()


@pytest.fixture(scope="class")
def environment(request, install_directory):
    return NewEnvironment(install_directory, *request.cls.prepare_requirements(install_directory))


class TestSiteWheel(InstalledPackageTests):
    @staticmethod
    def prepare_requirements(install_directory):
        return list((ROOT / "_build/html/downloads").glob("*.whl"))


@pytest.mark.parametrize("has_base_url", [False, True])
def test_install_command_in_downloaded_notebook_works(site, tmp_path, has_base_url):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        base_url, path = f"http://127.0.0.1:{server.server_port}", tmp_path / "chapter.ipynb"
        (lesson,) = (lesson for lesson in read_lessons(ROOT) if lesson.name.startswith("03"))
        page_url = f"{base_url}/notebooks/{lesson.name}.html"
        links = BeautifulSoup(urlopen(page_url), "html.parser").select("a[download]")
        notebook_url, wheel_url = (urljoin(page_url, link["href"]) for link in links)
        if has_base_url:
            notebook = build_standalone_notebook(ROOT, lesson, base_url)
        else:
            notebook = nbformat.read(urlretrieve(notebook_url, path)[0], as_version=4)
            urlretrieve(wheel_url, tmp_path / wheel_url.rpartition("/")[2])
        install_command = re.search(r"`(%pip install \S+)`", notebook.cells[0].source)[1]
        notebook.cells.insert(1, nbformat.v4.new_code_cell(install_command))
        nbformat.write(notebook, path)
        environment = NewEnvironment(tmp_path, "ipykernel", "pip")
        executed = environment.execute_notebook(path, package_parent=environment.prefix)
        server.shutdown()
    assert_all_cells_executed(executed)


@pytest.mark.parametrize("name", ["case_study_window", "case_study_spline"])
def test_downloaded_case_study_executes_without_package(site, tmp_path, name):
    path = download_notebook(site, name, tmp_path)
    requirements = CASE_STUDY_INSTALL_PATTERN.search(join_sources(path, "markdown"))[1]
    environment = NewEnvironment(tmp_path, "ipykernel", *shlex.split(requirements))
    notebook = environment.execute_notebook(path, package_parent=None)
    assert_all_cells_executed(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


class TestGitUrl(InstalledPackageTests):
    """This installs the last commit, so commit a change to the package first."""

    @staticmethod
    def prepare_requirements(install_directory):
        return [f"git+{ROOT.as_uri()}"]


class TestStudentPack:
    @staticmethod
    def prepare_requirements(install_directory):
        shutil.copytree(ROOT / "_build/course/student", install_directory / "my course")
        return ["-r", "my course/requirements.txt"]

    @pytest.mark.parametrize("name", NOTEBOOK_NAMES)
    def test_notebook_executes_with_unanswered_exercises(
        self, environment, install_directory, name
    ):
        pack_directory = install_directory / "my course"
        notebook = environment.execute_notebook(
            pack_directory / f"{name}.ipynb", package_parent=pack_directory
        )
        for exercise in parse_exercises(notebook):
            for stub in exercise.stubs:
                verdict = stub.outputs[-1].data["text/plain"]
                assert verdict == f"Exercise {exercise.number}: not answered yet."


class TestSourceArchive:
    def test_make_book_builds_in_new_environment(self, install_directory):
        shutil.unpack_archive(
            build_source_archive(install_directory), install_directory, filter="data"
        )
        [source_directory] = install_directory.glob("*/")
        run_command("make", "book", cwd=source_directory)
        pages = {page.stem for page in (source_directory / "_build/html/notebooks").glob("*.html")}
        assert pages == {lesson.name for lesson in read_lessons(ROOT)}
