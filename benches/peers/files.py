"""Reading a file, and a whole backtest, beside pandas and statsforecast."""

import csv
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
from statsforecast import StatsForecast
from statsforecast.models import SeasonalNaive

from .timing import Row, Rows, agree, best_ns, loadpred, measure
from .traces import frame, write

# Each file's series, steps, layout and style.
FILES = [
    (200, 8640, "wide", ""),
    (300, 8640, "wide", "whole numbers"),
    (131, 6000, "wide", "17 digits"),
    (53, 20_011, "long", "by series in Unix seconds"),
    (53, 8640, "long", "quoted"),
    (1500, 8640, "wide", ""),
    (320, 8640, "long", ""),
]


def styled(table: pd.DataFrame, path: Path, long: bool, style: str) -> None:
    if style == "by series in Unix seconds":
        seconds = pd.DatetimeIndex(table.index).as_unit("s").astype(int)
        table.set_axis(seconds).unstack().swaplevel().rename("cpu").to_csv(path)
    else:
        table = {"whole numbers": (table * 100).astype(int), "17 digits": table / 7}.get(
            style, table
        )
        write(table, path, long, csv.QUOTE_NONNUMERIC if style == "quoted" else csv.QUOTE_MINIMAL)


def read(path: Path, long: bool, dated: bool = True) -> pd.DataFrame:
    types = {"host": "category"} if long else None
    dates = {"parse_dates": ["time"], "date_format": "ISO8601"} if dated else {}
    return pd.read_csv(path, dtype=types, **dates)


def csv_read() -> Rows:
    pyarrow.set_cpu_count(1)
    pyarrow.set_io_thread_count(1)
    for series, steps, layout, style in FILES:
        with tempfile.TemporaryDirectory() as folder:
            path, long = Path(folder, "trace.csv"), layout == "long"
            styled(frame(series, steps), path, long, style)
            ours = measure("csv-read", [], path)["ours"]
            size = f"{layout} {path.stat().st_size / 1e6:.1f} MB {style}".strip()
            interfaces = {size: ours["ns"]}
            # A small file's time would be that of starting a process.
            if path.stat().st_size > 5e7:
                interfaces[f"{size} by the command"] = best_ns(partial(loadpred, "inspect", path))
            peers = {
                "pandas": partial(pd.read_csv, path),
                "pandas with types": partial(read, path, long, "Unix" not in style),
                "pandas on pyarrow": partial(
                    pd.read_csv, path, engine="pyarrow", dtype_backend="pyarrow"
                ),
            }
            for peer, run in peers.items():
                table, theirs = run(), best_ns(run)
                first = table["cpu"][table["host"] == "vm-0"] if long else table["vm-0"]
                agree(ours["result"][0], series * steps, 0)
                agree(ours["result"][1], first.sum(), 1e-12)
                yield from (Row(name, peer, ns, theirs) for name, ns in interfaces.items())


def their_errors(path: Path) -> "pd.Series[float]":
    wide = read(path, False)
    long = wide.melt("time", var_name="unique_id", value_name="y").rename(columns={"time": "ds"})
    windows = len(wide) - int(0.7 * len(wide)) - 1
    models = StatsForecast([SeasonalNaive(288)], "5min")
    rows: Any = models.cross_validation(h=1, df=long, n_windows=windows, input_size=288)
    errors: pd.Series[float] = (
        (rows["y"] - rows["SeasonalNaive"]).abs().groupby(rows["unique_id"]).mean()
    )
    return errors


def our_errors(path: Path, strategy: str) -> Path:
    scores = path.with_name("scores.csv")
    loadpred("backtest", path, "--strategy", strategy, "--scores", scores)
    return scores


def backtest() -> Rows:
    for series, steps in [(3, 2017), (20, 8640), (100, 4032)]:
        with tempfile.TemporaryDirectory() as folder:
            path = write(frame(series, steps), Path(folder, "trace.csv"))
            # Calibration re-centres the point, so the padded bound shows the plain one.
            ours = pd.read_csv(our_errors(path, "seasonal+padded"), index_col="series")["mae"]
            agree(ours.sort_index(), their_errors(path).sort_index(), 1e-5)
            theirs = best_ns(partial(their_errors, path))
            for strategy in ["seasonal", "auto"]:
                ns = best_ns(partial(our_errors, path, strategy))
                yield Row(f"{series} series of {steps} {strategy}", "statsforecast", ns, theirs)
