"""Decoding and atomic writing of files, shared by the package and the book's tools."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import UnicodeDammit


def read_text(path: Path) -> str:
    """Decode `path` by its byte-order mark, or else as UTF-8 or Windows-1252."""
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically, and keep the permissions of an existing file."""
    with TemporaryDirectory(dir=path.parent) as directory:
        temporary_path = Path(directory) / path.name
        temporary_path.write_bytes(content)
        if path.exists():
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
