use loadpred::{
    Timestamp, Trace,
    io::{Findings, ReadOptions, TraceBuilder},
    parts::parse_duration,
    time_zone,
    wavelet::DenoiserConfig,
};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::{options::from_json, raise, refuse};

/// Readings on their way from a frame to a trace. They serve one call.
#[pyclass(module = "loadpred._native")]
pub(crate) struct Readings {
    builder: Option<TraceBuilder>,
}

#[pymethods]
impl Readings {
    #[new]
    fn new(zone: &str, step: Option<&str>) -> PyResult<Self> {
        let step = step.map(parse_duration).transpose().map_err(raise)?;
        let options =
            ReadOptions { zone: time_zone(zone).map_err(raise)?, step, ..ReadOptions::default() };
        Ok(Self { builder: Some(TraceBuilder::new(&options)) })
    }

    /// Adds series that share their times, which are in milliseconds since 1970.
    #[expect(clippy::needless_pass_by_value, reason = "PyO3 extracts arrays by value")]
    fn add(
        &mut self,
        times: PyReadonlyArray1<'_, i64>,
        series: Vec<(String, PyReadonlyArray1<'_, f64>)>,
    ) -> PyResult<()> {
        let times: Vec<_> = times
            .as_array()
            .iter()
            .map(|&time| Timestamp::from_millisecond(time).map_err(refuse))
            .collect::<PyResult<_>>()?;
        let columns = series.into_iter().map(|(name, loads)| (name, loads.as_array().to_vec()));
        self.builder
            .as_mut()
            .ok_or_else(|| refuse(USED))?
            .push_columns(times, columns)
            .map_err(raise)
    }

    /// The step, and the times of the first and the last reading, in milliseconds.
    fn grid(&mut self) -> PyResult<(u128, i64, i64)> {
        let trace = self.take()?.build().map_err(raise)?;
        let time = |index| trace.grid().time(index).as_millisecond();
        Ok((trace.grid().step().as_millis(), time(trace.indices().start), time(trace.now())))
    }
}

const USED: &str = "these readings have been used";

impl Readings {
    pub(crate) fn take(&mut self) -> PyResult<TraceBuilder> {
        self.builder.take().ok_or_else(|| refuse(USED))
    }

    pub(crate) fn trace(&mut self, py: Python<'_>) -> PyResult<Trace> {
        let builder = self.take()?;
        warned(py, py.detach(|| builder.examine()))
    }
}

/// The trace, once the reader's warnings have been raised as Python's.
pub(crate) fn warned(py: Python<'_>, findings: loadpred::Result<Findings>) -> PyResult<Trace> {
    let findings = findings.map_err(raise)?;
    for warning in &findings.warnings {
        py.import("warnings")?.call_method1("warn", (warning.to_string(), py.None(), 2))?;
    }
    Ok(findings.trace)
}

#[pyfunction]
#[expect(clippy::needless_pass_by_value, reason = "PyO3 extracts arrays by value")]
pub(crate) fn denoise<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<'py, f64>,
    config: &str,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (config, mut values) = (from_json::<DenoiserConfig>(config)?, values.as_array().to_vec());
    py.detach(|| config.build()?.apply(&mut values)).map_err(raise)?;
    Ok(PyArray1::from_vec(py, values))
}
