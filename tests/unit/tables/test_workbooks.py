"""`read_table` on workbooks, whose cells have types."""

from datetime import date
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest

import hard_edges as he

ERROR_VALUES = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]


@pytest.fixture
def read_workbook(tmp_path):
    def read_workbook(rows, columns=("x", "y"), **options):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(tmp_path / "data.xlsx")
        return he.read_table(tmp_path / "data.xlsx", columns=columns, **options)

    return read_workbook


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize("header", [["x"], ["x", "y"]])
@pytest.mark.parametrize(
    "values", [[1.234, 2.345], [963, 1.125], [-0.5, 1.5e-7, 1e22], [123.456, 20240309]]
)
def test_numeric_cells_ignore_decimal(read_workbook, decimal, header, values):
    rows = [["Title"], [], header, *([value] * len(header) for value in values)]
    table = read_workbook(rows, header, decimal=decimal)
    assert table.to_dict("list") == dict.fromkeys(header, values)


def test_decimal_applies_to_text_cells_only(read_workbook):
    rows = [["x", "y"], [1.234, "1.234"], ["2,5", 2.345]]
    assert read_workbook(rows, decimal=",").to_dict("list") == {
        "x": [1.234, 2.5],
        "y": [1234, 2.345],
    }


def test_ambiguous_text_cell_is_rejected(read_workbook):
    with pytest.raises(ValueError, match="row 3, column 'x': '1,234' could mark thousands"):
        read_workbook([["x", "y"], [1.5, 1], ["1,234", 2]])


@pytest.mark.parametrize("error", ERROR_VALUES)
@pytest.mark.parametrize("column", ["x", "y"])
def test_error_cell_is_rejected(read_workbook, error, column):
    row = [error, 4] if column == "x" else [3, error]
    with pytest.raises(ValueError) as raised:
        read_workbook([["x", "y"], [1, 2], row])
    assert f"row 3, column '{column}': '{error}' is not a number" in str(raised.value)


@pytest.mark.parametrize("error", [*ERROR_VALUES, "#GETTING_DATA", "#¡DIV/0!", "#ДЕЛ/0!", "#NV"])
def test_error_in_first_csv_column_is_not_a_comment(tmp_path, error):
    (tmp_path / "data.csv").write_text(f"x,y\n1,2\n{error},4\n", encoding="utf-8")
    with pytest.raises(ValueError, match="row 3, column 'x': .* is not a number"):
        he.read_table(tmp_path / "data.csv", columns=["x", "y"])


def test_not_available_is_missing_and_unused_errors_are_ignored(read_workbook):
    table = read_workbook([["z", "x", "y"], ["#REF!", "#N/A", 1.5], [0, 2, 3]])
    assert table.fillna(-1).to_dict("list") == {"x": [-1, 2], "y": [1.5, 3]}


def test_error_in_date_column_is_rejected(read_workbook):
    with pytest.raises(ValueError, match="row 3, column 'x': '#VALUE!' is not a date"):
        read_workbook([["x", "y"], [date(2024, 3, 1), 1], ["#VALUE!", 2]])


def test_numeric_cells_in_dates_column_are_dates(read_workbook):
    table = read_workbook([["x", "y"], [20240309, 1]], dates="x")
    assert table["x"].tolist() == [pd.Timestamp("2024-03-09")]


def test_boolean_cell_is_rejected(read_workbook):
    with pytest.raises(ValueError, match="'True' is not a number"):
        read_workbook([["x", "y"], [1, True]])


def test_cell_text_is_never_split_into_columns(read_workbook):
    with pytest.raises(ValueError, match="no header with a column 'x'"):
        read_workbook([["depth x", "n"], ["1 2", 3]], ["x"])


def test_summary_and_comment_rows_do_not_shift_numeric_cells(read_workbook):
    rows = [[None, "x", "y"], [1, 1.234, 1], ["# note"], [], [2, 2.345, 2], ["Mean", 1.79, 1.5]]
    table = read_workbook(rows, decimal=",", row_numbers=True)
    assert table["x"].to_dict() == {2: 1.234, 5: 2.345}


def test_sheet_is_selected_by_column_names(tmp_path):
    file, days = tmp_path / "data.xlsx", pd.to_datetime(["2024-03-01", "2024-03-02", "2024-04-03"])
    table = pd.DataFrame({"day": days, "y": [1.125, None, 1e-7], "note": ["a\nb", "", "c, d"]})
    with pd.ExcelWriter(file) as writer:
        pd.DataFrame({"about": ["Levels"]}).to_excel(writer, sheet_name="Read me")
        table.to_excel(writer, sheet_name="Data", startrow=2)
    actual = he.read_table(file, columns=["day", "y"], row_numbers=True)
    pd.testing.assert_frame_equal(actual, table[["day", "y"]].set_axis([4, 5, 6]))
    with pd.ExcelWriter(file, mode="a") as writer:
        pd.DataFrame({"y": ["cm", 7]}).to_excel(writer, sheet_name="2024")
    with pytest.raises(ValueError, match=r"Set `sheet` to one of \['Data', '2024'\]"):
        he.read_table(file, columns=["y"])
    assert he.read_table(file, columns=["y"], sheet="data")["y"][0] == 1.125
    assert he.read_table(file, columns=["y"], sheet=2024, skip_rows=1)["y"].tolist() == [7]
    with pytest.raises(ValueError, match=r"`sheet` must be one of \['Read me', .*got '1'"):
        he.read_table(file, columns=["y"], sheet=1)
    file.write_text("y\n1\n")
    with pytest.raises(ValueError, match="data.xlsx: "):
        he.read_table(file, columns=["y"])


def write_ods(path, cell):
    """Write a one-column spreadsheet as LibreOffice does, with `cell` as the XML of row 3."""
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    cells = [
        'office:value-type="string"><text:p>x</text:p>',
        'office:value-type="float" office:value="1.234"><text:p>1,234</text:p>',
        cell,
    ]
    rows = "".join(
        f"<table:table-row><table:table-cell {xml}</table:table-cell></table:table-row>"
        for xml in cells
    )
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {namespaces} xmlns:calcext="urn:org:documentfoundation:'
            'names:experimental:calc:xmlns:calcext:1.0"><office:body><office:spreadsheet>'
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def test_ods_numeric_cells_ignore_decimal(tmp_path):
    write_ods(tmp_path / "data.ods", 'office:value-type="float" office:value="2.345">')
    table = he.read_table(tmp_path / "data.ods", columns="x", decimal=",")
    assert table["x"].tolist() == [1.234, 2.345]


def test_ods_error_cell_is_rejected(tmp_path):
    write_ods(
        tmp_path / "data.ods",
        'table:formula="of:=1/0" office:value-type="string" office:string-value="" '
        'calcext:value-type="error"><text:p>#DIV/0!</text:p>',
    )
    with pytest.raises(ValueError, match="row 3, column 'x': '#DIV/0!' is not a number"):
        he.read_table(tmp_path / "data.ods", columns="x")
