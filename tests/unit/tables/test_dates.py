"""`read_table` on columns of dates."""

import pandas as pd
import pytest

TIMESTAMPS = pd.to_datetime(["2021-03-04 00:22:05", "2021-03-20 13:05:00", "1999-12-01 12:00:00"])


@pytest.mark.parametrize("time_format", ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %H:%M:%S UTC"])
@pytest.mark.parametrize(
    "date_format",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d-%m-%Y",
        "%m/%d/%y",
        "%d.%m.%y",
        "%b %d %Y",
        "%B %d, %Y",
        "%d %b %Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%a, %d %b %Y",
    ],
)
@pytest.mark.parametrize("padded", [True, False])
def test_consistent_date_format_is_parsed(read_content, date_format, time_format, padded):
    texts = TIMESTAMPS.strftime(date_format + time_format)
    expected = pd.to_datetime(texts, format=date_format + time_format, utc="UTC" in time_format)
    if not padded:
        texts = texts.str.replace(r"(?<![:\d])0(?=\d)", "", regex=True)
    assert read_content("x;y\n" + "".join(f"{text};1\n" for text in texts))["x"].tolist() == list(
        expected
    )


@pytest.mark.parametrize("text", ["2021-03", "03/2021", "Mar 2021", "202103", "202103010000"])
def test_month_and_digit_dates_are_parsed(read_content, text):
    assert read_content(f"x,y\n{text},1\n", dates="x")["x"][0] == pd.Timestamp("2021-03-01")


def test_dayfirst_resolves_ambiguous_order(read_content):
    months = [
        read_content("x,y\n01/02/2024,1\n", dayfirst=first)["x"][0].month for first in (True, False)
    ]
    assert months == [2, 1]
    with pytest.raises(ValueError, match="row 3.*not a valid date"):
        read_content("x,y\n13/02/2024,1\n02/14/2024,1\n")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2024-03-09", "2024-03-09 14:30"], ["2024-03-09T00:00", "2024-03-09T14:30"]),
        (["1598-09", "20240309"], ["1598-09-01", "2024-03-09"]),
        (["2024-03-09T14:30:01,5"], ["2024-03-09T14:30:01.5"]),
        (
            ["2024-03-31T01:30+01:00", "2024-03-31T03:30+02"],
            ["2024-03-31T00:30Z", "2024-03-31T01:30Z"],
        ),
    ],
)
def test_iso_dates_are_parsed(read_content, texts, expected):
    table = read_content("x;y\n" + "".join(f"{text};1\n" for text in texts), dates=["x"])
    assert table["x"].tolist() == [pd.Timestamp(text) for text in expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2024", "day first or month first"),
        ("45352", "not a date"),
        ("now", "not a date"),
        ("2024-03-09 10:00 EST", "not a date"),
        ("Mar 21", "ambiguous year"),
        ("21-03-20", "ambiguous year"),
        ("3/20/55", "ambiguous year"),
        ("2024-02-30", "not a valid date"),
        ("20241301", "not a valid date"),
        ("202413", "not a valid date"),
        ("2024-13-01 1:00 PM", "not a valid date"),
        ("2023-02-29", "not a valid date"),
        ("2024-03-09T10:00Z", "only one has a time zone"),
    ],
)
def test_invalid_or_ambiguous_date_is_rejected(read_content, text, message):
    with pytest.raises(ValueError, match=f"row 3, column 'x': .*{message}"):
        read_content(f"x,y\n2024-03-01,1\n{text},2\n", dates=["x"])
