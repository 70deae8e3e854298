"""What comes next: for one live series, for a frame of them, and for data-centre sites."""

import json
from collections.abc import Mapping
from datetime import datetime
from os import PathLike
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._frames import Data, Frame, like, readings, to_pandas
from ._model import Strategy
from ._options import Duration, Events, Options, apart, calendar, text, to_json, warn


class Decision(NamedTuple):
    """How much to allocate, and why. `time` is the last reading's, in seconds since 1970."""

    time: float
    load: float
    point: float | None
    lower: float | None
    upper: float | None
    allocation: float
    units: int
    set_by: str
    why: str


class Prediction(NamedTuple):
    """A median and its range. Each is NaN while there is too little history."""

    point: float
    lower: float
    upper: float


def seconds(time: datetime | float) -> float:
    if isinstance(time, datetime) and time.tzinfo is None:
        raise ValueError(f"{time} has no time zone; use datetime.now(UTC) or time.time()")
    return time.timestamp() if isinstance(time, datetime) else time


class Forecaster:
    """Turns one series' readings into allocations, as they come. It can be pickled."""

    def __init__(
        self,
        step: Duration,
        strategy: Strategy = "auto",
        *,
        timezone: str = "UTC",
        name: str = "",
        **options: Unpack[Options],
    ) -> None:
        """`name` is the series' own, by which `settings` and `events` may pick it."""
        settings = to_json(apart(options))
        self._native = _native.Forecaster(text(step), timezone, name, strategy, settings)

    @classmethod
    def fit(
        cls,
        history: Data,
        strategy: Strategy = "auto",
        *,
        step: Duration | None = None,
        timezone: str = "UTC",
        **options: Unpack[Options],
    ) -> Self:
        """A forecaster whose strategy has learned from one series, and which has observed it."""
        fitted = cls.__new__(cls)
        fitted._native = _native.Forecaster.fit(
            readings(history, step, timezone), strategy, to_json(apart(options))
        )
        return fitted

    def observe(self, time: datetime | float, load: float, *, saturated: bool = False) -> None:
        """Takes a reading. It is `saturated` if the load was held at its allocation."""
        self._native.observe(seconds(time), load, saturated)

    def set_events(self, events: Events, name: str = "") -> None:
        """Replaces its events with those that concern the series of this name."""
        self._native.set_events(json.dumps(calendar(events)), name)

    def decision(self, now: datetime | float) -> Decision | None:
        """What to allocate now, or None if the last reading is older than the lead."""
        fields = self._native.decision(seconds(now))
        return None if fields is None else Decision(**fields)

    def peak(self, lead: int | Duration, risk: float = 0.01) -> Prediction:
        """The peak within another lead, with its bound at another risk."""
        return Prediction(*self._native.peak(text(lead), risk))

    def path(self, horizon: int | Duration, risk: float = 0.01) -> list[Prediction]:
        """The load at each coming step, with a band that it leaves at `risk` on each side."""
        return [Prediction(*values) for values in self._native.path(text(horizon), risk)]

    def __getstate__(self) -> bytes:
        return self._native.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._native = _native.Forecaster.from_bytes(state)


def decisions(outlooks: list[Any], with_paths: bool) -> pd.DataFrame:
    stale = {"load": np.nan, "allocation": np.nan, "units": np.nan, "set_by": "stale"}
    names = [one["series"] for one in outlooks]
    peaks = pd.DataFrame(
        [one["decision"] | (stale if one["is_stale"] else {}) for one in outlooks],
        columns=Decision._fields[:-1],
    ).rename(columns={"time": "ds"})
    peaks.insert(0, "unique_id", names)
    peaks["ds"] = pd.to_datetime(peaks["ds"], unit="s", utc=True)
    if not with_paths:
        return peaks

    steps = [one["path"].reshape(-1, 4) for one in outlooks]
    series = np.repeat(np.arange(len(steps)), [len(rows) for rows in steps])
    paths = pd.DataFrame(np.concatenate(steps), series, ["ds", *Prediction._fields])
    paths["ds"] = pd.to_datetime(paths["ds"].astype(np.int64), unit="ms", utc=True)
    peaks.insert(1, "kind", "peak")
    both = pd.concat([peaks, paths.assign(unique_id=np.array(names)[series], kind="path")])
    return both.sort_index(kind="stable", ignore_index=True)


def forecast(
    data: Data,
    strategy: Strategy = "auto",
    *,
    horizon: int | Duration | None = None,
    state: str | PathLike[str] | None = None,
    skip_damaged: bool = False,
    step: Duration | None = None,
    timezone: str = "UTC",
    **options: Unpack[Options],
) -> Frame:
    """A row for each series: the coming peak, its bound and the allocation.

    A series that ended more than a lead before the data did is `stale`, and has no allocation.
    `horizon` adds a row for each step of the path. `state` names a file from which each series
    carries on, so that a later call needs only the newest readings.
    """
    config = (
        json.dumps(options["config"], sort_keys=True, default=str) if "config" in options else ""
    )
    file = None if state is None else _native.State(state, strategy, timezone, config, skip_damaged)
    try:
        if step is None and file is not None and file.step():
            step = f"{file.step()}ms"
        ahead = None if horizon is None else text(horizon)
        result = _native.forecast(
            readings(data, step, timezone), strategy, ahead, file, to_json(options)
        )
    finally:
        if file is not None:
            file.close()
    attempts = len(result["outlooks"]) + len(json.loads(result["failures"]))
    warn(result["warnings"] + _native.warnings_of(result["failures"], attempts))
    return like(data, decisions(result["outlooks"], horizon is not None))


def sites(
    data: Data,
    *,
    days: int = 1,
    risk: float = 0.01,
    timezone: str = "UTC",
    config: Mapping[str, Any] | None = None,
    events: Events | None = None,
) -> Frame:
    """Each site's forecast, bound, tier and features for the next days.

    A long frame may name its columns `site`, `day` and `load`. With a column `total` of the
    site's whole consumption, or a column `pue`, the result has its PUE and planned power.
    """
    frame = to_pandas(data).rename(columns={"site": "unique_id", "day": "ds", "load": "y"})
    if {"pue", "y"} <= set(frame.columns) and "total" not in frame:
        frame = frame.assign(total=frame["y"] * frame["pue"])
    is_metered = {"total", "y"} <= set(frame.columns)
    totals = readings(frame.assign(y=frame["total"]), None, timezone) if is_metered else None
    settings = to_json({"days": days, "risk": risk, **(config or {})})
    plans = pd.DataFrame(
        json.loads(
            _native.sites(
                readings(frame, None, timezone), totals, settings, json.dumps(calendar(events))
            )
        )
    )
    return like(data, plans.assign(day=pd.to_datetime(plans["day"], unit="s")))


def denoise(
    values: ArrayLike,
    *,
    wavelet: str = "db8",
    levels: int | None = None,
    edge: str = "symmetric",
    shrink: str = "soft",
) -> NDArray[np.float64]:
    """Shrinks wavelet details. Each value then depends on later ones, so pass only the past."""
    array = np.asarray(values, np.float64)
    if array.ndim != 1:
        raise ValueError(f"the values have {array.ndim} dimensions, not one")
    return _native.denoise(
        array, to_json({"wavelet": wavelet, "levels": levels, "edge": edge, "shrink": shrink})
    )
