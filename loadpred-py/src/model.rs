use std::{path::PathBuf, slice};

use loadpred::{AnyStrategy, Persist, Settings, run::Training, saved::replace_file};
use pyo3::prelude::*;

use crate::{
    data::Readings,
    interrupt::interruptible,
    options::Options,
    raise, sentences,
    strategy::{checked, loading, strategy},
};

/// A trained model, with the bytes by which a state file knows it.
#[pyclass(frozen, subclass, module = "loadpred._native")]
pub(crate) struct Model {
    pub(crate) strategy: AnyStrategy,
    #[pyo3(get)]
    pub(crate) bytes: Vec<u8>,
}

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: Vec<u8>, unpickles: bool) -> PyResult<Self> {
        let model = loading(unpickles, || loadpred::Model::from_bytes(&bytes)).map_err(raise)?;
        Ok(Self { strategy: model.into(), bytes })
    }

    #[getter]
    fn name(&self) -> &str {
        self.strategy.name()
    }

    #[expect(clippy::needless_pass_by_value, reason = "PyO3 extracts paths by value")]
    fn save(&self, path: PathBuf) -> PyResult<()> {
        let failed = |cause| loadpred::Error::io(path.display(), cause);
        replace_file(&path, |file| file.write_all(&self.bytes).map_err(failed)).map_err(raise)
    }
}

/// Returns the saved model, and the warnings.
#[pyfunction]
pub(crate) fn train(
    py: Python<'_>,
    readings: &mut Readings,
    given: &Bound<'_, PyAny>,
    history: Option<&str>,
    examples: Option<usize>,
    seed: u64,
    options: &str,
) -> PyResult<(Vec<u8>, Vec<String>)> {
    let (options, trace): (Options, _) = (Options::read(options)?, readings.trace(py)?);
    let strategy = strategy(given, &options.config()?)?;
    let mut training = Training::default();
    training.history = history.map(str::parse).transpose().map_err(raise)?;
    training.recipe.examples = examples.unwrap_or(training.recipe.examples);
    training.recipe.seed = seed;
    interruptible(py, options.threads, |workers| {
        let trace = options.joining().apply(trace, slice::from_ref(&strategy))?;
        let trained = training.run(
            &strategy,
            options.common_terms()?.applied_to(Settings::on(trace.grid())).target()?,
            &trace,
            workers,
        )?;
        Ok((checked(trained.model.to_bytes())?, sentences(&trained.warnings)))
    })
}
