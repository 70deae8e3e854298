//! Workloads, and the footprints of their sums.

use loadpred::{
    AnyPredictor, Forecaster, Persist, Risk, Settings, Summable,
    parts::parse_duration,
    sums::{self, Recorded},
    time_zone,
};
use pyo3::prelude::*;

use crate::{
    data::Readings,
    interrupt::interruptible,
    live::time,
    options::Options,
    raise, refuse,
    strategy::{checked, loading, strategy},
};

#[pyclass(module = "loadpred._native")]
pub(crate) struct Workload(Box<Forecaster<Recorded<AnyPredictor>>>);

#[pymethods]
impl Workload {
    #[new]
    fn new(step: &str, zone: &str, given: &Bound<'_, PyAny>, options: &str) -> PyResult<Self> {
        let options = Options::read(options)?;
        let strategy = Summable(strategy(given, &options.config()?)?);
        let built = parse_duration(step).and_then(|step| {
            let zone = time_zone(zone)?;
            let services = options.services(&zone)?;
            let settings = services.common.applied_to(Settings::new(step).time_zone(zone));
            let mut forecaster = settings.build_with(&strategy)?;
            forecaster.set_calendar(&services.calendar, "");
            Ok(forecaster)
        });
        checked(built).map(|forecaster| Self(forecaster.into())).map_err(raise)
    }

    fn observe(&mut self, seconds: f64, load: f64) -> PyResult<()> {
        checked(self.0.observe(time(seconds)?, load)).map(drop).map_err(raise)
    }

    fn backfill(&mut self, py: Python<'_>, readings: &mut Readings) -> PyResult<usize> {
        let trace = readings.trace(py)?;
        let [history] = trace.series() else {
            return Err(refuse(format!(
                "the history has {} series, not one",
                trace.series().len()
            )));
        };
        interruptible(py, Some(1), |_| self.0.backfill_series(history))
    }

    fn footprint(&self, now: f64, request: f64) -> PyResult<Footprint> {
        checked(self.0.footprint(time(now)?, request)).map(Footprint).map_err(raise)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        checked(self.0.to_bytes()).map_err(raise)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        loading(true, || Persist::from_bytes(bytes)).map(|it| Self(Box::new(it))).map_err(raise)
    }
}

/// The coming load of a workload, or of several together. It adds, subtracts, scales and pickles.
#[pyclass(module = "loadpred", frozen)]
pub(crate) struct Footprint(sums::Footprint);

impl Footprint {
    fn changed(
        &self,
        change: impl FnOnce(&mut sums::Footprint) -> loadpred::Result<()>,
    ) -> PyResult<Self> {
        let mut copy = self.0.clone();
        change(&mut copy).map(|()| Self(copy)).map_err(raise)
    }
}

#[pymethods]
impl Footprint {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Persist::from_bytes(bytes).map(Self).map_err(raise)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        self.__bytes__().map(|bytes| (bytes,))
    }

    fn __bytes__(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().map_err(raise)
    }

    fn __add__(&self, other: &Self) -> PyResult<Self> {
        self.changed(|sum| sum.add(&other.0))
    }

    /// The built-in `sum` starts from the number zero.
    fn __radd__(&self, number: f64) -> PyResult<Self> {
        let is_zero = number == 0.0;
        is_zero
            .then(|| Self(self.0.clone()))
            .ok_or_else(|| refuse("only footprints add to a footprint"))
    }

    fn __sub__(&self, other: &Self) -> PyResult<Self> {
        self.changed(|sum| sum.subtract(&other.0))
    }

    fn __mul__(&self, factor: f64) -> PyResult<Self> {
        self.changed(|sum| sum.scale(factor))
    }

    fn __rmul__(&self, factor: f64) -> PyResult<Self> {
        self.__mul__(factor)
    }

    /// The peak of its load within the lead.
    fn peak(&self) -> Peak {
        Peak(self.0.peak())
    }
}

/// How high a footprint's load may rise within the lead.
#[pyclass(module = "loadpred", frozen)]
pub(crate) struct Peak(sums::Peak);

#[pymethods]
impl Peak {
    /// The peak is as likely to be above this as below.
    #[getter]
    fn median(&self) -> f64 {
        self.0.median()
    }

    /// The load that the peak exceeds at this risk.
    #[pyo3(signature = (risk = Risk::default().get()))]
    fn bound(&self, risk: f64) -> PyResult<f64> {
        Risk::new(risk).map(|risk| self.0.bound(risk)).map_err(raise)
    }

    /// The chance that the peak exceeds a capacity.
    fn chance_above(&self, capacity: f64) -> f64 {
        self.0.chance_above(capacity)
    }

    /// The chance that any of several resources exceeds its capacity.
    #[staticmethod]
    fn chance_of_any(peaks_and_capacities: Vec<(PyRef<'_, Self>, f64)>) -> f64 {
        let pairs = peaks_and_capacities.into_iter().map(|(peak, capacity)| (peak.0, capacity));
        sums::Peak::chance_of_any(pairs)
    }
}

/// Makes the risk hold on the sums that a fleet really runs. It pickles.
#[pyclass(module = "loadpred")]
pub(crate) struct Calibration(sums::Calibration);

#[pymethods]
impl Calibration {
    #[new]
    #[pyo3(signature = (bytes = None))]
    fn new(bytes: Option<&[u8]>) -> PyResult<Self> {
        let saved = bytes.map(Persist::from_bytes).transpose().map_err(raise)?;
        Ok(Self(saved.unwrap_or_default()))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        self.0.to_bytes().map(|bytes| (bytes,)).map_err(raise)
    }

    /// The same peak, with the bounds that have held on this fleet.
    fn apply(&self, peak: &Peak) -> Peak {
        Peak(self.0.apply(peak.0))
    }

    /// Takes a peak that was expected a lead ago, and the highest summed load since.
    fn learn(&mut self, expected: &Peak, actual: f64) -> PyResult<()> {
        self.0.learn(&expected.0, actual).map_err(raise)
    }
}
