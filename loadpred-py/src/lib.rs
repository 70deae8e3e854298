//! The native half of the Python package. It converts values; the forecasting is in `loadpred`.
//!
//! Settings come in, and small results go out, as JSON, so each is declared once on each side.

mod backtest;
mod data;
mod forecast;
mod format1;
mod interrupt;
mod live;
mod model;
mod options;
mod sites;
mod strategy;
mod sums;

use loadpred::{Error, run::Warning};
use pyo3::{exceptions::PyValueError, prelude::*};

/// A Python exception that a user's strategy raised comes back as itself.
fn raise(error: Error) -> PyErr {
    match error {
        Error::Custom(cause) => cause.downcast().map_or_else(refuse, |raised| *raised),
        error => refuse(error),
    }
}

fn refuse(problem: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(problem.to_string())
}

fn sentences(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(Warning::to_string).collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        backtest::{backtest, rank},
        data::{Readings, denoise},
        forecast::{State, forecast, warnings_of},
        live::Forecaster,
        model::{Model, train},
        sites::sites,
        sums::{Calibration, Footprint, Peak, Workload},
    };
}
