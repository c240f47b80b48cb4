"""Parse a text column as dates, and reject an ambiguous field order."""

import re

import pandas as pd

from .cells import reject_cells

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_FIRST = r"\d{4}(?:[-/]\d\d?(?:[-/]\d\d?)?|\.\d\d?\.\d\d?|-?q[1-4])"
_NAMED_MONTH = rf"(?:[a-z]+,? )?(?:\d\w*[- ]?)?{_MONTH}[-., ]*(?:\d\w*[-, ]+)?\d\d(?:\d\d)?"
_DATE = rf"{_YEAR_FIRST}|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d\d?/\d{{4}}|{_NAMED_MONTH}"
_TIME = r"(?:(?:t|,? +)\d\d?(?::?\d\d){0,2}(?:[.,]\d+)?(?: ?[ap]m)?)"
_ZONE = r"(?: ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?))"
_EXAMPLES = "2024-03-09, 9 Mar 2024 or 09/03/2024 14:30 UTC"
DATE_PREFIX = re.compile(rf"(?:{_DATE})(?![\d.])|\d{{8}}t", re.I)


def parse_dates(cells: pd.Series, dayfirst: bool | None) -> pd.Series:
    """Parse `cells` as datetimes, which are converted to UTC if they have time zones."""
    texts = _convert_digits_to_iso(cells).str.lower()
    is_valid = texts.str.fullmatch(rf"\d{{4}}|(?:{_DATE}|\d{{8}})(?:{_TIME}{_ZONE}?)?")
    reject_cells(cells, ~is_valid, f"is not a date, such as {_EXAMPLES}.")
    has_zone = texts.str.contains(rf"{_TIME}{_ZONE}$")
    is_mismatch = has_zone != has_zone.head(1).any()
    reject_cells(cells, is_mismatch, "and the first date: only one has a time zone.")
    texts = _reorder_year_first(cells, texts, dayfirst).str.replace(" ?(utc|gmt)$", "z", regex=True)
    texts = texts.str.replace(r"(?<=:\d\d),", ".", regex=True).str.upper()
    dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    # The mixed-format parser would swap a month above 12 with the day, so those are excluded.
    non_iso = texts[dates.isna() & texts.str.match(r"(?!\d{4}\D(?:1[3-9]|[2-9]\d))")]
    dates = dates.fillna(pd.to_datetime(non_iso, format="mixed", utc=True, errors="coerce"))
    reject_cells(cells, dates.isna(), "is not a valid date.")
    return dates if has_zone.any() else dates.dt.tz_localize(None)


def parse_digit_dates(digits: pd.Series) -> pd.Series:
    """Parse strings from YYYYMM to YYYYMMDDhhmmss as datetimes, with NaT for invalid ones."""
    return pd.to_datetime(_convert_digits_to_iso(digits), format="ISO8601", errors="coerce")


def _convert_digits_to_iso(texts: pd.Series) -> pd.Series:
    texts = texts.str.replace(r"^(\d{4})(\d\d)$", r"\1-\2", regex=True)
    return texts.str.replace(r"^(\d{8})(\d+)$", r"\1T\2", regex=True)


def _reorder_year_first(cells: pd.Series, texts: pd.Series, dayfirst: bool | None) -> pd.Series:
    # Programs differ on the century of 40 to 68, and in 21-03-20 the year could be at either end.
    short_year = rf"^(?!\d\d-\d\d-)(\d\d?[-/.](?:\d\d?|{_MONTH})[-/.])([0-3]\d|69|[7-9]\d)\b"
    texts = texts.str.replace(short_year, lambda m: f"{m[1]}{20 - (m[2] > '4')}{m[2]}", regex=True)
    reject_cells(cells, ~texts.str.match(r"[^:]*\d{4}"), "has an ambiguous year. Use four digits.")
    year_last = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
    first, second = texts.str.extract(year_last)[[0, 1]].dropna().astype(int).to_numpy().T
    if dayfirst is None:
        dayfirst = bool((first > 12).any() or texts.str.match(r"\d\d?\.").any())
        if not (dayfirst or (second > 12).any() or (first == second).all()):
            reason = "could be day first or month first. Set `dayfirst` to True or False."
            reject_cells(cells, texts.str.match(year_last), reason)
    return texts.str.replace(year_last, r"\3-\2-\1" if dayfirst else r"\3-\1-\2", regex=True)
