import pytest

import hard_edges as he


@pytest.fixture
def read_content(tmp_path):
    """A function that writes a string or bytes to a file, and reads it with `read_table`."""

    def read_content(content, columns=("x", "y"), **options):
        file = tmp_path / "data.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return he.read_table(file, columns=columns, **options)

    return read_content
