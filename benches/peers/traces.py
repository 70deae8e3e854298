"""Made-up loads and files."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import Floats


def loads(steps: int, seed: int = 0) -> Floats:
    """A daily cycle at five-minute steps, with noise and rare bursts."""
    rng = np.random.default_rng(seed)
    daily = 30 * np.sin(np.arange(steps) * 2 * np.pi / 288 + seed)
    return np.asarray(100 + daily + rng.normal(0, 3, steps) + 60 * (rng.random(steps) < 0.005))


def frame(series: int, steps: int, step: str = "5min") -> pd.DataFrame:
    times = pd.date_range("2024-01-01", periods=steps, freq=step, name="time")
    columns = np.column_stack([loads(steps, n) for n in range(series)]).round(3)
    return pd.DataFrame(columns, times, pd.Index([f"vm-{n}" for n in range(series)], name="host"))


def counts(series: int, steps: int) -> pd.DataFrame:
    """Requests that arrive at random, at a rate of 1 to 40 a step that follows the day."""
    table = frame(series, steps)
    rates = np.outer(2 + np.sin(np.arange(steps) * 2 * np.pi / 288), np.geomspace(1, 13, series))
    return pd.DataFrame(np.random.default_rng(0).poisson(rates), table.index, table.columns)


def write(
    table: pd.DataFrame, path: Path, long: bool = False, quoting: int = csv.QUOTE_MINIMAL
) -> Path:
    table = table.set_axis(pd.Index(pd.DatetimeIndex(table.index).strftime("%FT%TZ"), name="time"))
    (table.stack().rename("cpu") if long else table).to_csv(path, quoting=quoting)
    return path
