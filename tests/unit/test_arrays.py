"""Conversion of arguments to float arrays."""

import numpy as np
import pandas as pd
import pytest

import hard_edges as he

DATES = pd.to_datetime(["2024-01-01", "2024-03-01"])


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.ma.masked_equal([0.1, -99, 0.5], -99), "masked"),
        (DATES, "dates"),
        (DATES.to_numpy(), "dates"),
        (pd.Series(DATES.tz_localize("UTC")), "dates"),
        (DATES - DATES[0], "dates"),
    ],
)
def test_edges_and_model_reject_masked_and_datetime_values(x, message):
    for build in (he.Edges, he.models.window):
        with pytest.raises(ValueError, match=message):
            build(x, wall=(-1e20, 1e20))
