"""Validate the output path, and save a summary to it."""

import os
from pathlib import Path

import pandas as pd

from ..tables import FilePath
from ..text_files import write_atomically
from .parameters import normalize_none


def destination(results_file: FilePath | None, data_file: FilePath) -> Path | None:
    """Resolve `results_file`, if set. Raise a ValueError if it is unwritable or is `data_file`."""
    if normalize_none(results_file) is None:
        return None
    path = Path(str(results_file)).expanduser().resolve()
    if path.exists() and not path.is_file():
        raise ValueError(f"`results_file` must be a regular file, got {path}.")
    if path.exists() and path.samefile(Path(data_file).expanduser()):
        raise ValueError(f"`results_file` is the data file, {path}. Choose another name.")
    if not path.parent.is_dir():
        raise ValueError(f"`results_file` is in a directory that does not exist: {path.parent}")
    if not all(os.access(target, os.W_OK) for target in (path, path.parent) if target.exists()):
        raise ValueError(f"`results_file` cannot be written: {path} or its directory is read-only.")
    return path


def save(summary: pd.DataFrame, results_file: FilePath | None, data_file: FilePath) -> None:
    """Write `summary` to `results_file` atomically, as CSV."""
    if (path := destination(results_file, data_file)) is None:
        print("Nothing was saved, since `results_file` is not set.")
        return
    write_atomically(path, summary.to_csv().encode())
    print(f"Saved the summary to {path}")
