"""Measures how time and memory grow with ten times the input, and with a second thread."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import RELEASE, measure
from .traces import frame, write

# Seconds and peak MiB.
Cost = tuple[float, float]
Comparisons = Iterator[tuple[str, Cost, Cost]]
COMMANDS = [
    "inspect",
    "forecast",
    "backtest",
    "backtest --strategy auto --output rows.csv --report page.html",
    "backtest --strategy last,seasonal,cloud-markov,last+corrected --equal-violations",
    "train --examples 409600 --output model",
    "train --strategy cloud-markov --output model",
    "train --strategy dlstm --output model",
]
FEATURES = [
    "forecast --lead 7d",
    "forecast --horizon 1d",
    "forecast --events events.csv",
    "forecast --state state",
    "backtest --strategy auto --lead 1d",
    "backtest --strategy auto --events events.csv",
    "backtest --strategy auto --unit 10 --start-up 10m",
    "backtest --strategy hpa,vpa,percentile,n-sigma --unit 10 --start-up 10m --tune",
    "right-size --lead 2d",
]


def run(command: list[str], folder: Path) -> tuple[Cost, str]:
    """GNU time reads the peak, since a child of this process would count its parent's memory."""
    (folder / "state").unlink(missing_ok=True)
    start = time.perf_counter()
    timed = ["time", "--format=%M", *command]
    done = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=True)
    return (time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024), done.stdout


def loadpred(arguments: str, path: Path, threads: int = 1) -> Cost:
    """The better of two runs, or one if it is long."""
    command = [str(RELEASE / "loadpred"), *arguments.split(), str(path), f"--threads={threads}"]
    first = run(command, path.parent)[0]
    return first if first[0] > 20 else min(first, run(command, path.parent)[0])


def grown(folder: Path, commands: list[str], series: int) -> Comparisons:
    sizes = {"usual": (series, 4032), "series": (10 * series, 4032), "steps": (series, 40_320)}
    paths = {name: write(frame(*size), folder / f"{name}.csv") for name, size in sizes.items()}
    for command in commands:
        usual = loadpred(command, paths["usual"])
        for part in ["series", "steps"]:
            yield f"{command}: 10x the {part}", usual, loadpred(command, paths[part])


def commands(folder: Path) -> Comparisons:
    return grown(folder, COMMANDS, 20)


def features(folder: Path) -> Comparisons:
    days = pd.date_range("2024-01-02", periods=200, freq="D")
    events = {"name": "sale", "start": days, "end": days + pd.Timedelta("3h")}
    pd.DataFrame(events).to_csv(folder / "events.csv", index=False)
    return grown(folder, FEATURES, 4)


def threads(folder: Path) -> Comparisons:
    path = write(frame(200, 4032), folder / "trace.csv")
    for command in ["forecast", "backtest --strategy auto", "train --strategy dlstm"]:
        costs = [loadpred(f"{command} --output {n}", path, n) for n in (1, 2)]
        if (folder / "1").read_bytes() != (folder / "2").read_bytes():
            raise AssertionError(f"{command}: the threads changed the result")
        yield f"{command}: two threads", costs[0], costs[1]


def sites(folder: Path) -> Comparisons:
    sizes = {"usual": (1000, 1095), "sites": (10_000, 1095), "days": (1000, 10_950)}
    paths = {
        name: write(frame(*size, "1D"), folder / f"{name}.csv", long=True)
        for name, size in sizes.items()
    }
    for command in ["sites", "sites --backtest"]:
        usual = loadpred(command, paths["usual"])
        for part in ["sites", "days"]:
            yield f"{command}: 10x the {part}", usual, loadpred(command, paths[part])


def fleet(folder: Path) -> Comparisons:
    def cost(size: int) -> Cost:
        (_, memory), output = run([str(RELEASE / "live"), "tick", str(size), "4320"], folder)
        return float(output.split()[0]) / 1e9, memory

    yield "a fleet's tick, for each series: 10,000 and 100,000", cost(10_000), cost(100_000)


def quantile(_: Path) -> Comparisons:
    values = np.random.default_rng(0).normal(size=1_000_000)
    times = [
        measure("sliding-quantile", [10**n], values)["ours"]["ns"] / 1e15 for n in (2, 3, 4, 5)
    ]
    for n, (smaller, larger) in enumerate(zip(times, times[1:], strict=False), 2):
        yield (
            f"a sliding quantile's step: windows of 1e{n} and 1e{n + 1}",
            (smaller, np.nan),
            (larger, np.nan),
        )


JOBS: list[Callable[[Path], Comparisons]] = [commands, features, threads, sites, fleet, quantile]

print("job,seconds,then_seconds,time_ratio,mib,then_mib,memory_ratio")
for chosen in JOBS:
    if chosen.__name__ in sys.argv[1:] or not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            for name, first, then in chosen(Path(scratch)):
                cells = [f"{a:.4g},{b:.4g},{b / a:.2f}" for a, b in zip(first, then, strict=True)]
                print(f'"{name}"', *cells, sep=",", flush=True)
