use std::collections::HashMap;

use loadpred::{
    Error, Policy, Prediction, Result, Series, Settings, Timestamp,
    backtest::{Backtest, Replay},
    run::{Comparison, Contender, ForecastTable, Results},
};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::{
    data::Readings,
    interrupt::interruptible,
    live::values,
    options::{Options, from_json},
    raise, refuse, sentences,
    strategy::strategy,
};

/// Forecasts made elsewhere: for each series, their times in milliseconds, points and bounds.
type Table<'py> = HashMap<
    String,
    (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, f64>),
>;

#[derive(Deserialize)]
struct Terms {
    history: String,
    keep_forecasts: bool,
    equal_violations: bool,
    tune: bool,
}

#[derive(IntoPyObject)]
pub(crate) struct Scored<'py> {
    /// Each series' scores, and the settings that rules were tuned to, as JSON.
    scores: String,
    tuned: String,
    /// Those that only the whole run knows.
    warnings: Vec<String>,
    /// For each series, six values for each forecast that is kept: the contender's number, the
    /// time in milliseconds, the three of a prediction, and the allocation.
    rows: Vec<Bound<'py, PyArray1<f64>>>,
    /// By the contender's number.
    equal_slack: HashMap<usize, f64>,
}

#[pyfunction]
#[expect(clippy::needless_pass_by_value, reason = "PyO3 extracts lists by value")]
pub(crate) fn backtest<'py>(
    py: Python<'py>,
    readings: &mut Readings,
    strategies: Vec<(String, Bound<'py, PyAny>)>,
    tables: Vec<(String, Table<'py>)>,
    terms: &str,
    options: &str,
) -> PyResult<Scored<'py>> {
    let (terms, options): (Terms, _) = (from_json(terms)?, Options::read(options)?);
    let config = options.config()?;
    let named = |(name, given): &(String, _)| Ok(strategy(given, &config)?.named(name));
    let strategies: Vec<_> = strategies.iter().map(named).collect::<PyResult<_>>()?;
    let adopted = |(name, table): &(String, _)| Ok(Contender::Table(name.clone(), adopted(table)?));
    let tables: Vec<_> = tables.iter().map(adopted).collect::<PyResult<_>>()?;
    let (trace, mut kept, mut equal_slack) = (readings.trace(py)?, Vec::new(), HashMap::new());
    let (scores, tuned, warnings) = interruptible(py, options.threads, |workers| {
        let trace = options.joining().apply(trace, &strategies)?;
        let services = options.services(trace.grid().zone())?;
        let target = services.common.applied_to(Settings::on(trace.grid())).target()?;
        let backtest = Backtest::new(&trace, target, terms.history.parse()?, Policy::default())?;
        let warnings = sentences(&services.warnings(&trace));
        let contenders = strategies.into_iter().map(Contender::from).chain(tables);
        let comparison =
            Comparison::new(&trace, backtest, contenders, workers)?.serving(services)?;
        let scores = comparison.score(
            |series, replays| terms.keep_forecasts.then(|| rows(series, replays)),
            |rows| -> Result<(), Error> {
                kept.extend(rows);
                Ok(())
            },
        )?;
        if !(terms.equal_violations || terms.tune) {
            return Ok((scores, Vec::new(), warnings));
        }
        let mut results = comparison.rank(scores, 0)?;
        comparison.tune_the_rules(&mut results)?;
        if terms.equal_violations {
            comparison.equal_violations(&mut results)?;
        }
        let swept = results.ranking.standings.iter().zip(results.sweeps);
        equal_slack.extend(swept.filter_map(|(it, sweep)| Some((it.strategy, sweep?.slack?))));
        Ok((results.series, results.tuned, warnings))
    })?;
    let rows = kept.into_iter().map(|rows| PyArray1::from_vec(py, rows)).collect();
    let (scores, tuned) = (json!(scores).to_string(), json!(tuned).to_string());
    Ok(Scored { scores, tuned, warnings, rows, equal_slack })
}

fn adopted(table: &Table<'_>) -> PyResult<ForecastTable> {
    let mut adopted = ForecastTable::new();
    for (name, (times, points, uppers)) in table {
        let rows = times.as_array().into_iter().zip(points.as_array()).zip(uppers.as_array());
        let rows = rows.map(|((&time, &point), &upper)| {
            let time = Timestamp::from_millisecond(time).map_err(refuse)?;
            Ok((time, Prediction::between(point - (upper - point), point, upper)))
        });
        adopted.insert(name.clone(), rows.collect::<PyResult<_>>()?);
    }
    Ok(adopted)
}

fn rows(series: &Series, replays: &[Option<&Replay>]) -> Vec<f64> {
    let mut all = Vec::new();
    for (contender, replay) in replays.iter().enumerate() {
        for row in replay.iter().flat_map(|replay| &replay.rows) {
            let Some(forecast) = row.forecast else { continue };
            all.extend([contender as f64, series.grid().time(row.index).as_millisecond() as f64]);
            all.extend(values(Some(forecast.prediction)));
            all.push(forecast.allocation);
        }
    }
    all
}

/// From each series' scores to their ranking and its warnings, both as JSON.
#[pyfunction]
pub(crate) fn rank(
    py: Python<'_>,
    names: Vec<String>,
    scores: &str,
    seed: u64,
    options: &str,
) -> PyResult<String> {
    let risk = Options::read(options)?.common_terms().map_err(raise)?.risk.unwrap_or_default();
    py.detach(|| {
        let scores = serde_json::from_str(scores).map_err(refuse)?;
        let results = Results::new(names, scores, risk, seed).map_err(raise)?;
        Ok(json!({"ranking": results.ranking, "accounts": results.accounts, "warnings": sentences(&results.warnings)})
            .to_string())
    })
}
