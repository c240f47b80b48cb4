"""Validation of `results_file`, and saving of a summary."""

from pathlib import Path

import pandas as pd
import pytest

from hard_edges.reports.saving import destination, save

SUMMARY = pd.DataFrame({"mean": [1.7e9 + 0.125]}, index=pd.Index(["left"], name="edge"))


@pytest.fixture
def data_file(tmp_path):
    (tmp_path / "data.csv").write_text("x\n1\n")
    return tmp_path / "data.csv"


@pytest.fixture
def results_file(tmp_path):
    (tmp_path / "results.csv").write_text("previous")
    return tmp_path / "results.csv"


def test_save_replaces_file_and_leaves_no_temporary_files(data_file, results_file):
    save(SUMMARY, results_file, data_file)
    assert results_file.read_text() == "edge,mean\nleft,1700000000.125\n"
    assert set(data_file.parent.iterdir()) == {data_file, results_file}


def test_save_preserves_previous_file_on_failure(data_file, results_file, monkeypatch):
    def fail_during_write(self, content):
        self.write_text("edge,me")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fail_during_write)
    with pytest.raises(OSError, match="No space"):
        save(SUMMARY, results_file, data_file)
    assert results_file.read_text() == "previous"
    assert set(data_file.parent.iterdir()) == {data_file, results_file}


def test_save_never_overwrites_data_file(data_file, monkeypatch):
    monkeypatch.chdir(data_file.parent)
    data_file.with_name("link.csv").hardlink_to(data_file)
    for name in [data_file, "./data.csv", "link.csv"]:
        with pytest.raises(ValueError, match="is the data file"):
            save(SUMMARY, name, data_file)
    assert data_file.read_text() == "x\n1\n"


@pytest.mark.parametrize(
    ("name", "message"), [(".", "must be a regular file"), ("no/a.csv", "not exist")]
)
def test_destination_rejects_invalid_path(data_file, name, message):
    with pytest.raises(ValueError, match=message):
        destination(data_file.parent / name, data_file)


@pytest.mark.parametrize("null_value", [None, "", "None", "null"])
def test_destination_is_none_when_unset(data_file, null_value):
    assert destination(null_value, data_file) is None
