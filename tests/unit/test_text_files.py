"""Decoding and atomic writing of files."""

from pathlib import Path

import pytest

from hard_edges.text_files import read_text, write_atomically

TEXT = "Größe – 5 €\r\ncafé\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_text_decodes_and_preserves_line_endings(path, encoding):
    path.write_bytes(TEXT.encode(encoding))
    assert read_text(path) == TEXT


def test_read_text_returns_empty_string_for_empty_file(path):
    path.touch()
    assert read_text(path) == ""


def test_write_atomically_creates_file_with_default_permissions(path):
    reference = path.with_name("reference.txt")
    reference.touch()
    write_atomically(path, b"new\r\n")
    assert path.read_bytes() == b"new\r\n"
    assert path.stat().st_mode == reference.stat().st_mode


def test_write_atomically_replaces_content_and_preserves_permissions(path):
    path.write_bytes(b"previous")
    path.chmod(0o640)
    expected_mode = path.stat().st_mode
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", expected_mode)
    assert list(path.parent.iterdir()) == [path]


def test_write_atomically_preserves_file_and_cleans_up_on_failure(path, monkeypatch):
    def fail_during_write(self, content):
        self.write_text("partial")
        raise OSError("No space left on device")

    path.write_bytes(b"previous")
    monkeypatch.setattr(Path, "write_bytes", fail_during_write)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"previous"
    assert list(path.parent.iterdir()) == [path]
