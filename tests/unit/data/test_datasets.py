"""The integrity of the bundled data sets, and their consistency with NOTICE.md and data.md."""

import re

import pandas as pd
import pytest

import hard_edges as he
from support.notebook_rules import join_sources
from support.repository import ROOT

DATA_PAGE = (ROOT / "book" / "data.md").read_text(encoding="utf-8")

# A changed, lost or misread value changes its column's sum.
COLUMN_SUMS = {
    "coal_disaster_dates": {"date": 360806.155373},
    "dodo_sightings": {"year": 16206},
    "flood_peaks": {"year": 282004, "peak_kcfs": 5790.809},
    "heart_attacks": {
        "deaths": 1045,
        "patients": 16949,
        "age_group": 147,
        "severity": 141,
        "delay": 149,
        "region": 147,
    },
    "horseshoe_crabs": {"satellites": 505, "width_cm": 4549.7},
    "mallard_counts": {
        "site": 86040,
        "visit": 1434,
        "count": 156,
        "elev": -0.033,
        "length": -0.021,
        "forest": 0.048,
    },
    "mcycle": {"time_ms": 3348.8, "accel_g": -3397.6},
    "monk_seal_sightings": {"year": 9669},
    "nile": {"year": 192050, "volume": 91935},
    "oxford_temperature": {"year": 155240, "max_temp_f": 6826},
    "portpirie": {"year": 127075, "sea_level_m": 258.74},
    "simulated_lake": {"level_m": 16468.4291},
    "simulated_stars": {"x": 10.1447, "y": 37.4662},
    "snowshoe_hares": {"c1": 16, "c2": 28, "c3": 20, "c4": 26, "c5": 23, "c6": 32},
    "us_macro_quarterly": {
        "year": 396700,
        "quarter": 500,
        "realgdp": 1427080.641,
        "realinv": 201109.794,
        "unemp": 1167.7,
    },
    "wild_boar_track": {"x_m": 114173999, "y_m": 514761599},
}


def get_documented_row(name):
    return re.search(rf"^\| `{name}` \|(.*)\|$", DATA_PAGE, re.MULTILINE)[1].split("|")


@pytest.mark.parametrize("name", he.data.NAMES)
def test_column_sums_are_unchanged(name):
    column_sums = he.data.load(name).sum(numeric_only=True).to_dict()
    assert column_sums == pytest.approx(COLUMN_SUMS[name], rel=0, abs=1e-6)


def test_notice_lists_exactly_the_bundled_files():
    notice = he.data.path("nile").with_name("NOTICE.md").read_text(encoding="utf-8")
    listed_names = re.findall(r"^\| `(\w+)\.csv` \|", notice, re.MULTILINE)
    assert sorted(listed_names) == list(he.data.NAMES) == sorted(COLUMN_SUMS)


@pytest.mark.parametrize("name", he.data.NAMES)
def test_data_page_matches_row_count_and_columns(name):
    row_count, columns, _ = get_documented_row(name)
    table = he.data.load(name)
    assert int(row_count) == len(table)
    assert re.findall(r"`(\w+)`", columns) == list(table.columns)


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("nile", 1871, 1970), ("portpirie", 1923, 1987), ("oxford_temperature", 1901, 1980)],
)
def test_annual_series_has_no_missing_year(name, first, last):
    assert he.data.load(name).dropna()["year"].tolist() == list(range(first, last + 1))


@pytest.mark.parametrize("burst", ["CH930824", "CH930827", "JE930827"])
def test_boar_track_is_regular_and_matches_data_page(burst):
    track = he.data.load("wild_boar_track").query("burst == @burst")
    times, is_missing = pd.to_datetime(track["time_utc"]), track["x_m"].isna()
    date, fix_count, missing_count = get_documented_row(burst)
    assert (times.diff().dropna() == pd.Timedelta(minutes=10)).all()
    assert times.iloc[0].date() == pd.Timestamp(date).date()
    assert is_missing.equals(track["y_m"].isna())
    assert (int(fix_count), int(missing_count)) == ((~is_missing).sum(), is_missing.sum())


def test_load_returns_independent_copy():
    table = he.data.load("nile")
    table["volume"] = 0
    assert he.data.load("nile")["volume"].iloc[0] == 1120


@pytest.mark.parametrize("function", [he.data.load, he.data.path])
@pytest.mark.parametrize("name", ["Nile", "nile.csv", "NOTICE", ""])
def test_unknown_name_raises_and_lists_valid_names(function, name):
    with pytest.raises(ValueError, match=f"one of coal_disaster_dates, dodo.*, got '{name}'"):
        function(name)


@pytest.mark.parametrize("name", he.data.NAMES)
def test_data_page_links_each_notebook_that_loads_a_data_set(name):
    *_, links = get_documented_row(name)
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        if f'"{name}"' in join_sources(path, "code"):
            assert f"(../notebooks/{path.name})" in links
