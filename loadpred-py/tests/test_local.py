import os
import pickle
import signal
import threading
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import loadpred

FIGURES = ["strategy", "cost", "cost_low", "error", "violations", "slack", "slack_high"]


class LastValue:
    def observe(self, time, load):
        self.load = load

    def predict(self):
        return self.load


def test_a_backtest_equals_the_command_lines_in_every_layout(wide, long, command):
    expected = command("backtest", "--strategy=auto,dlstm,hpa", "--lead=30m", "--unit=5")[FIGURES]
    polars = pl.DataFrame({name: column.tolist() for name, column in long.items()})
    for data in [wide, wide.reset_index(), long, polars]:
        ranking = loadpred.backtest(data, ["auto", "dlstm", "hpa"], lead="30m", unit=5).ranking
        assert isinstance(ranking, pl.DataFrame) == (data is polars)
        assert all(list(ranking[name]) == list(expected[name]) for name in FIGURES)


def test_a_forecast_equals_the_command_lines_from_a_frame_or_an_array(wide, command):
    expected = command("forecast", "--lead=6")["upper"].tolist()
    assert loadpred.forecast(wide, lead=6)["upper"].tolist() == expected
    from_array = loadpred.forecast(wide.asfreq("5min").to_numpy(), step="5m", lead=6)
    assert from_array["upper"].tolist() == pytest.approx(expected, rel=1e-6)


def test_a_python_object_gets_the_same_calibration_as_a_built_in_predictor(wide):
    ranking = loadpred.backtest(wide, [LastValue(), "last"], lead=3, risk=0.05).ranking
    assert ranking["cost"][0] == ranking["cost"][1]
    assert ranking["violations"][0] == pytest.approx(0.05, abs=0.015)


def test_a_strategys_own_exception_comes_through(wide):
    class Broken(LastValue):
        def predict(self):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        loadpred.backtest(wide, Broken())


def test_forecasts_made_elsewhere_are_scored_by_the_same_code(long):
    first = loadpred.backtest(long, lead=3, keep_forecasts=True)
    ranking = loadpred.backtest(long, lead=3, forecasts={"copy": first.forecasts}).ranking
    assert ranking["strategy"].tolist() == ["auto", "copy"]
    assert ranking["cost"].tolist() == [first.ranking["cost"][0]] * 2


@pytest.mark.parametrize("strategy", ["auto", LastValue()])
def test_a_pickled_forecaster_carries_on_exactly(strategy):
    forecaster = loadpred.Forecaster(timedelta(minutes=1), strategy, lead="10m", unit=50)
    times = [datetime(2026, 3, 2, tzinfo=UTC) + timedelta(minutes=n) for n in range(60)]
    for n, time in enumerate(times[:-1]):
        forecaster.observe(time, 400 + n % 7)
    copy = pickle.loads(pickle.dumps(forecaster))
    for each in (forecaster, copy):
        each.observe(times[-1], 404)
    assert copy.decision(times[-1]) == forecaster.decision(times[-1])
    assert copy.decision(times[-1]).units == 9
    assert copy.decision(times[-1] + timedelta(hours=1)) is None


def test_a_fitted_forecaster_equals_a_forecast(wide):
    fitted = loadpred.Forecaster.fit(wide["db-cpu"], "cloud-markov")
    assert (
        fitted.decision(wide.index[-1]).upper == loadpred.forecast(wide, "cloud-markov")["upper"][1]
    )


def test_sites_get_tiers_and_power():
    days = pd.date_range("2026-03-01", periods=20)
    sizes = {"big": 900, "small": 40}
    table = pd.concat(
        pd.DataFrame({"site": name, "day": days, "load": size, "total": 1.5 * size})
        for name, size in sizes.items()
    )
    plans = loadpred.sites(table)
    assert plans[["tier", "power"]].to_numpy().tolist() == [["high", 1350], ["low", 60]]
    assert plans["day"][0] == pd.Timestamp("2026-03-21")


def test_denoising_haar_averages_pairs_that_differ_by_noise():
    assert loadpred.denoise([1, 3, 7, 5], wavelet="db1", levels=1) == pytest.approx([2, 2, 6, 6])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"risk": 5}, "write 0.01 or 1%"),
        ({"lead": 0}, "lead: it is zero"),
        ({"strategy": "dlstn"}, "did you mean dlstm"),
        ({"strategy": "dlstm"}, "the history has 9 readings"),
        ({"config": {"hpa": {"utilization": 1}}}, "unknown field `utilization`"),
        ({"step": None}, "pass step"),
    ],
)
def test_bad_input_raises_the_librarys_message(options, message):
    with pytest.raises(ValueError, match=message):
        loadpred.forecast(np.arange(9.0), **{"step": "1m", **options})


def test_a_short_series_is_a_warning(wide):
    wide.iloc[:-10, 0] = np.nan
    with pytest.warns(UserWarning, match="web-requests"):
        assert len(loadpred.forecast(wide, "cloud-markov")) == 2


def test_ctrl_c_stops_work_that_would_take_hours():
    # A shell's background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire only if the work has released the GIL.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    loads = np.random.default_rng(0).random((2000, 200))
    with pytest.raises(KeyboardInterrupt):
        loadpred.backtest(loads, {str(n): "dlstm" for n in range(5000)}, step="1m")


@pytest.mark.parametrize(("name", "printed"), [("python", "Smoothed"), ("packing", "bound")])
def test_the_manuals_example_runs(name, printed, monkeypatch, capsys, request):
    monkeypatch.chdir(request.config.rootpath)
    page = (request.config.rootpath / f"docs/{name}.md").read_text()
    exec(page.split("```python")[1].split("```")[0], {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "allocation"), [("builtin", 127.5), ("object", 125.59894040542682)]
)
def test_a_pickle_of_format_1_carries_on_as_it_did(name, allocation, request):
    stored = loadpred.Forecaster.__new__(loadpred.Forecaster)
    stored.__setstate__((request.path.parent / f"stored/{name}.1").read_bytes())
    for forecaster in (pickle.loads(pickle.dumps(stored)), stored):
        forecaster.observe(100 * 3600, 110)
        assert forecaster.decision(100 * 3600).allocation == pytest.approx(allocation, rel=1e-9)


def test_a_path_and_a_sweep_equal_the_command_lines(wide, command):
    expected, got = command("forecast", "--horizon=2h"), loadpred.forecast(wide, horizon="2h")
    assert all(got[name].tolist() == expected[name].tolist() for name in ["kind", "upper"])
    assert got["ds"].tolist() == pd.to_datetime(expected["timestamp"]).tolist()
    live = loadpred.Forecaster.fit(wide["web-requests"])
    assert [step.upper for step in live.path("2h")] == expected["upper"][1:25].tolist()
    assert live.peak("1d").upper > live.peak(1).upper == expected["upper"][0]

    expected = command("backtest", "--strategy=last,hpa", "--equal-violations")["equal_slack"]
    ranking = loadpred.backtest(wide, ["last", "hpa"], equal_violations=True).ranking
    assert ranking["equal_slack"].tolist() == expected.tolist()


# auto skims all but the last 2,048 steps of a first frame, which a later frame can't undo.
@pytest.mark.parametrize(
    ("strategy", "rows", "tolerance"),
    [("auto", 2000, 0), ("auto", 4000, 0.01), (LastValue(), 4000, 0)],
)
def test_a_state_carries_on_as_if_the_frames_were_one(strategy, rows, tolerance, wide, tmp_path):
    wide = wide[-rows:]
    loadpred.forecast(wide[:-1], strategy, state=tmp_path / "state")
    resumed = loadpred.forecast(wide[-1:], strategy, state=tmp_path / "state")
    pd.testing.assert_frame_equal(
        resumed, loadpred.forecast(wide, strategy), rtol=tolerance, atol=0
    )
    assert os.listdir(tmp_path) == ["state"]


def test_a_model_is_trained_saved_and_warned_of(wide, command, tmp_path):
    loadpred.train(wide, "cloud-markov", lead=3).save(tmp_path / "model")
    model = pickle.loads(pickle.dumps(loadpred.Model.load(tmp_path / "model")))
    expected = command("forecast", "--lead=3", f"--model={tmp_path / 'model'}")["upper"].tolist()
    assert loadpred.forecast(wide, model, lead=3)["upper"].tolist() == expected
    with pytest.warns(UserWarning, match="may have seen the steps"):
        result = loadpred.backtest(wide, model, lead=3)
    assert result.ranking["strategy"].tolist() == ["trained cloud-markov"]


def test_a_series_that_has_ended_is_stale(wide):
    wide.iloc[-50:, 1] = np.nan
    rows = loadpred.forecast(wide, "last")
    assert rows["set_by"].tolist() == ["bound", "stale", "bound"]
    assert rows["allocation"].isna().tolist() == [False, True, False]


def test_a_pue_column_gives_the_power_and_a_counter_is_warned_of():
    days = pd.date_range("2026-03-01", periods=20)
    table = pd.DataFrame({"site": "big", "day": days, "load": 900, "pue": 1.2})
    assert loadpred.sites(table)["power"].tolist() == pytest.approx([1080])
    with pytest.warns(UserWarning, match="only rises"):
        loadpred.forecast(np.arange(50.0), "last", step="1m")


def flat(names: list[str], steps: int = 241) -> pd.DataFrame:
    times = pd.date_range("2027-01-15", periods=steps, freq="5min", tz="UTC")
    return pd.concat(pd.DataFrame({"unique_id": name, "ds": times, "y": 1.2}) for name in names)


def test_a_file_of_settings_gives_each_series_its_own_bill(tmp_path):
    settings = tmp_path / "loadpred.toml"
    settings.write_text(
        '[[load]]\nunit = "500m"\nstart_up = "10m"\npresent = { replicas = 10 }\n'
        '[[load.series]]\nmatch = "db"\nunit = 2\n'
    )
    result = loadpred.backtest(
        flat(["web", "db"]), ["last", "hpa"], history=0, settings=settings, price=0.5, tune=True
    )
    hours = result.series_bills.set_index(["unique_id", "strategy"])["replica_hours"].round()
    assert hours["web", "foresight"] == 60 and hours["db", "foresight"] == 20
    assert result.bills.set_index("strategy").loc["present", "money"] == pytest.approx(200)
    assert list(result.tuned["strategy"]) == ["tuned hpa"] * 2


def test_events_come_from_rows_or_a_file_and_can_be_replaced(tmp_path):
    rows = [{"name": "launch", "start": "2027-01-15 20:05", "end": "2027-01-16", "factor": 3}]
    pd.DataFrame(rows).to_csv(tmp_path / "plan.csv", index=False)
    for events in [rows, tmp_path / "plan.csv"]:
        (row,) = loadpred.forecast(flat(["web"]), events=events).itertuples()
        assert (row.point, row.set_by) == (pytest.approx(3.6), "event launch")

    forecaster = loadpred.Forecaster.fit(flat(["web"]), events=rows)
    forecaster.set_events([])
    assert forecaster.peak(1).point == pytest.approx(1.2)
    with pytest.raises(ValueError, match="line 2.*factor"):
        loadpred.forecast(flat(["web"]), events=[rows[0] | {"factor": 0}])
