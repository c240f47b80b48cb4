"""`read_table` on text files: the accepted formats, and the error for each rejected one."""

import numpy as np
import pandas as pd
import pytest

import hard_edges as he
from hard_edges.tables import cells

BASELINE = "x,y\n-0.5,1204.25\n1.125,3\n2,-0.007\n"
EXPECTED = {"x": [-0.5, 1.125, 2.0], "y": [1204.25, 3.0, -0.007]}
EUROPEAN = BASELINE.replace(",", ";").replace(".", ",")


EQUIVALENT_FILES = {
    "baseline": BASELINE,
    "decimal commas": EUROPEAN,
    "semicolons and points": BASELINE.replace(",", ";"),
    "tabs": BASELINE.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": 'x,y\n"-0,5","1204,25"\n"1,125",3\n2,"-0,007"\n',
    "byte-order mark": BASELINE.encode("utf-8-sig"),
    "CRLF": BASELINE.replace("\n", "\r\n"),
    "CR": BASELINE.replace("\n", "\r"),
    "no final newline": BASELINE.rstrip(),
    "Excel's Unicode text": BASELINE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + BASELINE).encode("utf-16-be"),
    "Windows-1252": ("Größe – März…\n" + EUROPEAN).encode("cp1252"),
    "case and spaces": BASELINE.replace("x,y", " X ,\xa0Y").replace(",3", ", 3 "),
    "NumPy's header": "# " + BASELINE,
    "other columns": 'id,y,note,x\n1,1204.25,"a, b",-0.5\n2,3,"two\nlines",1.125\n3,-0.007,5",2\n',
    "short rows": "x,y,note\n-0.5,1204.25\n1.125,3,cloudy\n2,-0.007\n",
    "empty rows": "\n,\nx,y\n\n-0.5,1204.25\n , \n1.125,3\n  \n2,-0.007\n,,,\n",
    "title": 'Stars; night 3, x only\n"An open quote\nsep=,\n\n' + BASELINE,
    "separator after each row": "x,y\n-0.5,1204.25,\n1.125,3,\n2,-0.007,\n",
    "spaces": BASELINE.replace(",", " "),
    "aligned": "Plot of x against y\n     x     y\n  -0.5  1204.25 \n 1.125\t3\n   2 -0.007\n",
    "savetxt": "# x and y\n# x y\n" + BASELINE[4:].replace(",", " "),
    "savetxt, commas in the header": "# x, y\n" + BASELINE[4:].replace(",", " "),
    "savetxt, commas below": "# x y\n" + BASELINE[4:],
    "comments": "# x,y\n" + BASELINE.replace("\n2,", '\n# a 5" lens, then; x\n#9,9\n2,') + "#end",
    "labels": "id,x,y\n#1,-0.5,1204.25\n#2,1.125,3\n#3,2,-0.007\n",
    "Total as a category": "x,y,sex\n-0.5,1204.25,Total\n1.125,3,Male\n2,-0.007,Total\n",
    "Max as a name": "who,x,y\nAnn,-0.5,1204.25\nMax,1.125,3\nZoe,2,-0.007\n",
    "summaries": "id,x,y\n1,-0.5,1204.25\n2,1.125,3\n3,2,-0.007\n\nMean,1,4\nCV,1,7\nSource\n",
    "summaries under names": "id,x,y\na,-0.5,1204.25\nb,1.125,3\nc,2,-0.007\nMean,1\nS.D.,1\n",
    "summary in a requested column": BASELINE + "Total,1207\n",
    "grouped by commas": BASELINE.replace("1204.25", '"1,204.25"'),
    "grouped by points": EUROPEAN.replace("1204", "1.204"),
    "grouped by spaces": BASELINE.replace("1204", "1 204"),
    "grouped by narrow spaces": EUROPEAN.replace("1204", "1\u202f204"),
    "grouped by apostrophes": BASELINE.replace("1204", "1'204"),
    "other number formats": "x,y\n−.5,1.20425E+03\n+1.125,3.\n02,-7e-3\n",
}


@pytest.mark.parametrize("name", EQUIVALENT_FILES)
def test_format_variant_equals_baseline(read_content, name):
    pd.testing.assert_frame_equal(
        read_content(EQUIVALENT_FILES[name]), pd.DataFrame(EXPECTED), check_exact=True
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Höhe", "°C", "µ", "año", "€", "é", "x²"])
def test_non_ascii_column_name_is_matched(read_content, encoding, name):
    assert read_content(f"{name};b\n1,5;2\n".encode(encoding), [name])[name].tolist() == [1.5]


def test_cp1252_is_detected_from_last_row_of_long_file(read_content):
    table = read_content(("x,y,note\n" + "1,2,\n" * 20_000 + "3,4,café\n").encode("cp1252"))
    assert table.sum().tolist() == [20_003, 40_004]


@pytest.mark.parametrize(
    "text", ["x\n-0.25\n\n1.5\n", "x\n-0,25\n1,5\n", "x\n−0.25\n1.5\n", "\tx\n0\t-0.25\n1\t1.5\n"]
)
def test_single_column_is_parsed(read_content, text):
    assert read_content(text, "x")["x"].tolist() == [-0.25, 1.5]


def test_columns_have_requested_order_and_spelling(read_content):
    table = read_content('T,t,"Sea\nLevel"\n1,2,3\n', ["sea_level", "t", "T"])
    assert table.to_dict("list") == {"sea_level": [3], "t": [2], "T": [1]}
    assert list(table) == ["sea_level", "t", "T"]


def test_floats_round_trip_exactly(read_content):
    x = np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-250, 250)
    assert read_content("x\n" + "\n".join(map(repr, x.tolist())), "x")["x"].tolist() == x.tolist()


@pytest.mark.parametrize("name", he.data.NAMES)
def test_bundled_data_matches_read_csv(name):
    expected = he.data.load(name).select_dtypes("number").astype(float)
    actual = he.read_table(he.data.path(name), columns=list(expected))
    pd.testing.assert_frame_equal(actual, expected)


INVALID_FILES = [
    ("", "is empty"),
    ("\ufeff \n\n", "is empty"),
    ("title\nx,y\n\n", "empty below the header in row 2"),
    (
        "Stars\nx,z\n1,2\n",
        "no header with a column 'y'. The nearest is row 2, which holds 'x', 'z'",
    ),
    ("Stars, May\n\neast,north\n1,2\n3,4\n", "The nearest is row 3, which holds 'east', 'north'"),
    ("Stars, May\r\ne;n\r\n1,5;2\r\n3;4,5\r\n", "The nearest is row 2, which holds 'e', 'n'"),
    ("x y z\n1 2 3\n4 5\n", "row 3: a cell is absent"),
    ("id,x,y\na,1,2\n#b,3,4\n", "could be a comment or data"),
    ("x,y,x\n1,2,3\n", "row 1: the header has 2 columns named 'x'"),
    ("title\n\nx,y\n1,2\n\n3,low\n", "row 6, column 'y': 'low' is not a number"),
    ('x,y,n\n1,2,"a\nb"\n#REF!,4,c\n', "row 4, column 'x': '#REF!' is not a number"),
    ("x,y\n1,inf\n", "'inf' is not a number"),
    ("x,y\n1,1_000\n", "'1_000' is not a number"),
    ("x,y\n1,5%\n", "'5%' is not a number"),
    ("x,y\n1,1e999\n", "too large"),
    ("x,y\n1,2\nx,y\n3,4\n", "row 3, column 'x': 'x' is not a number"),
    ("x,y\n1,5,2,5\n", "row 2: the row is longer than the header"),
    ("x,y,note\n1,2,\n1,1,120,\n", "row 3: the row is longer than the header"),
    ("x,y,note\n1,1,120,\n1,2,\n", "row 2: the row is longer than the header"),
    ("x;y\n1,234.5;1.234,5\n", "'1.234,5' has the other decimal mark, but '1,234.5' in row 2"),
    ("x;y\n1,234.5;0,5\n", "'0,5' has a comma, but '1,234.5' in row 2 implies"),
    ("x;y\n1 234,5;1.120\n", "'1.120' has a point, but '1 234,5' in row 2 implies"),
    ("x;y\n1 234;1,120\n", "'1,120' could mark thousands"),
    ("x;y\n1;12 34\n", "'12 34' is not a number"),
    ("x;y\n1;1,234 567.5\n", "is not a number"),
    ("x;y\n1;1.120\n2;3,5\n", "row 2, column 'y': '1.120' has a point, but others have a comma"),
    ("x;y\n1,5;1.120\n", "others have a comma"),
    ('x,y\n1,963\n2,"1,120"\n', "row 3, column 'y': '1,120' could mark thousands"),
    ("x;y\n0,5;1,120\n", "could mark thousands"),
    ("x;y\n1;1.120\n2;1.160\n", "'1.120' could mark thousands"),
    ("x\ty\n1\t1.120\n2\t963\n", "'1.120' could mark thousands"),
    ("id,x,y\na,1,2\nb,3,4\nTotal:,4,6\n", "row 4: 'Total:' may label a summary"),
    ('x,y,note\n1,2,"open\n3,4,\n', "row 2: a quotation mark is unpaired"),
    ('x,y,note\n1,2,"\n3,4,"\n5,6,\n', "row 2: a quotation mark is unpaired"),
    (b"PK\x03\x04\x14\x00\x06\x00", "is not text"),
    (b"x,y\n\x81\x8d\n", "is not a number"),
]


@pytest.mark.parametrize(("content", "message"), INVALID_FILES)
def test_error_names_file_location_and_cause(read_content, content, message):
    with pytest.raises(ValueError, match="data.csv") as raised:
        read_content(content)
    assert message in str(raised.value)


@pytest.mark.parametrize("na_value", ["", '""', "NA", "NaN", "#N/A", " n/a ", "null"])
def test_missing_cells_are_na_and_keep_row_numbers(read_content, na_value):
    table = read_content(
        f"Title\nx,y\n{na_value},1\n\n2024-03-01,{na_value}\n2024-03-02\n", row_numbers=True
    )
    assert table.isna().to_dict("index") == {
        3: {"x": True, "y": False},
        5: {"x": False, "y": True},
        6: {"x": False, "y": True},
    }
    assert table.loc[5, "x"] == pd.Timestamp("2024-03-01")


def test_missing_value_in_single_column_is_not_skipped(read_content):
    table = pd.DataFrame({"x": [1, None, 2]})
    pd.testing.assert_frame_equal(read_content(table.to_csv(index=False), "x"), table)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,204.5", "1,120"], [1204.5, 1120]),
        (["1.204,5", "1.120", "1,120"], [1204.5, 1120, 1.12]),
        (["1,120", "-1,120,000"], [1120, -1120000]),
        (["1 204,500", "963"], [1204.5, 963]),
        (["1\xa0204", "963"], [1204, 963]),
    ],
)
def test_unambiguous_grouping_decides_the_other_cells(read_content, cells, expected):
    assert read_content("\n".join(["x", *cells]), "x")["x"].tolist() == expected


@pytest.mark.parametrize(
    ("subheader", "count"),
    [("10d\t8s\t3s", 1), ("\tm\n# note\n\nUTC\tmean\t1", 2), ("-----\t---\t--", 1)],
)
def test_error_suggests_skip_rows_that_reads_the_file(read_content, subheader, count):
    content = f"# x is the day\nx\ty\tcode\n{subheader}\n2024-03-01\t5\tA\n2024-03-02\t6.5\t\n"
    with pytest.raises(ValueError, match=f"set `skip_rows` to {count}\\.$"):
        read_content(content)
    table = read_content(content, skip_rows=count, row_numbers=True)
    assert table["y"].tolist() == [5, 6.5]
    assert table["x"].dt.day.tolist() == [1, 2]
    assert table.index[-1] == content.count("\n")


@pytest.mark.parametrize("body", ["1,low\n2,3", "NA,NA\n1,2\n3,low", "a,b\nc,d"])
def test_error_in_data_does_not_suggest_skip_rows(read_content, body):
    with pytest.raises(ValueError, match=r"is not a number\.$"):
        read_content(f"x,y\n{body}\n")


def test_decimal_resolves_ambiguous_mark(read_content):
    assert read_content("x;y\n1;1,120\n", decimal=",")["y"].tolist() == [1.12]
    assert read_content("x;y\n1;1.120\n", decimal=".")["y"].tolist() == [1.12]
    assert read_content("x\ty\n100\t1.120\n")["y"].tolist() == [1.12]
    grouped = 'x,y\n963,"1,120"\n1 000,"-1,234,567.5"\n'
    assert read_content(grouped, decimal=".").to_numpy().tolist() == [
        [963, 1120],
        [1000, -1234567.5],
    ]
    assert read_content("x;y\n1.120;1.234,5\n", decimal=",").to_numpy().tolist() == [[1120, 1234.5]]
    with pytest.raises(ValueError, match="'1,12' has a comma, but `decimal` is '.'"):
        read_content("x;y\n1;1,12\n", decimal=".")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": []}, "one or more"),
        ({"columns": ["x", "x"]}, "each once"),
        ({"columns": ["x", "X"]}, "`columns` selects 'x' twice"),
        ({"dates": ["day"]}, "not among `columns`"),
        ({"skip_rows": -1}, "`skip_rows` must be a non-negative integer, got -1"),
        ({"skip_rows": 1.5}, "`skip_rows` must be a non-negative integer"),
        ({"skip_rows": 3}, "empty below the header"),
        ({"sheet": "Data"}, "not a workbook"),
        ({"decimal": ";"}, "`decimal` must be"),
    ],
)
def test_invalid_argument_is_rejected(read_content, options, message):
    with pytest.raises(ValueError, match=message):
        read_content(BASELINE, **options)


def test_size_limits_are_checked_first(read_content, tmp_path):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(cells.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="the limit is 500,000,000"):
        he.read_table(tmp_path / "huge.csv", columns=["x"])
    with pytest.raises(ValueError, match="limit of 10,000,000"):
        read_content(b"a\n" * 10_100_000)
