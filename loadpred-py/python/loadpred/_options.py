"""Keyword arguments, and how they travel to the library."""

import json
import warnings
from collections.abc import Mapping
from datetime import datetime, timedelta
from os import PathLike, fspath
from typing import Any, Protocol, TypeAlias, TypedDict

import numpy as np
import pandas as pd

Duration = str | timedelta
"""Such as "5m" or "1h30m"."""
History = float | Duration | datetime
"""A share of the whole span, a duration from each series' start, or a time with a zone."""

Amount = float | str
"""A number, or text such as "250m" or "64Mi"."""
Events: TypeAlias = str | PathLike[str] | pd.DataFrame | list[dict[str, Any]]
"""A CSV or iCalendar file, or rows with `name`, `start`, `end` and the optional columns."""

WARNINGS_SHOWN = 10


class Predictor(Protocol):
    """A strategy of your own. Each series gets a deep copy, and a calibrated bound.

    If it has a method `fit(loads)`, that is first called with the history, NaN at a gap.
    """

    def observe(self, time: int, load: float, /) -> None:
        """Takes the next reading. `time` is in seconds since 1970 on the local clock."""

    def predict(self) -> float | None:
        """The median of the peak within the lead, or None if it is too early to say."""


class Options(TypedDict, total=False):
    """The options of the command line, under the same names."""

    lead: int | Duration
    """How far ahead the allocation must last: steps or a duration. The default is one step."""
    risk: float
    """The chance that the peak within the lead exceeds the bound. The default is 0.01."""
    unit: Amount
    min: Amount
    max: Amount
    hold: int | Duration
    start_up: int | Duration
    """How long a new replica takes to serve. A backtest then has bills."""
    price: float
    """The price of a replica-hour."""
    start_price: float
    penalty: float
    capped: bool
    """Whether strategies see only the load that was served."""
    resource: str
    """Either "cpu" or "memory", which decides the rule of vpa and of percentile."""
    present: Mapping[str, Any]
    """How the series are allocated for today, such as {"hpa": {"utilisation": 0.7}}."""
    settings: str | PathLike[str]
    """The TOML file of the command's `--config`, with each series' own settings."""
    load: str
    """Which of that file's loads to use, if it has several."""
    events: Events
    joint: bool
    """Whether the series are metrics of one machine, which cloud-markov models together."""
    with_series: str
    """A series that each of the others may draw on."""
    config: Mapping[str, Any]
    """The strategies' settings, shaped like the TOML file."""
    threads: int
    """The default is every core. Results don't depend on it."""


def text(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value / timedelta(milliseconds=1):.0f}ms"
    return value.isoformat() if isinstance(value, datetime) else str(value)


def calendar(events: Any) -> dict[str, str] | None:
    if events is None or isinstance(events, str | PathLike):
        return None if events is None else {"path": fspath(events)}
    rows = pd.DataFrame(events.to_dicts() if hasattr(events, "to_dicts") else events)
    return {"table": rows.to_csv(index=False) if len(rows) else "name,start,end"}


def to_json(options: Mapping[str, object]) -> str:
    if "events" in options:
        options = {**options, "events": calendar(options["events"])}

    def plain(value: object) -> object:
        return value.item() if isinstance(value, np.generic) else text(value)

    return json.dumps(options, default=plain, allow_nan=False)


def warn(sentences: list[str]) -> None:
    """Raises the library's warnings as Python's."""
    more = len(sentences) - WARNINGS_SHOWN
    for sentence in sentences[:WARNINGS_SHOWN] + [f"and {more} more"] * (more > 0):
        warnings.warn(sentence, stacklevel=3)


def apart(options: Options) -> Options:
    """Refuses to join series where only some of them are at hand."""
    if options.get("joint") or options.get("with_series") is not None:
        raise ValueError("joint and with_series need all the series in one local frame")
    return options
