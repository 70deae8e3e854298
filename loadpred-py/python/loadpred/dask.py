"""`backtest` and `forecast` on a Dask frame or a folder of Parquet files, split by series.

The data is long, with the columns `unique_id`, `ds` and `y`. Workers read their own parts, and
only scores come back. Whichever Dask scheduler is current does the work. Install `loadpred[dask]`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Any, Unpack

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import delayed

from . import _native
from ._backtest import Backtest, Strategies, named, summarise, terms
from ._forecast import decisions
from ._frames import long_times, readings
from ._model import Strategy
from ._options import Duration, History, Options, apart, text, to_json, warn

__all__ = ["backtest", "forecast"]

COLUMNS = ["unique_id", "ds", "y"]
# Every part gets a series of this name at the whole trace's ends, so all share one grid and cut.
ENDS = "\0ends"


@dataclass
class Survey:
    """What one part holds."""

    names: list[str]
    ends: list[int]
    step: int | None


def survey(part: pd.DataFrame, zone: str, step: Duration | None) -> Survey:
    names, known = [str(name) for name in part["unique_id"].unique()], part.dropna(subset="y")
    if known["unique_id"].duplicated().any():
        # The library leaves out a mistyped date, which must not become the end of the trace.
        found, *ends = readings(part, step, zone).grid()
        return Survey(names, ends, found)
    times = long_times(part, zone)[part["y"].notna().to_numpy()]
    return Survey(names, [int(times.min()), int(times.max())] if len(times) else [], None)


def work(
    part: pd.DataFrame, job: Callable[..., list[Any]], ends: list[int], step: str, zone: str
) -> list[Any]:
    all_readings = readings(part, step, zone)
    # A lone row far from this part's readings would be left out as a mistyped date.
    all_readings.add(np.repeat(ends, 4), [(ENDS, np.zeros(8))])
    return [result for result in job(all_readings) if result["series"] != ENDS]


def by_series(
    data: Any, job: Callable[..., list[Any]], step: Duration | None, zone: str
) -> list[Any]:
    """Each series' result, in the order in which the series first appear."""
    frame = dd.read_parquet(data, columns=COLUMNS) if isinstance(data, str | PathLike) else data
    if missing := set(COLUMNS) - set(frame.columns):
        raise ValueError(f"the data has no column {', '.join(sorted(missing))}")
    parts = frame[COLUMNS].to_delayed(optimize_graph=False)
    surveys = compute(*(delayed(survey)(part, zone, step) for part in parts))
    names = [name for one in surveys for name in one.names]
    order = {name: place for place, name in enumerate(dict.fromkeys(names))}
    times, steps = (
        [end for one in surveys for end in one.ends],
        [one.step for one in surveys if one.step],
    )
    if not times or (step is None and not steps):
        raise ValueError("there are no readings, or too few in a part to show the step; pass step")
    if len(order) < len(names):
        parts = frame[COLUMNS].shuffle("unique_id", shuffle_method="tasks").to_delayed()

    shared = job, [min(times), max(times)], f"{min(steps)}ms" if step is None else text(step), zone
    results = compute(*(delayed(work)(part, *shared) for part in parts))
    return sorted((one for part in results for one in part), key=lambda one: order[one["series"]])


def backtest(
    data: Any,
    strategies: Strategies = "auto",
    *,
    history: History = 0.7,
    step: Duration | None = None,
    timezone: str = "UTC",
    seed: int = 0,
    **options: Unpack[Options],
) -> Backtest:
    """Like `loadpred.backtest`. Each part takes one thread, unless `threads` says otherwise."""
    chosen, settings = named(strategies), to_json({"threads": 1, **apart(options)})

    def job(part: _native.Readings) -> list[Any]:
        done = _native.backtest(part, list(chosen.items()), [], terms(history), settings)
        return list(json.loads(done["scores"]))

    result = summarise(by_series(data, job, step, timezone), list(chosen), seed, settings)
    warn(list(result.warnings))
    return result


def forecast(
    data: Any,
    strategy: Strategy = "auto",
    *,
    step: Duration | None = None,
    timezone: str = "UTC",
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Like `loadpred.forecast`. Each part takes one thread, unless `threads` says otherwise."""
    settings = to_json({"threads": 1, **apart(options)})

    def job(part: _native.Readings) -> list[Any]:
        done = _native.forecast(part, strategy, None, None, settings)
        return [*done["outlooks"], *json.loads(done["failures"])]

    results = by_series(data, job, step, timezone)
    failures = [result for result in results if "decision" not in result]
    warn(_native.warnings_of(json.dumps(failures), len(results)))
    return decisions([result for result in results if "decision" in result], with_paths=False)
