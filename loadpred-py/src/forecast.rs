//! What comes next for each series of a frame.

use std::{path::PathBuf, slice};

use loadpred::{
    Result, Settings,
    run::{Failure, Forecasting, OnDamage, Outlook, Setup, StateFile},
};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::{
    data::Readings,
    interrupt::interruptible,
    live::{Fields, values},
    model::Model,
    options::{Options, from_json},
    raise, refuse, sentences,
    strategy::{loading, strategy},
};

/// A state file, whose lock is held from before the readings are put on its grid.
#[pyclass(module = "loadpred._native")]
pub(crate) struct State(Option<StateFile>);

#[pymethods]
impl State {
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        given: &Bound<'_, PyAny>,
        zone: &str,
        config: String,
        skip_damaged: bool,
    ) -> PyResult<Self> {
        let zone = loadpred::time_zone(zone).map_err(raise)?;
        let model = given.cast::<Model>().map_or(&[][..], |model| &model.get().bytes);
        let strategy = strategy(given, &Default::default())?;
        let (mut setup, is_own) =
            (Setup::new(&strategy, &zone).of_model(model), strategy.builtin_name().is_none());
        setup.config = config;
        let on_damage = if skip_damaged { OnDamage::Skip } else { OnDamage::Refuse };
        let file = py.detach(|| loading(is_own, || StateFile::open(path, &setup, on_damage)));
        file.map(|file| Self(Some(file))).map_err(raise)
    }

    /// In milliseconds.
    fn step(&self) -> Option<u128> {
        Some(self.0.as_ref()?.step()?.as_millis())
    }

    fn close(&mut self) {
        self.0 = None;
    }
}

/// One series' result. Its path has four values a step: the time in milliseconds, and the three of
/// a prediction.
#[derive(IntoPyObject)]
struct Coming<Path> {
    series: String,
    decision: Fields,
    is_stale: bool,
    path: Path,
}

#[derive(IntoPyObject)]
pub(crate) struct Forecasts<'py> {
    outlooks: Vec<Coming<Bound<'py, PyArray1<f64>>>>,
    /// As JSON. With a state they are among the warnings already.
    failures: String,
    warnings: Vec<String>,
}

#[pyfunction]
pub(crate) fn forecast<'py>(
    py: Python<'py>,
    readings: &mut Readings,
    given: &Bound<'py, PyAny>,
    horizon: Option<&str>,
    state: Option<&mut State>,
    options: &str,
) -> PyResult<Forecasts<'py>> {
    let (options, trace): (Options, _) = (Options::read(options)?, readings.trace(py)?);
    let (strategy, state) =
        (strategy(given, &options.config()?)?, state.and_then(|it| it.0.take()));
    let horizon = horizon.map(str::parse).transpose().map_err(raise)?;
    let mut outlooks = Vec::new();
    let (failures, warnings) = interruptible(py, options.threads, |workers| {
        let trace = options.joining().apply(trace, slice::from_ref(&strategy))?;
        let run = Forecasting::new(strategy, Settings::on(trace.grid()), workers);
        let run = run.serving(options.services(trace.grid().zone())?).horizon(horizon);
        let take = |outlook: Outlook<'_>| -> Result<()> {
            outlooks.push(coming(&outlook));
            Ok(())
        };
        let (failures, of_the_state) = match state {
            Some(state) => (Vec::new(), state.carry_on(&run, &trace, take)?),
            None => (run.run(&trace, take)?, Vec::new()),
        };
        Ok((failures, sentences(&[run.warnings(&trace)?, of_the_state].concat())))
    })?;
    let with_array = |Coming { series, decision, is_stale, path }| Coming {
        series,
        decision,
        is_stale,
        path: PyArray1::from_vec(py, path),
    };
    let failures = serde_json::to_string(&failures).map_err(refuse)?;
    Ok(Forecasts { outlooks: outlooks.into_iter().map(with_array).collect(), failures, warnings })
}

fn coming(outlook: &Outlook<'_>) -> Coming<Vec<f64>> {
    let path =
        outlook.times().skip(1).zip(&outlook.path).flat_map(|(time, &next)| {
            [time.as_millisecond() as f64].into_iter().chain(values(next))
        });
    Coming {
        series: outlook.series.name().into(),
        decision: outlook.decision.into(),
        is_stale: outlook.is_stale,
        path: path.collect(),
    }
}

/// The warnings for failures that may come from several parts, as JSON. If all failed, it raises.
#[pyfunction]
pub(crate) fn warnings_of(failures: &str, attempts: usize) -> PyResult<Vec<String>> {
    Ok(sentences(&Failure::into_warnings(from_json(failures)?, attempts).map_err(raise)?))
}
