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
from ._backtest import Backtest, History, Strategies, named, summarise
from ._forecast import decisions
from ._frames import long_times, readings
from ._options import Duration, Options, Predictor, text, to_json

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


def survey(part: pd.DataFrame, zone: str, needs_step: bool) -> Survey:
    known = part.dropna(subset="y")
    times = long_times(part, zone)[part["y"].notna().to_numpy()]
    ends = [int(times.min()), int(times.max())] if len(times) else []
    has_step = needs_step and known["unique_id"].duplicated().any()
    step = readings(part, None, zone).step() if has_step else None
    return Survey([str(name) for name in part["unique_id"].unique()], ends, step)


def work(
    part: pd.DataFrame, job: Callable[..., list[Any]], ends: list[int], step: str, zone: str
) -> list[Any]:
    all_readings = readings(part, step, zone)
    # A lone row far from this part's readings would be left out as a mistyped date.
    all_readings.add(np.repeat(ends, 4), [(ENDS, np.zeros(8))])
    return job(all_readings)[:-1]


def by_series(
    data: Any, job: Callable[..., list[Any]], step: Duration | None, zone: str
) -> tuple[list[Any], dict[str, int]]:
    """Each series' result, and the order in which the series first appear."""
    frame = dd.read_parquet(data, columns=COLUMNS) if isinstance(data, str | PathLike) else data
    if missing := set(COLUMNS) - set(frame.columns):
        raise ValueError(f"the data has no column {', '.join(sorted(missing))}")
    parts = frame[COLUMNS].to_delayed(optimize_graph=False)
    surveys = compute(*(delayed(survey)(part, zone, step is None) for part in parts))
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
    return [result for part in results for result in part], order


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
    chosen, settings = named(strategies), to_json({"threads": 1, **options})

    def job(part: _native.Readings) -> list[Any]:
        scores, _ = _native.backtest(
            part, list(chosen.values()), [], text(history), False, settings
        )
        return list(json.loads(scores))

    scored, order = by_series(data, job, step, timezone)
    return summarise(sorted(scored, key=lambda one: order[one["series"]]), list(chosen), seed)


def forecast(
    data: Any,
    strategy: str | Predictor = "auto",
    *,
    step: Duration | None = None,
    timezone: str = "UTC",
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Like `loadpred.forecast`. Each part takes one thread, unless `threads` says otherwise."""
    settings = to_json({"threads": 1, **options})
    results, order = by_series(
        data, lambda part: _native.forecast(part, strategy, settings), step, timezone
    )
    return decisions(sorted(results, key=lambda result: order[result[0]]))
