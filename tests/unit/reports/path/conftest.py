import pytest

from hard_edges.reports.path import load_series


@pytest.fixture
def load_rows(tmp_path):
    """A function that loads a `Series` from the body of a two-column CSV file."""

    def load_rows(rows, **options):
        (tmp_path / "series.csv").write_text("t,v\n" + rows)
        return load_series(tmp_path / "series.csv", "t,v", **options)[1]

    return load_rows
