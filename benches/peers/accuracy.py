"""The docs' tables of accuracy, from wide CSV files: `benches/accuracy FOLDER [TABLE…]`."""

import io
import itertools
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .timing import RELEASE, loadpred
from .traces import counts, write

FILES = sorted(Path(sys.argv[1]).glob("*.csv"))
HOLIDAYS = Path(sys.argv[1]).parent / "sites" / "holidays.csv"


@cache
def backtest(path: Path, options: str, config: str = "") -> tuple[Any, Any]:
    """The ranking and the scores."""
    with tempfile.TemporaryDirectory() as folder:
        settings, scores = Path(folder, "config.toml"), Path(folder, "scores.csv")
        settings.write_text(config)
        command: list[Any] = [
            RELEASE / "loadpred",
            "backtest",
            path,
            *options.split(),
            "--format=csv",
        ]
        output = subprocess.check_output([*command, "--config", settings, "--scores", scores])
        return pd.read_csv(io.BytesIO(output), index_col="strategy"), pd.read_csv(scores)


def over_files(options: str, config: str = "") -> Any:
    """Each strategy's figures, where files count equally."""
    rankings = pd.concat(backtest(path, options, config)[0] for path in FILES)
    return rankings.groupby("strategy", sort=False).mean()


def relative_errors(paths: list[Path], options: str, config: str = "") -> Any:
    """The next step's errors on each file, as shares of the last value's."""

    def shares(path: Path) -> Any:
        ours, last = backtest(path, options, config)[1], backtest(path, "--strategy last+raw")[1]
        mae, last_mae = ((one["mae"] / one["mean_step"]).sum() for one in [ours, last])
        return {"error": mae / last_mae, "rmse": geometric_mean(ours["rmse"] / last["rmse"])}

    return pd.DataFrame({path.stem: shares(path) for path in paths}).T


def geometric_mean(values: Any) -> Any:
    return np.exp(np.log(values).mean())


def site_errors(path: Path) -> dict[str, float]:
    """The next day's error as a share of the load."""
    table = pd.read_csv(path, parse_dates=["day"], dtype={"site": str})
    load = table.pivot(index="day", columns="site", values="load").asfreq("1D")
    guesses = {"naive": load.rolling(28, min_periods=1).mean().shift(1)}
    for preset in ["published", "default"]:
        with tempfile.NamedTemporaryFile(suffix=".csv") as output:
            loadpred("sites", path, "--backtest", "--preset", preset, "--output", output.name)
            rows = pd.read_csv(output.name, parse_dates=["day"], dtype={"site": str})
        guesses[preset] = rows.pivot(index="day", columns="site", values="forecast")
    scored = load.where(guesses["default"].reindex_like(load).notna())
    total = scored.sum().sum()
    return {name: (guess - scored).abs().sum().sum() / total for name, guess in guesses.items()}


def methods() -> Any:
    """Each method as published, as our default, and its naive baseline."""
    rows: dict[str, Any] = {}
    for method in ["dlstm", "cloud-markov"]:
        errors = {
            preset: relative_errors(FILES, f"--strategy {method}+raw --preset {preset}")
            for preset in ["published", "default"]
        }
        for figure in ["error", "rmse"]:
            means = {preset: geometric_mean(one[figure]) for preset, one in errors.items()}
            rows[f"{method}: {figure}"] = means | {"naive": 1.0}
    names = {"published": "last+corrected", "default": "last", "naive": "last+padded"}
    bounded = over_files(f"--strategy {','.join(names.values())} --risk 5%")
    for figure in ["violations", "cost"]:
        rows[f"correction: {figure}"] = {key: bounded[figure][name] for key, name in names.items()}
    for path in sorted(Path(sys.argv[1]).resolve().with_name("sites").glob("*daily.csv")):
        rows[f"sites: {path.stem}"] = site_errors(path)
    return pd.DataFrame(rows).T


def denoiser() -> Any:
    """`dlstm`'s error with and without its denoiser, on the files and on made-up noisy counts."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [*FILES, write(counts(10, 6000), Path(folder, "noisy-counts.csv"))]
        table = {
            (preset, config or "denoise = true"): relative_errors(
                paths, f"--strategy dlstm+raw --preset {preset}", config
            )["error"]
            for preset in ["published", "default"]
            for config in ["", "denoise = false"]
        }
    return pd.DataFrame(table)


def cloud_markov() -> Any:
    def error(basis: str, estimate: str) -> Any:
        config = f'[cloud-markov]\nbasis = "{basis}"\nestimate = "{estimate}"'
        errors = relative_errors(FILES, "--strategy cloud-markov+raw", config)
        return geometric_mean(errors["error"])

    estimates = ["draw", "expectation", "median"]
    bases = ["levels", "changes", "deviations"]
    return pd.DataFrame({basis: {one: error(basis, one) for one in estimates} for basis in bases})


def bounds() -> Any:
    names = ",".join(
        f"{method}+{bound}"
        for method in ["last", "auto"]
        for bound in ["padded", "corrected", "calibrated"]
    )
    tables = {lead: over_files(f"--strategy {names} --risk 5% --lead {lead}") for lead in [1, 12]}
    return pd.concat(tables)[["violations", "slack", "cost"]].sort_index()


def hold() -> Any:
    tables = {time: over_files(f"--strategy auto --lead 3 --hold {time}") for time in ["0", "1h"]}
    return pd.concat(tables)[["resizes_per_day", "shortages", "slack"]]


def risk() -> Any:
    """Violations over all scored steps, as a multiple of the stated risk."""

    def excess(lead: int, stated: float) -> float:
        options = f"--strategy auto --lead {lead} --risk {stated}"
        scores = pd.concat(backtest(path, options)[1] for path in FILES)
        return float(np.average(scores["violations"], weights=scores["steps"]) / stated)

    return pd.DataFrame(
        {stated: {lead: excess(lead, stated) for lead in [3, 6, 36]} for stated in [0.1, 0.001]}
    )


def band() -> Any:
    """How often the load is above and below the band of a 288-step path at 10%."""
    rows = []
    for path in FILES:
        frame = pd.read_csv(path, index_col=0, parse_dates=True)
        truth = frame.rename_axis(index="timestamp", columns="series").stack().dropna()
        for known in np.linspace(len(frame) // 2, len(frame) - 288, 12).astype(int):
            command: list[Any] = [RELEASE / "loadpred", "forecast", "-", "--format=csv"]
            output = subprocess.check_output(
                [*command, "--horizon=288", "--risk=10%"], input=frame[:known].to_csv().encode()
            )
            steps = pd.read_csv(
                io.BytesIO(output), dtype={"series": str}, parse_dates=["timestamp"]
            )
            steps = steps.query("kind == 'path'")
            steps = steps.assign(ahead=steps.groupby("series").cumcount() + 1, file=path.stem)
            rows.append(steps.join(truth.rename("truth"), on=["timestamp", "series"], how="inner"))
    steps = pd.concat(rows).eval("above = truth > upper").eval("below = truth < lower")
    by_file = steps.groupby([pd.cut(steps["ahead"], [0, 12, 64, 288]), "file"], observed=True)
    return by_file[["above", "below"]].mean().groupby("ahead", observed=True).agg(["mean", "max"])


def slack() -> Any:
    """Slack when the next twelve steps' peak exceeds the allocation 1% of the time."""

    options = "--strategy auto,rules --lead 12 --risk 1% --equal-violations"
    return pd.DataFrame({path.stem: backtest(path, options)[0]["equal_slack"] for path in FILES}).T


def bill() -> Any:
    """`auto` beside a tuned `hpa` on each file's first 20 series, which fill 20 replicas each."""
    rows = {}
    for path, penalty, seen in itertools.product(FILES, [20, 100], ["", "--capped"]):
        frame = pd.read_csv(path, index_col=0).iloc[:, :20]
        with tempfile.NamedTemporaryFile(suffix=".csv") as scaled:
            (20 * frame / frame[: int(0.7 * len(frame))].mean()).to_csv(scaled.name)
            terms = f"--start-up 2 --unit 1 --min 1 --penalty {penalty} --risk {3 / penalty} {seen}"
            bills = backtest(Path(scaled.name), f"--strategy auto,hpa --tune {terms}")[0]
        ours, tuned, least = (bills.loc[name] for name in ["auto", "tuned hpa", "foresight"])
        rows[seen or "demand", penalty, path.stem] = {
            **(ours / tuned)[["bill", "money", "replica_hours", "starts", "unserved"]],
            "waste": (ours["bill"] - least["bill"]) / (tuned["bill"] - least["bill"]),
            "of default": ours["bill"] / bills.loc["hpa", "bill"],
        }
    table = pd.DataFrame(rows).T
    for terms, files in table.groupby(level=[0, 1]):
        table.loc[(*terms, "~all"), :] = np.exp(np.log(files).mean())
    return table.sort_index()


def holidays() -> Any:
    """The error of the next day's path from each midnight, as a share of the load."""
    (path,) = (path for path in FILES if path.stem == "snowflake-hourly")
    frame = pd.read_csv(path, index_col=0, parse_dates=True)
    days = [day for _, day in frame.groupby(pd.Grouper(freq="D"))]

    def errors(*options: object) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            command: list[Any] = [RELEASE / "loadpred", "forecast", "-", "--format=csv", *options]
            command += ["--horizon=24", "--step=1h", "--state", Path(folder, "state")]
            outputs = [
                subprocess.check_output(command, input=day.to_csv().encode()) for day in days
            ]
        steps = pd.concat(pd.read_csv(io.BytesIO(it), parse_dates=["timestamp"]) for it in outputs)
        steps = steps.astype({"series": str}).query("kind == 'path'")
        points = steps.pivot(index="timestamp", columns="series", values="point")
        return (points.reindex_like(frame) - frame).abs().sum(axis=1)

    table = pd.DataFrame({"without": errors(), "with": errors("--events", HOLIDAYS)})
    dates = pd.DatetimeIndex(table.index).normalize()
    listed = pd.to_datetime(pd.read_csv(HOLIDAYS)["start"], utc=True)
    is_after = dates.isin(listed + pd.Timedelta("1D"))
    table["days"] = np.select([dates.isin(listed), is_after], ["holidays", "after"], "other")
    sums = table.assign(load=frame.sum(axis=1))[28 * 24 :].groupby("days").sum()
    sums.loc["holidays and after"] = sums.loc[["holidays", "after"]].sum()
    return sums[["without", "with"]].div(sums["load"], axis=0)


def sums() -> int:
    """Prints bounds on sums beside a forecaster of the true sum, and returns 1 on a miss."""
    manifest = Path(__file__).parents[2] / "Cargo.toml"
    run = ["cargo", "run", "--quiet", "--release", f"--manifest-path={manifest}", "-p=loadpred"]
    return subprocess.call([*run, "--features=io", "--example=sum_accuracy", "--", *FILES])


for table in [methods, denoiser, cloud_markov, bounds, hold, risk, band, slack, bill, holidays]:
    if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
        print(f"{table.__name__}\n{table().round(4).to_string()}\n", flush=True)
if "sums" in sys.argv[2:] or not sys.argv[2:]:
    sys.exit(sums())
