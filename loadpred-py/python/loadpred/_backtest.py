"""Replaying history, and ranking strategies."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._frames import Data, Frame, floats, groups, like, milliseconds, readings, to_pandas
from ._model import Model, Strategy
from ._options import Duration, History, Options, text, to_json, warn

Strategies = Strategy | Sequence[Strategy] | Mapping[str, Strategy]
"""One strategy, several, or several with the names to show for them."""


@dataclass(frozen=True)
class Backtest:
    """The results, on the steps that every strategy forecast."""

    ranking: Frame
    """A row for each strategy, best first, with 95% bootstrap intervals. Series count equally."""
    scores: Frame
    """A row for each series and strategy."""
    left_out: int
    """The series that were too short to be ranked, or constant."""
    forecasts: Frame | None = None
    """A row for each forecast, if they were kept. `ds` is the time of the last reading it used."""
    warnings: tuple[str, ...] = ()
    """The series that failed, and why the figures may mislead."""
    bills: Frame | None = None
    """With a `start_up`, the bills of the strategies, `present` and `foresight`, cheapest first."""
    series_bills: Frame | None = None
    """The same for each series."""
    tuned: Frame | None = None
    """The settings that rules were tuned to, for each series."""


def name_of(strategy: object) -> str:
    if isinstance(strategy, Model):
        return strategy.name
    return strategy if isinstance(strategy, str) else type(strategy).__name__


def terms(
    history: History,
    keep_forecasts: bool = False,
    equal_violations: bool = False,
    tune: bool = False,
) -> str:
    return json.dumps(
        {
            "history": text(history),
            "keep_forecasts": keep_forecasts,
            "equal_violations": equal_violations,
            "tune": tune,
        }
    )


def named(strategies: Strategies) -> dict[str, object]:
    if isinstance(strategies, Mapping):
        return dict(strategies)
    several = strategies if isinstance(strategies, list | tuple) else [strategies]
    result = {name_of(one): one for one in several}
    if len(result) < len(several):
        raise ValueError("two strategies have one name; pass a dict to name them")
    return result


def table(data: Data, zone: str) -> dict[str, Any]:
    frame = to_pandas(data)
    made_at = "cutoff" if "cutoff" in frame else "ds"
    if not {"unique_id", made_at, "point"} <= set(frame.columns):
        raise ValueError(
            "forecasts need the columns unique_id, cutoff or ds, point and perhaps upper"
        )
    times, points = milliseconds(frame[made_at], zone), floats(frame["point"])
    uppers = floats(frame["upper"]) if "upper" in frame else points
    return {
        name: (times[rows], points[rows], uppers[rows]) for name, rows in groups(frame["unique_id"])
    }


def summarise(scored: list[Any], names: list[str], seed: int, options: str) -> Backtest:
    results = json.loads(_native.rank(names, json.dumps(scored), seed, options))
    ranking, warnings = results["ranking"], results["warnings"]
    if not ranking["standings"]:
        raise ValueError(warnings[-1])

    def row(standing: Any) -> dict[str, object]:
        cells: dict[str, object] = {"strategy": names[standing["strategy"]]}
        for name, figure in standing["figures"].items():
            low, high = figure["interval"] or (np.nan, np.nan)
            cells |= {name: figure["value"], f"{name}_low": low, f"{name}_high": high}
        return cells

    rows = [
        {"unique_id": one["series"], "strategy": name, **scores}
        for one in scored
        for name, scores in zip(names, one["scores"], strict=True)
        if scores
    ]
    standings = pd.DataFrame(map(row, ranking["standings"]))
    result = Backtest(standings, pd.DataFrame(rows), ranking["left_out"], warnings=tuple(warnings))
    if not results["accounts"]:
        return result
    bills = [{"strategy": account["name"], **account["bill"]} for account in results["accounts"]]
    of_series = [
        {"unique_id": one["series"], "strategy": account["name"], **account["bill"]}
        for one in scored
        for account in one["accounts"]
    ]
    return replace(result, bills=pd.DataFrame(bills), series_bills=pd.DataFrame(of_series))


def backtest(
    data: Data,
    strategies: Strategies = "auto",
    *,
    forecasts: Mapping[str, Data] | None = None,
    history: History = 0.7,
    keep_forecasts: bool = False,
    equal_violations: bool = False,
    tune: bool = False,
    step: Duration | None = None,
    timezone: str = "UTC",
    seed: int = 0,
    **options: Unpack[Options],
) -> Backtest:
    """Fits each strategy on the history, replays the rest, and scores it against the raw load.

    `forecasts` are tables made elsewhere, by name, to be scored by the same code. Each has the
    columns `unique_id`, `cutoff` or `ds` (the time of the last reading that the forecast used),
    `point` and perhaps `upper`, for the peak within the lead. `seed` decides the bootstrap.

    `equal_violations` adds the column `equal_slack`: each strategy's slack when its own knob is set
    so that it falls short as often as the risk allows. Rules are first tuned to each series.
    With a `start_up`, `tune` adds the bill of each rule with the settings that cost least on each
    series' history.
    """
    chosen, tables = named(strategies), forecasts or {}
    done = _native.backtest(
        readings(data, step, timezone),
        list(chosen.items()),
        [(name, table(frame, timezone)) for name, frame in tables.items()],
        terms(history, keep_forecasts, equal_violations, tune),
        to_json(options),
    )
    scored, kept, names = json.loads(done["scores"]), done["rows"], [*chosen, *tables]
    result = summarise(scored, names, seed, to_json(options))
    result = replace(result, warnings=(*result.warnings, *done["warnings"]))
    warn(list(result.warnings))
    if tuned := json.loads(done["tuned"]):
        result = replace(result, tuned=pd.DataFrame(tuned).rename(columns={"series": "unique_id"}))
    if equal_violations:
        slack = {names[contender]: share for contender, share in done["equal_slack"].items()}
        result.ranking["equal_slack"] = result.ranking["strategy"].map(slack)
    if keep_forecasts:
        columns = ["strategy", "ds", "point", "lower", "upper", "allocation"]
        rows = pd.DataFrame(np.concatenate(kept).reshape(-1, len(columns)), columns=columns)
        counts = [len(values) // len(columns) for values in kept]
        rows.insert(0, "unique_id", np.repeat([one["series"] for one in scored], counts))
        rows["strategy"] = np.array(names)[rows["strategy"].astype(int)]
        rows["ds"] = pd.to_datetime(rows["ds"].astype(np.int64), unit="ms", utc=True)
        result = replace(result, forecasts=rows)
    frames = {name: it for name, it in vars(result).items() if isinstance(it, pd.DataFrame)}
    return replace(result, **{name: like(data, frame) for name, frame in frames.items()})
