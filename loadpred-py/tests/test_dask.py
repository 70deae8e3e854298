import os
from pathlib import Path

import dask.dataframe as dd
import loadpred.dask
import pandas as pd
import pytest
from distributed import Client

import loadpred


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"):
        yield


def assert_same(distributed, local):
    for table in ["ranking", "scores"]:
        got, expected = (
            getattr(result, table).filter(regex="^(?!step_micros)")
            for result in (distributed, local)
        )
        pd.testing.assert_frame_equal(got, expected, check_exact=True)


def test_parquet_files_give_the_local_numbers_though_series_start_apart(long, tmp_path):
    long = long.iloc[1000:-300]
    for n, (_, part) in enumerate(long.groupby("unique_id", sort=False)):
        part.to_parquet(tmp_path / f"{n}.parquet")
    assert_same(
        *(
            module.backtest(data, ["auto", "vpa"], lead=6)
            for module, data in [(loadpred.dask, tmp_path), (loadpred, long)]
        )
    )
    pd.testing.assert_frame_equal(
        loadpred.dask.forecast(tmp_path), loadpred.forecast(long), check_exact=True
    )


def test_series_that_span_partitions_are_brought_together(long):
    by_time = long.sort_values("ds", kind="stable", ignore_index=True)
    assert_same(
        loadpred.dask.backtest(dd.from_pandas(by_time, npartitions=5)), loadpred.backtest(long)
    )


def test_a_worker_that_dies_midway_changes_nothing(long, tmp_path):
    class Fatal:
        """The last value. The first worker to get far enough dies."""

        def __init__(self, marker):
            self.marker, self.seen = marker, 0

        def observe(self, time, load):
            self.load, self.seen = load, self.seen + 1
            if self.seen == 3000 and not self.marker.exists():
                self.marker.touch()
                os.kill(os.getpid(), 9)

        def predict(self):
            return self.load

    marker = Path(tmp_path, "died")
    result = loadpred.dask.backtest(
        dd.from_pandas(long, npartitions=3), {"auto": "auto", "last": Fatal(marker)}
    )
    assert marker.exists()
    assert_same(result, loadpred.backtest(long, ["auto", "last"]))


def test_a_mistyped_year_makes_no_series_stale(long):
    long.loc[100, "ds"] += pd.Timedelta(days=365)
    rows = loadpred.dask.forecast(dd.from_pandas(long, npartitions=3), "last")
    assert rows["set_by"].tolist() == ["bound"] * 3
