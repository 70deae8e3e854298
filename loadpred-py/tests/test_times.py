"""Local times through the hour that autumn repeats."""

import dask.dataframe as dd
import loadpred.dask
import numpy as np
import pandas as pd
import pytest
from loadpred._frames import milliseconds

import loadpred

ZONE = "Europe/Berlin"
# The clocks go back at row 48.
TIMES = pd.date_range("2026-10-24 13:00", periods=96, freq="15min", tz="UTC")
LOCAL = TIMES.tz_convert(ZONE).tz_localize(None)


@pytest.mark.parametrize(
    "rows", [np.s_[:], np.s_[::-1], np.s_[::4], np.s_[46:], np.s_[49:], np.s_[:47], np.s_[45:50]]
)
def test_rows_may_start_or_end_in_the_repeated_hour(rows):
    assert list(milliseconds(LOCAL[rows], ZONE)) == list(TIMES[rows].as_unit("ms").asi8)


@pytest.mark.parametrize(("cut", "end"), [(46, 96), (49, 96), (20, 50)])
def test_a_dask_partition_may_start_or_end_in_the_repeated_hour(cut, end):
    def long(times, rows):
        parts = [
            pd.DataFrame({"unique_id": name, "ds": times, "y": np.arange(96.0) ** 2})
            for name in "ab"
        ]
        return pd.concat([part[rows] for part in parts], ignore_index=True)

    parts = dd.from_map(lambda rows: long(LOCAL, rows), [np.s_[:cut], np.s_[cut:end]])
    whole = long(TIMES, np.s_[:end])
    pd.testing.assert_frame_equal(
        loadpred.dask.forecast(parts, "last", timezone=ZONE),
        loadpred.forecast(whole, "last", timezone=ZONE),
    )
