use loadpred::{
    Timestamp,
    io::{ReadOptions, TraceBuilder},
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
    #[pyo3(get)]
    pub(crate) zone: String,
}

#[pymethods]
impl Readings {
    #[new]
    fn new(zone: String, step: Option<&str>) -> PyResult<Self> {
        let step = step.map(parse_duration).transpose().map_err(raise)?;
        let options =
            ReadOptions { zone: time_zone(&zone).map_err(raise)?, step, ..ReadOptions::default() };
        Ok(Self { builder: Some(TraceBuilder::new(&options)), zone })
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

    /// The step in milliseconds, as the library finds it.
    fn step(&mut self) -> PyResult<u128> {
        Ok(self.take()?.build().map_err(raise)?.grid().step().as_millis())
    }
}

const USED: &str = "these readings have been used";

impl Readings {
    pub(crate) fn take(&mut self) -> PyResult<TraceBuilder> {
        self.builder.take().ok_or_else(|| refuse(USED))
    }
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
