"""`read_roster` decodes the encodings that editors and spreadsheets write."""

import pytest

from marker.roster import read_roster


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_roster_detects_encoding(tmp_path, encoding):
    (tmp_path / "roster.txt").write_bytes("007\r\n\r\n étudiant_a\xa0\r\n".encode(encoding))
    assert read_roster(tmp_path / "roster.txt") == ["007", "étudiant_a"]
