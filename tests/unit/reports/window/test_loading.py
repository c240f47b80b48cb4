"""Loading and validation of star positions."""

import pytest

from hard_edges.reports.window import load_stars


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (
            "Night 1\nx,y\n0,1.001\n\n1,3\n",
            "x,y",
            "row 5, column 'y': the star at 3 is on or outside",
        ),
        ("x,y\n0,1.5\n1,1.5\n", "x,y", "column 'y': all 2 values are equal"),
        ("x\n2024-03-01\n", "x", "expected numbers, got dates"),
        ("x,y\n1,\n,2\n", "x,y", "no row has a value"),
        ("x,y,z\n0,1,2\n", "x,y,z", "one or two columns"),
    ],
)
def test_load_stars_rejects_invalid_input(tmp_path, text, columns, message):
    (tmp_path / "stars.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_stars(tmp_path / "stars.csv", columns, (-3, 3))


@pytest.fixture
def rounded_file(tmp_path):
    (tmp_path / "stars.csv").write_text("id,x\n1,0\n2,NA\n3,\n4,3\n5,0\n6,2\nMean,1.25\n")
    return tmp_path / "stars.csv"


def test_load_stars_reports_dropped_rows_and_inferred_rounding(rounded_file):
    _, (axis,), remarks = load_stars(rounded_file, "x", (0, 9))
    assert "2 of 6 rows (rows 3 to 4)" in remarks[0]
    assert "summary of the others: row 8" in remarks[1]
    assert "look rounded to the nearest 1," in remarks[2]
    assert axis.posterior("flat").lower.support() == (0, 0.5)


@pytest.mark.parametrize(("step", "inner_limit"), [("0", 0), (0.5, 0.25)])
def test_step_overrides_inferred_rounding(rounded_file, step, inner_limit):
    _, (axis,), _ = load_stars(rounded_file, "x", (-1, 9), step=step)
    assert axis.posterior("flat").lower.support() == (-1, inner_limit)
