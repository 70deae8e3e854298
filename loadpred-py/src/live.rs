//! One live series.

use std::time::{Duration, SystemTime};

use loadpred::{
    Decision, Error, Grid, Persist, Prediction, Sample, Series, Span, Timestamp,
    parts::parse_duration, saved::format_of, time_zone,
};
use pyo3::prelude::*;

use crate::{
    data::Readings,
    format1,
    interrupt::interruptible,
    options::{Events, Options, from_json},
    raise, refuse,
    strategy::{checked, loading, strategy},
};

pub(crate) fn time(seconds: f64) -> PyResult<SystemTime> {
    let since = Duration::try_from_secs_f64(seconds).ok();
    since
        .and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since))
        .ok_or_else(|| refuse(format!("{seconds} is not a time in seconds since 1970")))
}

/// The point and the two ends, each NaN while there is no prediction.
pub(crate) fn values(prediction: Option<Prediction>) -> [f64; 3] {
    prediction.map_or([f64::NAN; 3], |next| [next.point, next.lower(), next.upper()])
}

/// The fields of Python's `Decision`, by name.
#[derive(IntoPyObject)]
pub(crate) struct Fields {
    time: f64,
    load: f64,
    point: Option<f64>,
    lower: Option<f64>,
    upper: Option<f64>,
    allocation: f64,
    units: u64,
    set_by: String,
    why: String,
}

impl From<Decision> for Fields {
    fn from(decision: Decision) -> Self {
        let Decision { time, prediction, load, allocation, units, .. } = decision;
        let time = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        let [point, lower, upper] = values(prediction).map(|value| prediction.and(Some(value)));
        let (set_by, why) = (decision.set_by(), decision.to_string());
        Self { time, load, point, lower, upper, allocation, units, set_by, why }
    }
}

#[pyclass(module = "loadpred._native")]
pub(crate) struct Forecaster(Box<loadpred::Forecaster>);

#[pymethods]
impl Forecaster {
    #[new]
    fn new(
        step: &str,
        zone: &str,
        name: &str,
        given: &Bound<'_, PyAny>,
        options: &str,
    ) -> PyResult<Self> {
        let options = Options::read(options)?;
        let strategy = strategy(given, &options.config()?)?;
        let built = parse_duration(step).and_then(|step| {
            let grid = Grid::new(Timestamp::UNIX_EPOCH, step, time_zone(zone)?)?;
            options
                .services(grid.zone())?
                .forecaster(&strategy, &Series::new(name, grid, 0, Vec::new())?)
        });
        checked(built).map(|forecaster| Self(forecaster.into())).map_err(raise)
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        readings: &mut Readings,
        given: &Bound<'_, PyAny>,
        options: &str,
    ) -> PyResult<Self> {
        let (options, trace): (Options, _) = (Options::read(options)?, readings.trace(py)?);
        let strategy = strategy(given, &options.config()?)?;
        interruptible(py, Some(1), |_| match trace.series() {
            [history] => Ok(Self(
                options.services(history.grid().zone())?.forecaster(&strategy, history)?.into(),
            )),
            several => Err(Error::input(
                "the history",
                format!("it has {} series, not one", several.len()),
            )),
        })
    }

    fn observe(&mut self, seconds: f64, load: f64, saturated: bool) -> PyResult<()> {
        let sample = Sample { saturated, ..(time(seconds)?, load).into() };
        checked(self.0.observe_sample(sample)).map(drop).map_err(raise)
    }

    fn set_events(&mut self, events: &str, name: &str) -> PyResult<()> {
        let calendar = from_json::<Events>(events)?.read(self.0.time_zone());
        checked(calendar.map(|calendar| self.0.set_calendar(&calendar, name))).map_err(raise)
    }

    fn decision(&self, now: f64) -> PyResult<Option<Fields>> {
        Ok(self.0.decision(time(now)?).map(Fields::from))
    }

    fn peak(&self, lead: &str, risk: f64) -> PyResult<[f64; 3]> {
        let peak = lead.parse::<Span>().and_then(|lead| self.0.peak(lead, risk));
        checked(peak).map(values).map_err(raise)
    }

    fn path(&self, horizon: &str, risk: f64) -> PyResult<Vec<[f64; 3]>> {
        let path = horizon.parse::<Span>().and_then(|horizon| self.0.path(horizon, risk));
        Ok(checked(path).map_err(raise)?.into_iter().map(values).collect())
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        checked(self.0.to_bytes()).map_err(raise)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let load = match format_of(bytes) {
            Some(1) => format1::forecaster,
            _ => Persist::from_bytes,
        };
        loading(true, || load(bytes)).map(|forecaster| Self(forecaster.into())).map_err(raise)
    }
}
