"""Format estimates, row numbers and paragraphs for display."""

import math
import textwrap
from collections.abc import Sequence

import pandas as pd

_MAX_LISTED_RANGES = 20


def format_estimate(value: float, sd: float) -> str:
    """Round `value` at the second significant digit of `sd`."""
    if not sd > 0:
        return f"{value:z.15g}"
    exponent = math.floor(math.log10(sd)) - 1
    if -12 < exponent < 12:
        return f"{value:z.{max(-exponent, 0)}f}"
    precision = math.floor(math.log10(max(abs(value), sd))) - exponent
    return f"{value:.{min(precision, 16)}e}"


def readable(summary: pd.DataFrame) -> pd.DataFrame:
    """Format `summary` as text, with each row rounded to suit its uncertainty."""
    return summary.apply(_format_summary_row, axis=1)


def _format_summary_row(row: pd.Series) -> pd.Series:
    if "sd_of_log" in row:
        sd = row["sd_of_log"]
        texts = row.map(lambda value: format_estimate(value, value * sd))
        return texts.mask(row.index == "sd_of_log", f"{sd:.2g}")
    # A heavy tail inflates the sd, and the interval's nearer end then needs more digits.
    center = row.get("median", row["mean"])
    return row.map(
        format_estimate, sd=min(row["sd"], center - row["lower_95"], row["upper_95"] - center)
    )


def format_rows(row_numbers: Sequence[int]) -> str:
    """Format `row_numbers` as ranges, such as "rows 3, 7 to 9, 12"."""
    rows = pd.Series(sorted(row_numbers))
    ranges = rows.groupby(rows - rows.index).agg(["first", "last"]).to_numpy()[:_MAX_LISTED_RANGES]
    text = ", ".join(f"{first} to {last}" if last > first else f"{first}" for first, last in ranges)
    if omitted_count := int((rows > ranges.max()).sum()):
        text += f" and {omitted_count:,} more"
    return f"row{'s' * (len(rows) > 1)} {text}"


def say(*paragraphs: str) -> None:
    """Print wrapped `paragraphs` as plain text, so that a column name cannot act as markup."""
    if paragraphs:
        print("\n\n".join(textwrap.fill(paragraph, 80) for paragraph in paragraphs))


def label(name: str) -> str:
    """Escape the dollar signs in `name`, which Matplotlib would parse as mathtext."""
    return name.replace("$", r"\$")
