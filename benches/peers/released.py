"""A start, a fleet's tick and a backtest, beside the last release, which it builds."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pandas as pd

from .timing import RELEASE, Row, Rows, agree, best_ns
from .traces import frame, write

COMMIT = "3418253"
ROOT = Path(__file__).parents[2]
# The two have different weights. This only checks that each forecasts the same load.
ROUGHLY = 0.2
DAY = 1440
IN_PYTHON = """
import sys, time, pandas, loadpred
data = pandas.read_csv(sys.argv[1], index_col=0, parse_dates=True)
start = time.perf_counter_ns()
result = loadpred.forecast(data, lead=int(sys.argv[2]), threads=1)
print(time.perf_counter_ns() - start, result["point"].mean())
"""

# The nanoseconds that a job took, and a figure of its result.
Timing = tuple[float, float]


@dataclass(frozen=True)
class Build:
    source: Path
    programs: Path

    def live(self, *arguments: object) -> Timing:
        return printed([self.programs / "live", *arguments])

    def command(self, column: str, *arguments: object) -> Timing:
        command = [self.programs / "loadpred", *arguments, "--threads=1", "--format=csv"]
        run = partial(subprocess.check_output, [str(it) for it in command], text=True)
        return best_ns(run), pd.read_csv(io.StringIO(run()))[column].mean()

    def python(self, path: Path, lead: int) -> Timing:
        with tempfile.TemporaryDirectory() as folder:
            package = Path(folder, "loadpred")
            shutil.copytree(self.source / "loadpred-py/python/loadpred", package)
            shutil.copy(self.programs / "libloadpred_py.so", package / "_native.abi3.so")
            return printed([sys.executable, "-c", IN_PYTHON, path, lead], folder)


def printed(command: list[object], folder: str | None = None) -> Timing:
    ns, bound = subprocess.check_output([str(it) for it in command], cwd=folder).split()
    return float(ns), float(bound)


@cache
def release() -> Build:
    source = RELEASE.parent / COMMIT
    if not (source / "Cargo.toml").exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(source, filter="data")
    programs = "loadpred-cli/src/bin"
    shutil.copytree(ROOT / "benches/src/bin", source / programs, dirs_exist_ok=True)
    build = ["cargo", "build", "--quiet", "--release", "-p=loadpred-cli", "-p=loadpred-py"]
    own_target = os.environ | {"CARGO_TARGET_DIR": str(source / "target")}
    subprocess.run(build, cwd=source, env=own_target, check=True)
    return Build(source, source / "target/release")


def both(size: str, job: Callable[..., Timing], *arguments: object) -> Row:
    ours, our_result = job(Build(ROOT, RELEASE), *arguments)
    theirs, their_result = job(release(), *arguments)
    agree(our_result, their_result, ROUGHLY)
    return Row(size, "the release", ours, theirs)


def start() -> Rows:
    for days, lead in [(7, 3), (30, 10), (90, 45)]:
        yield both(f"{days} days lead {lead} backfill", Build.live, "backfill", days * DAY, lead)
    with tempfile.TemporaryDirectory() as folder:
        path = write(frame(2, 30 * DAY, "1min"), Path(folder, "trace.csv"))
        size = "2 series of 30 days lead 10"
        yield both(f"{size} forecast", Build.command, "point", "forecast", path, "--lead=10")
        yield both(f"{size} Python", Build.python, path, 10)


def tick() -> Rows:
    for series in [100, 100_000]:
        yield both(f"{series} series", Build.live, "tick", series, 3 * DAY)


def backtest_auto() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        for series, steps, lead in [(3, 2017, 1), (7, 8640, 12), (1, 43_200, 36)]:
            path = write(frame(series, steps), Path(folder, "trace.csv"))
            arguments = ["backtest", path, "--strategy=auto", f"--lead={lead}"]
            yield both(
                f"{series} series of {steps} lead {lead}", Build.command, "error", *arguments
            )
