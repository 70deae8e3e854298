//! A strategy is a built-in one's name, a trained model, or an object with `observe` and `predict`.

use std::cell::RefCell;

use loadpred::{
    AnyStrategy, Calibrate, Calibrated, Config, Error, Persist, Prediction, Predictor, Reading,
    Registry, Result, Series, Target,
};
use numpy::PyArray1;
use pyo3::{prelude::*, types::PyString};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{model::Model, raise};

// A predictor's methods can't fail, so an exception waits here until the call that led to it ends.
thread_local!(static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) });

fn call<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
    if RAISED.with_borrow(Option::is_some) {
        return None;
    }
    Python::attach(work).map_err(|error| RAISED.set(Some(error))).ok()
}

/// The result, unless a Python strategy has raised an exception on this thread.
pub(crate) fn checked<T>(result: Result<T>) -> Result<T> {
    RAISED.take().map_or(result, |error| Err(Error::Custom(error.into())))
}

pub(crate) fn strategy(given: &Bound<'_, PyAny>, config: &Config) -> PyResult<AnyStrategy> {
    if let Ok(name) = given.cast::<PyString>() {
        return Registry::new(config.clone()).get(&name.to_cow()?).map_err(raise);
    }
    if let Ok(model) = given.cast::<Model>() {
        return Ok(model.get().strategy.clone());
    }
    if !(given.hasattr("observe")? && given.hasattr("predict")?) {
        let problem = "give a name, a model, or an object with `observe` and `predict`";
        return Err(raise(Error::setting("strategy", problem)));
    }
    let template = given.clone().unbind();
    let fit = move |_: Target, history: &Series| {
        let object = call(|py| {
            let object = deep_copy(&template, py)?;
            if object.bind(py).hasattr("fit")? {
                object.call_method1(py, "fit", (PyArray1::from_slice(py, history.loads()),))?;
            }
            Ok(object)
        });
        Ok(Foreign { object, prediction: None })
    };
    Ok(AnyStrategy::new(&given.get_type().name()?.to_cow()?, Calibrate(fit)))
}

/// Runs `load`. Unpickling an object can run any code, so it happens only where that is expected.
pub(crate) fn loading<T>(unpickles: bool, load: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut registry = Registry::default();
    if unpickles {
        registry.accept::<Calibrated<Foreign>>();
    }
    checked(registry.open(load))
}

impl Persist for Foreign {
    fn kind() -> String {
        "Python object".into()
    }
}

/// A user's object. It is `None` once copying it has failed.
pub(crate) struct Foreign {
    object: Option<Py<PyAny>>,
    prediction: Option<Prediction>,
}

fn deep_copy(object: &Py<PyAny>, py: Python<'_>) -> PyResult<Py<PyAny>> {
    Ok(py.import("copy")?.call_method1("deepcopy", (object,))?.unbind())
}

impl Predictor for Foreign {
    fn observe(&mut self, reading: Reading<'_>) {
        let Some(object) = &self.object else { return };
        let point = call(|py| {
            object.call_method1(py, "observe", (reading.local_seconds, reading.load))?;
            object.call_method0(py, "predict")?.extract::<Option<f64>>(py)
        });
        self.prediction = point.flatten().map(Prediction::point);
    }

    fn prediction(&self) -> Option<Prediction> {
        self.prediction
    }
}

impl Clone for Foreign {
    fn clone(&self) -> Self {
        Self {
            object: self.object.as_ref().and_then(|object| call(|py| deep_copy(object, py))),
            prediction: self.prediction,
        }
    }
}

impl Serialize for Foreign {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pickled = call(|py| {
            py.import("pickle")?.call_method1("dumps", (&self.object,))?.extract::<Vec<u8>>()
        });
        (pickled.ok_or_else(|| ser::Error::custom("it can't be pickled"))?, self.prediction)
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Foreign {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (pickled, prediction) = <(Vec<u8>, _)>::deserialize(deserializer)?;
        let object =
            call(|py| Ok(py.import("pickle")?.call_method1("loads", (pickled,))?.unbind()));
        Ok(Self {
            object: Some(object.ok_or_else(|| de::Error::custom("it can't be unpickled"))?),
            prediction,
        })
    }
}
