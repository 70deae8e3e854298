"""From arrays and frames to the library's readings, and back."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._native import Readings
from ._options import Duration, text

Data = Any
"""A NumPy array with a column for each series, or a pandas or Polars series or frame."""
Frame = Any
"""A Polars frame if the data was Polars', and otherwise a pandas frame."""


def is_polars(data: Data) -> bool:
    return type(data).__module__.startswith("polars")


def to_pandas(data: Data) -> pd.DataFrame:
    """Polars' own conversion needs PyArrow, and this does not."""
    if not is_polars(data):
        return pd.DataFrame(data)
    columns = {}
    for column in data.get_columns() if hasattr(data, "get_columns") else [data]:
        values, is_aware = column.to_numpy(), getattr(column.dtype, "time_zone", None)
        columns[column.name] = pd.to_datetime(values, utc=True) if is_aware else values
    return pd.DataFrame(columns)


def like(data: Data, frame: pd.DataFrame) -> Frame:
    if not is_polars(data):
        return frame
    import polars

    return polars.DataFrame(frame.to_dict("list"), strict=False)


def milliseconds(times: Any, zone: str) -> NDArray[np.int64]:
    """Times with no zone are on the local clock."""
    if pd.api.types.is_numeric_dtype(times):
        raise ValueError("the times are plain numbers; convert them with pandas.to_datetime")
    index = pd.DatetimeIndex(pd.to_datetime(times, format="ISO8601"))
    if index.hasnans:
        raise ValueError("a time is missing")
    if index.tz is None and zone != "UTC":
        return instants(index.as_unit("ms"), zone)
    return np.asarray(index.as_unit("ms").asi8)


def instants(local: pd.DatetimeIndex, zone: str) -> NDArray[np.int64]:
    """The order of one series' rows tells apart the two passes of a repeated hour.

    pandas' own inference refuses rows that start or end within that hour.
    """
    gaps = np.diff(local.asi8)
    order = slice(None, None, -1 if (gaps < 0).sum() > (gaps > 0).sum() else 1)
    passes = [
        local[order].tz_localize(zone, np.full(len(local), dst)).asi8 for dst in (True, False)
    ]
    times, later = np.min(passes, axis=0), np.max(passes, axis=0)
    repeated = np.flatnonzero(times != later)
    for run in np.split(repeated, np.flatnonzero(np.diff(repeated) > 1) + 1):
        second = run[second_pass(times[run], len(run) < len(times) and 0 in run) :]
        times[second] = later[second]
    return np.asarray(times[order])


def second_pass(times: NDArray[np.int64], is_first: bool) -> int:
    """Where it starts. Rows that begin in the hour and leave it with no turn are past the turn."""
    turns = np.flatnonzero(np.diff(times) < 0)
    if len(turns):
        return int(turns[0]) + 1
    if len(times) > 1 and times[0] == times[-1]:
        return (len(times) + 1) // 2
    return 0 if is_first else len(times)


def floats(column: Any) -> NDArray[np.float64]:
    try:
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError) as error:
        advice = "a long frame needs the columns unique_id, ds and y"
        raise ValueError(f"column {column.name!r} is not numbers; {advice}") from error


def groups(keys: Any) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """Each key with its rows, in order of first appearance."""
    codes, names = pd.factorize(keys)
    if (codes < 0).any():
        raise ValueError(f"a row has no {keys.name}")
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return zip(map(str, names), rows, strict=False)


def long_times(long: pd.DataFrame, zone: str) -> NDArray[np.int64]:
    """A long frame's times. A repeated hour can be told apart only within one series."""
    if zone == "UTC":
        return milliseconds(long["ds"], zone)
    times = np.empty(len(long), np.int64)
    for _, rows in groups(long["unique_id"]):
        times[rows] = milliseconds(long["ds"].iloc[rows], zone)
    return times


def readings(data: Data, step: Duration | None, zone: str) -> Readings:
    frame, result = to_pandas(data), Readings(zone, None if step is None else text(step))
    if {"unique_id", "ds", "y"} <= set(frame.columns):
        loads, times = floats(frame["y"]), long_times(frame, zone)
        for name, rows in groups(frame["unique_id"]):
            result.add(times[rows], [(name, loads[rows])])
        return result

    dated = [name for name, kind in frame.dtypes.items() if kind.kind == "M" or name == "ds"]
    if dated or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.set_index(dated[0]) if dated else frame
        times = milliseconds(frame.index, zone)
    elif step is None:
        raise ValueError("the data has no times; give it a datetime index or column, or pass step")
    else:
        probe = Readings(zone, text(step))
        probe.add(np.zeros(1, np.int64), [("", np.zeros(1))])
        times = np.arange(len(frame), dtype=np.int64) * probe.grid()[0]
    result.add(times, [(str(name), floats(column)) for name, column in frame.items()])
    return result
