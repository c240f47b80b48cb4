"""Loading and validation of a time series."""

import numpy as np
import pandas as pd
import pytest

from hard_edges.reports.path.loading import MAX_POINTS, load_series


def test_dates_become_sorted_elapsed_days(load_rows):
    series = load_rows("2024-03-01T12:00,2\n2024-02-28,1\n", error="1e-3", scale="None")
    assert (series.times.tolist(), series.values.tolist()) == ([0, 2.5], [1, 2])
    assert (series.error, series.scale) == (0.001, None)
    assert series.clock(series.grid(3))[1] == pd.Timestamp("2024-02-29T06:00")


@pytest.mark.parametrize(("dates", "elapsed"), [(True, 1), (False, 70)])
def test_dates_option_decides_how_digits_are_parsed(load_rows, dates, elapsed):
    assert load_rows("20240131,1\n20240201,2\n", dates=dates).times[1] == elapsed


@pytest.mark.parametrize(
    ("first", "second", "elapsed", "expected_remark"),
    [
        (200012, 200101, 31, "as dates, YYYYMM."),
        (20240131, 20240201, 1, "as dates, YYYYMMDD."),
        (2024030123, 2024030211, 0.5, "as dates, YYYYMMDDhh."),
        (202403012330, 202403021130, 0.5, "as dates, YYYYMMDDhhmm."),
        (20240301233005, 20240302113005, 0.5, "as dates, YYYYMMDDhhmmss."),
        (1709251200, 1709251260, 60, "as plain numbers"),
        (2024365, 2025001, 636, "as plain numbers"),
    ],
)
def test_digit_dates_are_inferred_and_reported(tmp_path, first, second, elapsed, expected_remark):
    (tmp_path / "series.csv").write_text(f"t,v\n{first},1\n{second},2\n")
    _, series, (remark,) = load_series(tmp_path / "series.csv", "t,v")
    assert series.times[1] == elapsed
    assert expected_remark in remark


def test_coarse_rounding_sets_tolerance_unless_noise_is_specified(load_rows):
    walk = np.random.default_rng(0).normal(size=200).cumsum()
    coarse, fine = ("".join(f"{t},{v:.0f}\n" for t, v in enumerate(walk * k)) for k in (0.2, 9))
    assert load_rows(coarse).tolerance == 0.5
    assert load_rows(fine).is_exact
    assert load_rows(coarse, tolerance=0).is_exact
    assert load_rows(coarse, error=0.3).tolerance == 0
    assert load_rows(coarse, drift=True).error == pytest.approx(12**-0.5)
    shifted = "".join(f"{t},{1000 + 0.2 * v:.0f}\n" for t, v in enumerate(walk))
    assert load_rows(shifted, log_values=True).error == pytest.approx(12**-0.5 / 1000, rel=0.01)


def test_serial_dates_give_the_same_elapsed_days_as_dates(load_rows):
    serial = load_rows("45350,1\n45352.5,2\n")
    assert serial.times.tolist() == load_rows("2024-02-28,1\n2024-03-01T12:00,2\n").times.tolist()


def test_skip_rows_is_reported(tmp_path):
    (tmp_path / "series.csv").write_text("t,v\ns,m\n1,5\n2,6\n")
    _, series, (remark,) = load_series(tmp_path / "series.csv", "t,v", skip_rows="1")
    assert series.values.tolist() == [5, 6]
    assert "the data start in row 3" in remark


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,5\n2,6\n1,7\n", {}, "row 4, column 'v': .*two exact values at one time, 1.* row 2"),
        ("1,5\n2,6\n1,7\n", {"tolerance": 1}, "too far apart for the tolerance"),
        ("1,5\n1,6\n", {"error": 1}, "every time is equal"),
        ("1,5\n2,5\n", {}, "all 2 values are equal"),
        ("200001,1\n200002,2\n", {}, "could be a date or a number"),
        ("20240131,1\n20240201,2\n20240230,2\n", {}, "row 4.*could be a date or a number"),
        ("03/01/2024,1\n", {}, "day first or month first"),
        ("2024-03-01,1\n", {"dates": "False"}, "expected numbers, got dates"),
        ("1,5\n2,6\n", {"tolerance": 1, "error": 1}, "not both"),
        ("1,5\n2,6\n", {"error": -1}, "`error` must be non-negative, got -1"),
        ("1,5\n2,0\n", {"log_values": "True"}, "row 3, column 'v': `log_values` needs positive"),
        ("1,5\n2,6\n", {"drift": True}, "needs 3 times or more"),
        ("1,5\n2,6\n", {"drift": "up"}, "`drift` must be a finite number"),
        ("1,5\n2,6\n", {"drift": True, "tolerance": 1}, "same variance, 0.577"),
        ("1,0.1\n2,0.2\n4,0.4\n", {"drift": True}, "explains the values exactly"),
        ("1,5\n2,6\n", {"skip_rows": 0.5}, "`skip_rows` must be a non-negative integer"),
        ("45360,5\n45361,6\n", {"dates": True}, "'45360' is not a date"),
        ("45360,5\n2024-03-10,6\n", {}, "'2024-03-10' is not a number"),
        ("1,5\n2,6\n", {"scale": 0}, "must be positive"),
        ("1,5\n2,6\n", {"scale": "big"}, "must be a finite number"),
        pytest.param("1,5\n" * (MAX_POINTS + 1), {}, "limit of 100,000", id="too long"),
    ],
)
def test_load_series_rejects_invalid_input(load_rows, rows, options, message):
    with pytest.raises(ValueError, match=message):
        load_rows(rows, **options)
