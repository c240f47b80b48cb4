"""The times at which the summary of *Your path* reports the path."""

import numpy as np
import pandas as pd
import pytest

from hard_edges.reports.path import choose_output_times


@pytest.fixture
def choose_times(load_rows):
    def choose_times(times, output_times=None, grid_size=None, **options):
        series = load_rows("".join(f"{t},{i}\n" for i, t in enumerate(times)), **options)
        return series.clock(choose_output_times(series, output_times, grid_size)).tolist()

    return choose_times


@pytest.mark.parametrize("frequency", ["QS", "QE", "MS", "ME", "YS", "YE", "W", "D", "6h", "10min"])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_default_follows_the_calendar_and_fills_its_gaps(choose_times, frequency, zone):
    dates = pd.date_range("1990-02-01", periods=40, freq=frequency, tz=zone)
    assert choose_times(dates.delete([5, 20, 21])) == dates.tolist()
    assert choose_times(dates, error=1) == dates.tolist()


@pytest.mark.parametrize("step", [1, 0.25, 0.1, 1e-9])
def test_default_follows_a_numeric_step(choose_times, step):
    times = step * np.arange(100, 140)
    assert choose_times(np.delete(times, 7)) == pytest.approx(times, rel=1e-12, abs=0)


def test_default_subdivides_a_complete_exact_series(choose_times):
    quarters = pd.date_range("1990", "2000", freq="QS")
    assert choose_times(quarters) == pd.date_range("1990", "2000", freq="MS").tolist()
    assert choose_times([1871, 1872, 1873]) == [1871, 1871.5, 1872, 1872.5, 1873]


@pytest.mark.parametrize(
    ("days", "frequency"),
    [([0, 3, 7, 8, 30], "D"), ([0, 3, 700, 2100], "7D"), (range(10_000), "MS")],
)
def test_default_for_irregular_or_long_series_is_a_calendar_unit(choose_times, days, frequency):
    dates = pd.Timestamp("1990") + pd.to_timedelta(days, unit="D")
    expected = pd.date_range(dates[0], dates[-1], freq=frequency)
    assert choose_times(dates, error=1) == expected.tolist()


def test_irregular_numbers_and_grid_size_give_even_steps(choose_times):
    assert choose_times([0, 0.37, 4]) == pytest.approx(np.linspace(0, 4, 401))
    assert choose_times(range(9), grid_size=3, error=1) == [0, 4, 8]


def test_output_times_accept_text_and_sequences(choose_times):
    assert choose_times([10, 20], "17.5, 10") == [10, 17.5]
    dates = pd.date_range("2024-03-02", periods=2)
    for output_times in (dates, list(dates.date), "2024-03-02,3 Mar 2024"):
        assert choose_times(["2024-03-01", "2024-03-09"], output_times) == dates.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output_times": "2024-04-01"}, "from 2024-03-01 to 2024-03-09, got 2024-04-01"),
        ({"output_times": "soon"}, "`output_times`: 'soon' is not a date"),
        ({"output_times": "2024-03-02T10:00Z"}, "has a time zone"),
        ({"output_times": "2024-03-02", "grid_size": 5}, "not both"),
    ],
)
def test_invalid_output_times_are_rejected(choose_times, options, message):
    with pytest.raises(ValueError, match=message):
        choose_times(["2024-03-01", "2024-03-09"], **options)
